"""Notices a set that is really two, such as a character before and after a redesign."""

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import silhouette_score

from likeness.analysis.samples import Sample
from likeness.analysis.space import RowSpace, unit
from likeness.cache import Array

MIN_SILHOUETTE = 0.2
MIN_CLUSTER = 5
MOST_CLUSTERED = 1000


def split(sample: Sample, scaled: Array) -> list[Array]:
    """The rows of each of two clusters, the larger first; nothing if the set hangs together."""
    if sample.distinct < 2 * MIN_CLUSTER:
        return []
    _, first, of_work = np.unique(sample.shots, return_index=True, return_inverse=True)
    units = unit(scaled[first])
    some = units[:: 1 + len(units) // MOST_CLUSTERED]
    points = RowSpace(some).rows
    labels = AgglomerativeClustering(2).fit_predict(points)
    if np.bincount(labels).min() < MIN_CLUSTER or silhouette_score(points, labels, metric="cosine") < MIN_SILHOUETTE:
        return []
    if len(some) < len(units):  # The time grows with the square, so a large set's other works join their nearest.
        labels = labels[(units @ some.T).argmax(axis=1)]
    return sorted((np.flatnonzero(labels[of_work] == label) for label in (0, 1)), key=len, reverse=True)
