"""What the report shows of a character, chosen by fixed rules."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from likeness.records.characters import Appearance, CharacterInSet, CharacterRecord, ShownFigure
from likeness.records.codes import CharacterFinding

CLOSE_UPS = 3
MAX_CHARTS = 12
_CHARTS_OF_NOT_FOUND = 2


@dataclass(frozen=True, eq=False)
class Pair:
    """An accused figure in which the character appears, and the plaintiff's that is nearest in pose."""

    character: str
    set_name: str
    plaintiff: ShownFigure
    accused: ShownFigure
    appearance: Appearance

    @property
    def shared_parts(self) -> list[int]:
        """Those that were found in both, counted from 0."""
        found = zip(self.plaintiff.parts_found, self.accused.parts_found, strict=True)
        return [at for at, both in enumerate(found) if all(both)]


class CharacterSummary:
    def __init__(self, record: CharacterRecord, anchor: str) -> None:
        self.record, self.anchor = record, anchor
        self.sets = {one.name: one for one in record.sets}
        self.images = {image.ref: image for image in record.images}
        self.appearances = [image for image in record.images if image.appears]
        self.appears_in = [one.name for one in record.sets if one.finding == CharacterFinding.APPEARS]
        self.undecided = [one for one in record.sets if one.finding == CharacterFinding.INCONCLUSIVE]
        self.pairs = {one.name: self._pairs(one) for one in record.sets}
        shown = [one for one in record.sets if one.shown and record.parts]
        absent = sorted((one for one in shown if one.finding == CharacterFinding.NOT_FOUND), key=self._best_fit)
        others = sorted((one for one in shown if one not in absent), key=lambda one: one in self.undecided)
        self.charted = (others + absent[::-1][:_CHARTS_OF_NOT_FOUND])[:MAX_CHARTS]
        """The sets in which the character appears, those that are inconclusive, and the two nearest of the rest."""

    @property
    def typical(self) -> list[ShownFigure]:
        """The plaintiff's figures that its parts fit best."""
        return sorted(self.record.learned, key=lambda figure: -sum(figure.part_fits))[:CLOSE_UPS]

    def examples_of(self, part: int) -> list[ShownFigure]:
        """The plaintiff's figures that the part, counted from 0, fits best."""
        return sorted(self.record.learned, key=lambda figure: -figure.part_fits[part])[:CLOSE_UPS]

    def _best_fit(self, one: CharacterInSet) -> float:
        return self.images[one.shown[0].ref].fit or 0

    def _pairs(self, one: CharacterInSet) -> list[Pair]:
        learned = {figure.ref: figure for figure in self.record.learned}
        shown = [(figure, self.images[figure.ref]) for figure in one.shown]
        return [
            Pair(self.record.name, one.name, learned[image.nearest_ref], figure, image)
            for figure, image in shown
            if image.nearest_ref and image.nearest_ref in learned
        ]


def headline_pairs(characters: list[CharacterSummary]) -> list[Pair]:
    """For page one. The sets in which a character appears take turns, each from its best figure down."""
    by_set = [character.pairs[name] for character in characters for name in character.appears_in]
    return [pair for pair in chain(*zip_longest(*by_set)) if pair][:CLOSE_UPS]
