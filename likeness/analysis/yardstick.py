"""Measures any set against the plaintiff and the comparison sets. The scale owes nothing to the set being measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score

from likeness.analysis.intervals import FOLDS, RESAMPLES, half_width, jackknife_variance
from likeness.analysis.samples import Sample
from likeness.analysis.sources import MIN_SOURCES
from likeness.analysis.space import Scale, unit
from likeness.cache import Array
from likeness.findings.resemblance import Landmark, Standing
from likeness.progress import each

RIDGE = 4.0
MAX_REFERENCE_WORKS = 500
MOST_FOR_DISTANCE = 2000
SAME_HAND = 0.05
BLENDS_IN = 0.8


class Axis:
    """The direction that tells the plaintiff from one other set: 0 at that set's median, 1 at the plaintiff's.

    It is a ridge classifier, whose prediction for a group left out of training has a closed form. The two medians
    are such predictions, so the reference works are placed on the same terms as an accused work.
    """

    def __init__(self, ours: Array, theirs: Array, members: Array) -> None:
        """`members` numbers the group of each of `ours` and then of each of `theirs`."""
        rows = np.concatenate([ours, theirs])
        is_ours = np.arange(len(rows)) < len(ours)
        targets = is_ours - 0.5
        inverse = linalg.inv((rows @ rows.T).astype(np.float64) + 1 + RIDGE * np.eye(len(rows)), assume_a="pos")
        dual = inverse @ targets
        held_out = targets - dual / np.diag(inverse)
        for group in np.flatnonzero(np.bincount(members) > 1):
            at = np.flatnonzero(members == group)
            held_out[at] = targets[at] - linalg.solve(inverse[np.ix_(at, at)], dual[at], assume_a="pos")
        zero, one = np.median(held_out[~is_ours]), np.median(held_out[is_ours])
        length = max(one - zero, held_out.std() / 2, 1e-3)  # Two sets that are alike would give no scale.
        self._direction, self._offset = rows.T @ (dual / length).astype(np.float32), (dual.sum() - zero) / length
        self.ours, self.theirs = np.split((held_out - zero) / length, [len(ours)])
        self.separation = float(roc_auc_score(is_ours, held_out))

    def __call__(self, rows: Array) -> Array:
        positions: Array = rows @ self._direction + self._offset
        return positions


@dataclass(frozen=True)
class Measurement:
    standing: Standing
    margins: Array
    """Each work's place on the axis where it comes out lowest."""
    typicality: Array
    """How far each work points the plaintiff's way, where the plaintiff's own works average 1."""
    within_range: Array
    """Whether each work is as near the plaintiff's centre as 19 in 20 of the plaintiff's own."""
    reference_variance: Array
    """What the choice of reference works adds to the variance of the margin, and of the agreement."""


