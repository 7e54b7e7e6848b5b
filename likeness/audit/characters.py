"""Looks for the plaintiff's character in each probe's outputs, as a case looks for it in an accused set."""

from dataclasses import dataclass

from likeness.audit.probes import DrawnProbe
from likeness.characters.assessment import calibrate
from likeness.characters.finder import CharacterFinder
from likeness.evidence.characters import Asserted
from likeness.records.codes import CharacterReason
from likeness.sets.embedded import EmbeddedSet


@dataclass(frozen=True)
class SearchedProbe:
    reason: CharacterReason
    appears: list[bool] | None = None
    """For each output. None where the character could not be looked for."""


def search_probes(
    finder: CharacterFinder, asserted: Asserted, sets: list[EmbeddedSet], drawn: list[DrawnProbe]
) -> dict[DrawnProbe, SearchedProbe]:
    ready = calibrate(finder, asserted, sets)

    def search(probe: DrawnProbe) -> SearchedProbe:
        if ready.obstacle:
            return SearchedProbe(ready.obstacle)
        assert ready.character
        measured, calibration = finder.measure(ready.character, probe.works), ready.calibration
        return SearchedProbe(calibration.decide_set([[one] for one in measured]), [*map(calibration.appears, measured)])

    return {probe: search(probe) for probe in drawn}
