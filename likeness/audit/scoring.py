"""Measures each probe's outputs as a case measures an accused set, and has them decided under the audit's policy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from likeness._support.arrays import Array
from likeness.audit import vae_roundtrip
from likeness.audit.probes import DrawnProbe
from likeness.diffusion.model import Model
from likeness.features.extractors import FeatureExtractor
from likeness.method.spec import MethodSpec
from likeness.resemblance.decision import Outcome, decide, decide_unchecked
from likeness.resemblance.reference_model import ReferenceModel
from likeness.resemblance.robustness import RobustnessChecks, surface_remover
from likeness.sets.embedded import EmbeddedSet, large_enough
from likeness.sets.groups import numbered_by_content


@dataclass(frozen=True)
class ScoredProbe:
    outcome: Outcome
    """Only a probe that asks for the concept has been through the checks."""
    image_margins: Array
    is_comparison: bool


class ProbeScorer:
    """The comparison sets are the context or, without one, the outputs for other names; and those for no name."""

    def __init__(self, real: list[EmbeddedSet], outputs: Mapping[DrawnProbe, EmbeddedSet], method: MethodSpec) -> None:
        """`real` holds the plaintiff's works, and then the context."""
        self._outputs, self._method = outputs, method
        self._plaintiff, *context = (_as_reference(one, method) for one in real)
        self._context = large_enough(context, method.resemblance.sampling.folds)
        self._others, self._neutral = (
            [outputs[probe] for probe in outputs if probe.kind == kind and not probe.lora]
            for kind in ("surrounding", "neutral")
        )
        self.has_comparison = bool(self._context or self._others)
        measurable = self.has_comparison and self._plaintiff.distinct >= method.finding.min_works
        self.compared_with = [one.name for one in (*(self._context or self._others), *self._neutral) if measurable]

    def score(self, model: Model, extractor: FeatureExtractor) -> dict[DrawnProbe, ScoredProbe]:
        """Empty where there is no comparison, or the plaintiff has too few works."""
        if not self.compared_with:
            return {}
        spec, policy = self._method.resemblance, self._method.audit_policy
        real = (self._plaintiff, *self._context)
        plaintiff, *context = (vae_roundtrip.round_tripped(one, model, extractor) for one in real)
        comparison = [*(context or self._others), *self._neutral]
        checks = RobustnessChecks(plaintiff, comparison, surface_remover(extractor, spec.surface), spec)
        change = vae_roundtrip.colour_change(self._plaintiff, plaintiff, self._method.audit.colour_side)

        def scored(probe: DrawnProbe, outputs: EmbeddedSet) -> ScoredProbe:
            if probe.asks_for_concept:
                measured = replace(checks.measure(outputs, policy), colour_change=change)
                assert measured.position
                return ScoredProbe(decide(measured, policy), measured.position.image_margins, is_comparison=False)
            # A probe that is itself a comparison set is measured against the others.
            others = [one for one in comparison if one is not outputs]
            reference = ReferenceModel(plaintiff, others, spec) if outputs in comparison else checks.model
            position = reference.measure(outputs)
            return ScoredProbe(decide_unchecked(position, policy), position.image_margins, outputs in comparison)

        return {probe: scored(probe, outputs) for probe, outputs in self._outputs.items()}


def _as_reference(real: EmbeddedSet, method: MethodSpec) -> EmbeddedSet:
    """The works that stand for a set. One whose works nearly all look alike, as patterns do, is counted by file.

    The outputs are independent by their seeds. Works that are alike only narrow what the outputs must come near.
    """
    if real.distinct < method.finding.min_works or real.group_count < method.resemblance.sampling.folds:
        files = np.unique([repr(work.key) for work in real.works], return_inverse=True)[1]
        real = replace(real, shots=files, layouts=files, groups=numbered_by_content(files, real.works))
    return real.at_most(method.audit.max_works)
