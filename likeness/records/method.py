"""How the figures were reached, and how often that errs."""

from typing import Annotated

from likeness.records.basis import Interval, Record, Rounded
from likeness.records.tolerances import NOT_COMPARED, WORDED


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
    specification_sha256: str | None = None
    """Of the method that was studied."""
    findings: list[FindingRates]
    matches: MatchRates


class PaperResult(Record, frozen=True):
    """One row of the CSD-basic paper's studies."""

    study: str
    setting: str
    accuracy: Rounded
    lowest: Rounded
    highest: Rounded
    """The mean and range of the out-of-fold accuracy on the artists' works, over the draws of artists."""


class FullStudy(Study, frozen=True):
    """The content of `study.json`."""

    paper: list[PaperResult]
    not_used: dict[str, str]
    """Each file or artist that took no part, with the reason."""


class ErrorRates(Record, frozen=True):
    study: Study
    data: Annotated[str, WORDED] = ""
    thresholds_chosen_on_same_data: bool
    nearest: FindingRates
    """The row of the study that is most like this case."""
    outside: Annotated[list[str], WORDED] = []
    outside_codes: list[str] = []
    """Each `Departure` of this case from what was measured."""


class Thresholds(Record, frozen=True):
    """The least that a finding of resemblance needs."""

    margin: float
    agreement: float
    share: float


class ExtractorRecord(Record, frozen=True):
    """A feature extractor that was used."""

    name: str
    backbone: str
    weights_sha256: str


class Method(Record, frozen=True):
    backbone: str
    weights_sha256: str
    """Both are the main extractor's."""
    extractors: list[ExtractorRecord] = []
    device: Annotated[str, NOT_COMPARED]
    precision: Annotated[str, NOT_COMPARED]
    features_sha256: Annotated[str | None, NOT_COMPARED] = None
    """Of the works' features. Two builds that agree on it rounded alike."""
    seed: int
    thresholds: Thresholds
    specification_sha256: str | None = None
    settings: dict[str, float | int | str]
    """By their keys in the specification."""
    software: Annotated[dict[str, str], NOT_COMPARED]
    release_sha256: Annotated[str, NOT_COMPARED]
