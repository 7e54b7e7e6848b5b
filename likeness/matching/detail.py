"""Lays two pictures over each other and asks, square by square, whether their edges run the same way.

Two artists who draw one subject agree on where its parts are. Only a copy agrees on every stroke.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from likeness._support.arrays import Array
from likeness.matching.alignment import plausible, project
from likeness.matching.keypoints import Keypoints
from likeness.method.matching import DetailSpec, MatchingSpec


@dataclass(frozen=True)
class Overlay:
    """The part that two pictures share under one alignment, as a grid of squares."""

    matrix: Array
    to_original: Array
    """From the overlay's pixels to the original's."""
    detailed: Array
    """Squares in which either picture has an edge."""
    correlation: Array
    cornered: Array
    """Squares whose edges run in more than one direction. Any two straight lines can be made to agree."""
    edges: Array
    """For each square, the two pictures' structure tensors together."""
    spec: DetailSpec

    @property
    def agreeing(self) -> Array:
        return self.detailed & (self.correlation >= self.spec.min_correlation)

    @property
    def mean_correlation(self) -> float:
        return float(self.correlation[self.detailed].mean()) if self.detailed.any() else 0.0

    def centres(self, squares: Array) -> Array:
        """In the original's pixels."""
        return project(self.to_original, (np.argwhere(squares)[:, ::-1] + 0.5) * self.spec.cell - 0.5)


def overlay(
    original: Keypoints, copy: Keypoints, matrix: Array, spec: MatchingSpec, *, refine: bool = False
) -> Overlay | None:
    """None where the pictures hardly overlap. With `refine`, the alignment is first improved on the pixels."""
    cell, frame = spec.detail.cell, _frame(original, copy, matrix, spec.detail)
    if frame is None:
        return None
    to_original, size = frame
    (first, in_first), (second, in_second) = _warp(original, to_original, size), _warp(copy, matrix @ to_original, size)
    inside = cv2.erode(in_first * in_second, np.ones((5, 5), np.uint8))
    if refine:
        better = matrix @ to_original @ _refinement(first, second, inside, cell) @ np.linalg.inv(to_original)
        return overlay(original, copy, better, spec) if plausible(better, original.size, spec.alignment) else None

    def by_square(values: Array) -> Array:
        return cv2.resize(values, (values.shape[1] // cell, values.shape[0] // cell), interpolation=cv2.INTER_AREA)

    (ax, ay), (bx, by) = _gradients(first, inside, cell), _gradients(second, inside, cell)
    xx, yy, xy = by_square(ax * ax), by_square(ay * ay), by_square(ax * ay)
    energy_first, energy_second = xx + yy, by_square(bx * bx + by * by)
    # The sign is dropped, because recolouring may turn a light shape on dark into a dark one on light.
    correlation = np.abs(by_square(ax * bx + ay * by)) / np.sqrt((energy_first + 0.05) * (energy_second + 0.05))
    detailed = by_square(inside.astype(np.float32)) > 0.5
    detailed &= np.maximum(energy_first, energy_second) > spec.detail.min_energy
    mixed = xy + by_square(bx * by)
    edges = np.stack([xx + by_square(bx * bx), mixed, mixed, yy + by_square(by * by)], axis=-1).reshape(*xx.shape, 2, 2)
    cornered = xx * yy - xy * xy > 0.06 * energy_first**2
    return Overlay(matrix, to_original, detailed, correlation, cornered, edges, spec.detail)


def _frame(
    original: Keypoints, copy: Keypoints, matrix: Array, spec: DetailSpec
) -> tuple[Array, tuple[int, int]] | None:
    """A grid on the overlap, no finer than the coarser picture."""
    outline = _outline(original.size)
    area, shared = cv2.intersectConvexConvex(project(matrix, outline).astype(np.float32), _outline(copy.size))
    if shared is None or area < (3 * spec.cell) ** 2:
        return None
    corners = project(np.linalg.inv(matrix), shared.reshape(-1, 2))
    low, extent = corners.min(axis=0), np.ptp(corners, axis=0)
    shrink = np.sqrt(cv2.contourArea(corners.astype(np.float32)) / area)
    step = max(1.0, shrink, np.sqrt(extent.prod()) / spec.side)
    width, height = (int(side) * spec.cell for side in np.round(extent / step / spec.cell))
    if min(width, height) < 3 * spec.cell:
        return None
    across, down = extent / (width, height)
    return np.array([[across, 0, low[0] + across / 2], [0, down, low[1] + down / 2], [0, 0, 1]]), (width, height)


def _outline(size: tuple[int, int]) -> Array:
    return np.array([[0, 0], [size[0], 0], size, [0, size[1]]], np.float32) - np.float32(0.5)


def _warp(picture: Keypoints, to_picture: Array, size: tuple[int, int]) -> tuple[Array, Array]:
    """The picture on the grid, smoothed alike whatever its own resolution, and where on the grid it lies."""
    centre, right, below = project(to_picture, np.array([[0, 0], [1, 0], [0, 1]]) + np.array(size) / 2)
    step = np.sqrt(np.linalg.norm(right - centre) * np.linalg.norm(below - centre))
    smooth = cv2.GaussianBlur(picture.grey.astype(np.float32), (0, 0), 0.9 * float(step))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(smooth, to_picture, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return warped, cv2.warpPerspective(np.ones_like(picture.grey), to_picture, size, flags=cv2.WARP_INVERSE_MAP)


def _gradients(image: Array, inside: Array, cell: int) -> tuple[Array, Array]:
    """Without broad shading: any two pictures with a vignette or a graded sky agree on that."""
    image = image - cv2.blur(image, (2 * cell + 1,) * 2)
    across, down = (cv2.Sobel(image, cv2.CV_32F, x, 1 - x, scale=1 / 8) * inside for x in (1, 0))
    return across, down


def _refinement(first: Array, second: Array, inside: Array, cell: int) -> Array:
    """The small affine move that best aligns the two pictures' edges; none if the search does not converge."""
    edges = [np.sqrt(cv2.magnitude(*_gradients(image, inside, cell))) for image in (first, second)]
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
    try:
        _, move = cv2.findTransformECC(
            edges[0], edges[1], np.eye(2, 3, dtype=np.float32), cv2.MOTION_AFFINE, stop, inside, 3
        )
    except cv2.error:
        return np.eye(3)
    return np.vstack([move, [0, 0, 1]])
