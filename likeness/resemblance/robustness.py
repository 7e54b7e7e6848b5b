"""Measures a set, and measures it again for the checks: with other reference works, in parts, and without surface."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness.features import views
from likeness.features.extractors import FeatureExtractor
from likeness.method.resemblance import FindingPolicy, ResemblanceSpec, SurfaceSpec
from likeness.records.codes import Reason
from likeness.resemblance.clusters import find_clusters
from likeness.resemblance.decision import decide_unchecked
from likeness.resemblance.measurements import Measurements, Position, Variations
from likeness.resemblance.reference_model import ReferenceModel
from likeness.sets.embedded import EmbeddedSet

SurfaceRemover = Callable[[list[EmbeddedSet]], list[EmbeddedSet]]
"""Gives the same sets, with the features that their pictures have once the surface is removed."""


def surface_remover(extractor: FeatureExtractor, spec: SurfaceSpec, stage: str = "") -> SurfaceRemover:
    def remove(sets: list[EmbeddedSet]) -> list[EmbeddedSet]:
        bare = extractor.embed([views.without_surface(work, spec) for one in sets for work in one.works], stage)
        parts = bare.split([len(one) for one in sets])
        return [replace(one, vectors=part.vectors, pooled=part.pooled) for one, part in zip(sets, parts, strict=True)]

    return remove


class RobustnessChecks:
    """A reference model and its variations, each fitted once for all the sets that are measured against it."""

    def __init__(
        self, plaintiff: EmbeddedSet, context: Sequence[EmbeddedSet], remove: SurfaceRemover, spec: ResemblanceSpec
    ) -> None:
        plaintiff, *others = (one.at_most(spec.reference.max_works) for one in (plaintiff, *context))
        self.model = ReferenceModel(plaintiff, others, spec)
        self._remove, self._spec = remove, spec

    def measure(self, accused: EmbeddedSet, policy: FindingPolicy) -> Measurements:
        """`policy` is read only to spare the measurements that `decide` would not use."""
        position = self.model.measure(accused)
        reason = decide_unchecked(position, policy).reason
        if reason.finding not in policy.checked_findings:
            return Measurements(position.reference, position)
        too_small = reason in (Reason.TOO_FEW_ACCUSED, Reason.TOO_FEW_PLAINTIFF)
        return Measurements(
            position.reference,
            position,
            variations=None if too_small else self._variations(accused, position),
            clusters=[self._subset(accused, rows) for rows in self.clusters_of(accused)],
            sources=[self._subset(accused, rows) for rows in accused.rows_by_source().values()],
        )

    def clusters_of(self, accused: EmbeddedSet) -> list[Array]:
        return find_clusters(accused, self.model.standardise(accused.vectors), self._spec.clusters)

    @cached_property
    def without_surface(self) -> ReferenceModel:
        reference = (self.model.plaintiff, *self.model.context)
        plaintiff, *context = self._remove([one.at_most(self._spec.surface.works) for one in reference])
        return ReferenceModel(plaintiff, context, self._spec)

    @cached_property
    def _without_each_set(self) -> dict[str, ReferenceModel]:
        def without(out: EmbeddedSet) -> tuple[str, ReferenceModel]:
            kept = [other for other in self.model.context if other is not out]
            return out.name, ReferenceModel(self.model.plaintiff, kept, self._spec)

        return dict(each(without, self.model.context, "")) if len(self.model.context) > 1 else {}

    def _variations(self, accused: EmbeddedSet, position: Position) -> Variations:
        """Each reuses the full model's reference variance, which would otherwise need a jackknife of its own."""
        variance = position.reference_variance
        (bare,) = self._remove([accused.at_most(self._spec.surface.works)])
        return Variations(
            without_set={name: model.measure(accused, variance) for name, model in self._without_each_set.items()},
            without_fold=[model.measure(accused, variance) for model in self.model.without_each_fold],
            without_surface=self.without_surface.measure(bare, variance),
        )

    def _subset(self, accused: EmbeddedSet, rows: Array) -> Position:
        return self.model.measure(accused.subset(rows, self._spec.sampling.folds))
