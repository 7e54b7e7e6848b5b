"""A character's parts, such as its ears. Each is a template of 3 by 3 patches that recurs in its figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from likeness._support.arrays import Array, unit
from likeness.characters.bank import Bank
from likeness.characters.figures import Figure, within
from likeness.characters.patches import Patches
from likeness.characters.traits import Exemplars, Scale
from likeness.method.characters import LearningSpec
from likeness.records.basis import Box

Placed = list[tuple[float, Box]]
"""For each part, its fit to a figure and the place where it fits best."""


@dataclass(frozen=True, eq=False)
class Parts:
    templates: Array
    """For each part, facing each way."""
    scales: list[Scale]
    in_own: list[Placed]
    """In each figure that the character was learned from. A figure is fitted to templates made from the others."""
    spec: LearningSpec

    def place(self, figure: Figure) -> Placed:
        cosines = (self.templates @ _blocks_of(figure.patches).T).max(axis=1)
        return [
            (float(scale(row.max())), box_at(figure, figure.patches.searched[row.argmax()], self.spec))
            for scale, row in zip(self.scales, cosines, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class _Candidate:
    """Each array has a row for each of the plaintiff's figures."""

    template: Array
    places: Array
    own: Array


def learn_parts(
    figures: Sequence[Figure], mirrors: Sequence[Patches], exemplars: Exemplars, bank: Bank, spec: LearningSpec
) -> Parts:
    """From the top of the figure down. A part that the bank's figures fit as well as the plaintiff's is left out."""
    grid = math.isqrt(len(mirrors[0].codes))
    candidates = _candidates(figures, mirrors, exemplars, spec)
    templates = np.array([one.template for one in candidates])
    blocks = (_blocks(features, places, grid) for features, places in zip(bank.figures, bank.places, strict=True))
    flat = templates.reshape(2 * len(templates), -1)
    in_bank = np.array([(flat @ one.T).reshape(len(templates), -1).max(axis=1) for one in blocks])
    members = [np.sort(one.own)[-spec.members_of(len(figures)) :] for one in candidates]
    scales = [Scale.between(strangers, own, spec) for strangers, own in zip(in_bank.T, members, strict=True)]
    leads, chosen = np.array([scale.own - scale.strangers for scale in scales]), list[int]()
    for at in np.argsort(-leads, kind="stable").tolist():
        if leads[at] >= spec.min_part_lead and not any(_overlap(candidates[at], candidates[o], grid) for o in chosen):
            chosen.append(at)
    chosen = sorted(chosen[: spec.parts], key=lambda at: candidates[at].places.mean())
    in_own = [
        [
            (float(scales[at](candidates[at].own[row])), box_at(figure, candidates[at].places[row], spec))
            for at in chosen
        ]
        for row, figure in enumerate(figures)
    ]
    return Parts(templates[chosen], [scales[at] for at in chosen], in_own, spec)


def _candidates(
    figures: Sequence[Figure], mirrors: Sequence[Patches], exemplars: Exemplars, spec: LearningSpec
) -> list[_Candidate]:
    """Each starts as the block around one recurring patch, and becomes the mean of its best matches in the figures."""
    grid = math.isqrt(len(mirrors[0].codes))
    mirrored_place = np.arange(grid**2).reshape(grid, grid)[:, ::-1].ravel()
    searched = [figure.patches.searched for figure in figures]
    blocks = [
        np.stack([_blocks_of(figure.patches), _blocks(mirror.features[other], other, grid)])
        for figure, mirror, other in zip(figures, mirrors, (mirrored_place[rows] for rows in searched), strict=True)
    ]
    seeds = np.flatnonzero(exemplars.top_share(exemplars.recurrence(spec), spec.part_share) & (exemplars.mirrored == 0))
    seeds = seeds[np.linspace(0, len(seeds) - 1, min(len(seeds), spec.part_seeds)).astype(int)]
    pairs = zip(exemplars.picture[seeds], exemplars.place[seeds], strict=True)
    starts = np.array([blocks[row][0, np.searchsorted(searched[row], place)] for row, place in pairs])
    cosines = [(one @ starts.T).reshape(-1, len(seeds)) for one in blocks]
    best = [np.divmod(one.argmax(axis=0), len(rows)) for one, rows in zip(cosines, searched, strict=True)]
    matched = np.array([one[[facing, 1 - facing], at] for one, (facing, at) in zip(blocks, best, strict=True)])
    ranks = np.argsort(np.argsort([-one.max(axis=0) for one in cosines], axis=0, kind="stable"), axis=0)
    members = (ranks < spec.members_of(len(figures))).astype(np.float32)
    sums = np.einsum("fs,fwsd->swd", members, matched)
    others = unit(sums[:, 0] - members[..., None] * matched[:, 0])
    own = np.array([(one @ rest.T).max(axis=(0, 1)) for one, rest in zip(blocks, others, strict=True)])
    places = np.array([rows[at] for rows, (_, at) in zip(searched, best, strict=True)])
    return [*map(_Candidate, unit(sums), places.T, own.T, strict=True)]


def _overlap(first: _Candidate, second: _Candidate, grid: int) -> bool:
    """Whether the two are the same part: they often lie in one place, or hold the same patches, as two ears do."""
    apart = np.hypot(*np.subtract(np.divmod(first.places, grid), np.divmod(second.places, grid)))
    contents = [unit(one.template.reshape(2 * 9, -1).sum(axis=0)) for one in (first, second)]
    return bool(np.mean(apart < 2.5) > 0.3 or contents[0] @ contents[1] > 0.7)


def _blocks_of(patches: Patches) -> Array:
    return _blocks(patches.searched_features, patches.searched, math.isqrt(len(patches.codes)))


def _blocks(features: Array, places: Array, grid: int) -> Array:
    """Each patch of a figure joined to its eight neighbours, at unit length. The ground counts as zero.

    What all of the figure's patches share is its medium, and is taken out.
    """
    rows, columns = np.divmod(places, grid)
    padded = np.zeros((grid + 2, grid + 2, features.shape[1]), np.float32)
    padded[rows + 1, columns + 1] = unit(features - features.mean(axis=0))
    return unit(sliding_window_view(padded, (3, 3, features.shape[1]))[rows, columns].reshape(len(places), -1))


def box_at(figure: Figure, place: int, spec: LearningSpec) -> Box:
    """A small square of the picture, around one patch of the figure's close-up."""
    grid, reach = math.isqrt(len(figure.patches.codes)), spec.part_side / 2
    y, x = (np.array(divmod(place, grid)) + 0.5) / grid
    return within(figure.window, (x - reach, y - reach, x + reach, y + reach))
