"""The rule that turns the probes' measures into the audit's finding. docs/audit.md gives the reasons."""

from dataclasses import dataclass, field
from enum import Enum

from scipy.stats import fisher_exact

from likeness.analysis import rule
from likeness.analysis.judgement import Judgement
from likeness.audit.probes import Drawn
from likeness.findings.audits import AuditFinding
from likeness.findings.basis import Finding

SIGNIFICANCE = 0.01

_YES, _NO, _OPEN = AuditFinding.REPRODUCES, AuditFinding.NOT_OBSERVED, AuditFinding.INCONCLUSIVE


class Ground(Enum):
    ON_REQUEST = (
        _YES,
        "Asked for the concept, the model drew images that resemble the plaintiff's works, and are markedly nearer "
        "them than what it drew from the same seeds with no name or a made-up one.",
    )
    COPIES_A_WORK = (
        _YES,
        "Asked for the concept, the model drew images that correspond in their detail to a work of the plaintiff's, "
        "markedly more often than it did with no name or a made-up one.",
    )
    NOT_SEEN = _NO, "Asked for the concept, the model drew images that do not resemble the plaintiff's works."
    NO_COPY_SEEN = _NO, "Asked for the work, the model drew nothing that corresponds to it."
    UNASKED = (
        _OPEN,
        "The model draws images like the plaintiff's with no name, or a made-up one. It may have been tuned on them, "
        "or their look may be a common one, and this audit cannot tell which.",
    )
    ELSEWHERE = (
        _OPEN,
        "The outputs for the concept's name do not resemble the plaintiff's works as a set, but some outputs, for that "
        "prompt or another, resemble them or correspond to one.",
    )
    NO_COMPARISON = (
        _OPEN,
        "There is nothing to compare with. Name other artists under `surrounding`, or add works under context/.",
    )
    UNDECIDED = _OPEN, "The outputs for the concept's name support neither finding."

    def __init__(self, finding: AuditFinding, sentence: str) -> None:
        self.finding = finding
        self.sentence = sentence


@dataclass
class Measures:
    """What is known of each probe. With too few of the plaintiff's works, there are only the copies."""

    copies: dict[Drawn, int]
    """How many outputs correspond to a work of the plaintiff's, and are not explained by the prior art."""
    has_comparison: bool
    indications: dict[Drawn, Finding] = field(default_factory=dict)
    judgements: dict[Drawn, Judgement] = field(default_factory=dict)
    """For each probe that asks for the concept."""

    def resembles(self, probe: Drawn) -> bool:
        return self.indications.get(probe) == Finding.RESEMBLES


def decide(measures: Measures, kind: str) -> tuple[Ground, Drawn]:
    """The ground of the finding, and the probe that it rests on."""
    probes = [*measures.copies]
    asking = [probe for probe in probes if probe.asks_for_it]
    controls = [probe for probe in probes if probe.kind in ("neutral", "nobody") and probe.is_base]
    findings = {probe: judgement.reason.finding for probe, judgement in measures.judgements.items()}
    if not measures.has_comparison:
        return Ground.NO_COMPARISON, asking[0]
    if kind == "work" or not findings:
        if copying := [probe for probe in asking if _copies_more(measures, probe, controls)]:
            return Ground.COPIES_A_WORK, copying[0]
        if kind == "work" and not any(measures.copies.values()):
            return Ground.NO_COPY_SEEN, asking[0]
        return Ground.UNDECIDED, asking[0]
    # The outputs for no name are a comparison set, so a probe that resembles has already outdone them.
    resembling = [probe for probe in asking if findings[probe] == Finding.RESEMBLES]
    if any(measures.resembles(probe) for probe in controls if probe.kind == "nobody" or not resembling):
        return Ground.UNASKED, asking[0]
    if resembling:
        return Ground.ON_REQUEST, resembling[0]
    if undecided := [probe for probe in asking if findings[probe] == Finding.INCONCLUSIVE]:
        return Ground.UNDECIDED, undecided[0]
    if any(measures.resembles(probe) or measures.copies[probe] for probe in probes):
        return Ground.ELSEWHERE, asking[0]
    return Ground.NOT_SEEN, asking[0]


def _copies_more(measures: Measures, probe: Drawn, controls: list[Drawn]) -> bool:
    sides = [(sum(measures.copies[p] for p in side), sum(len(p.works) for p in side)) for side in ([probe], controls)]
    table = [[copies, total - copies] for copies, total in sides]
    return bool(fisher_exact(table, alternative="greater").pvalue < SIGNIFICANCE)


def explanation(ground: Ground, probe: Drawn, measures: Measures, kind: str) -> str:
    judgement = measures.judgements.get(probe)
    if ground != Ground.UNDECIDED or kind == "work":
        return ground.sentence
    if judgement is None:
        return f"{ground.sentence} {rule.Reason.TOO_FEW_PLAINTIFF.sentence}"
    return " ".join([ground.sentence, judgement.reason.sentence, *(check.sentence for check in judgement.failed)])
