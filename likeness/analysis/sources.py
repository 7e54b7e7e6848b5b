"""Groups works into the independent units that folds and resampling keep whole."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from likeness.cache import Array

MIN_SOURCES = 5
"""The fewest independent groups from which folds and intervals are made."""

Link = tuple[int, int]


def independent_groups(shot: Array, sources: Sequence[str | None], layout: Array | None = None) -> tuple[Array, bool]:
    """A group number for each work, and whether the groups are sources.

    Works are joined by a shared shot, source or layout. If that leaves too few groups, sources are ignored, and then
    layouts as well.
    """
    if layout is None or layout.max() + 1 < MIN_SOURCES:
        layout = shot
    named = [source or at for at, source in enumerate(sources)]
    by_source = components(len(shot), same_label(layout.tolist()) + same_label(named))
    if by_source.max() + 1 >= MIN_SOURCES or not any(sources):
        return by_source, True
    return layout, False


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
