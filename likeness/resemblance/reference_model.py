"""Measures any set against the plaintiff and the comparison sets. The scale owes nothing to the set being measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import roc_auc_score

from likeness._support.arrays import Array, unit
from likeness._support.parallel import each
from likeness.method.resemblance import ResemblanceSpec
from likeness.records.resemblance import KnownSet
from likeness.resemblance.intervals import half_width, jackknife_variance
from likeness.resemblance.measurements import Position, ReferenceMetrics
from likeness.resemblance.scaling import Standardiser
from likeness.sets.embedded import EmbeddedSet


class Axis:
    """The direction that tells the plaintiff from one other set: 0 at that set's median, 1 at the plaintiff's.

    It is a ridge classifier, whose prediction for a group left out of training has a closed form. The two medians
    are such predictions, so the reference works are placed on the same terms as an accused work.
    """

    def __init__(self, ours: Array, theirs: Array, members: Array, ridge: float) -> None:
        """`members` numbers the group of each of `ours` and then of each of `theirs`."""
        rows = np.concatenate([ours, theirs])
        is_ours = np.arange(len(rows)) < len(ours)
        targets = is_ours - 0.5
        inverse = linalg.inv((rows @ rows.T).astype(np.float64) + 1 + ridge * np.eye(len(rows)), assume_a="pos")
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
class _Estimates:
    places: Array
    """Each work's place on each axis."""
    directions: Array
    """Each work's standardised features, at unit length."""
    medians: Array
    """The set's median on each axis, in each draw of its groups."""
    agreements: Array
    """In each draw."""

    @property
    def by_draw(self) -> Array:
        """A row for each draw: the margin, and the agreement."""
        return np.column_stack([self.medians.min(axis=0), self.agreements])


