"""What is said of whole sets: the validation, the map, and the finding on each accused set."""

from typing import Annotated, Literal

from likeness.records.basis import Box, Cited, Grid, Interval, Record, Rounded
from likeness.records.codes import Finding
from likeness.records.tolerances import (
    BORDERLINE,
    ILLUSTRATION,
    IMAGE,
    NOT_COMPARED,
    SET,
    SET_INTERVAL,
    SHARE,
    WORDED,
    Tolerance,
)

_LOG_ODDS = Tolerance(0.05, 0.5)


class ClassFigures(Record, frozen=True):
    label: str
    precision: Annotated[Rounded | None, SHARE]
    """Null where no image was assigned to the set."""
    recall: Annotated[Rounded, SHARE]
    f1: Annotated[Rounded, SHARE]


class Misclassified(Cited, frozen=True):
    actual: str
    predicted: Annotated[str, BORDERLINE]
    probability: Annotated[Rounded, IMAGE]

    @property
    def is_borderline(self) -> bool:
        return True


class Validation(Record, frozen=True):
    accuracy: Annotated[Rounded, SET, BORDERLINE]
    commonest_share: Rounded
    """The accuracy of always naming the largest set."""
    labels: list[str]
    confusion: Annotated[list[list[int]], Tolerance(0, 2), BORDERLINE]
    classes: list[ClassFigures]
    misclassified: list[Misclassified]
    left_out: list[str]


class SetMetrics(Record, frozen=True):
    """Where a set of works stands between the context and the plaintiff. docs/method.md defines each measure."""

    margin: Annotated[Rounded, SET]
    margin_interval: Annotated[Interval | None, SET_INTERVAL]
    agreement: Annotated[Rounded, SET]
    agreement_interval: Annotated[Interval | None, SET_INTERVAL]
    """Both intervals are null for a set of too few independent groups."""
    share: Annotated[Rounded, SHARE]
    distance: Annotated[Rounded, Tolerance(0.02, 0.1)]
    indistinguishable: Annotated[bool, BORDERLINE]
    rival: Annotated[str, BORDERLINE]
    """The comparison set against which the margin is smallest."""


class KnownSet(Record, frozen=True):
    """Works of known origin, measured as the accused works are, to give the chart its scale."""

    name: str
    kind: Literal["plaintiff", "context", "unrelated"]
    margins: Annotated[list[Rounded], IMAGE]
    margin: Annotated[Rounded, SET]
    agreement: Annotated[Rounded, SET]
    score: Annotated[Rounded | None, SET] = None


class ImageScore(Cited, frozen=True):
    score: Annotated[Rounded | None, IMAGE] = None
    interval: Annotated[Interval | None, Tolerance(0.05, 0.1)] = None
    trained_in_score: Annotated[Rounded | None, IMAGE] = None
    margin: Annotated[Rounded | None, IMAGE] = None
    resembles: Annotated[bool | None, BORDERLINE] = None


class Subset(Record, frozen=True):
    """A source or a cluster of an accused set."""

    name: str
    paths: Annotated[list[str], BORDERLINE]
    score: Annotated[Rounded, IMAGE]
    margin: Annotated[Rounded, IMAGE]
    resembling: Annotated[int | None, BORDERLINE]
    indication: Annotated[Finding, BORDERLINE]
    """What the rule says of this subset alone, before any check."""


class Variation(Record, frozen=True):
    """The rule's answer under one changed condition."""

    condition: Annotated[str, WORDED] = ""
    left_out: str | None = None
    """The comparison set that was left out, if one was."""
    finding: Annotated[Finding, BORDERLINE]
    margin: Annotated[Rounded, SET]
    agreement: Annotated[Rounded, SET]


class Check(Record, frozen=True):
    code: str | None = None
    """A `CheckCode`."""
    name: Annotated[str, WORDED] = ""
    tested: Finding | None = None
    """The rule's answer, which the check puts to the test."""
    met: Annotated[bool | None, BORDERLINE] = None
    """Whether its condition was met. Null where there was nothing to test."""
    passed: Annotated[bool | None, BORDERLINE]
    """The same, but null too where the check only informs."""
    sentence: Annotated[str, WORDED] = ""
    figures: Annotated[dict[str, int | Rounded], _LOG_ODDS] = {}
    trials: list[Variation] = []

    @property
    def identity(self) -> str | None:
        return self.code


class SurfaceCue(Record, frozen=True):
    """How far one surface property, with nothing else, tells the plaintiff's works from the comparison sets."""

    name: str
    separation: Annotated[Rounded, SET]
    share: Annotated[Rounded, SET]
    """Of the accused set's images that the property alone assigns to the plaintiff."""
    tells_apart: bool = False
    shared: bool


class TemplateMatch(Record, frozen=True):
    plaintiff: str
    box: Box
    correlation: Annotated[Rounded, IMAGE]


class Explanation(Cited, frozen=True):
    """What moved the score of one accused image."""

    saliency: Annotated[Grid, _LOG_ODDS]
    feature_maps: Annotated[list[Grid], _LOG_ODDS]
    random_head_correlation: Annotated[Rounded, Tolerance(0.05, 0.1)]
    fall_without_salient: Annotated[Rounded, _LOG_ODDS, BORDERLINE]
    fall_without_random: Annotated[Rounded, _LOG_ODDS, BORDERLINE]
    template: Box | None = None
    nearest: list[TemplateMatch] = []
    """Only records stored by releases before 0.4 have these two. Templates are now a character's parts."""


class Defendant(Record, frozen=True):
    """The finding on one accused set."""

    name: str
    finding: Finding
    reason: Annotated[str, WORDED] = ""
    reason_code: Annotated[str, BORDERLINE]
    """A `Reason`."""
    downgraded_from: Annotated[Finding | None, BORDERLINE] = None
    compared_with: list[str] = []
    score: Annotated[Rounded | None, SET] = None
    interval: Annotated[Interval | None, SET_INTERVAL] = None
    score_reason: Annotated[str | None, WORDED] = None
    """Why the score or its interval is null."""
    trained_in_score: Annotated[Rounded | None, SET]
    trained_in_reason: Annotated[str | None, WORDED] = None
    standing: SetMetrics | None = None
    """The set's margin, agreement, share and distance."""
    landmarks: list[KnownSet] = []
    """The same for sets of known origin, which the chart shows beside it."""
    images: list[ImageScore]
    one_by_one_reason: Annotated[str | None, WORDED] = None
    one_by_one_reason_code: str | None = None
    """The `Reason` why the images are not said, one by one, to resemble or not."""
    sources: list[Subset] = []
    clusters: list[Subset] = []
    cues: list[SurfaceCue] = []
    checks: list[Check]
    explanations: Annotated[list[Explanation], ILLUSTRATION]

    @property
    def identity(self) -> str:
        return self.name


class MapPoint(Cited, frozen=True):
    """t-SNE magnifies the least difference in rounding, so its coordinates cannot be compared."""

    set: str
    x: Annotated[Rounded, NOT_COMPARED]
    y: Annotated[Rounded, NOT_COMPARED]
