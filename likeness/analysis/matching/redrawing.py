"""The weaker grade: a picture drawn again, by hand or by a model, whose strokes differ but whose parts line up.

It compares the backbone's patch features, which survive a change of line and texture. They also respond to a
shared subject, which is why this grade never counts as a correspondence.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from likeness.analysis.matching.alignment import project
from likeness.analysis.space import unit
from likeness.cache import Array
from likeness.features.backbone import GRID

MIN_SHARE = 0.35
MIN_SHARE_OF_A_FIGURE = 0.7
MIN_PATCHES = 16
_PLAIN = 6.0
_PLACES = (np.indices((GRID, GRID)).reshape(2, -1).T[:, ::-1].astype(np.float32) + 0.5) / GRID


@dataclass(frozen=True)
class Patches:
    """The squares of a picture that have something in them."""

    places: Array
    features: Array

    @classmethod
    def of(cls, features: Array, grey: Array) -> "Patches":
        values = grey.astype(np.float32)
        mean, square = (cv2.resize(part, (GRID, GRID), interpolation=cv2.INTER_AREA) for part in (values, values**2))
        busy = (square - mean**2).ravel() > _PLAIN**2
        kept = features[busy].astype(np.float32)
        if busy.any():
            kept -= kept.mean(axis=0)  # What all of a picture's patches share is its style, not its design.
        return cls(_PLACES[busy], unit(kept))


@dataclass(frozen=True)
class Redrawing:
    transform: Array
    links: Array
    share: float


def compare_patches(original: Patches, copy: Patches) -> Redrawing | None:
    """Pairs each patch with its likest, and asks whether one affine transform explains most of the pairs."""
    if min(len(original.places), len(copy.places)) < MIN_PATCHES:
        return None
    likeness = original.features @ copy.features.T
    nearest = likeness.argmax(axis=1)
    mutual = likeness.argmax(axis=0)[nearest] == np.arange(len(nearest))
    # On a plain ground most patches are outline, which any drawing of the subject shares, so more must line up.
    plain = 1 - max(likeness.shape) / GRID**2
    needed = max(MIN_PATCHES, np.interp(plain, (0, 0.3), (MIN_SHARE, MIN_SHARE_OF_A_FIGURE)) * max(likeness.shape))
    if mutual.sum() < needed:
        return None
    source, target = original.places[mutual], copy.places[nearest[mutual]]
    found, _ = cv2.estimateAffine2D(source, target, ransacReprojThreshold=0.8 / GRID, maxIters=200)
    if found is None or abs(np.linalg.det(found[:, :2])) < 0.25:
        return None
    transform = np.vstack([found, [0, 0, 1]])
    fitting = np.linalg.norm(project(transform, source) - target, axis=1) < 0.8 / GRID
    if fitting.sum() < needed:
        return None
    return Redrawing(transform, np.column_stack([source, target])[fitting], float(fitting.sum() / max(likeness.shape)))
