"""Learns a character: picks its figure out of each of the plaintiff's pictures, and sets aside those that lack it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from likeness._support.arrays import Array
from likeness.characters.bank import Bank
from likeness.characters.character import Character
from likeness.characters.decision import Measured, least_fit
from likeness.characters.figures import Figure, close_ups
from likeness.characters.locator import Locator, learn_locator
from likeness.characters.patches import PatchReader, best_matches
from likeness.characters.traits import Exemplars, Traits, mean_of_best
from likeness.evidence.works import Work
from likeness.features import views
from likeness.method.characters import CharacterSpec, LearningSpec
from likeness.records.basis import Box


def learn_character(
    works: Sequence[Work], marked: Mapping[Work, Box], reader: PatchReader, bank: Bank, spec: CharacterSpec
) -> Character:
    """`works` are distinct pictures, and `marked` has the box of the character in any of them that a person marked."""
    pictures = reader.read([views.whole(work) for work in works], "Learning the character")
    locator = learn_locator(pictures, [marked.get(work) for work in works], bank.moments, spec)
    unmarked = [(work, picture) for work, picture in zip(works, pictures, strict=True) if work not in marked]
    places = [(work, box) for work, picture in unmarked for box in locator.boxes(work, picture)]
    candidates = [*close_ups([*marked.items()], reader, spec.locating), *locator.examine(places, reader)]
    likeness = _likeness(candidates, locator)
    picture_of = np.array([works.index(figure.work) for figure in candidates])
    chosen, core = _one_in_each_picture(likeness, picture_of, len(marked), spec.learning)
    figures = [candidates[at] for at in chosen]
    mirrors = reader.read([views.window(figure.work, figure.window, mirrored=True) for figure in figures])
    both_ways = [*(figure.patches for figure in figures), *mirrors]
    exemplars = Exemplars.of(both_ways, [*map(locator.on_character, both_ways)], bank)

    def learned_from(kept: Array) -> Character:
        return Character(
            locator=locator,
            figures=[figures[at] for at in np.flatnonzero(kept)],
            mirrors=[mirrors[at] for at in np.flatnonzero(kept)],
            set_aside=[figures[at] for at in np.flatnonzero(~kept)],
            traits=Traits(exemplars.of_pictures(kept), spec.learning),
            bank=bank,
        )

    return learned_from(_grown(core, figures, likeness[np.ix_(chosen, chosen)], learned_from, spec))


def _likeness(figures: Sequence[Figure], locator: Locator) -> Array:
    """For each two figures, how well the patches of each are matched in the other. Nothing is known of traits yet."""
    patches = [figure.patches.features[locator.on_character(figure.patches)] for figure in figures]
    one_way = np.array([best_matches(some, patches).mean(axis=1) for some in patches])
    both_ways: Array = (one_way + one_way.T) / 2
    return both_ways


def _one_in_each_picture(likeness: Array, picture_of: Array, marked: int, spec: LearningSpec) -> tuple[Array, Array]:
    """The candidate that is taken in each picture, and which pictures are surest to show the character.

    The marked candidates come first, and say who is meant. With none, it is the figure that most pictures have.
    """
    of_picture = [np.flatnonzero(picture_of == picture) for picture in np.unique(picture_of)]
    strongest = np.array([some[0] for some in of_picture])
    in_pictures = np.array([likeness[:, some].max(axis=1) for some in of_picture]).T
    references = np.arange(marked) if marked else strongest[[np.median(in_pictures[strongest], axis=1).argmax()]]
    for count in (spec.min_pictures, max(spec.min_pictures, round(spec.core_share * len(of_picture)))):
        nearness = likeness[:, references].mean(axis=1) + (np.arange(len(likeness)) < marked)
        preferred = nearness + spec.other_character_lead * np.isin(np.arange(len(likeness)), strongest)
        chosen = np.array([some[preferred[some].argmax()] for some in of_picture])
        core = np.argsort(np.argsort(-nearness[chosen], kind="stable")) < max(count, marked)
        references = chosen[core]
    return chosen, core


def _grown(
    core: Array, figures: Sequence[Figure], likeness: Array, learn: Callable[[Array], Character], spec: CharacterSpec
) -> Array:
    """The core, and the pictures in which the character that it shows is found, at one or two removes.

    A figure that falls short is an unusual pose if it has nothing nearer than the character. If it is nearer to others
    that fall short, they are another character. Titles, scenery and fragments hardly fit at all.
    """
    kept = core
    for _ in range(2):
        character = learn(kept)
        fits, manners = character.fit(figures), character.manner(figures)
        needed = [least_fit(Measured(*one), spec.policy) for one in zip(fits, manners, strict=True)]
        kept = kept | (fits >= np.maximum(needed, spec.learning.min_fit))
    apart = likeness - np.eye(len(kept))
    to_kept, to_others = (mean_of_best(apart * side, 2) for side in (kept, ~kept))
    grown: Array = kept | (
        (fits >= spec.learning.min_fit) & (to_kept >= to_others - spec.learning.other_character_lead)
    )
    return grown
