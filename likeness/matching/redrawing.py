"""The matcher for the weaker grade: a picture drawn again, whose strokes differ but whose parts line up.

It compares the backbone's patch features, which survive a change of line and texture. They also respond to a
shared subject, which is why this grade never counts as a correspondence.
"""

from collections.abc import Callable
from functools import lru_cache
from math import isqrt

import cv2
import numpy as np

from likeness._support.arrays import Array, unit
from likeness.matching.alignment import project
from likeness.matching.keypoints import Keypoints
from likeness.matching.matcher import Hit
from likeness.matching.picture import Picture
from likeness.method.matching import RedrawingSpec
from likeness.records.codes import Grade


class RedrawingMatcher:
    grade = Grade.POSSIBLE_REDRAWING
    finds_several = False

    def __init__(self, spec: RedrawingSpec, keypoints: Callable[[Picture], Keypoints]) -> None:
        self._spec = spec
        self._patches = lru_cache(lambda picture: _detailed_patches(picture.patches, keypoints(picture).grey, spec))

    def compare(self, original: Picture, copy: Picture) -> Hit | None:
        """Pairs mutual nearest patches, and asks whether one affine transform explains enough of the pairs."""
        spec, squares = self._spec, len(original.patches)
        (our_places, ours), (their_places, theirs) = self._patches(original), self._patches(copy)
        if min(len(ours), len(theirs)) < spec.min_patches:
            return None
        cosines = ours @ theirs.T
        nearest, count = cosines.argmax(axis=1), max(cosines.shape)
        mutual = cosines.argmax(axis=0)[nearest] == np.arange(len(nearest))
        # On a plain ground most patches are outline, which any drawing of the subject shares, so more must line up.
        share = np.interp(1 - count / squares, (0, spec.plain_ground), (spec.min_share, spec.min_share_on_plain_ground))
        needed, tolerance = max(spec.min_patches, share * count), spec.tolerance / isqrt(squares)
        if mutual.sum() < needed:
            return None
        source, target = our_places[mutual], their_places[nearest[mutual]]
        found, _ = cv2.estimateAffine2D(source, target, ransacReprojThreshold=tolerance, maxIters=200)
        if found is None or abs(np.linalg.det(found[:, :2])) < spec.min_area:
            return None
        transform = np.vstack([found, [0, 0, 1]])
        fitting = np.linalg.norm(project(transform, source) - target, axis=1) < tolerance
        if fitting.sum() < needed:
            return None
        region, mirrored = cv2.convexHull(source[fitting]).reshape(-1, 2), bool(np.linalg.det(transform) < 0)
        return Hit(self.grade, float(fitting.sum() / count), transform, mirrored, region, target[fitting])

    def rank(self, hit: Hit) -> float:
        return hit.strength

    def explains(self, earlier: Hit, hit: Hit, share: float) -> bool:
        return earlier.strength >= share * hit.strength


def _detailed_patches(patches: Array, grey: Array, spec: RedrawingSpec) -> tuple[Array, Array]:
    """The centre and the unit feature vector of each square of the grid that is not plain."""
    grid, values = isqrt(len(patches)), grey.astype(np.float32)
    mean, square = (cv2.resize(part, (grid, grid), interpolation=cv2.INTER_AREA) for part in (values, values**2))
    detailed = (square - mean**2).ravel() > spec.max_plain_deviation**2
    kept = patches[detailed].astype(np.float32)
    if detailed.any():
        kept -= kept.mean(axis=0)  # What all of a picture's patches share is its style, not its design.
    centres = (np.indices((grid, grid)).reshape(2, -1).T[:, ::-1].astype(np.float32) + 0.5) / grid
    return centres[detailed], unit(kept)
