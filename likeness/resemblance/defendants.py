"""Measures each accused set of a case, has it decided, and puts together its record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from likeness._support.arrays import Array
from likeness._support.parallel import each, in_background
from likeness._support.progress import track
from likeness.features.extractors import FeatureExtractor
from likeness.method.resemblance import ResemblanceSpec
from likeness.method.spec import MethodSpec
from likeness.records.codes import Finding, Role
from likeness.records.evidence import Duplicates
from likeness.records.resemblance import Defendant, Explanation, ImageScore, KnownSet, Subset
from likeness.resemblance import saliency
from likeness.resemblance.classifier import Head
from likeness.resemblance.cues import CueClassifiers
from likeness.resemblance.decision import Outcome, decide, decide_unchecked
from likeness.resemblance.measurements import Measurements, Position, ReferenceMetrics
from likeness.resemblance.robustness import RobustnessChecks, surface_remover
from likeness.resemblance.score import Scorer, Scores
from likeness.resemblance.unrelated import unrelated_controls
from likeness.resemblance.validation import Validator
from likeness.sets.embedded import EmbeddedSet, large_enough, of_role


class _Fitted:
    """All that is fitted to the plaintiff and the context. It owes nothing to any accused set."""

    def __init__(self, reference: list[EmbeddedSet], extractor: FeatureExtractor, spec: ResemblanceSpec) -> None:
        plaintiff, *context = reference
        self.checks = RobustnessChecks(plaintiff, context, surface_remover(extractor, spec.surface), spec)
        with in_background(lambda checks: checks.without_surface, [self.checks]):
            self.scorer = Scorer(reference, spec)
        # Not beside another thread: a forest empties the process's warning filters while it fits each tree.
        self.cues = CueClassifiers(reference, spec)
        controls = unrelated_controls(extractor, spec)
        self.unrelated, self.unrelated_score = self.checks.model.measure(controls), self.scorer.score(controls).mean
        unrelated = KnownSet(
            name=controls.name,
            kind="unrelated",
            margins=self.unrelated.image_margins.tolist(),
            margin=self.unrelated.margin,
            agreement=self.unrelated.agreement,
            score=self.unrelated_score,
        )
        self.known_sets = [*self.checks.model.known_sets(), unrelated]


@dataclass
class Assessor:
    """Fits the score and the reference model once for a case, and then measures each accused set against them."""

    sets: list[EmbeddedSet]
    """The plaintiff's first."""
    validator: Validator
    duplicates: list[Duplicates]
    extractor: FeatureExtractor
    method: MethodSpec

    def __post_init__(self) -> None:
        self.spec, self.policy = self.method.resemblance, self.method.finding

    def assess(self) -> list[Defendant]:
        accused, fewest = of_role(self.sets, Role.DEFENDANT), self.spec.sampling.folds
        context, most = large_enough(of_role(self.sets, Role.CONTEXT), fewest), self.spec.saliency.illustrated_sets
        if not (accused and context and large_enough(self.sets[:1], fewest)):
            # With no finding for them to support, the heat maps of the nearest set are illustration enough.
            centre = self.sets[0].pooled.mean(axis=0)
            nearest = max(accused, key=lambda one: float(one.pooled.mean(axis=0) @ centre), default=None)
            return [self._unmeasured(one, illustrated=one is nearest) for one in accused]
        fitted = _Fitted([self.sets[0], *context], self.extractor, self.spec)
        scores = {one: fitted.scorer.score(one) for one in accused}
        illustrated = sorted(scores, key=lambda one: -scores[one].mean)[:most]
        return [
            self._measured(one, context, fitted, scores[one], illustrated=one in illustrated)
            for one in track(accused, "Reaching findings", len(accused))
        ]

    def _unmeasured(self, accused: EmbeddedSet, *, illustrated: bool) -> Defendant:
        """A set that has nothing to be compared with gets only its trained-in score, and heat maps for that."""
        plaintiff, trained_in = self.sets[0], self._trained_in(accused, [])
        reference = ReferenceMetrics(plaintiff.distinct, plaintiff.group_count >= self.spec.sampling.folds)
        measured = self._with_counts(Measurements(reference), accused)
        if trained_in and illustrated:
            head = Head([plaintiff.vectors, accused.vectors], self.spec.score)
            measured = replace(measured, explanations=self._explain(accused, np.array([*trained_in.values()]), head))
        images = [
            ImageScore(path=w.path, locator=w.locator, trained_in_score=trained_in.get(w.ref)) for w in accused.works
        ]
        return _record(accused, measured, decide(measured, self.policy), trained_in, images=images)

    def _measured(
        self, accused: EmbeddedSet, context: list[EmbeddedSet], fitted: _Fitted, scores: Scores, *, illustrated: bool
    ) -> Defendant:
        measured = replace(
            self._with_counts(fitted.checks.measure(accused, self.policy), accused),
            cues=fitted.cues.measure(accused),
            unrelated=fitted.unrelated,
            unrelated_score=fitted.unrelated_score,
        )
        if illustrated or decide(measured, self.policy).provisional.finding == Finding.RESEMBLES:
            measured = replace(measured, explanations=self._explain(accused, scores.images, fitted.scorer.head))
        outcome, trained_in = decide(measured, self.policy), self._trained_in(accused, context)
        assert measured.position

        def subsets(rows_of: Mapping[str, Array], positions: Sequence[Position]) -> list[Subset]:
            return [
                Subset(
                    name=name,
                    paths=[accused.works[row].ref for row in rows],
                    score=scores.images[rows].mean(),
                    margin=position.margin,
                    resembling=sum(outcome.images[row] for row in rows) if outcome.images else None,
                    indication=decide_unchecked(position, self.policy).finding,
                )
                for (name, rows), position in zip(rows_of.items(), positions, strict=True)
            ]

        clusters = fitted.checks.clusters_of(accused) if measured.clusters else []
        images = [
            ImageScore(
                path=work.path,
                locator=work.locator,
                score=scores.images[row],
                interval=tuple(scores.image_intervals[row]),
                trained_in_score=trained_in.get(work.ref),
                margin=measured.position.image_margins[row],
                resembles=outcome.images[row] if outcome.images else None,
            )
            for row, work in enumerate(accused.works)
        ]
        return _record(
            accused,
            measured,
            outcome,
            trained_in,
            images=images,
            compared_with=[other.name for other in context],
            score=scores.mean,
            interval=scores.interval,
            landmarks=fitted.known_sets,
            sources=subsets(accused.rows_by_source(), measured.sources),
            clusters=subsets({f"cluster {n}": rows for n, rows in enumerate(clusters, 1)}, measured.clusters or ()),
        )

    def _trained_in(self, accused: EmbeddedSet, context: list[EmbeddedSet]) -> dict[str, float]:
        """Each image's score with its own set as one of the classes. Empty where the set is too small for that."""
        scores = self.validator([self.sets[0], accused, *context]).trained_in
        return {work.ref: scores[work.ref] for work in accused.works if work.ref in scores}

    def _explain(self, accused: EmbeddedSet, scores: Array, head: Head) -> list[Explanation]:
        """The highest-scoring image and the middle one: a fixed rule, so that nobody picks the illustrations."""
        order = np.argsort(-scores, kind="stable")

        def explain(row: int) -> Explanation:
            return saliency.explain(accused.works[row], head, self.extractor, self.spec.saliency)

        return each(explain, [*dict.fromkeys([order[0], order[len(order) // 2]])], "")

    def _with_counts(self, measured: Measurements, accused: EmbeddedSet) -> Measurements:
        shared = {path for group in self.duplicates if len(group.sets) > 1 for path in group.paths}
        count = sum(work.ref in shared for work in accused.works)
        return replace(measured, counts=accused.summary, images_in_other_sets=count)


def _record(
    accused: EmbeddedSet, measured: Measurements, outcome: Outcome, trained_in: Mapping[str, float], **more: object
) -> Defendant:
    fields = {
        "name": accused.name,
        "finding": outcome.finding,
        "reason_code": outcome.reason,
        "downgraded_from": outcome.provisional.finding if outcome.withdrawn else None,
        "trained_in_score": fmean(trained_in.values()) if trained_in else None,
        "standing": outcome.metrics,
        "one_by_one_reason_code": outcome.images_reason,
        "cues": outcome.cues,
        "checks": outcome.checks,
        "explanations": measured.explanations,
    }
    return Defendant.model_validate(fields | more)
