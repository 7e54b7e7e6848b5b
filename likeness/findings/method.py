"""How the figures were reached, and how often that errs."""

from likeness.findings.basis import Interval, Record


class Rate(Record, frozen=True):
    count: int
    total: int
    interval: Interval

    @property
    def share(self) -> float:
        return self.count / self.total if self.total else 0.0


class FindingRates(Record, frozen=True):
    """How often the finding erred in trial cases of one shape."""

    works: int
    context_sets: int
    false_findings: Rate
    false_for_nearest: Rate
    """For the independent artist who is most like the plaintiff."""
    independents_told_apart: Rate
    missed: Rate
    wrongly_denied: Rate
    false_single_images: Rate


class MatchRates(Record, frozen=True):
    missed: Rate
    false_matches: Rate
    redrawings_found: Rate
    false_redrawings: Rate


class Study(Record, frozen=True):
    """What `likeness study` measured."""

    artists: int
    images: int
    backbone: str
    weights_sha256: str
    findings: list[FindingRates]
    matches: MatchRates


class ErrorRates(Record, frozen=True):
    study: Study
    data: str
    thresholds_chosen_on_same_data: bool
    nearest: FindingRates
    """The row of the study that is most like this case."""
    outside: list[str]
    """Each way in which this case lies outside what was measured."""


class Thresholds(Record, frozen=True):
    """The least that a finding of resemblance needs."""

    margin: float
    agreement: float
    share: float


class Method(Record, frozen=True):
    backbone: str
    weights_sha256: str
    device: str
    precision: str
    seed: int
    thresholds: Thresholds
    settings: dict[str, float | int | str]
    software: dict[str, str]
    release_sha256: str
