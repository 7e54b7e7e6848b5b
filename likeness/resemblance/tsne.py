"""The t-SNE map of all the sets. It is an illustration, and no finding rests on it."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from likeness.method.resemblance import MapSpec
from likeness.records.resemblance import MapPoint
from likeness.resemblance.scaling import Standardiser
from likeness.sets.embedded import EmbeddedSet


def draw_map(sets: list[EmbeddedSet], spec: MapSpec, seed: int) -> list[MapPoint]:
    shown = [one.at_most(max(10, spec.max_points // len(sets))) for one in sets]
    vectors = [one.vectors for one in shown]
    if sum(one.distinct for one in shown) < spec.min_points:
        return []
    rows = Standardiser(vectors)(np.concatenate(vectors))
    components = PCA(min(spec.components, len(rows) - 1, rows.shape[1]), svd_solver="randomized", random_state=seed)
    tsne = TSNE(perplexity=min(spec.perplexity, len(rows) / 4), max_iter=spec.iterations, random_state=seed)
    with threadpool_limits(1, "openmp"):  # t-SNE magnifies the rounding that differs with the order of threads.
        points = tsne.fit_transform(components.fit_transform(rows))
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    names = [(work, one.name) for one in shown for work in one.works]
    return [
        MapPoint(path=work.path, locator=work.locator, set=name, x=x, y=y)
        for (work, name), (x, y) in zip(names, points.tolist(), strict=True)
    ]
