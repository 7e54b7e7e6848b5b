"""Each artist in turn is the plaintiff. Their other works should resemble, and every other artist's should not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likeness._support.parallel import each
from likeness.method.spec import MethodSpec
from likeness.records.codes import Finding
from likeness.records.method import FindingRates, Rate
from likeness.resemblance.decision import decide
from likeness.resemblance.robustness import RobustnessChecks, SurfaceRemover
from likeness.sets.embedded import EmbeddedSet
from likeness.study.rates import rate

SIZES = (10, 15, 30)
CONTEXT_SETS = (1, 2, 3, 5)
ACCUSED_ARTISTS = 12


@dataclass(frozen=True)
class TrialResult:
    plaintiff: str
    own: bool
    nearest: bool
    finding: Finding
    images: list[bool]


def finding_rates(
    artists: Sequence[EmbeddedSet], remove: SurfaceRemover, method: MethodSpec, repeats: int, seed: int
) -> list[FindingRates]:
    """A row for each size and number of context sets that the artists are enough for."""
    rows = []
    for size in SIZES:
        for count in CONTEXT_SETS:
            if outcomes := run_trials(artists, remove, method, size, count, repeats, seed):
                rows.append(summarise(outcomes, size, count))
    return rows


def run_trials(
    artists: Sequence[EmbeddedSet],
    remove: SurfaceRemover,
    method: MethodSpec,
    size: int,
    count: int,
    repeats: int,
    seed: int,
) -> list[TrialResult]:
    large = [artist for artist in artists if artist.distinct >= size]
    plaintiffs = [artist for artist in large if artist.distinct >= 2 * size and len(large) >= count + 2]

    def trial(job: tuple[EmbeddedSet, int]) -> list[TrialResult]:
        plaintiff, repeat = job
        random = np.random.RandomState([seed, size, count, large.index(plaintiff), repeat])
        others = [large[at] for at in random.permutation(len(large)) if large[at] is not plaintiff]
        needed = count + ACCUSED_ARTISTS
        drawn = [distinct_works(artist, size, random) for artist in others[:needed]]
        both = distinct_works(plaintiff, 2 * size, random)
        protected, own = both.take(np.arange(size)), both.take(np.arange(size, 2 * size))
        return _try_case(protected, drawn[:count], [own, *drawn[count:]], remove, method)

    jobs = [(plaintiff, repeat) for plaintiff in plaintiffs for repeat in range(repeats)]
    return [
        outcome for outcomes in each(trial, jobs, f"Trials of {size} works, {count} context") for outcome in outcomes
    ]


def _try_case(
    plaintiff: EmbeddedSet,
    context: list[EmbeddedSet],
    accused: list[EmbeddedSet],
    remove: SurfaceRemover,
    method: MethodSpec,
) -> list[TrialResult]:
    """The first accused set is the plaintiff's own."""
    checks, centre = RobustnessChecks(plaintiff, context, remove, method.resemblance), plaintiff.pooled.mean(axis=0)
    nearest = min(accused[1:], key=lambda one: float(np.linalg.norm(one.pooled.mean(axis=0) - centre)))
    outcomes = []
    for one in accused:
        decided = decide(checks.measure(one, method.finding), method.finding)
        outcomes.append(
            TrialResult(plaintiff.name, one is accused[0], one is nearest, decided.finding, decided.images or [])
        )
    return outcomes


def distinct_works(artist: EmbeddedSet, count: int, random: np.random.RandomState) -> EmbeddedSet:
    """In random order, and no two from one shot."""
    return artist.take(random.permutation(np.unique(artist.shots, return_index=True)[1])[:count])


def summarise(outcomes: list[TrialResult], size: int, count: int) -> FindingRates:
    own = [outcome for outcome in outcomes if outcome.own]
    independent = [outcome for outcome in outcomes if not outcome.own]

    def said(trials: list[TrialResult], *findings: Finding) -> Rate:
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
