"""A set of works with its features and its independent groups, which is what every analysis of sets reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from likeness._support.arrays import Array
from likeness.evidence.case import WorkSet
from likeness.evidence.works import Work
from likeness.features import views
from likeness.features.extractors import FeatureExtractor, Features
from likeness.matching.picture import Picture
from likeness.method.spec import MethodSpec
from likeness.records.codes import Role
from likeness.records.evidence import Provenance, SetSummary
from likeness.sets.duplicates import shots_and_layouts
from likeness.sets.groups import independent_groups, numbered_by_content


@dataclass(frozen=True, eq=False)
class EmbeddedSet:
    """Each array has one row for each work."""

    name: str
    works: list[Work]
    vectors: Array
    pooled: Array
    shots: Array
    """A number shared by the works that show one picture or one shot."""
    layouts: Array
    """A number shared by those, and by works with the same background or layout."""
    groups: Array
    """The independent group of each work, numbered from 0. Folds and resampling keep a group whole."""
    patches: Array | None = None
    role: Role = Role.CONTEXT
    sources: Sequence[str | None] = ()
    grouped_by: Literal["source", "shot"] = "shot"
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def of_independent(cls, name: str, works: list[Work], features: Features) -> EmbeddedSet:
        """A set in which every picture counts by itself. `works` is empty for pictures that come from no file."""
        rows = np.arange(len(features.vectors))
        groups = numbered_by_content(rows, works) if works else rows
        return cls(name, works, features.vectors, features.pooled, rows, rows, groups, features.patches)

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def distinct(self) -> int:
        return len(np.unique(self.shots))

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def summary(self) -> SetSummary:
        return SetSummary(
            name=self.name,
            role=self.role,
            works=len(self),
            distinct=self.distinct,
            sources=self.group_count,
            grouped_by=self.grouped_by,
            provenance=self.provenance,
        )

    @cached_property
    def weights(self) -> Array:
        """They sum to 1, and give each group the same weight however many works it has."""
        weights: Array = 1 / (np.bincount(self.groups)[self.groups] * self.group_count)
        return weights

    def group_means(self, values: Array) -> Array:
        """The mean of `values` in each group."""
        sizes = np.bincount(self.groups)
        shares = (1 / sizes[self.groups]).astype(values.dtype)
        means: Array = csr_array((shares, (self.groups, np.arange(len(self))))) @ values
        return means

    def bootstrap(self, draws: int) -> Array:
        """For each draw, how many times each group is sampled, with replacement. The draws are always the same."""
        return np.random.RandomState(0).multinomial(self.group_count, [1 / self.group_count] * self.group_count, draws)

    def rows_by_source(self) -> dict[str, Array]:
        """The rows of each subfolder, film or document, and of the loose files together. Empty if all are loose."""
        names = np.array([source or "" for source in self.sources], dtype=object)
        named = sorted(set(names)) if any(self.sources) else []
        return {name or "(loose files)": np.flatnonzero(names == name) for name in named}

    def take(self, rows: Array) -> EmbeddedSet:
        """Some of the works, with their features and groups alone."""
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        works = [self.works[row] for row in rows] if self.works else []
        arrays = (array[rows] for array in (self.vectors, self.pooled, self.shots, self.layouts))
        vectors, pooled, shots, layouts = arrays
        return EmbeddedSet(self.name, works, vectors, pooled, shots, layouts, groups)

    def subset(self, rows: Array, fewest_groups: int) -> EmbeddedSet:
        """Some of the works as a set in their own right, grouped by layout if they hold too few sources."""
        taken = self.take(rows)
        if taken.group_count >= fewest_groups:
            return taken
        return replace(taken, groups=np.unique(taken.layouts, return_inverse=True)[1])

    def at_most(self, count: int) -> EmbeddedSet:
        """Up to `count` works, from as many groups as possible. Groups with lower numbers come first."""
        if len(self) <= count:
            return self
        seen = np.zeros(self.group_count, int)
        turns = []
        for group in self.groups:
            turns.append(seen[group])
            seen[group] += 1
        return self.take(np.sort(np.lexsort((self.groups, turns))[:count]))


def embed_sets(sets: Sequence[WorkSet], extractor: FeatureExtractor, spec: MethodSpec) -> list[EmbeddedSet]:
    """Embeds every work, finds each set's duplicates, and groups its works."""
    every = extractor.embed([views.whole(work) for one in sets for work in one.works], "Embedding")
    embedded = []
    for one, features in zip(sets, every.split([len(one.works) for one in sets]), strict=True):
        shots, layouts = shots_and_layouts(one.works, features.pooled, spec, extractor.cache)
        groups, by_source = independent_groups(layouts, one.sources, spec.resemblance.sampling.folds)
        embedded.append(
            EmbeddedSet(
                name=one.name,
                works=one.works,
                vectors=features.vectors,
                pooled=features.pooled,
                shots=shots,
                layouts=layouts,
                groups=numbered_by_content(groups, one.works),
                patches=features.patches,
                role=one.role,
                sources=one.sources,
                grouped_by="source" if by_source else "shot",
                provenance=one.provenance,
            )
        )
    return embedded


def of_role(sets: Iterable[EmbeddedSet], role: Role) -> list[EmbeddedSet]:
    return [one for one in sets if one.role == role]


def large_enough(sets: Iterable[EmbeddedSet], fewest_groups: int) -> list[EmbeddedSet]:
    """Those with enough independent groups to serve as a reference."""
    return [one for one in sets if one.group_count >= fewest_groups]


def pictures_of(sets: Iterable[EmbeddedSet]) -> list[Picture]:
    """Every work of whole sets, ready for matching."""
    pictures = []
    for one in sets:
        assert one.patches is not None
        pictures += Picture.of(one.works, one.pooled, one.patches)
    return pictures
