"""A picture as the matcher sees it: grey pixels and SIFT keypoints."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from likeness import software
from likeness.analysis.matching.glance import Glance, glances
from likeness.cache import Array, Cache, Entry
from likeness.features.views import View

SMALLEST_SIDE, LARGEST_SIDE = 224, 384
PIXELS_PER_KEYPOINT = 180

# A mirror reverses the rows of a descriptor's 4 x 4 cells, and the sense of the 8 directions in each.
_MIRROR_ORDER = np.arange(128).reshape(4, 4, 8)[::-1][..., -np.arange(8)].ravel()


@dataclass(frozen=True, eq=False)
class Sketch:
    grey: Array
    points: Array
    """Across, down, size, and direction in radians; the strongest first."""
    descriptors: Array
    mirrored: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.grey.shape[1], self.grey.shape[0]

    @cached_property
    def glances(self) -> tuple[Glance, Glance]:
        return glances(self.grey)

    @cached_property
    def mirror(self) -> "Sketch":
        """The sketch of the mirror image, without detecting anything again."""
        points = (self.points * (-1, 1, 1, -1) + (self.size[0] - 1, 0, 0, np.pi)).astype(np.float32)
        grey, descriptors = cv2.flip(self.grey, 1), self.descriptors[:, _MIRROR_ORDER]
        return replace(self, grey=grey, points=points, descriptors=descriptors, mirrored=not self.mirrored)


def sketch_of(view: View, cache: Cache) -> Sketch:
    key = ("sketch", view.key, software.digest(Path(__file__)))
    return Sketch(**cache.fetch(key, lambda: _detect(view.pixels())))


def resized(grey: Array, scale: float) -> Array:
    size = (max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale)))
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _detect(pixels: Array) -> Entry:
    longest = max(pixels.shape[:2])
    # The channels' plain mean changes less under recolouring than luminance does.
    grey = resized(
        cv2.transform(pixels, np.full((1, 3), 1 / 3)), np.clip(longest, SMALLEST_SIDE, LARGEST_SIDE) / longest
    )
    sift = cv2.SIFT.create(nfeatures=max(200, grey.size // PIXELS_PER_KEYPOINT), contrastThreshold=0.01)
    found, descriptors = sift.detectAndCompute(grey, None)
    if not found:
        return {"grey": grey, "points": np.zeros((0, 4), np.float32), "descriptors": np.zeros((0, 128), np.uint8)}
    points = np.array([(*point.pt, point.size, np.radians(point.angle)) for point in found], np.float32)
    order = np.lexsort((*points.T, [-point.response for point in found]))
    rooted = np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1))  # RootSIFT
    return {"grey": grey, "points": points[order], "descriptors": (rooted[order] * 512).clip(0, 255).astype(np.uint8)}
