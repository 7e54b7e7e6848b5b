"""Each artist in turn is the plaintiff. Their other works should resemble, and every other artist's should not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likeness.analysis import rule
from likeness.analysis.judgement import judge
from likeness.analysis.samples import Sample, Stripper
from likeness.analysis.stability import Bench
from likeness.findings.basis import Finding
from likeness.findings.method import FindingRates, Rate
from likeness.progress import each
from likeness.study.rates import rate

SIZES = (10, 15, 30)
CONTEXT_SETS = (1, 2, 3, 5)
ACCUSED_ARTISTS = 12


@dataclass(frozen=True)
class Outcome:
    plaintiff: str
    own: bool
    nearest: bool
    finding: Finding
    images: list[bool]


def finding_rates(artists: Sequence[Sample], strip: Stripper, repeats: int, seed: int) -> list[FindingRates]:
    """A row for each size and number of context sets that the artists are enough for."""
    rows = []
    for size in SIZES:
        for count in CONTEXT_SETS:
            if outcomes := run_trials(artists, strip, size, count, repeats, seed):
                rows.append(summarise(outcomes, size, count))
    return rows


def run_trials(
    artists: Sequence[Sample], strip: Stripper, size: int, count: int, repeats: int, seed: int
) -> list[Outcome]:
    large = [artist for artist in artists if artist.distinct >= size]
    plaintiffs = [artist for artist in large if artist.distinct >= 2 * size and len(large) >= count + 2]

    def trial(job: tuple[Sample, int]) -> list[Outcome]:
        plaintiff, repeat = job
        random = np.random.RandomState([seed, size, count, large.index(plaintiff), repeat])
        others = [large[at] for at in random.permutation(len(large)) if large[at] is not plaintiff]
        needed = count + ACCUSED_ARTISTS
        drawn = [distinct_works(artist, size, random) for artist in others[:needed]]
        both = distinct_works(plaintiff, 2 * size, random)
        protected, own = both.take(np.arange(size)), both.take(np.arange(size, 2 * size))
        return _try_case(protected, drawn[:count], [own, *drawn[count:]], strip)

    jobs = [(plaintiff, repeat) for plaintiff in plaintiffs for repeat in range(repeats)]
    return [
        outcome for outcomes in each(trial, jobs, f"Trials of {size} works, {count} context") for outcome in outcomes
    ]


def _try_case(plaintiff: Sample, context: list[Sample], accused: list[Sample], strip: Stripper) -> list[Outcome]:
    """The first accused set is the plaintiff's own."""
    bench, centre = Bench(plaintiff, context, strip), plaintiff.pooled.mean(axis=0)
    nearest = min(accused[1:], key=lambda sample: float(np.linalg.norm(sample.pooled.mean(axis=0) - centre)))
    outcomes = []
    for sample in accused:
        judgement = judge(sample, bench)
        images = rule.resembling(judgement.measurement, bench.yardstick) or []
        outcomes.append(
            Outcome(plaintiff.name, sample is accused[0], sample is nearest, judgement.reason.finding, images)
        )
    return outcomes


def distinct_works(artist: Sample, count: int, random: np.random.RandomState) -> Sample:
    """In random order, and no two from one shot."""
    return artist.take(random.permutation(np.unique(artist.shots, return_index=True)[1])[:count])


def summarise(outcomes: list[Outcome], size: int, count: int) -> FindingRates:
    own = [outcome for outcome in outcomes if outcome.own]
    independent = [outcome for outcome in outcomes if not outcome.own]

    def said(trials: list[Outcome], *findings: Finding) -> Rate:
        return rate((outcome.plaintiff, outcome.finding in findings) for outcome in trials)

    return FindingRates(
        works=size,
        context_sets=count,
        false_findings=said(independent, Finding.RESEMBLES),
        false_for_nearest=said([outcome for outcome in independent if outcome.nearest], Finding.RESEMBLES),
        independents_told_apart=said(independent, Finding.DOES_NOT_RESEMBLE),
        missed=said(own, Finding.DOES_NOT_RESEMBLE, Finding.INCONCLUSIVE),
        wrongly_denied=said(own, Finding.DOES_NOT_RESEMBLE),
        false_single_images=rate((outcome.plaintiff, flag) for outcome in independent for flag in outcome.images),
    )
