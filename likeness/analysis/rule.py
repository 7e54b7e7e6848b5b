"""The rule that turns a set's measures into a finding. docs/method.md gives the reason for each threshold."""

from enum import Enum

from likeness.analysis.samples import Sample
from likeness.analysis.yardstick import Measurement, Yardstick
from likeness.findings.basis import Finding, Interval
from likeness.findings.resemblance import Standing, Trial

MIN_WORKS = 10
MIN_COMPARISON_SETS = 2

MARGIN = 0.7
AGREEMENT = 0.3
SHARE = 0.9
MARGIN_AGAINST = 0.6
AGREEMENT_AGAINST = 0.2
REMOTE = 0.25
MIN_SEPARATION = 0.7
SINGLE_MARGIN = 0.8
TYPICAL = 0.5
GAP_LEFT = 0.5

_YES, _NO, _OPEN = Finding.RESEMBLES, Finding.DOES_NOT_RESEMBLE, Finding.INCONCLUSIVE


class Reason(Enum):
    """Each ground for a finding, with the finding that it gives and the sentence that the report prints."""

    INDISTINGUISHABLE = (
        _YES,
        "As a set, these images are nearer the plaintiff's works than any comparison set is, "
        "and about as near as more of the plaintiff's own works would be.",
    )
    NEARER_AND_TYPICAL = (
        _YES,
        "At least nine in ten of these images are nearer the plaintiff's works than any comparison set, "
        "and the set differs from the comparison sets in the same ways as the plaintiff's works do.",
    )
    CLOSES_THE_GAP = (
        _YES,
        "These images lie less than half as far from the plaintiff's works as any comparison set does, "
        "and differ from the comparison sets in the same ways as the plaintiff's works do.",
    )
    NOT_TYPICAL = _NO, "These images do not have what sets the plaintiff's works apart from the comparison sets."
    NOT_NEARER = _NO, "These images are not markedly nearer the plaintiff's works than one of the comparison sets is."
    BORDERLINE = _OPEN, "The measures are not firm enough for either finding."
    UNEVEN = _OPEN, "The set leans toward the plaintiff's works, but too many of its images do not."
    ANOTHER_KIND = (
        _OPEN,
        "These images lean toward the plaintiff's works, but they are pictures of another kind, "
        "too far from them for the comparison to be relied on.",
    )
    CONTEXT_TOO_DISTANT = (
        _OPEN,
        "The comparison sets are so unlike the plaintiff's works that anything in the same medium or school would "
        "come out nearer the plaintiff. Add works of the plaintiff's own school to the context.",
    )
    CONTEXT_TOO_CLOSE = (
        _OPEN,
        "The plaintiff's works cannot be told reliably from one of the comparison sets, so resemblance to the one "
        "cannot be told from resemblance to the other. Add works to both, or check that they are by different hands.",
    )
    TOO_FEW_ACCUSED = _OPEN, f"The set has fewer than {MIN_WORKS} distinct works, too few for a finding about a set."
    TOO_FEW_PLAINTIFF = (
        _OPEN,
        f"The plaintiff has fewer than {MIN_WORKS} distinct works here, too few for a finding about a set.",
    )
    NO_COMPARISON = (
        _OPEN,
        "There is nothing independent to compare with. Add works by others, above all of the plaintiff's own school "
        "and forerunners, in folders under context/.",
    )
    ONE_COMPARISON = (
        _OPEN,
        "There is only one set to compare with, and whatever is unlike that set comes out nearer the plaintiff. "
        "Add works by others, above all of the plaintiff's own school, in more folders under context/.",
    )
    FAILED_CHECK = _OPEN, "The measures pointed to a finding, but it failed a check."

    def __init__(self, finding: Finding, sentence: str) -> None:
        self.finding = finding
        self.sentence = sentence


def decide(sample: Sample, standing: Standing, yardstick: Yardstick) -> Reason:
    reason = too_small(sample, yardstick) or weigh(standing, yardstick)
    return Reason.ONE_COMPARISON if reason == Reason.NEARER_AND_TYPICAL and _lone(yardstick) else reason