class ReferenceModel:
    """An axis between the plaintiff and each comparison set, and the plaintiff's mean direction and centre."""

    def __init__(self, plaintiff: EmbeddedSet, context: Sequence[EmbeddedSet], spec: ResemblanceSpec) -> None:
        self.plaintiff, self.context, self._spec = plaintiff, list(context), spec
        self.standardise = Standardiser([one.vectors for one in (plaintiff, *context)])
        self._ours = self.standardise(plaintiff.vectors)
        self._axes = [self._axis(other, other.groups + plaintiff.group_count) for other in context]
        self._directions = plaintiff.group_means(unit(self._ours))
        self._mean_direction = self._directions.mean(axis=0)
        self._length = np.sqrt(max(_square_of_mean(self._directions), 1e-9))
        self._pooled = plaintiff.group_means(plaintiff.pooled)
        self._mean_product = _mean_product_within(self._pooled)
        others = (self._pooled.sum(axis=0) - self._pooled) / max(1, len(self._pooled) - 1)
        closeness = (plaintiff.pooled * others[plaintiff.groups]).sum(axis=1)
        self._least_closeness = np.quantile(closeness, spec.reference.outlying_share)
        self.metrics = ReferenceMetrics(
            distinct_works=plaintiff.distinct,
            separations=[axis.separation for axis in self._axes],
            variety=max(1 - _square_of_mean(self._pooled), 1e-6),
            gap=min(self._squared_distance(other) for other in context),
        )

    @cached_property
    def without_each_fold(self) -> list[ReferenceModel]:
        """This model, fitted again without each fold of every reference set's groups."""
        folds = self._spec.sampling.folds

        def without(fold: int) -> ReferenceModel:
            reference = (self.plaintiff, *self.context)
            plaintiff, *context = (one.take(np.flatnonzero(one.groups % folds != fold)) for one in reference)
            return ReferenceModel(plaintiff, context, self._spec)

        return each(without, range(folds), "")

    def measure(self, accused: EmbeddedSet, reference_variance: Array | None = None) -> Position:
        """The intervals add two variances: a bootstrap of the set's groups, and a jackknife of the reference's."""
        sampling = self._spec.sampling
        found = self._estimate(accused, accused.bootstrap(sampling.resamples))
        margin, agreement = found.by_draw[0, 0], found.by_draw[0, 1].clip(-1, 1)
        distance = max(0.0, self._squared_distance(accused)) / self.metrics.variety
        margin_interval = agreement_interval = separation = None
        if accused.group_count >= sampling.folds:
            if reference_variance is None:
                refitted = [model._estimate(accused).by_draw[0] for model in self.without_each_fold]
                reference_variance = jackknife_variance(np.array(refitted))
            widths = half_width(found.by_draw[1:], accused.group_count, reference_variance, sampling)
            margin_interval = (margin - widths[0], margin + widths[0])
            agreement_interval = (max(-1, agreement - widths[1]), min(1, agreement + widths[1]))
            separation = self._separation(accused) if distance <= self._spec.reference.separated_within else None
        return Position(
            reference=self.metrics,
            distinct_works=accused.distinct,
            margin=margin,
            margin_interval=margin_interval,
            agreement=agreement,
            agreement_interval=agreement_interval,
            share=(found.places.min(axis=0) > self._spec.reference.midpoint) @ accused.weights,
            distance=distance,
            separation=separation,
            rival=self.context[found.medians[:, 0].argmin()].name,
            image_margins=found.places.min(axis=0),
            image_typicality=found.directions @ self._mean_direction / self._length**2,
            image_within_range=accused.pooled @ self._pooled.mean(axis=0) >= self._least_closeness,
            reference_variance=reference_variance,
        )

    def known_sets(self) -> list[KnownSet]:
        """The reference sets, measured as an accused set is: each work by the model that was fitted without it."""
        halves = self._directions[::2], self._directions[1::2]
        lengths = np.sqrt(max(_square_of_mean(halves[0]) * _square_of_mean(halves[1]), 1e-9))
        own_agreement = halves[0].mean(axis=0) @ halves[1].mean(axis=0) / lengths
        known = []
        for one in (self.plaintiff, *self.context):
            places, own = np.empty((len(self._axes), len(one))), one is self.plaintiff
            for fold, model in enumerate(self.without_each_fold):
                rows = one.groups % self._spec.sampling.folds == fold
                standardised = model.standardise(one.vectors[rows])
                places[:, rows] = [axis(standardised) for axis in model._axes]
            known.append(
                KnownSet(
                    name=one.name,
                    kind="plaintiff" if own else "context",
                    margins=places.min(axis=0).tolist(),
                    margin=min(_weighted_medians(row, one.weights[None])[0] for row in places),
                    agreement=np.clip(own_agreement if own else self._estimate(one).agreements[0], -1, 1),
                )
            )
        return known

    def _axis(self, other: EmbeddedSet, groups: Array) -> Axis:
        members = np.append(self.plaintiff.groups, groups)
        return Axis(self._ours, self.standardise(other.vectors), members, self._spec.reference.ridge)

    def _estimate(self, accused: EmbeddedSet, resamples: Array | None = None) -> _Estimates:
        """The first draw is the set as it is, and the others are `resamples` of its groups."""
        draws = np.vstack([np.ones(accused.group_count), *([] if resamples is None else [resamples])])
        standardised = self.standardise(accused.vectors)
        places, directions = np.stack([axis(standardised) for axis in self._axes]), unit(standardised)
        medians = np.stack([_weighted_medians(row, draws[:, accused.groups] * accused.weights) for row in places])
        return _Estimates(places, directions, medians, self._agreements(accused.group_means(directions), draws))

    def _agreements(self, directions: Array, draws: Array) -> Array:
        """The cosine between each draw's mean direction and the plaintiff's, corrected for the size of both samples."""
        if len(directions) <= len(draws):  # The same sums, by whichever way round is quicker.
            totals = ((draws @ (directions @ directions.T)) * draws).sum(axis=1)
        else:
            totals = np.square(draws.astype(np.float32) @ directions).sum(axis=1, dtype=np.float64)
        across = totals - draws**2 @ np.einsum("ij,ij->i", directions, directions)
        pairs = draws.sum(axis=1) ** 2 - (draws**2).sum(axis=1)
        squares = np.where(pairs > 0, across / pairs.clip(1), 1.0)
        along = draws @ (directions @ self._mean_direction) / draws.sum(axis=1)
        cosines: Array = along / (self._length * np.sqrt(squares.clip(1e-4)))
        return cosines.clip(-2, 2)  # The correction can carry it past 1, and that belongs in its variance.

    def _separation(self, accused: EmbeddedSet) -> float:
        """The area under the ROC curve of a classifier that is trained to tell the set from the plaintiff's works.

        Each work is left out together with its most similar counterpart, which would mislead the classifier.
        """
        accused = accused.at_most(self._spec.reference.max_works)
        theirs, ours = linear_sum_assignment(accused.group_means(accused.pooled) @ self._pooled.T, maximize=True)
        paired = np.arange(accused.group_count) + self.plaintiff.group_count
        paired[theirs] = ours
        return self._axis(accused, paired[accused.groups]).separation

    def _squared_distance(self, accused: EmbeddedSet) -> float:
        """Between the two sets' means.

        Each work's most similar partner is left out of every term. Otherwise two artists who drew the same list of
        subjects would seem to be one.
        """
        stride = 1 + accused.group_count // self._spec.reference.max_groups_for_distance
        pooled = accused.group_means(accused.pooled)[::stride]
        across = pooled @ self._pooled.T
        return self._mean_product + _mean_product_within(pooled) - _mean_less_best(across) - _mean_less_best(across.T)


def _mean_product_within(rows: Array) -> float:
    """The mean product of each row with the others, less its most similar."""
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


def _weighted_medians(values: Array, weights: Array) -> Array:
    """The weighted median of `values` for each row of `weights`."""
    order = np.argsort(values)
    running = weights[:, order].cumsum(axis=1)
    half = running[:, -1:] / 2
    lower, upper = ((running > half + slack).argmax(axis=1) for slack in (-1e-9, 1e-9))
    middle: Array = (values[order][lower] + values[order][upper]) / 2
    return middle
