"""A character's traits: the patches that recur in its pictures and that strangers lack. A figure is scored on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness.characters.bank import Bank
from likeness.characters.patches import Patches, best_matches, recurrence_of
from likeness.method.characters import LearningSpec


@dataclass(frozen=True, eq=False)
class Exemplars:
    """The patches on the plaintiff's figures. Each array has one row, or one column, for each patch."""

    features: Array
    picture: Array
    """Numbered from 0."""
    mirrored: Array
    """1 for a patch of the mirror image, and otherwise 0."""
    place: Array
    """In the close-up's grid."""
    own: Array
    """The best match in each of the plaintiff's figures, whichever way it faces. In the patch's own, it is NaN."""
    in_bank: Array
    """The best match in each figure of the bank."""

    @classmethod
    def of(cls, views: Sequence[Patches], places: Sequence[Array], bank: Bank) -> Exemplars:
        """`views` holds each figure's close-up, and then each one's mirror image. `places` lists their patches."""
        features = np.concatenate([view.features[rows] for view, rows in zip(views, places, strict=True)])
        mirrored, picture = np.divmod(np.repeat(range(len(views)), [*map(len, places)]), len(views) // 2)
        own = np.maximum(*np.split(best_matches(features, [view.searched_features for view in views]), 2))
        own[picture, np.arange(len(picture))] = np.nan
        blocks = np.array_split(features, -(-len(features) // 1024))
        in_bank = np.hstack(each(lambda block: best_matches(block, bank.figures), blocks, ""))
        return cls(features, picture, mirrored, np.concatenate(places), own, in_bank)

    def of_pictures(self, kept: Array) -> Exemplars:
        """Those of the pictures that are True in `kept`."""
        at = kept[self.picture]
        renumbered = (np.cumsum(kept) - 1)[self.picture[at]]
        own, in_bank = self.own[kept][:, at], self.in_bank[:, at]
        return Exemplars(self.features[at], renumbered, self.mirrored[at], self.place[at], own, in_bank)

    def recurrence(self, spec: LearningSpec) -> Array:
        return recurrence_of(np.sort(self.own, axis=0)[:-1], spec.recurring_share)

    def top_share(self, values: Array, share: float) -> Array:
        """True for the patches that have the highest values in their own figure."""
        chosen, views = np.zeros(len(values), bool), 2 * self.picture + self.mirrored
        for view in np.unique(views):
            chosen[views == view] = values[views == view] >= np.quantile(values[views == view], 1 - share)
        return chosen


@dataclass(frozen=True)
class Scale:
    """Puts a similarity on a scale from the bank's likest figures, 0, to the plaintiff's middle picture, 1."""

    strangers: float
    own: float

    @classmethod
    def between(cls, in_bank: Array, own: Array, spec: LearningSpec) -> Scale:
        return cls(float(np.quantile(in_bank, spec.bank_quantile)), float(np.median(own)))

    def __call__(self, similarity: Array) -> Array:
        scaled: Array = (similarity - self.strangers) / max(self.own - self.strangers, 0.05)
        return scaled


@dataclass(frozen=True, eq=False)
class Traits:
    """In each of the plaintiff's figures, the patches that its other pictures match best and strangers least."""

    exemplars: Exemplars
    spec: LearningSpec
    in_context: Sequence[Array] = ()
    """For each context set, how well each exemplar is matched there."""

    def apart_from(self, context: Sequence[Sequence[Array]]) -> Traits:
        """Chosen again, so that what a set of these figures has too is no trait."""
        matches = (best_matches(self.exemplars.features, figures) for figures in context)
        return replace(self, in_context=[np.quantile(one, self.spec.context_quantile, axis=0) for one in matches])

    @cached_property
    def _chosen(self) -> Array:
        in_bank = np.quantile(self.exemplars.in_bank, self.spec.bank_quantile, axis=0)
        lead = self.exemplars.recurrence(self.spec) - np.max([in_bank, *self.in_context], axis=0)
        return self.exemplars.top_share(lead, self.spec.trait_share)

    @cached_property
    def own(self) -> Array:
        """How well each of the plaintiff's figures (rows) has the traits of each other one (columns)."""
        return self._by_picture(np.nan_to_num(self.exemplars.own[:, self._chosen]))

    @cached_property
    def in_bank(self) -> Array:
        """Likewise for each figure of the bank."""
        return self._by_picture(self.exemplars.in_bank[:, self._chosen])

    @cached_property
    def own_low(self) -> float:
        """The fit that nearly all of the plaintiff's own figures reach."""
        return float(np.quantile(self._scale(mean_of_best(self.own, self.spec.best_pictures)), self.spec.own_quantile))

    def fit(self, figures: Sequence[Array]) -> Array:
        """Each figure is given as the features of its patches."""
        return self._scale(
            mean_of_best(self._by_picture(best_matches(self._features, figures)), self.spec.best_pictures)
        )

    @cached_property
    def _features(self) -> Array:
        features: Array = self.exemplars.features[self._chosen]
        return features

    @cached_property
    def _scale(self) -> Scale:
        in_bank, own = (mean_of_best(one, self.spec.best_pictures) for one in (self.in_bank, self.own))
        return Scale.between(in_bank, own, self.spec)

    @cached_property
    def _averaging(self) -> Array:
        views = (2 * self.exemplars.picture + self.exemplars.mirrored)[self._chosen]
        members = (views[:, None] == np.arange(2 * len(self.exemplars.own))).astype(np.float32)
        weights: Array = members / members.sum(axis=0)
        return weights

    def _by_picture(self, matches: Array) -> Array:
        """For each row of best matches, their mean over each picture's traits, facing the way that fits better."""
        better: Array = (matches @ self._averaging).reshape(len(matches), -1, 2).max(axis=2)
        return better


def mean_of_best(values: Array, count: int) -> Array:
    """Of each row."""
    means: Array = np.sort(values, axis=1)[:, -count:].mean(axis=1)
    return means
