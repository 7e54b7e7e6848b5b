"""The sentences for the finding on a set."""

from likeness.records.codes import Reason
from likeness.records.resemblance import Check, Defendant
from likeness.report.wording.checks import worded_check
from likeness.report.wording.settings import StatedSettings

_TOO_FEW = (
    "fewer than <finding.min_works> distinct works, or fewer than <resemblance.sampling.folds> that are independent of "
    "each other. That is too few for a finding about a set."
)
REASONS = {
    Reason.INDISTINGUISHABLE: "As a set, these images are nearer the plaintiff's works than any comparison set is, "
    "and about as near as more of the plaintiff's own works would be.",
    Reason.NEARER_AND_TYPICAL: "At least <finding.min_share%> of these images are nearer the plaintiff's works than "
    "any comparison set, and the set differs from the comparison sets in the same ways as the plaintiff's works do.",
    Reason.CLOSES_THE_GAP: "These images lie much nearer the plaintiff's works than any comparison set does, "
    "and differ from the comparison sets in the same ways as the plaintiff's works do.",
    Reason.NOT_TYPICAL: "These images do not have what sets the plaintiff's works apart from the comparison sets.",
    Reason.NOT_NEARER: "These images are not markedly nearer the plaintiff's works than one of the comparison sets is.",
    Reason.BORDERLINE: "The measures are not firm enough for either finding.",
    Reason.UNEVEN: "The set leans toward the plaintiff's works, but too many of its images do not.",
    Reason.ANOTHER_KIND: "These images lean toward the plaintiff's works, but they are pictures of another kind, "
    "too far from them for the comparison to be relied on.",
    Reason.CONTEXT_TOO_DISTANT: "The comparison sets are so unlike the plaintiff's works that anything in the same "
    "medium or school would come out nearer the plaintiff. Add works of the plaintiff's own school to the context.",
    Reason.CONTEXT_TOO_CLOSE: "The plaintiff's works cannot be told reliably from one of the comparison sets, so "
    "resemblance to the one cannot be told from resemblance to the other. Add works to both, or check that they are "
    "by different hands.",
    Reason.TOO_FEW_ACCUSED: f"The set has {_TOO_FEW}",
    Reason.TOO_FEW_PLAINTIFF: f"The plaintiff has {_TOO_FEW}",
    Reason.NO_COMPARISON: "There is nothing independent to compare with. Add works by others, above all of the "
    "plaintiff's own school and forerunners, in folders under context/.",
    Reason.ONE_COMPARISON: "There is only one set to compare with, and whatever is unlike that set comes out nearer "
    "the plaintiff. Add works by others, above all of the plaintiff's own school, in more folders under context/.",
    Reason.FAILED_CHECK: "The measures pointed to a finding, but it failed a check.",
}
VALIDATION_NEEDS = (
    "Validation needs the plaintiff's set and one other to have <resemblance.sampling.folds> or more independent "
    "groups each, once sources, duplicates and corresponding works are kept together."
)
_TRAINED_IN_NEEDS = "This set or the plaintiff's has too few independent works to be validated."
_INTERVAL_NEEDS = "An interval needs <resemblance.sampling.folds> or more independent works."


def reason_for_set(code: str, checks: list[Check], stated: StatedSettings) -> str:
    """With the sentence of each failed check, where one took the finding away. `checks` are worded already."""
    failed = [check.sentence for check in checks if code == Reason.FAILED_CHECK and check.passed is False]
    return " ".join([stated.fill(REASONS[Reason(code)]), *failed])


def worded_defendant(defendant: Defendant, stated: StatedSettings) -> Defendant:
    checks = [worded_check(check, defendant.cues, stated) for check in defendant.checks]
    reason, one_by_one = reason_for_set(defendant.reason_code, checks, stated), defendant.one_by_one_reason_code
    no_interval = reason if defendant.score is None else stated.fill(_INTERVAL_NEEDS)
    return defendant.model_copy(
        update={
            "checks": checks,
            "reason": reason,
            "score_reason": None if defendant.interval else no_interval,
            "trained_in_reason": _TRAINED_IN_NEEDS if defendant.trained_in_score is None else None,
            "one_by_one_reason": one_by_one and reason_for_set(one_by_one, [], stated),
        }
    )
