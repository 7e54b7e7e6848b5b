"""Shortlists the works that an image may correspond to, so that not every pair is compared."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness.matching.index import Index, ranked
from likeness.matching.keypoints import Keypoints
from likeness.matching.picture import Picture
from likeness.method.matching import RetrievalSpec

_KD_TREES = 1
"""FLANN's number for that algorithm."""


class Shortlist:
    """Keypoints find a part of a work inside something else. Pooled features and layout find flat art and
    redrawings, which have few keypoints in common with their source."""

    def __init__(self, works: Sequence[Picture], descriptors: Sequence[Array], spec: RetrievalSpec) -> None:
        """`descriptors` has each work's strongest keypoints."""
        self._count, self._spec = len(works), spec
        self._pooled = Index(lambda at: works[at].pooled, len(works), spec)
        self._arrangements = Index(lambda at: works[at].arrangement, len(works), spec)
        self._owners = np.repeat(np.arange(len(works)), [len(rows) for rows in descriptors])
        self._index = None
        if len(self._owners) > spec.neighbours:
            sampled = np.concatenate(descriptors)[:: 1 + len(self._owners) // 20_000]
            self._basis = np.linalg.eigh(np.cov(sampled.T))[1][:, -spec.dimensions :].astype(np.float32)
            self._descriptors = np.concatenate([rows @ self._basis for rows in descriptors])
            (self._index,) = each(_kd_trees, [self._descriptors], "")

    def rounds(self, image: Picture, keypoints: Keypoints) -> Iterator[list[int]]:
        """The likeliest works, and then the next by keypoints, a few at a time: a collage may hold many."""
        spec = self._spec
        if self._count <= spec.by_keypoints + 2 * spec.by_features:
            yield list(range(self._count))
            return
        pooled, layout = (
            self._pooled.nearest(image.pooled, spec.max_candidates),
            self._arrangements.nearest(image.arrangement, spec.by_features),
        )
        voted = pooled
        if self._index is not None and len(keypoints.points):
            voted = ranked(
                np.maximum(*(self._votes(self._index, side) for side in (keypoints, keypoints.mirror))),
                spec.max_candidates,
            )
        first = {*pooled[: spec.by_features], *layout, *voted[: spec.by_keypoints]}
        yield sorted(first)
        rest = [at for at in voted if at not in first]
        for start in range(0, len(rest), spec.by_keypoints):
            yield rest[start : start + spec.by_keypoints]

    def _votes(self, index: cv2.flann.Index, keypoints: Keypoints) -> Array:
        """A keypoint votes for a work by how much nearer it is to one of that work's than to its furthest neighbour."""
        found, squares = index.knnSearch(
            keypoints.descriptors @ self._basis, self._spec.neighbours, params={"checks": 20}
        )
        weights = (1 - squares / squares[:, -1:].clip(1)) ** 2
        return np.bincount(self._owners[found.ravel().astype(int)], weights.ravel(), minlength=self._count)


def _kd_trees(descriptors: Array) -> cv2.flann.Index:
    """Run in a thread of its own. OpenCV keeps a random generator for each thread, so the caller's is not reseeded."""
    cv2.setRNGSeed(0)
    return cv2.flann.Index(descriptors, {"algorithm": _KD_TREES, "trees": 2})
