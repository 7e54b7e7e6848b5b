"""A match that covers only a piece of a character says that the character recurs, and points to no one work."""

from collections.abc import Mapping

import numpy as np

from likeness.characters.figures import area, shared_area
from likeness.method.characters import CharacterPolicy
from likeness.records.basis import Box
from likeness.records.codes import Grade
from likeness.records.matches import Match


def regraded(match: Match, figures: Mapping[str, Box], policy: CharacterPolicy) -> Match:
    """`figures` has the box of the character in each accused picture that may show it."""
    if not match.corresponds or match.accused not in figures:
        return match
    region = (*np.min(match.defendant_region, axis=0), *np.max(match.defendant_region, axis=0))
    figure = figures[match.accused]
    shared = shared_area(region, figure)
    if shared >= policy.part_within * area(region) and shared < policy.part_below * area(figure):
        return match.model_copy(update={"corresponds": False, "grade": Grade.CHARACTER_PART})
    return match
