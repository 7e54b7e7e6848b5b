"""Template matching: where, in a plaintiff's work, one part of an accused image fits best."""

import cv2
import numpy as np

from likeness.analysis.matching.sketch import resized
from likeness.cache import Array
from likeness.findings.basis import Box

_SIDE = 160
_SCALES = (0.5, 0.63, 0.8, 1.0, 1.25, 1.6, 2.0)


def best_fit(accused: Array, part: Box, work: Array) -> tuple[Box, float] | None:
    """The box in `work` with the highest normalised cross-correlation, over seven sizes. Both pictures are grey."""
    accused, work = (resized(grey, _SIDE / max(grey.shape)) for grey in (accused, work))
    left, top, right, bottom = np.round(np.array(part) * np.tile(accused.shape[::-1], 2)).astype(int)
    template = accused[top:bottom, left:right]
    if not template.size or template.std() < 1:
        return None
    height, width = work.shape
    fits = []
    for scaled in (resized(template, scale) for scale in _SCALES):
        rows, columns = scaled.shape
        if 4 <= rows <= height and 4 <= columns <= width:
            _, peak, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(work, scaled, cv2.TM_CCOEFF_NORMED))
            fits.append(((x / width, y / height, (x + columns) / width, (y + rows) / height), peak))
    return max(fits, key=lambda fit: fit[1], default=None)
