"""Learns which patches belong to the figure that recurs in the plaintiff's pictures, and finds such patches again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from likeness._support.arrays import Array
from likeness.characters.figures import (
    Figure,
    boxes_around,
    close_ups,
    inside,
    needs_closer_look,
    pieces_of_row,
    refined,
)
from likeness.characters.patches import Patches, PatchReader, recurrence_of, smoothed
from likeness.evidence.works import Work
from likeness.method.characters import CharacterSpec, LocatingSpec
from likeness.records.basis import WHOLE, Box


@dataclass(frozen=True, eq=False)
class Locator:
    """A linear filter on patches. It answers to any figure of the character's kind, and identifies nobody."""

    weights: Array
    spec: LocatingSpec

    def response(self, patches: Patches) -> Array:
        response: Array = patches.features @ self.weights[:-1] + self.weights[-1]
        return response

    def on_character(self, close_up: Patches) -> Array:
        """The places in a close-up that lie on the figure, and not on a prop beside it."""
        places = np.flatnonzero(close_up.on_figure > 0.5)
        response = self.response(close_up)[places].clip(0)
        kept: Array = places[response >= self.spec.box_level * response.max()]
        return kept

    def boxes(self, work: Work, picture: Patches) -> list[Box]:
        """Where to look, the strongest place first. Figures that touch make one wide box, which is also cut up."""
        boxes = boxes_around(self.response(picture), self.spec)
        return boxes + [piece for box in boxes for piece in pieces_of_row(work, box, self.spec)]

    def examine(self, places: Sequence[tuple[Work, Box]], reader: PatchReader, stage: str = "") -> list[Figure]:
        """The figure at each place. One that turns out to be small in its close-up gets a closer one."""
        figures = [self._refined(figure) for figure in close_ups(places, reader, self.spec, stage)]
        small = [figure for figure in figures if needs_closer_look(figure, self.spec)]
        closer = dict(zip(small, close_ups([(one.work, one.box) for one in small], reader, self.spec), strict=True))
        return [self._refined(closer[figure]) if figure in closer else figure for figure in figures]

    def _refined(self, figure: Figure) -> Figure:
        return refined(figure, self.response(figure.patches), self.spec)


def learn_locator(
    pictures: Sequence[Patches], marked: Sequence[Box | None], bank_moments: Array, spec: CharacterSpec
) -> Locator:
    """`marked` holds, for each picture, the box that a person drew around the character, if any.

    The patches that lie on a figure and recur are the first guess at the character. A ridge regression tells them
    from the rest of the pictures and from the bank's, and its own answer is the second guess.
    """
    features, on_figure = np.array([one.features for one in pictures]), np.array([one.on_figure for one in pictures])
    is_marked = np.array([box is not None for box in marked])
    for row in np.flatnonzero(is_marked).tolist():
        box = inside(marked[row] or WHOLE, WHOLE, pictures[row])
        # A person's word counts for more than the probe's, where the probe sees no figure in the box.
        on_figure[row] = box * (on_figure[row] if (on_figure[row, box] > 0.5).any() else 1)
    recurrence = _recurrence(features, on_figure, is_marked, spec.learning.recurring_share)
    compared = recurrence[(on_figure > 0.5) & (is_marked.all() | ~is_marked)[:, None]]
    guess = on_figure * expit((recurrence - np.quantile(compared, 0.75) + spec.locating.slack) / 0.04)
    rows = np.pad(features.reshape(-1, features.shape[-1]), ((0, 0), (0, 1)), constant_values=1)
    ridge = spec.locating.ridge * np.diag(np.arange(rows.shape[1]) < rows.shape[1] - 1)
    for _ in range(2):
        guess[is_marked] = on_figure[is_marked]
        # The marked pictures together weigh about as much as all the others.
        trust = np.where(is_marked, max(1, len(marked) / max(1, int(is_marked.sum())) - 1), 1)[:, None]
        wanted, unwanted = ((trust * share / (trust * share).sum()).ravel() for share in (guess, (1.001 - guess) ** 2))
        weights = np.linalg.solve((rows.T * (wanted + unwanted)) @ rows + bank_moments + ridge, rows.T @ wanted)
        response = (rows @ weights).reshape(guess.shape)
        peaks = np.array([[smoothed(one, 0.5).max()] for one in response])
        guess = expit((response - spec.locating.box_level * peaks) / 0.05) * np.sqrt(on_figure)
    return Locator(weights.astype(np.float32), spec.locating)


def _recurrence(features: Array, on_figure: Array, is_marked: Array, share: float) -> Array:
    """How well each patch is matched by the figures of the other pictures or, if any is marked, of the marked ones."""
    references = np.flatnonzero(is_marked if is_marked.any() else ~is_marked)
    recurrence = np.ones_like(on_figure)
    for row, patches in enumerate(features):
        best = [(patches @ features[at].T - 0.3 * (1 - on_figure[at])).max(axis=1) for at in references if at != row]
        if best:
            recurrence[row] = recurrence_of(np.array(best), share)
    return recurrence
