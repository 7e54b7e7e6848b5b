"""A character as it was learned, and how a figure is measured against it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likeness._support.arrays import Array
from likeness.characters.bank import Bank
from likeness.characters.figures import Figure
from likeness.characters.locator import Locator
from likeness.characters.parts import Parts, learn_parts
from likeness.characters.patches import Patches
from likeness.characters.traits import Scale, Traits, mean_of_best


@dataclass(frozen=True, eq=False)
class Character:
    locator: Locator
    figures: list[Figure]
    """Those that it was learned from."""
    mirrors: list[Patches]
    set_aside: list[Figure]
    """The strongest figure in each picture that does not seem to show the character."""
    traits: Traits
    bank: Bank

    def fit(self, figures: Sequence[Figure]) -> Array:
        """To the traits: 0 for the bank's likest figures, and 1 for the plaintiff's middle picture."""
        return self.traits.fit([figure.patches.searched_features for figure in figures])

    def manner(self, figures: Sequence[Figure]) -> Array:
        """How far each figure is drawn as the plaintiff's are, from 0 to 1."""
        cosines = self._manner_cosines(np.array([figure.patches.manner for figure in figures]))
        return self._manner_scale(mean_of_best(cosines, self.traits.spec.best_pictures)).clip(0, 1)

    def nearest_in_pose(self, figure: Figure) -> Figure:
        """The plaintiff's figure that has the most similar patches in the same places, facing either way."""
        agreement = self._poses @ _pose(figure.patches)
        return self.figures[int(agreement.argmax()) % len(self.figures)]

    @cached_property
    def parts(self) -> Parts:
        return learn_parts(self.figures, self.mirrors, self.traits.exemplars, self.bank, self.traits.spec)

    @cached_property
    def steadiness(self) -> float:
        """How much better the middle picture fits at least half of the others than the bank's likest figures do."""
        own, in_bank = (_consensus(one) for one in (self.traits.own, self.traits.in_bank))
        scale = Scale.between(in_bank, own, self.traits.spec)
        return scale.own - scale.strangers

    @property
    def figure_evidence(self) -> float:
        return float(np.median([figure.patches.figure_evidence for figure in self.figures]))

    @cached_property
    def _poses(self) -> Array:
        return np.array([_pose(view) for view in (*(figure.patches for figure in self.figures), *self.mirrors)])

    def _manner_cosines(self, manners: Array) -> Array:
        own = np.array(
            [(one.patches.manner, other.manner) for one, other in zip(self.figures, self.mirrors, strict=True)]
        )
        cosines: Array = (own @ manners.T).max(axis=1).T
        return cosines

    @cached_property
    def _manner_scale(self) -> Scale:
        spec, own = self.traits.spec, self._manner_cosines(np.array([one.patches.manner for one in self.figures]))
        np.fill_diagonal(own, -1)
        in_bank = self._manner_cosines(self.bank.manners)
        return Scale.between(mean_of_best(in_bank, spec.best_pictures), mean_of_best(own, spec.best_pictures), spec)


def _consensus(by_picture: Array) -> Array:
    """Each row's mean over the half of the pictures that it fits best."""
    return mean_of_best(by_picture, max(1, by_picture.shape[1] // 2))


def _pose(patches: Patches) -> Array:
    weighted = (patches.features * patches.on_figure[:, None]).ravel()
    pose: Array = weighted / np.linalg.norm(weighted)
    return pose
