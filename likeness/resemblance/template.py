"""Template matching: where, in a plaintiff's work, one part of an accused image fits best."""

import cv2
import numpy as np

from likeness._support.arrays import Array
from likeness.matching.keypoints import resized
from likeness.method.resemblance import SaliencySpec
from likeness.records.basis import Box


def best_fit(accused: Array, part: Box, work: Array, spec: SaliencySpec) -> tuple[Box, float] | None:
    """The box in `work` with the highest normalised cross-correlation, over several sizes. Both pictures are grey."""
    accused, work = (resized(grey, spec.template_side / max(grey.shape)) for grey in (accused, work))
    left, top, right, bottom = np.round(np.array(part) * np.tile(accused.shape[::-1], 2)).astype(int)
    template = accused[top:bottom, left:right]
    if not template.size or template.std() < 1:
        return None
    height, width = work.shape
    fits = []
    for scaled in (resized(template, scale) for scale in spec.template_scales):
        rows, columns = scaled.shape
        if 4 <= rows <= height and 4 <= columns <= width:
            _, peak, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(work, scaled, cv2.TM_CCOEFF_NORMED))
            fits.append(((x / width, y / height, (x + columns) / width, (y + rows) / height), peak))
    return max(fits, key=lambda fit: fit[1], default=None)
