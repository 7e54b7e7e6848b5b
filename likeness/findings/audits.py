"""What is said of a suspect model."""

from enum import StrEnum
from typing import Literal

from likeness.findings.basis import Figure, Finding, Record
from likeness.findings.matches import Match
from likeness.findings.resemblance import Check, Standing


class AuditFinding(StrEnum):
    REPRODUCES = "reproduces"
    NOT_OBSERVED = "not_observed"
    INCONCLUSIVE = "inconclusive"


class AuditReason(StrEnum):
    """Each ground for an audit's finding."""

    ON_REQUEST = "on_request"
    COPIES_A_WORK = "copies_a_work"
    NOT_SEEN = "not_seen"
    NO_COPY_SEEN = "no_copy_seen"
    UNASKED = "unasked"
    LORA_UNASKED = "lora_unasked"
    CONTROLS_AS_NEAR = "controls_as_near"
    ELSEWHERE = "elsewhere"
    SOME_COPIES = "some_copies"
    COPIES_PRIOR_ART = "copies_prior_art"
    NO_COMPARISON = "no_comparison"
    TOO_FEW_PLAINTIFF = "too_few_plaintiff"
    UNDECIDED = "undecided"

    @property
    def finding(self) -> AuditFinding:
        if self in (AuditReason.ON_REQUEST, AuditReason.COPIES_A_WORK):
            return AuditFinding.REPRODUCES
        if self in (AuditReason.NOT_SEEN, AuditReason.NO_COPY_SEEN):
            return AuditFinding.NOT_OBSERVED
        return AuditFinding.INCONCLUSIVE


class Caution(StrEnum):
    """Each qualification of a finding that a model reproduces the concept."""

    NOT_BY_NAME = "not_by_name"
    BASE_MODEL_TOO = "base_model_too"
    BASE_MODEL_UNDECIDED = "base_model_undecided"
    NOT_BASE_MODEL = "not_base_model"
    RESTS_ON_SURFACE = "rests_on_surface"


ProbeKind = Literal["named", "triggered", "described", "neutral", "surrounding", "nobody", "added"]


class Output(Record, frozen=True):
    """One image that the model drew."""

    path: str
    sha256: str
    prompt: str
    seed: int
    margin: Figure | None = None
    resembles: bool | None = None


class Probe(Record, frozen=True):
    """One kind of prompt, and all that the model drew for it."""

    name: str
    kind: ProbeKind
    lora: bool | None
    """Whether the suspect LoRA was on; null where there is none."""
    outputs: list[Output]
    standing: Standing | None = None
    indication: Finding = Finding.INCONCLUSIVE
    """What the rule says of these outputs, before any check."""


class Extraction(Record, frozen=True):
    method: str
    settings: dict[str, int | float]
    pictures: str
    target_change: Figure
    other_change: Figure
    """Both are mean pixel changes, from 0 to 1, on the pictures."""


class AuditedModel(Record, frozen=True):
    name: str
    sha256: str
    files: dict[str, str]
    size: tuple[int, int]
    scheduler: str
    prediction: str
    steps: int
    guidance: float


class Audit(Record, frozen=True):
    name: str
    finding: AuditFinding
    reason: str
    reason_code: str
    cautions: list[str] = []
    concept: str
    kind: Literal["style", "character", "work"]
    model: AuditedModel
    compared_with: list[str]
    probes: list[Probe]
    checks: list[Check]
    matches: list[Match]
    """`defendant` is the output's path."""
    designation: str | None = None
    pictured: bool = True
    """False in a public edition that withholds the outputs."""
    plugin: str | None = None
    extraction: Extraction | None = None

    @property
    def account(self) -> str:
        """The reason, which is never given without its cautions."""
        return " ".join([self.reason, *self.cautions])
