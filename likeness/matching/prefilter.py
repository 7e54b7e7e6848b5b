"""A coarse comparison of edges, which rules out most pairs in microseconds, before they are laid over each other."""

from dataclasses import dataclass

import cv2
import numpy as np

from likeness._support.arrays import Array
from likeness.method.matching import KeypointSpec
from likeness.records.basis import Region


@dataclass(frozen=True, eq=False)
class CoarseEdges:
    box: Region
    slopes: Array
    """A row for each square of the box, at unit length unless the square is plain."""
    detailed: Array

    @classmethod
    def at(cls, grey: Array, box: Region, spec: KeypointSpec) -> CoarseEdges:
        (left, top, width, height), squares, cell = box, spec.prefilter_squares, spec.prefilter_cell
        part = grey[top : top + height, left : left + width]
        small = cv2.resize(part, (squares * cell,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32)
        band = cv2.GaussianBlur(small, (0, 0), 0.8) - cv2.blur(small, (cell + 1,) * 2)
        slopes = np.dstack(np.gradient(band)).reshape(squares, cell, squares, -1).swapaxes(1, 2)
        rows = slopes.reshape(squares**2, -1) / cell
        energy = np.einsum("ij,ij->i", rows, rows)
        return cls(box, rows / np.sqrt(energy + 0.05)[:, None], energy > 1)

    def agreement(self, other: CoarseEdges) -> float:
        """How alike the edges run, on average, in the squares where either has any."""
        detailed = self.detailed | other.detailed
        return float(np.abs(np.einsum("ij,ij->i", self.slopes, other.slopes))[detailed].mean()) if detailed.any() else 1


def coarse_edges(grey: Array, spec: KeypointSpec) -> tuple[CoarseEdges, CoarseEdges]:
    """Of the whole frame, and of the figure, which is taken to be whatever differs from the corner's shade."""
    frame = CoarseEdges.at(grey, (0, 0, grey.shape[1], grey.shape[0]), spec)
    x, y, width, height = cv2.boundingRect((np.abs(grey.astype(np.int16) - grey[0, 0]) > 16).astype(np.uint8))
    is_the_frame = min(width, height) < 16 or (x, y, width, height) == frame.box
    return frame, frame if is_the_frame else CoarseEdges.at(grey, (x, y, width, height), spec)
