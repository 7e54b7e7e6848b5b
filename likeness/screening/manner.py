"""Which holder's manner a single image has, if any, at a stated rate of false alarms. docs/method.md explains it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from likeness._support.arrays import Array, unit
from likeness._support.parallel import each
from likeness.method.screening import MannerSpec
from likeness.resemblance.scaling import Standardiser


@dataclass(frozen=True)
class _Fit:
    """One holder against its rivals, by kernel ridge regression, whose output dies away far from every work."""

    members: list[int]
    weights: Array
    own: Array
    """The score of each of the holder's works, when that work is left out."""
    rivals: dict[int, Array]
    """The scores of each rival's works, when that rival is left out."""


class MannerClassifier:
    def __init__(self, holders: Sequence[Array], false_alarms: float, spec: MannerSpec) -> None:
        """`holders` has the feature vectors of each holder's works."""
        self._spec = spec
        self._standardise = Standardiser(holders)
        self._rows = [unit(self._standardise(vectors)) for vectors in holders]
        self._centres = unit(np.stack([rows.mean(axis=0) for rows in self._rows]))
        self._fits = each(self._fit, range(len(holders)), "Learning the holders' manners")
        own, strangers = np.concatenate([fit.own for fit in self._fits]), self._scores_as_outsiders()
        # Other holders are too easy a test, since an outsider may be of a holder's own school. Such an outsider
        # scores as the holder's weaker works do, so the threshold must also lie high among the holder's own.
        share = min(0.9, np.sqrt(false_alarms / (spec.alarms_per_holder * min(len(holders), spec.max_counted_holders))))
        self.threshold = float(max(np.quantile(own, 1 - share), np.quantile(strangers, 1 - false_alarms), 1e-3))
        self.own_flagged = int((own > self.threshold).sum()), len(own)
        self.strangers_flagged = int((strangers > self.threshold).sum()), len(strangers)

    def nearest_to(self, holder: int, count: int) -> list[int]:
        """The other holders whose manners are nearest."""
        order = np.argsort(-(self._centres @ self._centres[holder]), kind="stable").tolist()
        return [other for other in order if other != holder][:count]

    def ranked(self, vectors: Array) -> list[int]:
        """The holders, from the nearest to a set of images."""
        ranks: list[int] = np.argsort(
            -(self._centres @ unit(self._standardise(vectors)).mean(axis=0)), kind="stable"
        ).tolist()
        return ranks

    def best(self, vectors: Array) -> tuple[Array, Array]:
        """For each image, its nearest holder, and a score that is 1 at the threshold."""
        rows = unit(self._standardise(vectors))
        candidates = np.argsort(-(rows @ self._centres.T), axis=1, kind="stable")[:, : self._spec.candidates]
        scores = np.zeros(candidates.shape)
        for holder in np.unique(candidates):
            at, fit = candidates == holder, self._fits[holder]
            near = rows[at.any(axis=1)]
            scores[at] = np.hstack([self._kernel(near, self._rows[member]) for member in fit.members]) @ fit.weights
        return candidates[np.arange(len(rows)), scores.argmax(axis=1)], scores.max(axis=1).clip(0) / self.threshold

    def _fit(self, holder: int) -> _Fit:
        members = [holder, *self.nearest_to(holder, self._spec.rivals)]
        rows = np.concatenate([self._rows[member] for member in members])
        whose = np.repeat(members, [len(self._rows[member]) for member in members])
        inverse = linalg.inv(self._kernel(rows, rows) + self._spec.ridge * np.eye(len(rows)), assume_a="pos")
        dual = inverse @ (whose == holder)
        own = (1 - dual / np.diag(inverse))[whose == holder]
        # Holders whose works are all alike would otherwise take every flag, or, if fully evened out, none.
        normaliser = np.sqrt(max(np.median(own), 0.01))
        rivals = {
            rival: -linalg.solve(inverse[np.ix_(whose == rival, whose == rival)], dual[whose == rival]) / normaliser
            for rival in members[1:]
        }
        return _Fit(members, dual / normaliser, own / normaliser, rivals)

    def _scores_as_outsiders(self) -> Array:
        """The highest score of each work, as if its holder were not in the library."""
        scores = defaultdict(list)
        for fit in self._fits:
            for rival, found in fit.rivals.items():
                scores[rival].append(found)
        return np.concatenate([np.max(found, axis=0) for found in scores.values()])

    def _kernel(self, first: Array, second: Array) -> Array:
        closeness: Array = np.exp(self._spec.sharpness * ((first @ second.T).astype(np.float64) - 1))
        return closeness
