"""`decide` on measurements that are written out, so that every reason and every check is reached."""

from dataclasses import replace

import numpy as np
import pytest
from making import METHOD

from likeness.records.codes import CheckCode, Reason
from likeness.records.evidence import SetSummary
from likeness.resemblance.decision import decide
from likeness.resemblance.measurements import CueMetrics, Measurements, Position, ReferenceMetrics, Variations

REFERENCE = ReferenceMetrics(distinct_works=20, separations=[0.9, 0.95], variety=0.2, gap=0.2)
IMAGES = np.ones(20)


def position(margin=0.9, agreement=0.6, **changes):
    intervals = [(value - 0.1, value + 0.1) for value in (margin, agreement)]
    usual = Position(
        REFERENCE,
        20,
        margin,
        intervals[0],
        agreement,
        intervals[1],
        1,
        0.3,
        None,
        "a",
        IMAGES,
        IMAGES,
        IMAGES > 0,
        None,
    )
    return replace(usual, **changes)


def measured(one=None, **more):
    one = one or position()
    return Measurements(one.reference, one, **more)


def against(**changes):
    return measured(position(reference=replace(REFERENCE, **changes)))


def varied(sets=(), folds=(), surface=None):
    return measured(variations=Variations(dict(zip("ab", sets, strict=False)), folds, surface or position()))


DENIED, UNSURE = position(margin=0.2), position(margin=0.65)
CASES = [
    (Reason.INDISTINGUISHABLE, measured(position(distance=0.04, separation=0.6, share=0.5))),
    (Reason.NEARER_AND_TYPICAL, measured()),
    (Reason.NOT_TYPICAL, measured(position(agreement=0.05))),
    (Reason.NOT_NEARER, measured(DENIED)),
    (Reason.BORDERLINE, measured(UNSURE)),
    (Reason.BORDERLINE, measured(position(agreement=0.29))),
    (Reason.UNEVEN, measured(position(share=0.89))),
    (Reason.ANOTHER_KIND, measured(position(distance=2))),
    (Reason.CONTEXT_TOO_DISTANT, against(gap=0.3)),
    (Reason.CONTEXT_TOO_CLOSE, against(separations=[0.6, 0.9])),
    (Reason.TOO_FEW_ACCUSED, measured(position(distinct_works=9))),
    (Reason.TOO_FEW_ACCUSED, measured(position(margin_interval=None, agreement_interval=None))),
    (Reason.TOO_FEW_PLAINTIFF, against(distinct_works=9)),
    (Reason.TOO_FEW_PLAINTIFF, Measurements(ReferenceMetrics(20, enough_groups=False))),
    (Reason.NO_COMPARISON, Measurements(ReferenceMetrics(20))),
    (Reason.ONE_COMPARISON, against(separations=[0.9])),
    (Reason.FAILED_CHECK, varied(surface=DENIED)),
]


@pytest.mark.parametrize(("reason", "measurements"), CASES)
def test_each_reason(reason, measurements):
    assert decide(measurements, METHOD.finding).reason == reason


def test_every_reason_is_reached():
    in_an_audit = decide(against(gap=0.3), METHOD.audit_policy).reason
    assert {in_an_audit, *(reason for reason, _ in CASES)} == set(Reason)


@pytest.mark.parametrize(
    ("code", "measurements"),
    [
        (CheckCode.COMPARISON_SET_LEFT_OUT, varied(sets=[position(), DENIED])),
        (CheckCode.COMPARISON_SET_LEFT_OUT, varied(sets=[UNSURE, UNSURE])),
        (CheckCode.REFERENCE_WORKS_LEFT_OUT, varied(folds=[position(), DENIED])),
        (CheckCode.SURFACE_REMOVED, varied(surface=position(margin=0.5999))),
        (CheckCode.SUBSETS, measured(clusters=[], sources=[DENIED])),
        (CheckCode.UNRELATED_PICTURES, measured(unrelated=position())),
        (CheckCode.AUTOENCODER_COLOURS, measured(colour_change=0.09)),
        (
            CheckCode.INDEPENDENT_WORKS,
            measured(counts=SetSummary(name="x", role="defendant", works=20, distinct=9, sources=9, grouped_by="shot")),
        ),
    ],
)
def test_each_check_can_withdraw_a_resemblance(code, measurements):
    outcome = decide(measurements, METHOD.finding)
    assert [check.code for check in outcome.checks if check.passed is False] == [code]
    assert (outcome.provisional.finding, outcome.finding) == ("resembles", "inconclusive")


def test_heat_maps_that_fail_withdraw_only_a_resemblance(findings):
    useless = {"random_head_correlation": 0.9, "fall_without_salient": 0}
    maps = [findings.defendants[0].explanations[0].model_copy(update=useless)]
    passed = [
        [check.passed for check in decide(measured(one, explanations=maps), METHOD.finding).checks]
        for one in (position(), DENIED)
    ]
    assert passed == [[False, False], [None, None]]


def test_a_shared_cue_only_warns():
    outcome = decide(measured(cues=[CueMetrics("size", 1, 1)]), METHOD.finding)
    assert (outcome.finding, outcome.cues[0].shared, outcome.checks[0].passed) == ("resembles", True, None)


def test_audits_and_screening_differ_from_a_case_only_by_their_policies():
    outcome = decide(varied(surface=DENIED), METHOD.audit_policy)
    assert (outcome.finding, outcome.checks[-1].met, outcome.checks[-1].passed) == ("resembles", False, None)
    denial = measured(DENIED, clusters=[position(), DENIED])
    assert decide(denial, METHOD.finding).finding == "inconclusive"
    assert decide(denial, METHOD.screening_policy).finding == "does_not_resemble"
