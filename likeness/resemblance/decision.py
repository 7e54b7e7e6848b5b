"""The one place where measurements become a finding on a set, for cases, audits, screening and the study alike."""

from dataclasses import dataclass

from likeness.method.resemblance import FindingPolicy
from likeness.records.codes import Finding, Reason
from likeness.records.resemblance import Check, SetMetrics, SurfaceCue
from likeness.resemblance import rule
from likeness.resemblance.checks import apply_checks, surface_cues
from likeness.resemblance.measurements import Measurements, Position


@dataclass(frozen=True)
class Outcome:
    provisional: Reason
    """What the rule said, before any check."""
    checks: list[Check]
    metrics: SetMetrics | None
    cues: list[SurfaceCue]
    images: list[bool] | None
    """Whether each image resembles on its own, where that can be judged."""
    images_reason: Reason | None
    """Why it cannot."""

    @property
    def withdrawn(self) -> bool:
        """Whether a failed check took a finding away."""
        decided = self.provisional.finding != Finding.INCONCLUSIVE
        return decided and any(check.passed is False for check in self.checks)

    @property
    def reason(self) -> Reason:
        return Reason.FAILED_CHECK if self.withdrawn else self.provisional

    @property
    def finding(self) -> Finding:
        return self.reason.finding


def decide(measurements: Measurements, policy: FindingPolicy) -> Outcome:
    """Applies the rule, and then each check whose measurement is present. It computes nothing and reads nothing."""
    position = measurements.position
    provisional = rule.reason_for(position, policy) if position else rule.unmeasured(measurements.reference, policy)
    checked = provisional.finding in policy.checked_findings
    images_reason = rule.obstacle_to_images(position.reference, policy) if position else provisional
    return Outcome(
        provisional=provisional,
        checks=apply_checks(measurements, provisional.finding, policy) if checked else [],
        metrics=rule.metrics_of(position, policy) if position else None,
        cues=surface_cues(measurements.cues, policy),
        images=rule.resembling_images(position, policy) if position and not images_reason else None,
        images_reason=images_reason,
    )


def decide_unchecked(position: Position, policy: FindingPolicy) -> Outcome:
    """`decide`, on a position alone. Its finding is an indication, which has been through no check."""
    return decide(Measurements(position.reference, position), policy)
