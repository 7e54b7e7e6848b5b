"""Would the finding be the same with other comparison sets or reference works, or with the surface removed?"""

from collections.abc import Sequence
from functools import cached_property, partial

from likeness.analysis import rule
from likeness.analysis.samples import Sample, Stripper
from likeness.analysis.yardstick import MAX_REFERENCE_WORKS, Yardstick
from likeness.cache import Array
from likeness.findings.basis import Finding
from likeness.findings.resemblance import Check, Trial
from likeness.progress import each

STRIPPED_WORKS = 40
SURFACE = "Surface removed"


class Bench:
    """A yardstick and its variations, each built once for all the sets that are measured on it."""

    def __init__(
        self, plaintiff: Sample, context: Sequence[Sample], strip: Stripper, *, controlled: bool = False
    ) -> None:
        self._plaintiff, *self._context = (sample.spread(MAX_REFERENCE_WORKS) for sample in (plaintiff, *context))
        self._strip = strip
        self._measure_by = partial(Yardstick, controlled=controlled)
        self.yardstick = self._measure_by(self._plaintiff, self._context)

    def checks(self, sample: Sample, finding: Finding, variance: Array) -> list[Check]:
        if rule.too_small(sample, self.yardstick):
            return []
        return [
            check(sample, finding, variance) for check in (self._each_left_out, self._fifths, self._surface_removed)
        ]

    def _each_left_out(self, sample: Sample, finding: Finding, variance: Array) -> Check:
        name = "Each comparison set left out"
        if len(self._context) < 2:
            return Check(name=name, passed=None, sentence="There is only one comparison set, so none can be left out.")
        trials = [
            _trial(f"without {other.name}", yardstick, sample, variance)
            for other, yardstick in zip(self._context, self._without_each, strict=True)
        ]
        return _verdict(name, finding, trials, "one comparison set left out at a time")

    def _fifths(self, sample: Sample, finding: Finding, variance: Array) -> Check:
        folds = enumerate(self.yardstick.folds, start=1)
        trials = [_trial(f"without part {number}", fold, sample, variance) for number, fold in folds]
        return _verdict(
            "Reference works left out", finding, trials, "a fifth of the reference works left out at a time"
        )

    def _surface_removed(self, sample: Sample, finding: Finding, variance: Array) -> Check:
        (bare,) = self._strip([sample.spread(STRIPPED_WORKS)])
        trial = _trial("surface removed", self.without_surface, bare, variance)
        passed = rule.survives(trial) if finding == Finding.RESEMBLES else not rule.opposed(trial.finding, finding)
        outcome = "is not overturned" if passed else "is overturned"
        sentence = (
            f"With colour, contrast, size, compression and edges made alike in {len(bare)} of the set's images and "
            f"in a sample of the reference works, the margin is {trial.margin:.2f} and the agreement "
            f"{trial.agreement:.2f}."
        )
        if finding == Finding.INCONCLUSIVE:
            return Check(name=SURFACE, passed=None, sentence=sentence, trials=[trial])
        return Check(name=SURFACE, passed=passed, sentence=f"{sentence} The finding {outcome}.", trials=[trial])

    @cached_property
    def _without_each(self) -> list[Yardstick]:
        def without(out: Sample) -> Yardstick:
            return self._measure_by(self._plaintiff, [kept for kept in self._context if kept is not out])

        return each(without, self._context, "")

    @cached_property
    def without_surface(self) -> Yardstick:
        plaintiff, *context = self._strip([s.spread(STRIPPED_WORKS) for s in (self._plaintiff, *self._context)])
        return self._measure_by(plaintiff, context)


def _trial(condition: str, yardstick: Yardstick, sample: Sample, variance: Array) -> Trial:
    standing = yardstick.measure(sample, variance).standing
    finding = rule.weigh(standing, yardstick).finding
    return Trial(condition=condition, finding=finding, margin=standing.margin, agreement=standing.agreement)


def _verdict(name: str, finding: Finding, trials: list[Trial], how: str) -> Check:
    same = sum(trial.finding == finding for trial in trials)
    reversals = [trial.condition for trial in trials if rule.opposed(trial.finding, finding)]
    sentence = f"The rule gives the same answer in {same} of {len(trials)} trials with {how}"
    if finding == Finding.INCONCLUSIVE:
        return Check(name=name, passed=None, sentence=f"{sentence}.", trials=trials)
    ending = f"the opposite answer in: {'; '.join(reversals)}" if reversals else "the opposite answer in none"
    return Check(
        name=name,
        passed=not reversals and (same > 0 or finding != Finding.RESEMBLES),
        sentence=f"{sentence}, and {ending}.",
        trials=trials,
    )
