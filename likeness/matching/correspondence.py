"""The matcher for the stronger grade: laid over each other, the two pictures agree in their detail."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from likeness._support.arrays import Array
from likeness.matching.alignment import Alignment, alignments, project
from likeness.matching.detail import Overlay, overlay
from likeness.matching.keypoints import Keypoints
from likeness.matching.matcher import Hit
from likeness.matching.picture import Picture
from likeness.method.matching import CorrespondenceSpec, MatchingSpec
from likeness.records.codes import Grade


class CorrespondenceMatcher:
    grade = Grade.CORRESPONDENCE
    finds_several = True

    def __init__(self, spec: MatchingSpec, keypoints: Callable[[Picture], Keypoints]) -> None:
        self._spec, self._keypoints = spec, keypoints

    def compare(self, original: Picture, copy: Picture) -> Hit | None:
        return find_correspondence(self._keypoints(original), self._keypoints(copy), self._spec)

    def rank(self, hit: Hit) -> float:
        return _rank(hit)

    def explains(self, earlier: Hit, hit: Hit, share: float) -> bool:
        reach = max(_spacing(hit.agreeing), _spacing(earlier.agreeing))
        return bool((cdist(hit.agreeing, earlier.agreeing).min(axis=1) <= reach).mean() >= share)


def find_correspondence(original: Keypoints, copy: Keypoints, spec: MatchingSpec) -> Hit | None:
    """The best alignment under which the detail agrees, with the copy as it is or mirrored.

    Its strength is the share of the detailed squares inside the region that agree.
    """
    found = [
        hit
        for side in (copy, copy.mirror)
        for alignment in alignments(original, side, spec.alignment)
        if (hit := _measure(original, side, alignment, spec))
    ]
    return max(found, key=_rank, default=None)


def areas(transform: Array, region: Array) -> tuple[float, float]:
    """The share of the original that a region covers, and the share of the copy."""
    ours, theirs = (cv2.contourArea(side.astype(np.float32)) for side in (region, project(transform, region)))
    return ours, theirs


def _rank(hit: Hit) -> float:
    return hit.strength * len(hit.agreeing)


def _spacing(squares: Array) -> float:
    return float(0.75 * np.median(np.sort(cdist(squares, squares), axis=1)[:, 1]))


def _measure(original: Keypoints, copy: Keypoints, alignment: Alignment, spec: MatchingSpec) -> Hit | None:
    rule, laid = spec.correspondence, overlay(original, copy, alignment.matrix, spec)
    if laid is None:
        return None
    if spec.detail.refine_between[0] < laid.mean_correlation < spec.detail.refine_between[1]:
        refined = overlay(original, copy, alignment.matrix, spec, refine=True)
        if refined and refined.agreeing.sum() > laid.agreeing.sum():
            laid = refined
    squares = _without_isolated(laid.agreeing)
    if squares.sum() < rule.min_squares:
        return None
    hull = cv2.convexHull(np.argwhere(squares)[:, ::-1].astype(np.int32))
    within = cv2.fillConvexPoly(np.zeros(squares.shape, np.uint8), hull, 1)
    from_original, from_copy = _fractions(original), _fractions(copy)
    transform = from_copy @ laid.matrix @ np.linalg.inv(from_original)
    region = project(from_original, _outline(laid, squares))
    coverage = max(areas(transform, region))
    strength = float(laid.agreeing[laid.detailed & (within > 0)].mean())
    corners = int((squares & laid.cornered).sum())
    # The coverage rules out a shared stamp or title block, and the middle a shared picture frame.
    intricate = (
        corners >= rule.min_corners and coverage >= rule.min_coverage and _middle(laid, within) >= rule.min_middle
    )
    # With no keypoints behind it, the alignment only supposes that the pictures agree as wholes, so they must.
    paired = len(alignment.links)
    supported = paired >= spec.alignment.min_keypoints or laid.agreeing[laid.detailed].mean() >= rule.min_whole
    needed = rule.min_strength_with_many if paired >= rule.many_keypoints else rule.min_strength
    holds = intricate and supported and strength >= needed and not _only_stripes(laid, squares, within, needed, rule)
    if not holds and not (corners and _identical(laid, rule)):
        return None
    links = [project(from_original, alignment.links[:, :2]), project(from_copy, alignment.links[:, 2:])]
    agreeing = project(from_copy @ laid.matrix, laid.centres(squares))
    return Hit(Grade.CORRESPONDENCE, strength, transform, copy.mirrored, region, agreeing, np.column_stack(links))


def _identical(laid: Overlay, rule: CorrespondenceSpec) -> bool:
    """A simple figure has few corners, so it counts only if nearly all of it agrees, and exactly."""
    correlations = laid.correlation[laid.detailed]
    plenty = len(correlations) >= 1.5 * rule.min_squares
    nearly_all = plenty and laid.agreeing[laid.detailed].mean() >= rule.simple_min_share
    return bool(nearly_all and np.median(correlations) >= rule.simple_min_correlation)


def _only_stripes(laid: Overlay, squares: Array, within: Array, needed: float, rule: CorrespondenceSpec) -> bool:
    """Whether what agrees runs nearly all one way, and what crosses it does not agree. Stripes fit any stripes."""
    tensors = laid.edges / np.trace(laid.edges, axis1=2, axis2=3).clip(1e-6)[..., None, None]
    shares, directions = np.linalg.eigh(tensors[squares].mean(axis=0))
    crossing = (
        laid.detailed & (within > 0) & (directions[:, 0] @ tensors @ directions[:, 0] > 2 * rule.max_stripe_crossing)
    )
    return bool(
        shares[0] < rule.max_stripe_crossing
        and laid.agreeing[crossing].sum() < max(rule.min_corners, needed * crossing.sum())
    )


def _middle(laid: Overlay, within: Array) -> float:
    """The share that agrees of the squares in the inner half of the region."""
    depth = cv2.distanceTransform(np.pad(within, 1), cv2.DIST_L1, 3)[1:-1, 1:-1]
    middle = laid.detailed & (depth > depth.max() / 2)
    return float(laid.agreeing[middle].mean()) if middle.sum() >= 4 else 1.0


def _without_isolated(agreeing: Array) -> Array:
    """Without the lone squares, which agree by chance."""
    neighbours = cv2.boxFilter(agreeing.astype(np.float32), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return agreeing & (neighbours >= 4)


def _outline(laid: Overlay, squares: Array) -> Array:
    corners = np.argwhere(squares)[:, None, ::-1] + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    return project(
        laid.to_original, cv2.convexHull(corners.reshape(-1, 2).astype(np.int32)).reshape(-1, 2) * laid.spec.cell - 0.5
    )


def _fractions(picture: Keypoints) -> Array:
    """From pixels to fractions of the picture as it was before any mirroring."""
    width, height = picture.size
    matrix = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
    return np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]]) @ matrix if picture.mirrored else matrix
