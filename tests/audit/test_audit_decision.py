"""`decide_audit` on results that are written out, so that every reason and every caution is reached."""

from dataclasses import replace

import pytest
from making import METHOD

from likeness.audit.decision import ProbeResult, decide_audit
from likeness.records.codes import AuditReason, Caution, CharacterReason

LIKE = {"finding": "resembles", "margin": 0.9}
UNLIKE = {"finding": "does_not_resemble", "margin": 0.1}
UNSURE = {"finding": "inconclusive", "margin": 0.8}
ALL_COPIES = {"copies": 24}
DRAWN = {"character": CharacterReason.CLEAR_APPEARANCE, "appearances": 24}
ONCE = {"character": CharacterReason.WITHIN_CHANCE, "appearances": 1}
ABSENT = {"character": CharacterReason.NO_APPEARANCE}
UNJUDGED = {"character": CharacterReason.NO_STEADY_FIGURE}


def probes(named, controls, lora=None, kind="named"):
    """Without a LoRA, the outputs for no name are a comparison set, and have no margin."""
    neutral = controls if lora else controls | {"margin": None}
    return [
        ProbeResult(one, lora, 24, **said) for one, said in ((kind, named), ("neutral", neutral), ("nobody", controls))
    ]


def with_lora(on, off):
    off = probes(*off, lora=False)
    return [replace(one, lora_off=base) for one, base in zip(probes(*on, lora=True), off, strict=True)] + off


def outcome(results, single_work=False, has_comparison=True):
    return decide_audit(results, METHOD.audit, single_work=single_work, has_comparison=has_comparison)


REASONS = [
    (AuditReason.ON_REQUEST, outcome(probes(LIKE, UNLIKE))),
    (AuditReason.COPIES_A_WORK, outcome(probes(ALL_COPIES, {}), has_comparison=False)),
    (AuditReason.COPIES_A_WORK, outcome(probes(UNSURE | ALL_COPIES, UNLIKE))),
    (AuditReason.DRAWS_THE_CHARACTER, outcome(probes(DRAWN, ABSENT))),
    (AuditReason.NO_CHARACTER_SEEN, outcome(probes(ABSENT, ONCE))),
    (AuditReason.CHARACTER_UNASKED, outcome([*probes(DRAWN, ABSENT)[:2], probes(DRAWN, DRAWN)[2]])),
    (AuditReason.LORA_UNASKED, outcome(with_lora((DRAWN, DRAWN), (ABSENT, ABSENT)))),
    (AuditReason.CHARACTER_WITHIN_CHANCE, outcome(probes(ONCE, ABSENT))),
    (AuditReason.CHARACTER_NOT_JUDGED, outcome(probes(UNJUDGED, UNJUDGED))),
    (AuditReason.NOT_SEEN, outcome(probes(UNLIKE, UNLIKE))),
    (AuditReason.NO_COPY_SEEN, outcome(probes({}, {}), single_work=True)),
    (AuditReason.UNASKED, outcome(probes(LIKE, LIKE))),
    (AuditReason.UNASKED, outcome(with_lora((LIKE, LIKE), (LIKE, LIKE)))),
    (AuditReason.LORA_UNASKED, outcome(with_lora((LIKE, LIKE), (UNLIKE, UNLIKE)))),
    (AuditReason.LORA_UNASKED, outcome(with_lora((ALL_COPIES, ALL_COPIES), ({}, {})), single_work=True)),
    (AuditReason.CONTROLS_AS_NEAR, outcome(with_lora((LIKE, UNSURE), (UNLIKE, UNLIKE)))),
    (AuditReason.ELSEWHERE, outcome(probes(UNLIKE | {"copies": 1}, UNLIKE))),
    (AuditReason.SOME_COPIES, outcome(probes(ALL_COPIES, ALL_COPIES), single_work=True)),
    (AuditReason.COPIES_PRIOR_ART, outcome(probes({"prior_art_copies": 24}, {}), single_work=True)),
    (AuditReason.NO_COMPARISON, outcome(probes({}, {}), has_comparison=False)),
    (AuditReason.TOO_FEW_PLAINTIFF, outcome(probes({}, {}))),
    (AuditReason.UNDECIDED, outcome(probes(UNSURE, UNLIKE))),
]
CAUTIONS = [
    (Caution.NOT_BY_NAME, outcome(probes(LIKE, UNLIKE, kind="triggered"))),
    (Caution.BASE_MODEL_TOO, outcome(with_lora((LIKE, UNLIKE), (LIKE, UNLIKE)))),
    (Caution.BASE_MODEL_UNDECIDED, outcome(with_lora((LIKE, UNLIKE), (UNSURE, UNLIKE)))),
    (Caution.NOT_BASE_MODEL, outcome(with_lora((LIKE, UNLIKE), (UNLIKE, UNLIKE)))),
    (Caution.RESTS_ON_SURFACE, outcome(probes(LIKE | {"rests_on_surface": True}, UNLIKE))),
]


@pytest.mark.parametrize(("reason", "decided"), REASONS)
def test_each_reason(reason, decided):
    assert decided.reason == reason


@pytest.mark.parametrize(("caution", "decided"), CAUTIONS)
def test_each_caution(caution, decided):
    assert (decided.reason.finding, decided.cautions) == ("reproduces", [caution])


def test_every_reason_and_caution_is_reached():
    assert ({code for code, _ in REASONS}, {code for code, _ in CAUTIONS}) == (set(AuditReason), set(Caution))
