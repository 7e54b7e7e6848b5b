"""Shortlists the works that an image may correspond to, so that not every pair is compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from likeness.analysis.matching.index import Index, ranked
from likeness.analysis.matching.sketch import Sketch
from likeness.analysis.space import unit
from likeness.cache import Array
from likeness.features.embedder import Features
from likeness.features.views import View, whole
from likeness.findings.basis import reference
from likeness.intake.works import Work

BY_KEYPOINTS = 3
BY_FEATURES = 2
MOST_CANDIDATES = 36
MOST_KEYPOINTS = 1_500_000
"""In the index. With very many works, each has only its strongest there."""
_NEIGHBOURS = 6
_KD_TREES = 1
_DIRECTIONS = 32
"""Of a descriptor's 128, those of most variance. They find the same works, in a quarter of the memory."""


@dataclass(frozen=True, eq=False)
class Picture:
    path: str
    view: View
    pooled: Array
    patches: Array
    locator: str | None = None

    @classmethod
    def of(cls, works: Sequence[Work], features: Features) -> list["Picture"]:
        rows = zip(works, features.pooled, features.patches, strict=True)
        return [cls(work.path, whole(work), pooled, patches, work.locator) for work, pooled, patches in rows]

    @property
    def ref(self) -> str:
        return reference(self.path, self.locator)

    @property
    def layout(self) -> Array:
        """What lies where: the patches, less what they all share, as one vector of unit length."""
        patches = self.patches.astype(np.float32)
        return unit((patches - patches.mean(axis=0)).ravel())


class Shortlist:
    """Keypoints find a part of a work inside something else. Pooled features and layout find flat art and
    redrawings, which have few keypoints in common with their source."""

    def __init__(self, works: Sequence[Picture], descriptors: Sequence[Array]) -> None:
        """`descriptors` has each work's strongest keypoints."""
        self._count = len(works)
        self._pooled = Index(lambda at: works[at].pooled, len(works))
        self._layouts = Index(lambda at: works[at].layout, len(works))
        self._owners = np.repeat(np.arange(len(works)), [len(rows) for rows in descriptors])
        self._index = None
        if len(self._owners) > _NEIGHBOURS:
            sampled = np.concatenate(descriptors)[:: 1 + len(self._owners) // 20_000]
            self._basis = np.linalg.eigh(np.cov(sampled.T))[1][:, -_DIRECTIONS:].astype(np.float32)
            self._descriptors = np.concatenate([rows @ self._basis for rows in descriptors])
            cv2.setRNGSeed(0)
            self._index = cv2.flann.Index(self._descriptors, {"algorithm": _KD_TREES, "trees": 2})

    def rounds(self, image: Picture, sketch: Sketch) -> Iterator[list[int]]:
        """The likeliest works, and then the next by keypoints, a few at a time: a collage may hold many."""
        if self._count <= BY_KEYPOINTS + 2 * BY_FEATURES:
            yield list(range(self._count))
            return
        pooled, layout = (
            self._pooled.nearest(image.pooled, MOST_CANDIDATES),
            self._layouts.nearest(image.layout, BY_FEATURES),
        )
        voted = pooled
        if self._index is not None and len(sketch.points):
            voted = ranked(
                np.maximum(*(self._votes(self._index, side) for side in (sketch, sketch.mirror))), MOST_CANDIDATES
            )
        first = {*pooled[:BY_FEATURES], *layout, *voted[:BY_KEYPOINTS]}
        yield sorted(first)
        rest = [at for at in voted if at not in first]
        for start in range(0, len(rest), BY_KEYPOINTS):
            yield rest[start : start + BY_KEYPOINTS]

    def _votes(self, index: cv2.flann.Index, sketch: Sketch) -> Array:
        """A keypoint votes for a work by how much nearer it is to one of that work's than to the common run."""
        found, squares = index.knnSearch(sketch.descriptors @ self._basis, _NEIGHBOURS, params={"checks": 20})
        weights = (1 - squares / squares[:, -1:].clip(1)) ** 2
        return np.bincount(self._owners[found.ravel().astype(int)], weights.ravel(), minlength=self._count)
