"""The folds, the score and the decision, on made-up features whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import METHOD, sample, style
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from likeness.method.resemblance import ClusterSpec, ResemblanceSpec, SamplingSpec
from likeness.records.codes import Reason
from likeness.resemblance.classifier import Head, fitting, labels_of
from likeness.resemblance.clusters import find_clusters
from likeness.resemblance.decision import decide, decide_unchecked
from likeness.resemblance.reference_model import Axis, ReferenceModel
from likeness.resemblance.robustness import RobustnessChecks
from likeness.resemblance.scaling import Standardiser
from likeness.resemblance.score import Scorer
from likeness.resemblance.validation import assign_folds

SPEC, POLICY = METHOD.resemblance, METHOD.finding
OURS = style(0)
PLAINTIFF = sample("plaintiff", OURS)
CONTEXT = [sample(f"context {n}", style(n)) for n in (1, 2, 3)]


@pytest.fixture(autouse=True)
def as_in_a_build():
    with fitting():
        yield


def judged(accused, context=CONTEXT, remove=lambda sets: sets, plaintiff=PLAINTIFF, policy=POLICY):
    return decide(RobustnessChecks(plaintiff, context, remove, SPEC).measure(accused, policy), policy)


def fitted(plaintiff, context):
    return ReferenceModel(plaintiff, context, SPEC)


def failed(outcome):
    return [check.code for check in outcome.checks if check.passed is False]


def joined(*samples):
    vectors, pooled = (np.concatenate([getattr(part, name) for part in samples]) for name in ("vectors", "pooled"))
    rows = np.arange(len(vectors))
    return replace(samples[0], vectors=vectors, pooled=pooled, shots=rows, layouts=rows, groups=rows)


@given(st.lists(st.lists(st.integers(1, 30), min_size=5, max_size=12), min_size=2, max_size=5), st.integers(0, 99))
def test_no_source_is_split_and_every_fold_has_every_set(sizes, seed):
    every = [size for in_set in sizes for size in in_set]
    groups = np.repeat(np.arange(len(every)), every)
    labels = np.repeat(np.arange(len(sizes)), [sum(in_set) for in_set in sizes])
    fold_of = assign_folds(labels, groups, 5, seed)
    assert all(len(set(fold_of[groups == group])) == 1 for group in range(len(every)))
    assert all(len(set(fold_of[labels == label])) == 5 for label in range(len(sizes)))


def test_the_closed_form_equals_refitting_without_each_group():
    groups = np.arange(30) // 3
    sets = [PLAINTIFF.vectors / 14, CONTEXT[0].vectors / 14]
    rows, labels = np.concatenate(sets), labels_of(sets)
    kernel, members, refitted = rows @ rows.T + 1, np.concatenate([groups, groups + 10]), np.zeros(60)
    for out in (members == group for group in range(20)):
        model = KernelRidge(SPEC.reference.ridge, kernel="precomputed").fit(kernel[~out][:, ~out], 0.5 - labels[~out])
        refitted[out] = model.predict(kernel[out][:, ~out])
    zero, one = np.median(refitted[30:]), np.median(refitted[:30])
    assert Axis(rows[:30], rows[30:], members, SPEC.reference.ridge).ours == pytest.approx(
        (refitted[:30] - zero) / (one - zero), abs=1e-4
    )


def test_the_score_does_not_reflect_the_plaintiffs_share_of_the_images():
    alike = [sample(name, OURS, count).vectors[:, :3] for name, count in (("many", 400), ("few", 100))]
    assert Head(alike, SPEC.score).probabilities(sample("accused", OURS, 200).vectors[:, :3])[
        :, 0
    ].mean() == pytest.approx(0.5, abs=0.05)


def test_the_interval_resamples_sources_not_images():
    scorer = Scorer([PLAINTIFF, *CONTEXT], SPEC)
    mixed = joined(sample("a", OURS), sample("b", style(1)))
    loose, grouped = scorer.score(mixed), scorer.score(replace(mixed, groups=np.arange(60) // 10))
    assert loose.mean == grouped.mean
    assert loose.interval[0] < loose.mean < loose.interval[1]
    assert np.ptp(grouped.interval) > 2 * np.ptp(loose.interval)
    assert scorer.score(replace(mixed, groups=np.arange(60) // 30)).interval is None


@pytest.mark.parametrize(
    ("accused", "reason"),
    [
        (sample("same", OURS, 15), Reason.INDISTINGUISHABLE),
        (sample("imitation", OURS + 0.8 * style(7)), Reason.NEARER_AND_TYPICAL),
        (sample("stranger", style(8)), Reason.NOT_TYPICAL),
        (sample("half way", (OURS + style(1)) / 2), Reason.NOT_NEARER),
        (sample("few", OURS, 9), Reason.TOO_FEW_ACCUSED),
        (replace(sample("one shot", OURS), shots=np.zeros(30, int)), Reason.TOO_FEW_ACCUSED),
    ],
)
def test_the_rule(accused, reason):
    assert judged(accused).provisional == reason


def test_one_comparison_set_supports_only_the_plaintiffs_own_hand():
    imitation = judged(sample("imitation", OURS + 0.8 * style(7)), CONTEXT[:1])
    assert imitation.reason == Reason.ONE_COMPARISON
    assert judged(sample("same", OURS), CONTEXT[:1]).reason == Reason.INDISTINGUISHABLE


def test_a_distant_context_cannot_convict_a_member_of_the_same_school():
    distant = [sample(f"distant {n}", 5 * style(n)) for n in (1, 2, 3)]
    assert judged(sample("schoolmate", OURS + 0.7 * style(7)), distant).reason == Reason.CONTEXT_TOO_DISTANT
    assert judged(sample("same", OURS), distant).reason.finding == "resembles"


def test_a_context_by_the_plaintiff_cannot_acquit_a_copyist():
    assert judged(sample("same", OURS), [sample("ours too", OURS), *CONTEXT]).reason == Reason.CONTEXT_TOO_CLOSE


def test_a_context_that_is_only_the_plaintiff_again_says_nothing():
    for seed in range(5):
        imitation = sample("imitation", OURS + style(7), seed=seed)
        outcome = judged(imitation, [sample("ours too", OURS, seed=seed)])
        assert outcome.reason == Reason.CONTEXT_TOO_CLOSE


def test_drawing_the_same_subjects_does_not_make_one_hand():
    subjects = 3 * np.random.RandomState(0).standard_normal((12, 200)).astype(np.float32)

    def drawn(name, manner):
        works = sample(name, manner, 12)
        pooled = works.vectors + subjects
        return replace(works, pooled=pooled / np.linalg.norm(pooled, axis=1, keepdims=True))

    position = fitted(drawn("plaintiff", OURS), CONTEXT).measure(drawn("other", 2 * style(6)))
    assert position.distance > 0.05
    assert not decide_unchecked(position, POLICY).metrics.indistinguishable


def test_leaving_works_out_changes_the_reference_even_when_it_has_few_sources():
    plaintiff, other = (replace(one, groups=np.arange(30) // 6) for one in (PLAINTIFF, CONTEXT[0]))
    outcome = judged(sample("same", OURS), [other], plaintiff=plaintiff)
    (check,) = (check for check in outcome.checks if check.code == "reference_works_left_out")
    assert len({trial.margin for trial in check.trials}) > 1


def test_one_image_gets_no_interval():
    assert fitted(PLAINTIFF, CONTEXT).measure(sample("one", OURS, 1)).margin_interval is None


def test_a_split_set_is_flagged_and_its_resembling_part_is_not_averaged_away():
    outcome = judged(joined(sample("old", 1.5 * style(1), 60), sample("redesign", OURS, 15)))
    assert outcome.provisional.finding == "does_not_resemble"
    assert failed(outcome) == ["subsets"]
    assert outcome.reason.finding == "inconclusive"


def test_an_answer_that_one_context_set_reverses_is_downgraded():
    school = style(5)
    context = [sample("schoolmate", OURS + 0.9 * school), *CONTEXT]
    outcome = judged(sample("accused", OURS + 0.9 * school), context)
    assert outcome.provisional.finding == "does_not_resemble"
    assert failed(outcome) == ["comparison_set_left_out"]
    assert [trial.left_out for trial in outcome.checks[0].trials if trial.finding == "resembles"] == ["schoolmate"]


def test_a_resemblance_that_vanishes_with_the_surface_is_downgraded():
    def remove(samples):
        return [sample("bare", style(9)) if one.name == "stamped" else one for one in samples]

    outcome = judged(sample("stamped", OURS), remove=remove)
    assert outcome.provisional.finding == "resembles"
    assert failed(outcome) == ["surface_removed"]


def test_repeating_one_work_gives_it_no_more_say():
    model, accused = fitted(PLAINTIFF, CONTEXT), joined(sample("other", style(8), 19), sample("one", OURS, 1))
    padded = accused.take(np.array([*range(20), *[19] * 50]))
    plain, repeated = (model.measure(one) for one in (accused, padded))
    assert (repeated.margin, repeated.agreement) == pytest.approx((plain.margin, plain.agreement), abs=1e-3)


def test_a_set_larger_than_the_resamples_gets_the_same_agreement():
    accused = sample("accused", OURS + style(5), 60)
    small_way = fitted(PLAINTIFF, CONTEXT).measure(accused).agreement
    few = ResemblanceSpec(sampling=SamplingSpec(resamples=20))
    assert ReferenceModel(PLAINTIFF, CONTEXT, few).measure(accused).agreement == pytest.approx(small_way, abs=2e-4)


def test_a_set_too_large_to_cluster_whole_is_split_all_the_same():
    vectors = np.concatenate([sample("a", 3 * style(1), 50).vectors, sample("b", 3 * style(2), 30).vectors])
    halves = find_clusters(sample("both", OURS, 80), vectors, ClusterSpec(max_works=20))
    assert [rows.tolist() for rows in halves] == [[*range(50)], [*range(50, 80)]]


def test_a_head_in_the_space_of_its_rows_weighs_the_features_as_it_scores():
    head, (a, b) = Head([PLAINTIFF.vectors, CONTEXT[0].vectors], SPEC.score), sample("accused", OURS, 2).vectors
    assert head.plaintiff_weights @ (a - b) == pytest.approx(-np.diff(head.log_odds(np.stack([a, b])))[0], abs=1e-3)


def test_the_last_bits_of_the_features_do_not_move_an_images_score():
    random = np.random.RandomState(0)
    mixing = random.standard_normal((600, 600)) / np.arange(1, 601)[:, None]  # A few directions dominate, as in art.
    *sets, accused = ((random.standard_normal((400, 600)) + 0.15 * style(n).repeat(3)) @ mixing for n in range(5))
    scores = [
        Head(
            [(rows * (1 + 1e-4 * random.standard_normal(rows.shape))).astype(np.float32) for rows in sets], SPEC.score
        ).probabilities(accused)[:, 0]
        for _ in range(2)
    ]
    exact = LogisticRegression(alpha=1 / SPEC.score.inverse_penalty, solver="newton-cg", tol=1e-10)
    exact.fit((scale := Standardiser(sets))(np.concatenate(sets)), labels_of(sets))
    assert np.abs(scores - exact.predict_proba(scale(accused))[:, 0]).max() < 0.01


@pytest.mark.parametrize(("reference_works", "accused_works"), [(10, 10), (15, 30)])
def test_the_intervals_cover_the_truth_about_95_times_in_100(reference_works, accused_works):
    """Every set is drawn afresh in each run, and the truth is the mean over the runs."""
    runs, one_image = [], sample("one", OURS + 0.8 * style(7), 1)
    for seed in range(100):
        plaintiff, *context = (sample(f"set {n}", style(n), reference_works, seed) for n in range(3))
        accused = sample("accused", OURS + 0.8 * style(7), accused_works, seed)
        found, scorer = fitted(plaintiff, context).measure(accused), Scorer([plaintiff, *context], SPEC)
        whole, single = scorer.score(accused), scorer.score(one_image)
        runs.append(
            [
                (found.margin, *found.margin_interval),
                (found.agreement, *found.agreement_interval),
                (whole.mean, *whole.interval),
                (single.mean, *single.image_intervals[0]),
            ]
        )
    value, low, high = np.moveaxis(runs, 2, 0)
    covered = ((low <= value.mean(axis=0)) & (value.mean(axis=0) <= high)).mean(axis=0)
    assert covered.min() >= 0.92, covered
    assert ((high - low).mean(axis=0) < 8 * value.std(axis=0)).all()  # Nor do they get there by being very wide.


def test_the_reference_sets_on_the_chart_are_measured_and_not_set_to_one_and_zero():
    own, *others = fitted(PLAINTIFF, CONTEXT).known_sets()
    assert 0.9 < own.margin < 1.1
    assert all(abs(other.margin) < 0.1 for other in others)
    assert {own.margin, *(other.margin for other in others)}.isdisjoint({0, 1})
