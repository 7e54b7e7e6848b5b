"""Notices a set that is really two, such as a character before and after a redesign."""

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import silhouette_score

from likeness._support.arrays import Array, unit
from likeness.method.resemblance import ClusterSpec
from likeness.resemblance.scaling import RowSpace
from likeness.sets.embedded import EmbeddedSet


def find_clusters(accused: EmbeddedSet, standardised: Array, spec: ClusterSpec) -> list[Array]:
    """The rows of each of two clusters, the larger first, or nothing if the set does not split."""
    if accused.distinct < 2 * spec.min_works:
        return []
    _, first, of_work = np.unique(accused.shots, return_index=True, return_inverse=True)
    units = unit(standardised[first])
    some = units[:: 1 + len(units) // spec.max_works]
    points = RowSpace(some).rows
    labels = AgglomerativeClustering(2).fit_predict(points)
    if (
        np.bincount(labels).min() < spec.min_works
        or silhouette_score(points, labels, metric="cosine") < spec.min_silhouette
    ):
        return []
    if len(some) < len(units):  # The time grows with the square, so a large set's other works join their nearest.
        labels = labels[(units @ some.T).argmax(axis=1)]
    return sorted((np.flatnonzero(labels[of_work] == label) for label in (0, 1)), key=len, reverse=True)
