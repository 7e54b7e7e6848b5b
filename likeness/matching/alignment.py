"""Proposes ways to lay one picture over another. Whether they then agree is judged in `detail`."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from likeness._support.arrays import Array
from likeness.matching.keypoints import Keypoints
from likeness.method.matching import AlignmentSpec


@dataclass(frozen=True)
class Alignment:
    matrix: Array
    """3 by 3, from the original's pixels to the copy's."""
    links: Array
    """A row for each pair of keypoints that the matrix explains: x and y in the original, then in the copy."""


def alignments(original: Keypoints, copy: Keypoints, spec: AlignmentSpec) -> Iterator[Alignment]:
    pairs = _paired(original, copy, spec)
    if (by_keypoints := _fit(pairs, spec)) is not None:
        yield by_keypoints
    # Flat art may have no keypoints at all, so also try laying frame on frame, and figure on figure.
    for ours, theirs in dict.fromkeys(zip(original.coarse_edges, copy.coarse_edges, strict=True)):
        (x, y, width, height), (to_x, to_y, to_width, to_height) = ours.box, theirs.box
        across, down = to_width / width, to_height / height
        shift = (to_x - 0.5 - across * (x - 0.5), to_y - 0.5 - down * (y - 0.5))
        matrix = np.array([[across, 0, shift[0]], [0, down, shift[1]], [0, 0, 1]])
        links = _inliers(matrix, pairs, spec)
        promising = len(links) >= spec.min_keypoints or ours.agreement(theirs) >= spec.min_prefilter_agreement
        if promising and plausible(matrix, original.size, spec):
            yield Alignment(matrix, links)


def project(matrix: Array, points: Array) -> Array:
    carried: Array = np.column_stack([points, np.ones(len(points))]) @ matrix.T
    return carried[:, :2] / carried[:, 2:]


def plausible(matrix: Array, size: tuple[int, int], spec: AlignmentSpec) -> bool:
    """Whether a person might do this to a picture: no fold, collapse or extreme stretch."""
    width, height = size
    depths = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ matrix[2]
    if depths.min() < 0.4 * depths.max() or np.linalg.det(matrix) <= 0:
        return False
    centre, right, below = project(matrix, np.array([[0, 0], [1, 0], [0, 1]]) + np.array(size) / 2)
    most, least = np.linalg.svd(np.array([right - centre, below - centre]), compute_uv=False)
    return bool(least > 1 / spec.max_scale and most < min(spec.max_scale, spec.max_stretch * least))


def _paired(original: Keypoints, copy: Keypoints, spec: AlignmentSpec) -> Array:
    """Mutual nearest keypoints that pass Lowe's ratio test, as the original's four numbers and then the copy's."""
    if min(len(original.points), len(copy.points)) < spec.min_keypoints:
        return np.zeros((0, 8), np.float32)
    ours, theirs = original.descriptors.astype(np.float32), copy.descriptors.astype(np.float32)
    squares = ours @ (-2 * theirs.T)
    squares += np.einsum("ij,ij->i", ours, ours)[:, None]
    squares += np.einsum("ij,ij->i", theirs, theirs)
    rows, nearest = np.arange(len(ours)), squares.argmin(axis=1)
    best = squares[rows, nearest]
    mutual = best <= squares.min(axis=0)[nearest]
    squares[rows, nearest] = np.inf
    kept = mutual & (best < spec.ratio**2 * squares.min(axis=1))
    return np.column_stack([original.points[kept], copy.points[nearest[kept]]])


def _fit(pairs: Array, spec: AlignmentSpec) -> Alignment | None:
    pairs = _consistent(pairs, spec)
    if len(pairs) < spec.min_keypoints:
        return None
    source, target = np.ascontiguousarray(pairs[:, :2]), np.ascontiguousarray(pairs[:, 4:6])
    best = None
    # Each freer kind of transform must explain clearly more keypoints than the last.
    for least, estimate in ((0, cv2.estimateAffinePartial2D), (6, cv2.estimateAffine2D), (12, cv2.findHomography)):
        if len(pairs) < least:
            break
        found, _ = estimate(source, target, method=cv2.RANSAC, ransacReprojThreshold=spec.tolerance, maxIters=400)
        if found is None or not np.isfinite(found).all():
            continue
        matrix = np.vstack([found, [0, 0, 1]])[:3]
        links = _inliers(matrix, pairs, spec)
        enough = len(links) >= max(spec.min_keypoints, least, 1.1 * len(best.links) + 1 if best else 0)
        if enough and plausible(matrix, (int(source[:, 0].max()), int(source[:, 1].max())), spec):
            best = Alignment(matrix, links)
    return best


def _consistent(pairs: Array, spec: AlignmentSpec) -> Array:
    """The largest group of pairs that agree on the change of scale and direction. Chance pairs do not."""
    if not len(pairs):
        return pairs
    turn, growth = pairs[:, 7] - pairs[:, 3], np.log(pairs[:, 6] / pairs[:, 2])
    alike = np.cos(turn[:, None] - turn) > np.cos(np.radians(spec.max_turn))
    alike &= np.abs(growth[:, None] - growth) < spec.max_growth
    chosen: Array = pairs[alike[alike.sum(axis=1).argmax()]]
    return chosen


def _inliers(matrix: Array, pairs: Array, spec: AlignmentSpec) -> Array:
    links = pairs[:, [0, 1, 4, 5]]
    near = np.linalg.norm(project(matrix, links[:, :2]) - links[:, 2:], axis=1) < spec.tolerance
    # SIFT may give one place several directions.
    return np.unique(links[near], axis=0) if near.sum() > 1 else links[near]
