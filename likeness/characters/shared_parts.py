"""A match that covers only a piece of a character says that the character recurs, and points to no one work."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from likeness.characters.figures import area, shared_area
from likeness.method.characters import CharacterPolicy
from likeness.records.basis import Box
from likeness.records.codes import Grade
from likeness.records.matches import Match


def regraded(matches: list[Match], figures: Mapping[str, Box], policy: CharacterPolicy) -> list[Match]:
    """`figures` has the box of the character in each accused picture that may show it."""
    originals = Counter(match.accused for match in matches if match.corresponds)

    def is_part(match: Match) -> bool:
        region = (*np.min(match.defendant_region, axis=0), *np.max(match.defendant_region, axis=0))
        shared = shared_area(region, figures[match.accused])
        most = policy.recurring_part_below if originals[match.accused] > 1 else policy.part_below
        return policy.part_within * area(region) <= shared < most * area(figures[match.accused])

    as_part = {"corresponds": False, "grade": Grade.CHARACTER_PART}
    return [
        match.model_copy(update=as_part) if match.corresponds and match.accused in figures and is_part(match) else match
        for match in matches
    ]
