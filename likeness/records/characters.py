"""What is said of a character that the plaintiff asserts."""

from statistics import mode
from typing import Annotated

from likeness.records.basis import Box, Cited, Record, Region, Rounded, reference
from likeness.records.codes import CharacterFinding
from likeness.records.evidence import Mark
from likeness.records.method import Rate
from likeness.records.tolerances import BORDERLINE, ILLUSTRATION, WORDED, Tolerance

_FIT = Tolerance(0.02, 0.25)
"""Another machine's rounding can move a box by a patch, and the close-up is then another picture."""


class Appearance(Cited, frozen=True):
    """Whether the character is in one accused picture. Every field is null where that could not be judged."""

    appears: Annotated[bool | None, BORDERLINE] = None
    box: Annotated[Region | None, ILLUSTRATION] = None
    nearest: Annotated[str | None, ILLUSTRATION] = None
    """The plaintiff's picture that is nearest in pose. It and the box are given only where the character appears."""
    nearest_locator: Annotated[str | None, ILLUSTRATION] = None
    fit: Annotated[Rounded | None, _FIT, BORDERLINE] = None
    """Of the picture's likest figure: 0 for the bank's likest strangers, and 1 for the plaintiff's middle picture."""
    needed: Annotated[Rounded | None, _FIT, BORDERLINE] = None
    manner: Annotated[Rounded | None, _FIT, BORDERLINE] = None
    """How far that figure is drawn as the plaintiff's are, from 0 to 1."""

    @property
    def nearest_ref(self) -> str | None:
        return self.nearest and reference(self.nearest, self.nearest_locator)


class ShownFigure(Cited, frozen=True):
    """A figure that the report pictures. Its lists have an entry for each part."""

    outline: Box
    part_fits: list[Rounded] = []
    part_boxes: list[Box] = []
    parts_found: list[bool] = []
    least_like: Box | None = None
    """The place on it that the plaintiff's pictures match worst."""


class Part(Record, frozen=True):
    """A piece of the character that recurs in the plaintiff's pictures."""

    number: int
    marks: list[Mark] = []
    """The marks that a person drew on it, which alone give it a name."""
    in_plaintiff: int
    in_sets: dict[str, int]
    """In how many pictures of each accused set, and distinct ones of each context set, it was found."""
    common_to: list[str]
    """The context sets that have it too."""

    @property
    def label(self) -> str | None:
        """What it was marked as most often."""
        return mode(mark.label for mark in self.marks) if self.marks else None


class CharacterInSet(Record, frozen=True):
    name: str
    finding: CharacterFinding
    pictures: int
    appearances: Annotated[int | None, BORDERLINE]
    """In how many of those the character appears. Null where none could be judged."""
    reason: Annotated[str, WORDED] = ""
    reason_code: Annotated[str, BORDERLINE]
    """A `CharacterReason`."""
    shown: Annotated[list[ShownFigure], ILLUSTRATION] = []
    """The set's figures that exceed what they need by most. Appearances that are no copy of a work come first."""

    @property
    def identity(self) -> str:
        return self.name


class CharacterRates(Record, frozen=True):
    """How often the finder erred in trials with one number of the plaintiff's pictures."""

    pictures: int
    missed_images: Rate
    missed_changed_images: Rate
    """After they were mirrored, recoloured and made small."""
    false_images: Rate
    false_for_likest: Rate
    """Among the pictures of the other character that is most like the plaintiff's."""
    missed_sets: Rate
    false_sets: Rate
    not_judged: Rate
    """The trials in which no steady figure was learned. They count as misses."""


class CharacterStudy(Record, frozen=True):
    """What `likeness study --characters` measured."""

    characters: int
    images: int
    largest_set: int
    backbone: str
    weights_sha256: str
    specification_sha256: str
    rates: list[CharacterRates]
    not_used: dict[str, str] = {}


class CharacterErrorRates(Record, frozen=True):
    study: CharacterStudy
    nearest: CharacterRates
    """The row of the study that is most like this case."""
    outside: Annotated[list[str], WORDED] = []
    outside_codes: Annotated[list[str], BORDERLINE] = []
    """Each `CharacterDeparture` of this case from what was measured."""


class CharacterRecord(Record, frozen=True):
    name: str
    works: str
    """The folder from which it was learned."""
    files: list[str]
    """Those in that folder."""
    obstacle: Annotated[str | None, WORDED] = None
    obstacle_code: Annotated[str | None, BORDERLINE] = None
    """The `CharacterReason` for which it could not be looked for, if it could not."""
    sets: list[CharacterInSet]
    images: list[Appearance]
    examined: int = 0
    """How many of the plaintiff's pictures were."""
    learned_from: Annotated[int, Tolerance(0, 3)] = 0
    """How many of those were taken to show the character."""
    learned: Annotated[list[ShownFigure], ILLUSTRATION] = []
    set_aside: Annotated[list[ShownFigure], ILLUSTRATION] = []
    """The figures in the plaintiff's other pictures that were examined, and taken for something else."""
    marked: int = 0
    """In how many pictures a person marked the character."""
    steadiness: Annotated[Rounded | None, Tolerance(0.01, 0.05)] = None
    figure_evidence: Annotated[Rounded | None, Tolerance(0.05, 1)] = None
    rival: Annotated[str | None, BORDERLINE] = None
    """The context set that fits the character best."""
    rival_fit: Annotated[Rounded | None, _FIT] = None
    nearest_in_context: Annotated[list[ShownFigure], ILLUSTRATION] = []
    """The context's likest figure, if there is a context."""
    parts: Annotated[list[Part], ILLUSTRATION] = []
    error_rates: CharacterErrorRates | None = None
    """Null if the published study is of another specification."""

    @property
    def identity(self) -> str:
        return self.name
