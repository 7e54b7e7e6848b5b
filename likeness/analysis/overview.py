"""The t-SNE map of all the sets."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from likeness.analysis.samples import Sample
from likeness.analysis.space import Scale
from likeness.findings.resemblance import MapPoint

MAP_POINTS = 600
MIN_MAP_POINTS = 20
PERPLEXITY = 30


def draw_map(samples: list[Sample], seed: int) -> list[MapPoint]:
    shown = [sample.spread(max(10, MAP_POINTS // len(samples))) for sample in samples]
    vectors = [sample.vectors for sample in shown]
    if sum(sample.distinct for sample in shown) < MIN_MAP_POINTS:
        return []
    rows = Scale(vectors)(np.concatenate(vectors))
    reduced = PCA(min(50, len(rows) - 1, rows.shape[1]), svd_solver="randomized", random_state=seed).fit_transform(rows)
    with threadpool_limits(1, "openmp"):  # t-SNE magnifies the rounding that differs with the order of threads.
        points = TSNE(perplexity=min(PERPLEXITY, len(rows) / 4), max_iter=500, random_state=seed).fit_transform(reduced)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    names = [(work, sample.name) for sample in shown for work in sample.works]
    return [
        MapPoint(path=work.path, locator=work.locator, set=name, x=x, y=y)
        for (work, name), (x, y) in zip(names, points.tolist(), strict=True)
    ]
