"""Chooses what each accused set is compared with."""

from collections.abc import Sequence

from likeness.analysis import rule
from likeness.analysis.rule import Reason
from likeness.analysis.samples import Sample
from likeness.analysis.sources import MIN_SOURCES
from likeness.analysis.yardstick import MAX_REFERENCE_WORKS, Yardstick
from likeness.findings.basis import Finding
from likeness.findings.resemblance import Standing


def usable(samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.group_count >= MIN_SOURCES]


def comparison_sets(
    plaintiff: Sample, context: Sequence[Sample], accused: Sequence[Sample], seed: int
) -> list[tuple[Sample, ...]]:
    """For each accused set, what it is compared with: the context or, without one, other accused sets."""
    pool = context or independent_looking(plaintiff, accused, seed)
    return [tuple(other for other in pool if other is not sample) for sample in accused]


def independent_looking(plaintiff: Sample, accused: Sequence[Sample], seed: int) -> list[Sample]:
    """The accused sets that may stand in for a missing context: those that do not lean toward the plaintiff.

    Two imitations hide each other when each is the other's control. So the start is made with a measure that needs
    no control: the two sets whose images are least like the plaintiff's. Each other set joins them, the least alike
    first, unless it leans toward the plaintiff beside them. Any that leans beside the rest then leaves.
    """
    small = {sample: sample.spread(MAX_REFERENCE_WORKS, seed) for sample in (plaintiff, *usable(accused))}

    def leans(sample: Sample, kept: list[Sample]) -> bool:
        others = [small[other] for other in kept if other is not sample]
        return bool(others) and rule.leans(Yardstick(small[plaintiff], others).measure(sample, seed).standing)

    centre = plaintiff.weights @ plaintiff.pooled
    ranked = sorted(usable(accused), key=lambda sample: sample.weights @ sample.pooled @ centre)
    kept = ranked[: rule.MIN_COMPARISON_SETS]
    for sample in 2 * ranked:  # Twice, since a set may stop leaning once its own school has joined.
        if sample not in kept and not leans(sample, kept):
            kept.append(sample)
    while suspect := next((sample for sample in reversed(kept) if leans(sample, kept)), None):
        kept.remove(suspect)
    return [sample for sample in accused if sample in kept]


def without_context(reason: Reason, standing: Standing, yardstick: Yardstick) -> Reason:
    """What is left of the rule's answer when the controls are accused too, and so may be imitations."""
    if reason.finding == Finding.DOES_NOT_RESEMBLE and not rule.is_remote(standing, yardstick):
        return Reason.CONTROLS_ARE_ACCUSED  # If every set were an imitation, none would stand out from the rest.
    return reason
