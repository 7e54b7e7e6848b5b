"""Reaches a finding on one set: the rule, then the checks, any of which can take the finding away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from likeness.analysis import clusters, rule
from likeness.analysis.rule import Reason
from likeness.analysis.samples import Sample
from likeness.analysis.stability import Bench
from likeness.analysis.yardstick import Measurement
from likeness.cache import Array
from likeness.findings.basis import Finding
from likeness.findings.resemblance import Check


@dataclass(frozen=True)
class Judgement:
    provisional: Reason
    """What the rule said before any check."""
    measurement: Measurement
    clusters: list[Array]
    checks: list[Check]

    @property
    def failed(self) -> list[Check]:
        decided = self.provisional.finding != Finding.INCONCLUSIVE
        return [check for check in self.checks if decided and check.passed is False]

    @property
    def reason(self) -> Reason:
        return Reason.FAILED_CHECK if self.failed else self.provisional

    def with_checks(self, *checks: Check) -> "Judgement":
        return replace(self, checks=[*self.checks, *checks])


def judge(sample: Sample, bench: Bench, sources: Sequence[Array] = ()) -> Judgement:
    """`sources` gives the rows of each of the set's named sources."""
    yardstick = bench.yardstick
    measurement = yardstick.measure(sample)
    ruled = rule.decide(sample, measurement.standing, yardstick)
    halves = clusters.split(sample, yardstick.scale(sample.vectors))
    parts = [indication(sample.part(rows), bench) for rows in (*halves, *sources)]
    checks = [
        *bench.checks(sample, ruled.finding, measurement.reference_variance),
        _parts_check(ruled.finding, parts, split=bool(halves)),
    ]
    return Judgement(ruled, measurement, halves, checks)


def indication(part: Sample, bench: Bench) -> Finding:
    if part.distinct < rule.MIN_WORKS:
        return Finding.INCONCLUSIVE
    return rule.decide(part, bench.yardstick.measure(part).standing, bench.yardstick).finding


def source_rows(sources: list[str | None]) -> dict[str, Array]:
    """The rows of each subfolder, and of the loose files together; nothing where there are no subfolders."""
    names = np.array([source or "" for source in sources], dtype=object)
    return {name or "(loose files)": np.flatnonzero(names == name) for name in sorted(set(names)) if any(sources)}


def _parts_check(finding: Finding, parts: list[Finding], *, split: bool) -> Check:
    opening = "The set splits into two clusters" if split else "The set does not split into clusters"
    if finding == Finding.INCONCLUSIVE:
        alone = ", and a cluster or source taken alone resembles the plaintiff's works" * (Finding.RESEMBLES in parts)
        return Check(name="One set or several", passed=None, sentence=f"{opening}{alone}.")
    contrary = any(rule.opposed(part, finding) for part in parts)
    ending = "a cluster or source taken alone gives" if contrary else "no cluster or source taken alone gives"
    return Check(
        name="One set or several", passed=not contrary, sentence=f"{opening}, and {ending} the opposite answer."
    )
