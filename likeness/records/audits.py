"""What is said of a suspect model."""

from typing import Annotated, Literal

from likeness.records.basis import Record, Rounded
from likeness.records.codes import AuditFinding, Finding
from likeness.records.matches import Match
from likeness.records.resemblance import Check, SetMetrics
from likeness.records.tolerances import BORDERLINE, IMAGE, WORDED, Tolerance

ProbeKind = Literal["named", "triggered", "described", "neutral", "surrounding", "nobody", "added"]


class Output(Record, frozen=True):
    """One image that the model drew."""

    path: str
    sha256: str
    prompt: str
    seed: int
    margin: Annotated[Rounded | None, IMAGE] = None
    resembles: Annotated[bool | None, BORDERLINE] = None
    appears: Annotated[bool | None, BORDERLINE] = None
    """Whether the character does, in an audit of that kind."""

    @property
    def identity(self) -> str:
        return self.path


class Probe(Record, frozen=True):
    """One kind of prompt, and all that the model drew for it."""

    name: str
    kind: ProbeKind
    lora: bool | None
    """Whether the suspect LoRA was on; null where there is none."""
    outputs: list[Output]
    standing: SetMetrics | None = None
    indication: Annotated[Finding, BORDERLINE] = Finding.INCONCLUSIVE
    """What the rule says of these outputs, before any check."""

    @property
    def identity(self) -> str:
        return self.name


class Extraction(Record, frozen=True):
    method: str
    settings: dict[str, int | float]
    pictures: str
    target_change: Annotated[Rounded, Tolerance(0.05)]
    other_change: Annotated[Rounded, Tolerance(0.05)]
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
    reason: Annotated[str, WORDED] = ""
    reason_code: str
    """An `AuditReason`."""
    set_reason_code: Annotated[str | None, BORDERLINE] = None
    """The `Reason` for the finding on the decisive probe's outputs, as a set."""
    character_reason_code: Annotated[str | None, BORDERLINE] = None
    """The `CharacterReason` for which a character could not be looked for."""
    decisive_probe: str | None = None
    """The name of the probe that the reason and the checks are about."""
    cautions: Annotated[list[str], WORDED] = []
    caution_codes: Annotated[list[str], BORDERLINE] = []
    concept: str
    character: str | None = None
    """The name of the character that was sought in the outputs."""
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
    def identity(self) -> str:
        return self.name

    @property
    def account(self) -> str:
        """The reason, which is never given without its cautions."""
        return " ".join([self.reason, *self.cautions])
