"""Learns a character from the plaintiff's pictures of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likeness._support.arrays import Array
from likeness.characters.bank import Bank
from likeness.characters.figures import Figure, close_ups
from likeness.characters.locator import Locator, learn_locator
from likeness.characters.parts import Parts, learn_parts
from likeness.characters.patches import Patches, PatchReader
from likeness.characters.traits import Exemplars, Scale, Traits, mean_of_best
from likeness.evidence.works import Work
from likeness.features import views
from likeness.method.characters import CharacterSpec, LearningSpec
from likeness.records.basis import Box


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
        return self.traits.fit([figure.patches.features[figure.patches.searched] for figure in figures])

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


def learn_character(
    works: Sequence[Work], marked: Mapping[Work, Box], reader: PatchReader, bank: Bank, spec: CharacterSpec
) -> Character:
    """`works` are distinct pictures, and `marked` has the box of the character in any of them that a person marked."""
    pictures = reader.read([views.whole(work) for work in works], "Learning the character")
    locator = learn_locator(pictures, [marked.get(work) for work in works], bank.moments, spec)
    places = [(work, locator.boxes(one)[0]) for work, one in zip(works, pictures, strict=True) if work not in marked]
    found = [*close_ups([*marked.items()], reader, spec.locating), *locator.examine(places, reader)]
    figures = sorted(found, key=lambda figure: works.index(figure.work))
    mirrors = reader.read([views.window(figure.work, figure.window, mirrored=True) for figure in figures])
    both_ways = [*(figure.patches for figure in figures), *mirrors]
    exemplars = Exemplars.of(both_ways, [*map(locator.on_character, both_ways)], bank)
    kept = _showing_the_character(exemplars, np.array([work in marked for work in works]), spec.learning)
    return Character(
        locator=locator,
        figures=[figures[at] for at in np.flatnonzero(kept)],
        mirrors=[mirrors[at] for at in np.flatnonzero(kept)],
        set_aside=[figures[at] for at in np.flatnonzero(~kept)],
        traits=Traits(exemplars.of_pictures(kept), spec.learning),
        bank=bank,
    )


def _showing_the_character(exemplars: Exemplars, is_marked: Array, spec: LearningSpec) -> Array:
    """Leaves out titles, scenery and other characters: the pictures that do not fit the rest, or the marked ones."""
    traits = Traits(exemplars, spec)
    references = is_marked if is_marked.any() else ~is_marked
    own, in_bank = (_consensus(one[:, references]) for one in (traits.own, traits.in_bank))
    scale = Scale(float(np.quantile(in_bank, spec.bank_quantile)), float(np.quantile(own, 0.75)))
    fits = np.where(is_marked, np.inf, scale(own))
    kept: Array = fits >= min(spec.min_consensus, np.sort(fits)[-spec.min_pictures])
    return kept


def _consensus(by_picture: Array) -> Array:
    """Each row's mean over the half of the pictures that it fits best."""
    return mean_of_best(by_picture, max(1, by_picture.shape[1] // 2))


def _pose(patches: Patches) -> Array:
    weighted = (patches.features * patches.on_figure[:, None]).ravel()
    pose: Array = weighted / np.linalg.norm(weighted)
    return pose
