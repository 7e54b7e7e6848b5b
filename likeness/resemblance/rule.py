"""The rule that `decision.decide` applies to one position. docs/method.md gives the reason for each threshold."""

from likeness.method.resemblance import FindingPolicy
from likeness.records.basis import Interval
from likeness.records.codes import Reason
from likeness.records.resemblance import SetMetrics
from likeness.resemblance.measurements import Position, ReferenceMetrics


def metrics_of(position: Position, policy: FindingPolicy) -> SetMetrics:
    """The figures as they are stored. The rule reads these, so that no finding rests on an unstored digit."""
    blends_in = position.separation is not None and position.separation < policy.max_same_hand_separation
    return SetMetrics(
        margin=position.margin,
        margin_interval=position.margin_interval,
        agreement=position.agreement,
        agreement_interval=position.agreement_interval,
        share=position.share,
        distance=position.distance,
        indistinguishable=blends_in and position.distance <= policy.max_same_hand_distance,
        rival=position.rival,
    )


def unmeasured(reference: ReferenceMetrics, policy: FindingPolicy) -> Reason:
    """The reason for a set that could not be measured at all."""
    enough = reference.enough_groups and reference.distinct_works >= policy.min_works
    return Reason.NO_COMPARISON if enough else Reason.TOO_FEW_PLAINTIFF


def reason_for(position: Position, policy: FindingPolicy) -> Reason:
    reason = _too_small(position, policy) or reason_at_any_size(position, policy)
    too_few_sets = len(position.reference.separations) < policy.min_comparison_sets
    return Reason.ONE_COMPARISON if reason == Reason.NEARER_AND_TYPICAL and too_few_sets else reason


def _too_small(position: Position, policy: FindingPolicy) -> Reason | None:
    if position.reference.distinct_works < policy.min_works:
        return Reason.TOO_FEW_PLAINTIFF
    enough = position.margin_interval is not None and position.distinct_works >= policy.min_works
    return None if enough else Reason.TOO_FEW_ACCUSED


def reason_at_any_size(position: Position, policy: FindingPolicy) -> Reason:
    """The rule with no minimum number of works or sets, since the checks use fewer on purpose."""
    metrics, reference = metrics_of(position, policy), position.reference

    def below(interval: Interval | None, limit: float) -> bool:
        return interval is not None and interval[1] < limit and not metrics.indistinguishable

    # Agreement has a direction to measure along only if some comparison set differs from the plaintiff.
    has_direction = max(reference.separations) >= policy.min_separation
    if has_direction and below(metrics.agreement_interval, policy.denial_agreement):
        return Reason.NOT_TYPICAL
    fault = _context_fault(reference, policy)
    if fault == Reason.CONTEXT_TOO_CLOSE:
        return fault
    if below(metrics.margin_interval, policy.denial_margin):
        return Reason.NOT_NEARER
    if _closes_the_gap(metrics, reference, policy):
        return Reason.CLOSES_THE_GAP
    if metrics.margin < policy.min_margin or metrics.agreement < policy.min_agreement:
        return Reason.BORDERLINE
    if metrics.indistinguishable:
        return Reason.INDISTINGUISHABLE
    if fault:
        return fault
    if _is_remote(metrics.distance * reference.variety, reference, policy):
        return Reason.ANOTHER_KIND
    return Reason.NEARER_AND_TYPICAL if metrics.share >= policy.min_share else Reason.UNEVEN


def obstacle_to_images(reference: ReferenceMetrics, policy: FindingPolicy) -> Reason | None:
    """Why a single image that leans toward the plaintiff would show nothing here, if it would not."""
    if reference.distinct_works < policy.min_works:
        return Reason.TOO_FEW_PLAINTIFF
    fault = _context_fault(reference, policy)
    if fault == Reason.CONTEXT_TOO_DISTANT and policy.max_gap_left is not None:
        fault = None
    return fault or (Reason.ONE_COMPARISON if len(reference.separations) < policy.min_comparison_sets else None)


def resembling_images(position: Position, policy: FindingPolicy) -> list[bool]:
    """Which works pass on their own. One image is weak evidence, and the study measures how weak."""
    passing = position.image_within_range & (position.image_margins >= policy.min_image_margin)
    return [bool(flag) for flag in passing & (position.image_typicality >= policy.min_image_typicality)]


def _closes_the_gap(metrics: SetMetrics, reference: ReferenceMetrics, policy: FindingPolicy) -> bool:
    """Where the comparison holds the same model's other outputs, a shared medium cannot explain a lean."""
    if policy.max_gap_left is None:
        return False
    leaning = metrics.margin >= policy.denial_margin and metrics.agreement >= policy.min_agreement
    squared_distance = metrics.distance * reference.variety
    near = squared_distance <= policy.max_gap_left * reference.gap
    return (
        leaning and metrics.share >= policy.min_share and near and not _is_remote(squared_distance, reference, policy)
    )


def _is_remote(squared_distance: float, reference: ReferenceMetrics, policy: FindingPolicy) -> bool:
    """Further from the plaintiff than the plaintiff's works are from their centre, and far in absolute terms too."""
    return squared_distance > max(reference.variety, policy.remote_distance)


def _context_fault(reference: ReferenceMetrics, policy: FindingPolicy) -> Reason | None:
    if min(reference.separations) < policy.min_separation:
        return Reason.CONTEXT_TOO_CLOSE
    return Reason.CONTEXT_TOO_DISTANT if _is_remote(reference.gap, reference, policy) else None
