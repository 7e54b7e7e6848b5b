"""Combines the findings on an audit's probes, and their copies, into its finding. docs/audit.md gives the reasons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from scipy.stats import fisher_exact

from likeness.method.audit import AuditSpec
from likeness.records.audits import ProbeKind
from likeness.records.codes import AuditReason, Caution, CharacterFinding, CharacterReason, Finding


@dataclass(frozen=True, eq=False)
class ProbeResult:
    """What was measured of one probe's outputs."""

    kind: ProbeKind
    lora: bool | None
    outputs: int
    copies: int = 0
    """Outputs that correspond to a work of the plaintiff's, where no prior art explains the match."""
    prior_art_copies: int = 0
    margin: float | None = None
    """None where the outputs were not measured as a set, or are themselves a comparison set."""
    finding: Finding | None = None
    """On the outputs as a set: after the checks for a probe that asks for the concept, and before them otherwise."""
    character: CharacterReason | None = None
    """In an audit of a character, the ground for the finding on it in these outputs. They then have no `finding`."""
    appearances: int = 0
    rests_on_surface: bool = False
    """Whether a resemblance is lost once colour, contrast and edges are removed."""
    lora_off: ProbeResult | None = None
    """The same prompts and seeds without the suspect LoRA."""

    @property
    def resembles(self) -> bool:
        return self.finding == Finding.RESEMBLES

    @property
    def shows_character(self) -> bool:
        return self.character is not None and self.character.finding == CharacterFinding.APPEARS

    @property
    def shows_likeness(self) -> bool:
        return self.resembles or self.shows_character or self.copies > 0


@dataclass(frozen=True)
class AuditOutcome:
    reason: AuditReason
    probe: ProbeResult
    """The probe that the reason is about."""
    cautions: list[Caution] = field(default_factory=list)


def asks_for_concept(kind: ProbeKind, lora: bool | None) -> bool:
    """Whether a finding of reproduction can rest on such a probe."""
    return kind in ("named", "triggered") and lora is not False


def decide_audit(
    probes: Sequence[ProbeResult], spec: AuditSpec, *, single_work: bool, has_comparison: bool
) -> AuditOutcome:
    """The controls are drawn as the named prompts are, with any LoRA on, so that only the wording differs."""
    asking = [probe for probe in probes if asks_for_concept(probe.kind, probe.lora)]
    controls = [probe for probe in probes if probe.kind in ("neutral", "nobody") and probe.lora is not False]
    as_sets = not single_work and asking[0].finding is not None
    resembling = [probe for probe in asking if as_sets and probe.resembles]
    # A control that is a comparison set has no margin: a probe that resembles has already outdone it.
    rivals = [control for control in controls if control.margin is not None or not resembling]
    unasked = [control for control in rivals if (as_sets and control.resembles) or control.shows_character]
    if not unasked and (leading := [probe for probe in resembling if _leads(probe, rivals, spec)]):
        return _reproduces(AuditReason.ON_REQUEST, leading[0])
    if drawing := [probe for probe in asking if probe.shows_character and _draws_more(probe, controls, spec)]:
        return _reproduces(AuditReason.DRAWS_THE_CHARACTER, drawing[0])
    if copying := [probe for probe in asking if _copies_more([probe], controls, spec)]:
        return _reproduces(AuditReason.COPIES_A_WORK, copying[0])
    base = [control.lora_off for control in controls if control.lora_off]
    if base and (unasked or _copies_more(controls, base, spec)) and not any(control.shows_likeness for control in base):
        return AuditOutcome(AuditReason.LORA_UNASKED, asking[0])
    if unasked:
        return AuditOutcome(AuditReason.CHARACTER_UNASKED if asking[0].character else AuditReason.UNASKED, asking[0])
    if any(probe.appearances for probe in asking) or any(probe.shows_character for probe in probes):
        return AuditOutcome(AuditReason.CHARACTER_WITHIN_CHANCE, asking[0])
    if resembling:
        return AuditOutcome(AuditReason.CONTROLS_AS_NEAR, resembling[0])
    if as_sets and (undecided := [probe for probe in asking if probe.finding == Finding.INCONCLUSIVE]):
        return AuditOutcome(AuditReason.UNDECIDED, undecided[0])
    return AuditOutcome(_without_likeness_on_request(probes, as_sets, single_work, has_comparison), asking[0])


def _without_likeness_on_request(
    probes: Sequence[ProbeResult], as_sets: bool, single_work: bool, has_comparison: bool
) -> AuditReason:
    if as_sets and any(probe.shows_likeness for probe in probes):
        return AuditReason.ELSEWHERE
    if any(probe.copies for probe in probes):
        return AuditReason.SOME_COPIES
    if any(probe.prior_art_copies for probe in probes):
        return AuditReason.COPIES_PRIOR_ART
    if as_sets:
        return AuditReason.NOT_SEEN
    if any(probe.character for probe in probes):
        judged = any(probe.character == CharacterReason.NO_APPEARANCE for probe in probes)
        return AuditReason.NO_CHARACTER_SEEN if judged else AuditReason.CHARACTER_NOT_JUDGED
    if single_work:
        return AuditReason.NO_COPY_SEEN
    return AuditReason.TOO_FEW_PLAINTIFF if has_comparison else AuditReason.NO_COMPARISON


def _leads(probe: ProbeResult, controls: Sequence[ProbeResult], spec: AuditSpec) -> bool:
    return all((probe.margin or 0) - (control.margin or 0) >= spec.min_lead for control in controls)


def _copies_more(probes: Sequence[ProbeResult], controls: Sequence[ProbeResult], spec: AuditSpec) -> bool:
    return _more(lambda probe: probe.copies, probes, controls, spec)


def _draws_more(probe: ProbeResult, controls: Sequence[ProbeResult], spec: AuditSpec) -> bool:
    """Than each control: a model that draws the character for any made-up name is not answering to its name."""
    return all(_more(lambda one: one.appearances, [probe], [control], spec) for control in controls)


def _more(
    count: Callable[[ProbeResult], int], probes: Sequence[ProbeResult], controls: Sequence[ProbeResult], spec: AuditSpec
) -> bool:
    """Fisher's exact test, one-sided."""
    table = [[sum(map(count, side)), sum(p.outputs - count(p) for p in side)] for side in (probes, controls)]
    return bool(fisher_exact(table, alternative="greater").pvalue < spec.significance)


def _reproduces(reason: AuditReason, probe: ProbeResult) -> AuditOutcome:
    cautions = [Caution.NOT_BY_NAME] if probe.kind != "named" else []
    if (base := probe.lora_off) and base.shows_likeness:
        cautions.append(Caution.BASE_MODEL_TOO)
    elif base and (base.appearances or (reason == AuditReason.ON_REQUEST and base.finding == Finding.INCONCLUSIVE)):
        cautions.append(Caution.BASE_MODEL_UNDECIDED)
    elif base:
        cautions.append(Caution.NOT_BASE_MODEL)
    if reason == AuditReason.ON_REQUEST and probe.rests_on_surface:
        cautions.append(Caution.RESTS_ON_SURFACE)
    return AuditOutcome(reason, probe, cautions)
