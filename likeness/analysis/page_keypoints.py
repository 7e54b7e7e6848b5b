"""Keypoints for finding a small design on a page.

The matcher keeps a picture's strongest keypoints, and on a page nearly all of those are in the text. These are spread
evenly instead, and found at a higher resolution.
"""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from likeness import software
from likeness.analysis.matching.sketch import SMALLEST_SIDE, Sketch, resized, sketch_of
from likeness.cache import Array, Cache, Entry
from likeness.features.views import View
from likeness.intake.works import Work

SMALLEST_PAGE, PAGE_SIDE = 300, 900
CELL_SIDE, KEYPOINTS_PER_CELL = 48, 20


def as_design(work: Work, cache: Cache) -> Sketch:
    """The work reduced, as it would be on a page."""

    def pixels() -> Array:
        whole = work.pixels()
        return resized(whole, SMALLEST_SIDE / max(whole.shape))

    return sketch_of(View((work.key, "as a design", software.digest(Path(__file__))), pixels), cache)


def as_page(work: Work, cache: Cache) -> Sketch | None:
    """None for a work that is too small to hold a smaller one."""
    if max(work.size) < SMALLEST_PAGE:
        return None
    key = (work.key, "as a page", software.digest(Path(__file__)))
    page = Sketch(**cache.fetch(key, lambda: _spread_evenly(work.pixels_at(PAGE_SIDE))))
    return page if len(page.points) else None


def _spread_evenly(pixels: Array) -> Entry:
    grey, sift = cv2.transform(pixels, np.full((1, 3), 1 / 3)), cv2.SIFT.create(contrastThreshold=0.01)
    counts: Counter[tuple[float, float]] = Counter()
    kept = []
    for point in sorted(sift.detect(grey), key=lambda one: (-one.response, one.pt, one.size, one.angle)):
        cell = point.pt[0] // CELL_SIDE, point.pt[1] // CELL_SIDE
        counts[cell] += 1
        if counts[cell] <= KEYPOINTS_PER_CELL:
            kept.append(point)
    descriptors = sift.compute(grey, kept)[1] if kept else np.zeros((0, 128), np.float32)
    rooted = np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1))  # RootSIFT, as in a sketch
    points = np.array([(*point.pt, point.size, np.radians(point.angle)) for point in kept], np.float32)
    return {"grey": grey, "points": points.reshape(-1, 4), "descriptors": (rooted * 512).clip(0, 255).astype(np.uint8)}
