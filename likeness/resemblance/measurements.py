"""What is measured of a set. These are plain numbers, which only `decision.decide` turns into a finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from likeness._support.arrays import Array
from likeness.records.basis import Interval
from likeness.records.evidence import SetSummary
from likeness.records.resemblance import Explanation


@dataclass(frozen=True)
class ReferenceMetrics:
    """How the plaintiff's works lie among the comparison sets."""

    distinct_works: int
    """Of the plaintiff's."""
    enough_groups: bool = True
    """Whether those lie in enough independent groups for folds."""
    separations: Sequence[float] = ()
    """How well the plaintiff can be told from each comparison set: 0.5 is chance, and 1 is perfect."""
    variety: float = 1
    """The mean squared distance of the plaintiff's works from their own centre."""
    gap: float = 0
    """The squared distance from the plaintiff to the nearest comparison set."""


@dataclass(frozen=True)
class Position:
    """Where one set lies under one reference model. docs/method.md defines each measure."""

    reference: ReferenceMetrics
    distinct_works: int
    margin: float
    margin_interval: Interval | None
    agreement: float
    agreement_interval: Interval | None
    """Both intervals are None for a set of too few independent groups."""
    share: float
    distance: float
    separation: float | None
    """How well a classifier tells the set from the plaintiff's works. It is tried only at a short distance."""
    rival: str
    image_margins: Array
    """Each work's place on the axis where it comes out lowest."""
    image_typicality: Array
    """How far each work points the plaintiff's way, where the plaintiff's own works average 1."""
    image_within_range: Array
    """Whether each work is as near the plaintiff's centre as all but the outlying ones of the plaintiff's own."""
    reference_variance: Array | None
    """What the choice of reference works adds to the variance of the margin, and of the agreement."""


@dataclass(frozen=True)
class Variations:
    """The same set, measured again under changed conditions."""

    without_set: Mapping[str, Position]
    """By the comparison set that was left out. Empty where there is only one."""
    without_fold: Sequence[Position]
    without_surface: Position


@dataclass(frozen=True)
class CueMetrics:
    name: str
    accuracy: float
    """With which this property alone tells the plaintiff's works from the comparison sets."""
    share: float
    """Of the set's images that it assigns to the plaintiff."""


@dataclass(frozen=True)
class Measurements:
    """All that is known of one set. A check is made where its measurement is present."""

    reference: ReferenceMetrics
    position: Position | None = None
    """None where there is nothing to measure the set against."""
    variations: Variations | None = None
    clusters: Sequence[Position] | None = None
    """Empty where the set was tested and does not split."""
    sources: Sequence[Position] = ()
    cues: Sequence[CueMetrics] = ()
    unrelated: Position | None = None
    """Of pictures that owe nothing to any artist."""
    unrelated_score: float = 0
    counts: SetSummary | None = None
    images_in_other_sets: int = 0
    explanations: Sequence[Explanation] = ()
    colour_change: float | None = None
    """In an audit: how much the model's autoencoder changes the colours of the plaintiff's works."""
