"""Keypoints with which the public edition finds a small design on a page.

The matcher keeps a picture's strongest keypoints, and on a page nearly all of those are in the text. These are spread
evenly instead, and found at a higher resolution.
"""

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from likeness._support import software
from likeness._support.arrays import Array
from likeness._support.cache import Cache, Entry
from likeness.evidence.works import Work
from likeness.features.views import View
from likeness.matching.keypoints import Keypoints, as_arrays, find_keypoints, resized
from likeness.method.matching import KeypointSpec

SMALLEST_PAGE, PAGE_SIDE = 300, 900
CELL_SIDE, KEYPOINTS_PER_CELL = 48, 20


def as_design(work: Work, spec: KeypointSpec, cache: Cache) -> Keypoints:
    """The work reduced, as it would be on a page."""

    def pixels() -> Array:
        whole = work.pixels()
        return resized(whole, spec.smallest_side / max(whole.shape))

    return find_keypoints(View((work.key, "as a design", software.digest(Path(__file__))), pixels), spec, cache)


def as_page(work: Work, spec: KeypointSpec, cache: Cache) -> Keypoints | None:
    """None for a work that is too small to hold a smaller one."""
    if max(work.size) < SMALLEST_PAGE:
        return None
    key = (work.key, "as a page", software.digest(Path(__file__).parent))
    page = Keypoints(**cache.fetch(key, lambda: _spread_evenly(work.pixels_at(PAGE_SIDE))), spec=spec)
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
    points, descriptors = as_arrays(*sift.compute(grey, kept))
    return {"grey": grey, "points": points, "descriptors": descriptors}
