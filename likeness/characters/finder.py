"""What cases, audits, screening and the study all use: it learns a character, and measures pictures against it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice

import numpy as np

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness._support.progress import track
from likeness.characters.bank import load_bank
from likeness.characters.character import Character
from likeness.characters.decision import Measured, is_steady, least_fit
from likeness.characters.figures import Figure, inside, is_fragment
from likeness.characters.learning import learn_character
from likeness.characters.parts import Placed, box_at
from likeness.characters.patches import Patches, PatchReader, smoothed
from likeness.evidence.works import Work
from likeness.features import views
from likeness.features.extractors import Extractors
from likeness.method.characters import CharacterSpec
from likeness.records.basis import Box

_EMBEDDED_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Sighting:
    """The figure in one picture that comes nearest to the character. It need not be the character."""

    work: Work
    box: Box
    measured: Measured
    nearest: Work
    """The plaintiff's picture that is nearest in pose."""
    parts: Placed
    least_like: Box
    """The place on the figure that the plaintiff's pictures match worst."""


class CharacterFinder:
    def __init__(self, spec: CharacterSpec, extractors: Extractors) -> None:
        self.spec = spec
        self._bank = load_bank(spec.bank_sha256)
        self._reader = PatchReader(extractors["character"], self._bank.coding, spec.bank_sha256)

    def learn(self, works: Sequence[Work], marked: Mapping[Work, Box] | None = None) -> Character | None:
        """None if there are too few pictures. Of many, the marked ones and an even spread of the rest are used.

        `works` must hold no two near-duplicates, which would vouch for each other.
        """
        spec, marked = self.spec.learning, marked or {}
        chosen = [work for work in works if work in marked][: spec.max_pictures]
        boxes = {work: marked[work] for work in chosen}
        chosen += _evenly([work for work in works if work not in marked], spec.max_pictures - len(chosen))
        if len(chosen) < spec.min_pictures:
            return None
        return learn_character(chosen, boxes, self._reader, self._bank, self.spec)

    def apart_from(self, character: Character, context: Sequence[Sequence[Work]]) -> Character:
        """The character, with the traits that tell it from these sets of other figures as well as from the bank."""

        def patches(figure: Figure, _: Measured) -> Array:
            return figure.patches.searched_features

        some = [_evenly(works, self.spec.learning.context_pictures) for works in context]
        figures = [self._of_best(character, works, "", patches) for works in some]
        return replace(character, traits=character.traits.apart_from(figures))

    def shows_figures(self, works: Sequence[Work]) -> bool:
        """A quick test on a few of the works, which landscapes and most paintings fail."""
        pictures = self._reader.read([*map(views.whole, _evenly(works, self.spec.learning.trial_pictures))])
        return bool(np.median([one.figure_evidence for one in pictures]) >= self.spec.policy.min_figure_evidence)

    def has_recurring_figure(self, works: Sequence[Work]) -> bool:
        """Whether a few of the works plainly show one character, though nobody has said that they do."""
        policy, sample = self.spec.policy, _evenly(works, self.spec.learning.trial_pictures)
        character = self.learn(sample) if self.shows_figures(sample) else None
        return bool(
            character
            and is_steady(character.steadiness, character.figure_evidence, policy)
            and character.steadiness >= policy.unasserted_steadiness
            and len(character.figures) >= policy.unasserted_share * len(sample)
        )

    def shortlist(self, characters: Sequence[Character], works: list[Work], most: int) -> dict[Character, list[Work]]:
        """For each character, the works in which it is among the `most` that fit best before any close-up is taken."""
        if len(characters) <= most:
            return dict.fromkeys(characters, works)
        pictures = [one.searched_features for one in self._reader.read([*map(views.whole, works)])]
        fits = np.array(each(lambda character: character.traits.fit(pictures), characters, ""))
        listed = fits >= np.sort(fits, axis=0)[-most]
        return {character: [*compress(works, row)] for character, row in zip(characters, listed, strict=True)}

    def locate(self, character: Character, works: Sequence[Work]) -> list[tuple[Measured, Box, Work]]:
        """As `measure`, with the figure's box and the plaintiff's picture that is nearest in pose."""
        return self._of_best(character, works, "", lambda one, fit: (fit, one.box, character.nearest_in_pose(one).work))

    def measure(self, character: Character, works: Sequence[Work]) -> list[Measured]:
        """The figure in each work that comes nearest to the character. No work's result depends on the others."""
        return self._of_best(character, works, "", lambda _, measured: measured)

    def search(self, character: Character, works: Sequence[Work], stage: str = "") -> list[Sighting]:
        """Likewise, with all that a report shows of that figure."""
        parts, exemplars = character.parts, character.traits.exemplars.features

        def sighting(figure: Figure, measured: Measured) -> Sighting:
            patches = figure.patches
            rows = np.intersect1d(patches.searched, np.flatnonzero(inside(figure.box, figure.window, patches)))
            unlike = np.zeros(len(patches.codes))
            unlike[rows] = (1 - (patches.features[rows] @ exemplars.T).max(axis=1)) * patches.on_figure[rows]
            place = smoothed(unlike, 0.7).argmax()
            least_like, nearest = box_at(figure, int(place), self.spec.learning), character.nearest_in_pose(figure)
            return Sighting(figure.work, figure.box, measured, nearest.work, parts.place(figure), least_like)

        return self._of_best(character, works, stage, sighting)

    def _of_best[T](
        self, character: Character, works: Sequence[Work], stage: str, describe: Callable[[Figure, Measured], T]
    ) -> list[T]:
        def best(seen: tuple[Patches, list[Figure]]) -> T:
            picture, figures = seen
            # The hand is the picture's. A close-up of a crowd, or of a fragment, would disguise it.
            manner, own_low = float(character.manner(figures).max()), character.traits.own_low
            measured = [
                Measured(fit, manner, own_low, is_fragment(figure, picture, self.spec.locating))
                for figure, fit in zip(figures, character.fit(figures).tolist(), strict=True)
            ]
            at = int(np.argmax([one.fit - least_fit(one, self.spec.policy) for one in measured]))
            return describe(figures[at], measured[at])

        def in_batch(start: int) -> list[T]:
            batch = works[start : start + _EMBEDDED_AT_ONCE]
            pictures = self._reader.read([*map(views.whole, batch)])
            boxes = [*map(character.locator.boxes, batch, pictures, strict=True)]
            places = [(work, box) for work, some in zip(batch, boxes, strict=True) for box in some]
            figures = iter(character.locator.examine(places, self._reader))
            return each(
                best, [(one, [*islice(figures, len(some))]) for one, some in zip(pictures, boxes, strict=True)], ""
            )

        batches = map(in_batch, range(0, len(works), _EMBEDDED_AT_ONCE))
        return [*track(chain.from_iterable(batches), stage, len(works))]


def _evenly(works: Sequence[Work], most: int) -> list[Work]:
    count = min(len(works), most)
    return [works[step * len(works) // count] for step in range(count)]