def _lone(yardstick: Yardstick) -> bool:
    return len(yardstick.context) < MIN_COMPARISON_SETS


def too_small(sample: Sample, yardstick: Yardstick) -> Reason | None:
    if yardstick.plaintiff.distinct < MIN_WORKS:
        return Reason.TOO_FEW_PLAINTIFF
    return Reason.TOO_FEW_ACCUSED if sample.distinct < MIN_WORKS else None


def weigh(standing: Standing, yardstick: Yardstick) -> Reason:
    def below(interval: Interval | None, limit: float) -> bool:
        return interval is not None and interval[1] < limit and not standing.indistinguishable

    # Agreement has a direction to measure along only if some comparison set differs from the plaintiff.
    if max(yardstick.separations) >= MIN_SEPARATION and below(standing.agreement_interval, AGREEMENT_AGAINST):
        return Reason.NOT_TYPICAL
    fault = _context_fault(yardstick)
    if fault == Reason.CONTEXT_TOO_CLOSE:
        return fault
    if below(standing.margin_interval, MARGIN_AGAINST):
        return Reason.NOT_NEARER
    if yardstick.controlled and _closes_the_gap(standing, yardstick):
        return Reason.CLOSES_THE_GAP
    if not leans(standing):
        return Reason.BORDERLINE
    if standing.indistinguishable:
        return Reason.INDISTINGUISHABLE
    if fault:
        return fault
    if is_remote(standing, yardstick):
        return Reason.ANOTHER_KIND
    return Reason.NEARER_AND_TYPICAL if standing.share >= SHARE else Reason.UNEVEN


def _closes_the_gap(standing: Standing, yardstick: Yardstick) -> bool:
    """Where the comparison holds the same model's other outputs, a shared medium cannot explain a lean."""
    leaning = standing.margin >= MARGIN_AGAINST and standing.agreement >= AGREEMENT and standing.share >= SHARE
    near = standing.distance * yardstick.variety <= GAP_LEFT * yardstick.gap
    return leaning and near and not is_remote(standing, yardstick)


def survives(trial: Trial) -> bool:
    """Whether enough of a resemblance is left under a harsh condition."""
    return trial.margin >= MARGIN_AGAINST and trial.agreement >= AGREEMENT_AGAINST


def opposed(first: Finding, second: Finding) -> bool:
    return {first, second} == {_YES, _NO}


def leans(standing: Standing) -> bool:
    return standing.margin >= MARGIN and standing.agreement >= AGREEMENT


def is_remote(standing: Standing, yardstick: Yardstick) -> bool:
    return _remote(standing.distance * yardstick.variety, yardstick)


def _remote(squared_distance: float, yardstick: Yardstick) -> bool:
    """Further from the plaintiff than the plaintiff's works are from their centre, and far in absolute terms too."""
    return squared_distance > max(yardstick.variety, REMOTE)


def unfit(yardstick: Yardstick) -> Reason | None:
    """Why a single image that leans toward the plaintiff would show nothing here, if it would not."""
    if yardstick.plaintiff.distinct < MIN_WORKS:
        return Reason.TOO_FEW_PLAINTIFF
    fault = _context_fault(yardstick)
    if fault == Reason.CONTEXT_TOO_DISTANT and yardstick.controlled:
        fault = None
    return fault or (Reason.ONE_COMPARISON if _lone(yardstick) else None)


def _context_fault(yardstick: Yardstick) -> Reason | None:
    if min(yardstick.separations) < MIN_SEPARATION:
        return Reason.CONTEXT_TOO_CLOSE
    return Reason.CONTEXT_TOO_DISTANT if _remote(yardstick.gap, yardstick) else None


def resembling(measurement: Measurement, yardstick: Yardstick) -> list[bool] | None:
    """Which works pass taken one by one. One image is weak evidence, and the study measures how weak."""
    if unfit(yardstick):
        return None
    passing = (measurement.margins >= SINGLE_MARGIN) & (measurement.typicality >= TYPICAL) & measurement.within_range
    return [bool(flag) for flag in passing]
