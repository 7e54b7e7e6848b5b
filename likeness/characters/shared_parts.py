"""A match that covers only a piece of a character says that the character recurs, and points to no one work."""

from collections import Counter
from collections.abc import Mapping

import cv2
import numpy as np

from likeness.characters.figures import area, shared_area
from likeness.method.characters import CharacterPolicy
from likeness.records.basis import Box
from likeness.records.codes import Grade
from likeness.records.matches import Match


def regraded(
    matches: list[Match], figures: Mapping[str, Box], shots: Mapping[str, int], policy: CharacterPolicy
) -> list[Match]:
    """`figures` has the character's box in each accused picture that shows it, and `shots` each original's shot."""
    pairs = {(match.accused, shots[match.original]) for match in matches if match.corresponds}
    originals = Counter(accused for accused, _ in pairs)

    def is_part(match: Match) -> bool:
        if cv2.contourArea(np.array(match.plaintiff_region, np.float32)) >= policy.part_below:
            return False  # Most of a work was taken, even if that work is only a head.
        region, figure = cv2.convexHull(np.array(match.defendant_region, np.float32)), figures[match.accused]
        corners = np.array(figure, np.float32)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
        on_figure = cv2.intersectConvexConvex(region, corners)[0] >= policy.part_within * cv2.contourArea(region)
        covered = shared_area([*region.min(axis=(0, 1)), *region.max(axis=(0, 1))], figure) / area(figure)
        return on_figure and covered < (
            policy.recurring_part_below if originals[match.accused] > 1 else policy.part_below
        )

    as_part = {"corresponds": False, "grade": Grade.CHARACTER_PART}
    return [
        match.model_copy(update=as_part) if match.corresponds and match.accused in figures and is_part(match) else match
        for match in matches
    ]
