"""A set of works, as the arrays that the analyses read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from likeness.analysis import duplicates, sources
from likeness.cache import Array
from likeness.features import views
from likeness.features.embedder import Embedder, Features
from likeness.findings.basis import Role
from likeness.findings.evidence import EvidenceSet
from likeness.intake.case import WorkSet
from likeness.intake.works import Work


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    works: list[Work]
    vectors: Array
    pooled: Array
    shots: Array
    groups: Array
    """The independent unit that each work belongs to, numbered from 0."""

    def __len__(self) -> int:
        return len(self.groups)

    @property
    def distinct(self) -> int:
        return len(np.unique(self.shots))

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    @cached_property
    def weights(self) -> Array:
        """They sum to 1, and give each group the same say however many works it has."""
        weights: Array = 1 / (np.bincount(self.groups)[self.groups] * self.group_count)
        return weights

    def by_group(self, values: Array) -> Array:
        """The mean of `values` in each group."""
        sizes = np.bincount(self.groups)
        shares = (1 / sizes[self.groups]).astype(values.dtype)
        means: Array = csr_array((shares, (self.groups, np.arange(len(self))))) @ values
        return means

    def resampled(self, draws: int, random: np.random.RandomState) -> Array:
        """For each draw, how many times each group is drawn when the groups are sampled with replacement."""
        return random.multinomial(self.group_count, [1 / self.group_count] * self.group_count, draws)

    def take(self, rows: Array) -> "Sample":
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        works = [self.works[row] for row in rows] if self.works else []
        return Sample(self.name, works, self.vectors[rows], self.pooled[rows], self.shots[rows], groups)

    def part(self, rows: Array) -> "Sample":
        """Some of the works as a set in their own right, grouped by shot if they hold too few sources."""
        taken = self.take(rows)
        if taken.group_count >= sources.MIN_SOURCES:
            return taken
        return replace(taken, groups=np.unique(taken.shots, return_inverse=True)[1])

    def spread(self, count: int) -> "Sample":
        """At most `count` works, from as many groups as possible. Groups with lower numbers come first."""
        if len(self) <= count:
            return self
        seen = np.zeros(self.group_count, int)
        turns = []
        for group in self.groups:
            turns.append(seen[group])
            seen[group] += 1
        return self.take(np.sort(np.lexsort((self.groups, turns))[:count]))


def usable(samples: list[Sample]) -> list[Sample]:
    """Those with enough independent groups to serve as a reference."""
    return [sample for sample in samples if sample.group_count >= sources.MIN_SOURCES]


def numbered_by_content(groups: Array, works: list[Work]) -> Array:
    """The same groups, numbered in the order of their files' hashes, which no seed or file name can change."""
    order = sorted(range(len(works)), key=lambda row: (works[row].sha256, works[row].locator or ""))
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups[order].tolist()))}
    return np.array([numbers[group] for group in groups.tolist()])


Stripper = Callable[[list[Sample]], list[Sample]]
"""Gives the same samples with the features of their pictures when the surface is removed."""


@dataclass(frozen=True, eq=False)
class Embedded:
    """A set of the case with all that is known of it before it is compared with any other."""

    evidence: WorkSet
    features: Features
    sample: Sample
    record: EvidenceSet


def embed_sets(sets: list[WorkSet], embedder: Embedder) -> list[Embedded]:
    every = embedder.embed([views.whole(work) for works in sets for work in works.works], "Embedding")
    embedded = []
    for works, features in zip(sets, every.split([len(works.works) for works in sets]), strict=True):
        shots, layouts = duplicates.shots_and_layouts(works.works, features.pooled, embedder.cache)
        groups, by_source = sources.independent_groups(shots, works.sources, layouts)
        sample = Sample(
            works.name, works.works, features.vectors, features.pooled, shots, numbered_by_content(groups, works.works)
        )
        record = EvidenceSet(
            name=works.name,
            role=works.role,
            works=len(sample),
            distinct=sample.distinct,
            sources=sample.group_count,
            grouped_by="source" if by_source else "shot",
            provenance=works.provenance,
        )
        embedded.append(Embedded(works, features, sample, record))
    return embedded


def stripper(embedder: Embedder, stage: str = "") -> Stripper:
    def strip(samples: list[Sample]) -> list[Sample]:
        bare = embedder.embed([views.stripped(work) for sample in samples for work in sample.works], stage)
        return [
            replace(sample, vectors=features.vectors, pooled=features.pooled)
            for sample, features in zip(samples, bare.split([len(sample) for sample in samples]), strict=True)
        ]

    return strip


def of_role(sets: list[Embedded], role: Role) -> list[Embedded]:
    return [works for works in sets if works.evidence.role == role]
