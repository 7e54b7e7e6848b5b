"""Groups works into the independent units that folds and resampling keep whole."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from likeness._support.arrays import Array
from likeness.evidence.works import Work

Link = tuple[int, int]


def independent_groups(layouts: Array, sources: Sequence[str | None], fewest: int) -> tuple[Array, bool]:
    """A group number for each work, and whether the groups are sources.

    Works are joined by a shared layout or source. If that leaves fewer than `fewest` groups, sources are ignored.
    """
    named = [source or at for at, source in enumerate(sources)]
    by_source = components(len(layouts), same_label(layouts.tolist()) + same_label(named))
    if by_source.max() + 1 >= fewest or not any(sources):
        return by_source, True
    return layouts, False


def numbered_by_content(groups: Array, works: Sequence[Work]) -> Array:
    """The same groups, numbered in the order of their files' hashes, which no seed or file name can change."""
    order = sorted(range(len(works)), key=lambda row: (works[row].sha256, works[row].locator or ""))
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups[order].tolist()))}
    return np.array([numbers[group] for group in groups.tolist()])


def same_label(labels: Sequence[object]) -> list[Link]:
    """A link to each item from the first item with its label."""
    first_with: dict[object, int] = {}
    return [(first_with.setdefault(label, at), at) for at, label in enumerate(labels)]


def components(count: int, links: Sequence[Link] | Array) -> Array:
    """A number for each of `count` items, shared by those that links connect."""
    ends = np.array(links, dtype=int).reshape(-1, 2).T
    labels: Array
    _, labels = connected_components(coo_array((np.ones(len(links)), tuple(ends)), (count, count)), directed=False)
    return labels
