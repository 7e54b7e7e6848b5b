"""Measures each probe's outputs as the case measures an accused set."""

from dataclasses import replace

import numpy as np

from likeness.analysis import rule
from likeness.analysis.judgement import Judgement, judge
from likeness.analysis.samples import Sample, numbered_by_content, stripper, usable
from likeness.analysis.stability import SURFACE, Bench
from likeness.analysis.yardstick import Yardstick
from likeness.audit import medium
from likeness.audit.probes import Drawn
from likeness.features.embedder import Embedder, Features
from likeness.findings.audits import Output, Probe
from likeness.findings.basis import Finding
from likeness.findings.resemblance import Check
from likeness.plugins.model import Model


def as_sample(probe: Drawn, features: Features) -> Sample:
    """Each seed is an independent draw, however alike the outputs are."""
    rows = np.arange(len(probe.works))
    return Sample(
        probe.name, probe.works, features.vectors, features.pooled, rows, numbered_by_content(rows, probe.works)
    )


class ProbeScorer:
    """The comparison sets are the context or, without one, the other artists' outputs; and the outputs for no name."""

    def __init__(self, real: list[Sample], outputs: dict[Drawn, Sample], model: Model, embedder: Embedder) -> None:
        """`real` holds the plaintiff's works, and then the context."""
        self._outputs = outputs
        self._original, *context = (medium.reference(sample) for sample in real)
        base = {
            kind: [outputs[p] for p in outputs if p.kind == kind and p.is_base] for kind in ("surrounding", "neutral")
        }
        context = usable(context)
        self.has_comparison = bool(context or base["surrounding"])
        self.comparison: list[Sample] = []
        if self.has_comparison and self._original.distinct >= rule.MIN_WORKS:
            self._plaintiff, *context = (medium.in_medium(one, model, embedder) for one in (self._original, *context))
            self.comparison = [*(context or base["surrounding"]), *base["neutral"]]
            self._bench = Bench(self._plaintiff, self.comparison, stripper(embedder), controlled=True)

    def record(self, probe: Drawn) -> Probe:
        """A probe that is itself a comparison set is measured against the others."""
        sample, blank = self._outputs[probe], [None] * len(probe.works)
        if not self.comparison:
            return _record(probe, blank, blank)
        yardstick = self._bench.yardstick
        if sample in self.comparison:
            yardstick = Yardstick(self._plaintiff, [s for s in self.comparison if s is not sample], controlled=True)
        measured = yardstick.measure(sample)
        found = {"standing": measured.standing, "indication": rule.decide(sample, measured.standing, yardstick).finding}
        return _record(probe, measured.margins.tolist(), rule.resembling(measured, yardstick) or blank).model_copy(
            update=found
        )

    def judge(self, probe: Drawn) -> Judgement:
        """Colour is part of what a name calls up, and all sides share one medium, so "Surface removed" only informs."""
        judgement = judge(self._outputs[probe], self._bench)
        checks = [
            check.model_copy(update={"passed": None}) if check.name == SURFACE else check for check in judgement.checks
        ]
        fidelity = medium.fidelity_check(self._original, self._plaintiff)
        if judgement.provisional.finding != Finding.RESEMBLES:
            fidelity = fidelity.model_copy(update={"passed": None})
        return replace(judgement, checks=[*checks, fidelity])


def rests_on_the_surface(checks: list[Check]) -> bool:
    return any(not rule.survives(trial) for check in checks if check.name == SURFACE for trial in check.trials)


def _record(probe: Drawn, margins: list[float] | list[None], flags: list[bool] | list[None]) -> Probe:
    outputs = [
        Output(path=work.path, sha256=work.sha256, prompt=asked.prompt, seed=asked.seed, margin=margin, resembles=flag)
        for work, asked, margin, flag in zip(probe.works, probe.asked, margins, flags, strict=True)
    ]
    return Probe(name=probe.name, kind=probe.kind, lora=probe.lora, outputs=outputs)
