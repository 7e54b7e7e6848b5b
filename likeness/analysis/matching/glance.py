"""A coarse look at a picture, which shows in microseconds that most pairs are not worth laying over each other."""

from dataclasses import dataclass

import cv2
import numpy as np

from likeness.cache import Array
from likeness.findings.basis import Region

WORTH_A_LOOK = 0.3
_SQUARES, _CELL = 8, 8


@dataclass(frozen=True, eq=False)
class Glance:
    box: Region
    slopes: Array
    """A row for each square of the box, at unit length unless the square is plain."""
    detailed: Array

    @classmethod
    def at(cls, grey: Array, box: Region) -> "Glance":
        left, top, width, height = box
        part = grey[top : top + height, left : left + width]
        small = cv2.resize(part, (_SQUARES * _CELL,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32)
        band = cv2.GaussianBlur(small, (0, 0), 0.8) - cv2.blur(small, (_CELL + 1,) * 2)
        slopes = np.dstack(np.gradient(band)).reshape(_SQUARES, _CELL, _SQUARES, -1).swapaxes(1, 2)
        rows = slopes.reshape(_SQUARES**2, -1) / _CELL
        energy = np.einsum("ij,ij->i", rows, rows)
        return cls(box, rows / np.sqrt(energy + 0.05)[:, None], energy > 1)

    def agreement(self, other: "Glance") -> float:
        """How alike the edges run, on average, in the squares where either has any."""
        detailed = self.detailed | other.detailed
        return float(np.abs(np.einsum("ij,ij->i", self.slopes, other.slopes))[detailed].mean()) if detailed.any() else 1


def glances(grey: Array) -> tuple[Glance, Glance]:
    """At the whole frame, and at the figure: whatever differs from the corner's shade."""
    frame = Glance.at(grey, (0, 0, grey.shape[1], grey.shape[0]))
    x, y, width, height = cv2.boundingRect((np.abs(grey.astype(np.int16) - grey[0, 0]) > 16).astype(np.uint8))
    is_the_frame = min(width, height) < 16 or (x, y, width, height) == frame.box
    return frame, frame if is_the_frame else Glance.at(grey, (x, y, width, height))
