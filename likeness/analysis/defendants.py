"""Puts together everything that the record says about each accused set."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from likeness.analysis import rule, saliency
from likeness.analysis.classifier import Head
from likeness.analysis.cues import cue_check
from likeness.analysis.judgement import indication, judge, source_rows
from likeness.analysis.reference import Reference
from likeness.analysis.rule import Reason
from likeness.analysis.samples import Embedded, Sample, of_role, usable
from likeness.analysis.score import Scores
from likeness.analysis.sources import MIN_SOURCES
from likeness.analysis.validation import Validator
from likeness.cache import Array
from likeness.features.embedder import Embedder
from likeness.findings.basis import Finding, Role
from likeness.findings.evidence import Duplicates
from likeness.findings.resemblance import Check, Defendant, Explanation, ImageScore, Part
from likeness.progress import each, track

ILLUSTRATED_SETS = 3
"""Every set that resembles gets heat maps, and so do this many of the highest-scoring sets."""


@dataclass
class Assessor:
    sets: list[Embedded]
    validator: Validator
    duplicates: list[Duplicates]
    embedder: Embedder

    def __post_init__(self) -> None:
        self._plaintiff = self.sets[0].sample
        self._accused = of_role(self.sets, Role.DEFENDANT)
        self._context = usable([works.sample for works in of_role(self.sets, Role.CONTEXT)])

    def assess(self) -> list[Defendant]:
        if not usable([self._plaintiff]):
            return [self._unmeasured(works, Reason.TOO_FEW_PLAINTIFF) for works in self._accused]
        if not self._context or not self._accused:
            return [self._unmeasured(works, Reason.NO_COMPARISON) for works in self._accused]
        reference = Reference(self._plaintiff, self._context, self.embedder)
        scores = {works: reference.scorer.score(works.sample) for works in self._accused}
        illustrated = sorted(scores, key=lambda works: -scores[works].mean)[:ILLUSTRATED_SETS]
        return [
            self._measured(works, reference, scores[works], illustrated=works in illustrated)
            for works in track(self._accused, "Reaching findings", len(self._accused))
        ]

    def _unmeasured(self, works: Embedded, reason: Reason) -> Defendant:
        """What can be said of a set that has nothing to be compared with."""
        sample = works.sample
        trained_in, trained_in_reason = self._trained_in(sample, [])
        explanations = []
        if trained_in and works in self._accused[:ILLUSTRATED_SETS]:
            explanations = self._explain(
                sample, np.array([*trained_in.values()]), Head([self._plaintiff.vectors, sample.vectors])
            )
        return Defendant(
            name=sample.name,
            finding=reason.finding,
            reason=reason.sentence,
            reason_code=reason.name.lower(),
            score_reason=reason.sentence,
            one_by_one_reason=reason.sentence,
            trained_in_score=fmean(trained_in.values()) if trained_in else None,
            trained_in_reason=trained_in_reason,
            images=[
                ImageScore(path=work.path, locator=work.locator, trained_in_score=trained_in.get(work.ref))
                for work in sample.works
            ],
            checks=[self._independence(works), *saliency.saliency_checks(explanations, binding=False)],
            explanations=explanations,
        )

    def _measured(self, works: Embedded, reference: Reference, scores: Scores, *, illustrated: bool) -> Defendant:
        sample, sources = works.sample, source_rows(works.evidence.sources)
        cues, fault = reference.cues.of(sample), rule.unfit(reference.bench.yardstick)
        judgement = judge(sample, reference.bench, list(sources.values()))
        resembles = judgement.provisional.finding == Finding.RESEMBLES
        explanations = self._explain(sample, scores.images, reference.scorer.head) if illustrated or resembles else []
        judgement = judgement.with_checks(
            cue_check(cues),
            reference.unrelated_check,
            self._independence(works),
            *saliency.saliency_checks(explanations, binding=resembles),
        )
        one_by_one = rule.resembling(judgement.measurement, reference.bench.yardstick)

        def part(name: str, rows: Array) -> Part:
            return Part(
                name=name,
                paths=[sample.works[row].ref for row in rows],
                score=scores.images[rows].mean(),
                margin=reference.bench.yardstick.measure(sample.part(rows)).standing.margin,
                resembling=sum(one_by_one[row] for row in rows) if one_by_one else None,
                indication=indication(sample.part(rows), reference.bench),
            )

        trained_in, trained_in_reason = self._trained_in(sample, reference.context)
        return Defendant(
            name=sample.name,
            finding=judgement.reason.finding,
            reason=" ".join([judgement.reason.sentence, *(check.sentence for check in judgement.failed)]),
            reason_code=judgement.reason.name.lower(),
            downgraded_from=judgement.provisional.finding if judgement.failed else None,
            compared_with=[other.name for other in reference.context],
            score=scores.mean,
            interval=scores.interval,
            score_reason=None if scores.interval else f"An interval needs {MIN_SOURCES} or more independent works.",
            trained_in_score=fmean(trained_in.values()) if trained_in else None,
            trained_in_reason=trained_in_reason,
            standing=judgement.measurement.standing,
            landmarks=reference.landmarks,
            images=_images(sample, scores, trained_in, judgement.measurement.margins, one_by_one),
            one_by_one_reason=fault.sentence if fault else None,
            sources=[part(name, rows) for name, rows in sources.items()],
            clusters=[part(f"cluster {at}", rows) for at, rows in enumerate(judgement.clusters, start=1)],
            cues=cues,
            checks=judgement.checks,
            explanations=explanations,
        )

    def _trained_in(self, sample: Sample, others: list[Sample]) -> tuple[dict[str, float], str | None]:
        """Each image's score with its own set as one of the classes, or the reason why there is none."""
        validated = self.validator([self._plaintiff, sample, *others])
        if sample.works[0].ref in validated.trained_in:
            return {work.ref: validated.trained_in[work.ref] for work in sample.works}, None
        return {}, validated.reason or "The set has too few independent works to be validated."

    def _explain(self, sample: Sample, scores: Array, head: Head) -> list[Explanation]:
        """The highest-scoring image and the middle one: a fixed rule, so that nobody picks the illustrations."""
        order = np.argsort(-scores, kind="stable")

        def explain(row: int) -> Explanation:
            work, pooled = sample.works[row], sample.pooled[row]
            return saliency.explain(work, pooled, head, self._plaintiff, self.embedder)

        return each(explain, [*dict.fromkeys([order[0], order[len(order) // 2]])], "")

    def _independence(self, works: Embedded) -> Check:
        record = works.record
        shared = {
            path
            for group in self.duplicates
            if record.name in group.sets and len(group.sets) > 1
            for path in group.paths
        } & {work.ref for work in works.sample.works}
        sentence = (
            f"Images: {record.works}. Distinct works, counting near-duplicates and neighbouring frames once: "
            f"{record.distinct}. Independent {record.grouped_by}s: {record.sources}. "
            f"Images that also appear in another set: {len(shared)}."
        )
        return Check(name="Duplicates and sources", passed=record.distinct >= rule.MIN_WORKS, sentence=sentence)


def _images(
    sample: Sample, scores: Scores, trained_in: dict[str, float], margins: Array, one_by_one: list[bool] | None
) -> list[ImageScore]:
    return [
        ImageScore(
            path=work.path,
            locator=work.locator,
            score=scores.images[row],
            interval=tuple(scores.image_intervals[row]),
            trained_in_score=trained_in.get(work.ref),
            margin=margins[row],
            resembles=one_by_one[row] if one_by_one else None,
        )
        for row, work in enumerate(sample.works)
    ]
