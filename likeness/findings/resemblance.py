"""What is said of whole sets: the validation, the map, and the finding on each accused set."""

from typing import Literal

from likeness.findings.basis import Box, Cited, Figure, Finding, Grid, Interval, Record


class ClassFigures(Record, frozen=True):
    label: str
    precision: Figure | None
    """Null where no image was assigned to the set."""
    recall: Figure
    f1: Figure


class Mistake(Cited, frozen=True):
    actual: str
    predicted: str
    probability: Figure


class Validation(Record, frozen=True):
    accuracy: Figure
    commonest_share: Figure
    """The accuracy of always naming the largest set."""
    labels: list[str]
    confusion: list[list[int]]
    classes: list[ClassFigures]
    misclassified: list[Mistake]
    left_out: list[str]


class Standing(Record, frozen=True):
    """Where a set of works stands between the context and the plaintiff. docs/method.md defines each measure."""

    margin: Figure
    margin_interval: Interval | None
    agreement: Figure
    agreement_interval: Interval | None
    """Both are null for a set of fewer than five sources."""
    share: Figure
    distance: Figure
    indistinguishable: bool
    rival: str
    """The context set against which the margin is smallest."""


class Landmark(Record, frozen=True):
    """Works of known origin, measured as the accused works are, to give the chart its scale."""

    name: str
    kind: Literal["plaintiff", "context", "unrelated"]
    margins: list[Figure]
    margin: Figure
    agreement: Figure
    score: Figure | None = None


class ImageScore(Cited, frozen=True):
    score: Figure | None = None
    interval: Interval | None = None
    trained_in_score: Figure | None = None
    margin: Figure | None = None
    resembles: bool | None = None


class Part(Record, frozen=True):
    """A source or a cluster of an accused set."""

    name: str
    paths: list[str]
    score: Figure
    margin: Figure
    resembling: int | None
    indication: Finding
    """What the rule says of this part alone, before any check."""


class Trial(Record, frozen=True):
    """The rule's answer under one changed condition."""

    condition: str
    finding: Finding
    margin: Figure
    agreement: Figure


class Check(Record, frozen=True):
    name: str
    passed: bool | None
    """Null where the check could not be run, or only informs."""
    sentence: str
    trials: list[Trial] = []


class Cue(Record, frozen=True):
    """How far one surface property, with nothing else, tells the plaintiff's works from the comparison sets."""

    name: str
    separation: Figure
    share: Figure
    shared: bool


class TemplateMatch(Record, frozen=True):
    plaintiff: str
    box: Box
    correlation: Figure


class Explanation(Cited, frozen=True):
    """What moved the score of one accused image."""

    saliency: Grid
    feature_maps: list[Grid]
    random_head_correlation: Figure
    fall_without_salient: Figure
    fall_without_random: Figure
    template: Box
    nearest: list[TemplateMatch]


class Defendant(Record, frozen=True):
    name: str
    finding: Finding
    reason: str
    reason_code: str
    downgraded_from: Finding | None = None
    compared_with: list[str] = []
    score: Figure | None = None
    interval: Interval | None = None
    score_reason: str | None
    """Why the score or its interval is null."""
    trained_in_score: Figure | None
    trained_in_reason: str | None
    standing: Standing | None = None
    landmarks: list[Landmark] = []
    images: list[ImageScore]
    one_by_one_reason: str | None = None
    """Why the images are not said, one by one, to resemble or not."""
    sources: list[Part] = []
    clusters: list[Part] = []
    cues: list[Cue] = []
    checks: list[Check]
    explanations: list[Explanation]


class MapPoint(Cited, frozen=True):
    set: str
    x: Figure
    y: Figure
