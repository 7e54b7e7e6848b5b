"""SIFT keypoints, with the grey pixels in which they were found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from likeness._support import software
from likeness._support.arrays import Array
from likeness._support.cache import Cache, Entry
from likeness.features.views import View
from likeness.matching.prefilter import CoarseEdges, coarse_edges
from likeness.method.matching import KeypointSpec

# A mirror reverses the rows of a descriptor's 4 x 4 cells, and the sense of the 8 directions in each.
_MIRROR_ORDER = np.arange(128).reshape(4, 4, 8)[::-1][..., -np.arange(8)].ravel()


@dataclass(frozen=True, eq=False)
class Keypoints:
    grey: Array
    points: Array
    """Across, down, size, and direction in radians; the strongest first."""
    descriptors: Array
    spec: KeypointSpec
    mirrored: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.grey.shape[1], self.grey.shape[0]

    @cached_property
    def coarse_edges(self) -> tuple[CoarseEdges, CoarseEdges]:
        return coarse_edges(self.grey, self.spec)

    @cached_property
    def mirror(self) -> Keypoints:
        """Those of the mirror image, without detecting anything again."""
        points = (self.points * (-1, 1, 1, -1) + (self.size[0] - 1, 0, 0, np.pi)).astype(np.float32)
        grey, descriptors = cv2.flip(self.grey, 1), self.descriptors[:, _MIRROR_ORDER]
        return replace(self, grey=grey, points=points, descriptors=descriptors, mirrored=not self.mirrored)


def find_keypoints(view: View, spec: KeypointSpec, cache: Cache) -> Keypoints:
    key = ("keypoints", view.key, spec, software.digest(Path(__file__)))
    return Keypoints(**cache.fetch(key, lambda: _detect(view.pixels(), spec)), spec=spec)


def resized(grey: Array, scale: float) -> Array:
    size = (max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale)))
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def grey_picture(pixels: Array, spec: KeypointSpec) -> Array:
    """At the size at which pictures are compared."""
    longest = max(pixels.shape[:2])
    # The channels' plain mean changes less under recolouring than luminance does.
    grey = cv2.transform(pixels, np.full((1, 3), 1 / 3))
    return resized(grey, np.clip(longest, spec.smallest_side, spec.largest_side) / longest)


def _detect(pixels: Array, spec: KeypointSpec) -> Entry:
    grey = grey_picture(pixels, spec)
    wanted = max(spec.min_keypoints, grey.size // spec.pixels_per_keypoint)
    sift = cv2.SIFT.create(nfeatures=wanted, contrastThreshold=spec.contrast)
    found, descriptors = sift.detectAndCompute(grey, None)
    points, descriptors = as_arrays(found, descriptors)
    order = np.lexsort((*points.T, [-point.response for point in found]))
    return {"grey": grey, "points": points[order], "descriptors": descriptors[order]}


def as_arrays(found: Sequence[cv2.KeyPoint], descriptors: Array) -> tuple[Array, Array]:
    """OpenCV's output as the `points` and `descriptors` of `Keypoints`. The descriptors become RootSIFT, in bytes."""
    if not found:
        return np.zeros((0, 4), np.float32), np.zeros((0, 128), np.uint8)
    points = np.array([(*point.pt, point.size, np.radians(point.angle)) for point in found], np.float32)
    rooted = np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1))
    return points, (rooted * 512).clip(0, 255).astype(np.uint8)