class Yardstick:
    def __init__(self, plaintiff: Sample, context: Sequence[Sample], *, controlled: bool = False) -> None:
        self.plaintiff, self.context = plaintiff, list(context)
        self.controlled = controlled
        """Whether it measures a model's outputs, with the plaintiff's works put into the same medium."""
        self.scale = Scale([sample.vectors for sample in (plaintiff, *context)])
        self._ours = ours = self.scale(plaintiff.vectors)
        self._axes = [
            Axis(ours, self.scale(other.vectors), np.append(plaintiff.groups, other.groups + plaintiff.group_count))
            for other in context
        ]
        self._directions = plaintiff.by_group(unit(ours))
        self._heading = self._directions.mean(axis=0)
        self._length = np.sqrt(max(_square_of_mean(self._directions), 1e-9))
        self._pooled = plaintiff.by_group(plaintiff.pooled)
        self._kinship = _kinship(self._pooled)
        others = (self._pooled.sum(axis=0) - self._pooled) / max(1, len(self._pooled) - 1)
        self._range = np.quantile((plaintiff.pooled * others[plaintiff.groups]).sum(axis=1), 0.05)
        self.variety = max(1 - _square_of_mean(self._pooled), 1e-6)
        """The mean squared distance of the plaintiff's works from their own centre."""
        self.separations = [axis.separation for axis in self._axes]
        """How well the plaintiff can be told from each comparison set: 0.5 is chance, 1 is perfect."""
        self.gap = min(self._squared_distance(other) for other in context)
        """The squared distance from the plaintiff to the nearest comparison set."""

    @cached_property
    def folds(self) -> list["Yardstick"]:
        """This yardstick without each fifth of every reference set's groups."""

        def without(fold: int) -> Yardstick:
            plaintiff, *context = (
                one.take(np.flatnonzero(one.groups % FOLDS != fold)) for one in (self.plaintiff, *self.context)
            )
            return Yardstick(plaintiff, context, controlled=self.controlled)

        return each(without, range(FOLDS), "")

    def measure(self, sample: Sample, reference_variance: Array | None = None) -> Measurement:
        """The intervals add two variances: a bootstrap of the set's groups, and a jackknife of the reference's."""
        # The first row is the set as it is. The others resample its groups.
        draws = np.vstack([np.ones(sample.group_count), sample.resampled(RESAMPLES, np.random.RandomState(0))])
        positions, units, medians, agreements = self._estimates(sample, draws)
        estimates = np.stack([medians.min(axis=0), agreements])
        if reference_variance is None:
            folded = [fold._estimates(sample, draws[:1])[2:] for fold in self.folds]
            reference_variance = jackknife_variance(np.array([(m.min(), a[0]) for m, a in folded]))
        distance = max(0.0, self._squared_distance(sample)) / self.variety
        enough = sample.group_count >= MIN_SOURCES
        margin, agreement = estimates[0, 0], estimates[1, 0].clip(-1, 1)
        widths = half_width(estimates[:, 1:].T, sample.group_count, reference_variance) if enough else None
        standing = Standing(
            margin=margin,
            margin_interval=None if widths is None else (margin - widths[0], margin + widths[0]),
            agreement=agreement,
            agreement_interval=None
            if widths is None
            else (max(-1, agreement - widths[1]), min(1, agreement + widths[1])),
            share=(positions.min(axis=0) > 0.5) @ sample.weights,
            distance=distance,
            indistinguishable=enough and distance <= SAME_HAND and self._blends_in(sample),
            rival=self.context[medians[:, 0].argmin()].name,
        )
        within_range = sample.pooled @ self._pooled.mean(axis=0) >= self._range
        typicality = units @ self._heading / self._length**2
        return Measurement(standing, positions.min(axis=0), typicality, within_range, reference_variance)

    def _estimates(self, sample: Sample, draws: Array) -> tuple[Array, Array, Array, Array]:
        scaled = self.scale(sample.vectors)
        positions, units = np.stack([axis(scaled) for axis in self._axes]), unit(scaled)
        medians = np.stack([_medians(row, draws[:, sample.groups] * sample.weights) for row in positions])
        return positions, units, medians, self._agreements(sample.by_group(units), draws)

    def landmarks(self) -> list[Landmark]:
        """The reference sets, measured as an accused set is: each work by the fold that was fitted without it."""
        halves = self._directions[::2], self._directions[1::2]
        lengths = np.sqrt(max(_square_of_mean(halves[0]) * _square_of_mean(halves[1]), 1e-9))
        landmarks = []
        for sample in (self.plaintiff, *self.context):
            positions = np.empty((len(self._axes), len(sample)))
            for number, fold in enumerate(self.folds):
                rows = sample.groups % FOLDS == number
                positions[:, rows] = [axis(fold.scale(sample.vectors[rows])) for axis in fold._axes]
            own = sample is self.plaintiff
            landmarks.append(
                Landmark(
                    name=sample.name,
                    kind="plaintiff" if own else "context",
                    margins=positions.min(axis=0).tolist(),
                    margin=min(_medians(row, sample.weights[None])[0] for row in positions),
                    agreement=np.clip(halves[0].mean(axis=0) @ halves[1].mean(axis=0) / lengths, -1, 1)
                    if own
                    else self._estimates(sample, np.ones((1, sample.group_count)))[3][0].clip(-1, 1),
                )
            )
        return landmarks

    def _agreements(self, directions: Array, draws: Array) -> Array:
        """The cosine between each draw's mean direction and the plaintiff's, corrected for the size of both samples."""
        if len(directions) <= len(draws):  # The same sums, by whichever way round is quicker.
            totals = ((draws @ (directions @ directions.T)) * draws).sum(axis=1)
        else:
            totals = np.square(draws.astype(np.float32) @ directions).sum(axis=1, dtype=np.float64)
        across = totals - draws**2 @ np.einsum("ij,ij->i", directions, directions)
        pairs = draws.sum(axis=1) ** 2 - (draws**2).sum(axis=1)
        squares = np.where(pairs > 0, across / pairs.clip(1), 1.0)
        along = draws @ (directions @ self._heading) / draws.sum(axis=1)
        cosines: Array = along / (self._length * np.sqrt(squares.clip(1e-4)))
        return cosines.clip(-2, 2)  # The correction can carry it past 1, and that belongs in its variance.

    def _blends_in(self, sample: Sample) -> bool:
        """Whether a classifier trained to tell the set from the plaintiff's works largely fails.

        Each work is left out together with its likest counterpart, which would otherwise teach the wrong answer.
        """
        sample = sample.spread(MAX_REFERENCE_WORKS)
        theirs, ours = linear_sum_assignment(sample.by_group(sample.pooled) @ self._pooled.T, maximize=True)
        paired = np.arange(sample.group_count) + self.plaintiff.group_count
        paired[theirs] = ours
        members = np.append(self.plaintiff.groups, paired[sample.groups])
        return Axis(self._ours, self.scale(sample.vectors), members).separation < BLENDS_IN

    def _squared_distance(self, sample: Sample) -> float:
        """Between the two means. Each work's likest partner is left out of every term, or two artists who drew
        the same list of subjects would seem to be one."""
        pooled = sample.by_group(sample.pooled)[:: 1 + sample.group_count // MOST_FOR_DISTANCE]
        across = pooled @ self._pooled.T
        return self._kinship + _kinship(pooled) - _mean_less_best(across) - _mean_less_best(across.T)


def _kinship(rows: Array) -> float:
    """The mean product of each row with the others, less its likest."""
    products = rows @ rows.T
    others = ~np.eye(len(rows), dtype=bool)
    return _mean_less_best(products[others].reshape(len(rows), -1) if len(rows) > 1 else products)


def _mean_less_best(products: Array) -> float:
    count = products.shape[1]
    totals = products.sum(axis=1, dtype=np.float64)
    return float(totals.mean() if count == 1 else (totals - products.max(axis=1)).mean() / (count - 1))


def _square_of_mean(rows: Array) -> float:
    """The squared length of the population's mean. Products of different rows alone estimate it without bias."""
    total, count = rows.sum(axis=0, dtype=np.float64), len(rows)
    if count == 1:
        return float(total @ total)
    return float((total @ total - np.square(rows, dtype=np.float64).sum()) / (count * (count - 1)))


def _medians(values: Array, weights: Array) -> Array:
    """The weighted median of `values` for each row of `weights`."""
    order = np.argsort(values)
    running = weights[:, order].cumsum(axis=1)
    half = running[:, -1:] / 2
    lower, upper = ((running > half + slack).argmax(axis=1) for slack in (-1e-9, 1e-9))
    middle: Array = (values[order][lower] + values[order][upper]) / 2
    return middle
