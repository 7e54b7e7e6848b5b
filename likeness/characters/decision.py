"""Turns measurements into findings on a character, for cases, audits, screening and the study alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binom

from likeness.method.characters import CharacterPolicy
from likeness.records.codes import CharacterReason


@dataclass(frozen=True)
class Measured:
    """One figure. The numbers are 0 for the bank's likest figures, and 1 for the plaintiff's middle picture."""

    fit: float
    """To the character's traits."""
    manner: float
    """How far it is drawn as the plaintiff's figures are."""
    own_low: float = 0
    """The fit that nearly all of the plaintiff's own pictures reach."""
    is_fragment: bool = False
    """Of a larger figure. Some piece of almost anything fits a little, once it is enlarged."""


def least_fit(figure: Measured, policy: CharacterPolicy) -> float:
    """A shared hand or medium makes any two characters alike, so a figure that shares it must fit more closely.

    Where the plaintiff's pictures hardly vary, a figure in just their manner must fit nearly as they do.
    """
    same_hand = np.interp(figure.manner, policy.same_hand_manners, (0, 1))
    uniform = np.interp(figure.own_low, policy.uniform_fits, (0, 1))
    least = max(policy.min_fit, policy.same_manner_fit * figure.manner, float(policy.uniform_fit * same_hand * uniform))
    return raised(least, policy.fragment_lead * figure.is_fragment, policy)


def raised(fit: float, lead: float, policy: CharacterPolicy) -> float:
    """A threshold that is made stricter, but not so strict that the character's own pictures would fail it."""
    return min(fit + lead, policy.uniform_fit)


def least_part_fit(manner: float, own_low: float, policy: CharacterPolicy) -> float:
    """A shared hand raises it only where the plaintiff's pictures hardly vary. Elsewhere a pose alone lowers a part."""
    uniform = float(np.interp(own_low, policy.uniform_fits, (0, 1)))
    return max(policy.min_part_fit, policy.same_manner_fit * manner * uniform)


def is_steady(steadiness: float, figure_evidence: float, policy: CharacterPolicy) -> bool:
    """Whether one figure recurs in the plaintiff's pictures."""
    return steadiness >= policy.min_steadiness and figure_evidence >= policy.min_figure_evidence


@dataclass(frozen=True)
class Calibration:
    """What a figure must reach in one case."""

    policy: CharacterPolicy
    rival: str | None = None
    """The context set that fits the character best."""
    rival_fit: float | None = None

    @classmethod
    def against(cls, context: Mapping[str, Sequence[Measured]], policy: CharacterPolicy) -> Calibration:
        """The context can only raise the threshold."""
        fits = {
            name: float(np.quantile([one.fit for one in figures], policy.context_quantile, method="nearest"))
            for name, figures in context.items()
        }
        rival = max(fits, key=fits.__getitem__, default=None)
        return cls(policy, rival, None if rival is None else fits[rival])

    @property
    def is_crowded(self) -> bool:
        """Whether figures that are not the character fit nearly as well as its own pictures."""
        return self.rival_fit is not None and self.rival_fit > self.policy.max_context_fit

    def needed(self, figure: Measured) -> float:
        above_context = 0 if self.rival_fit is None else self.rival_fit + self.policy.context_lead
        return max(least_fit(figure, self.policy), above_context)

    def appears(self, figure: Measured) -> bool:
        return figure.fit >= self.needed(figure)

    def is_clear(self, figure: Measured) -> bool:
        """Well above what is needed or, where that is already high, halfway from it to the plaintiff's own."""
        needed = self.needed(figure)
        return figure.fit >= needed + min(self.policy.clear_lead, (1 - needed) / 2)

    def decide_set(self, shots: Sequence[Sequence[Measured]]) -> CharacterReason:
        """Near-duplicates are in one shot, and count once. Among many pictures, a few pass by chance."""
        clear, passing = (sum(any(map(test, shot)) for shot in shots) for test in (self.is_clear, self.appears))
        if binom.sf(clear - 1, len(shots), self.policy.chance_of_clear) < self.policy.significance:
            return CharacterReason.CLEAR_APPEARANCE
        if binom.sf(passing - 1, len(shots), self.policy.chance_of_passing) < self.policy.significance:
            return CharacterReason.MANY_APPEARANCES
        return CharacterReason.WITHIN_CHANCE if passing else CharacterReason.NO_APPEARANCE
