"""What every matcher offers, and what it returns. `search.py` lists the matchers."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from likeness._support.arrays import Array
from likeness.matching.picture import Picture
from likeness.records.codes import Grade


@dataclass(frozen=True)
class Hit:
    """A pair that a matcher accepts. Every position is a fraction of its picture's width and height."""

    grade: Grade
    strength: float
    """From 0 to 1, in the matcher's own measure."""
    transform: Array
    """3 by 3, from the original to the copy."""
    mirrored: bool
    region: Array
    """The outline of the part that agrees, in the original."""
    agreeing: Array
    """The centre of each square or patch that agrees, in the copy."""
    links: Array = field(default_factory=lambda: np.zeros((0, 4)))
    """Points that were really matched, if any: x and y in the original, then in the copy."""


class Matcher(Protocol):
    """One way to tell that an image follows a particular work."""

    grade: Grade
    finds_several: bool
    """Whether an image may have several originals, as a collage has. Otherwise only the best is kept."""

    def compare(self, original: Picture, copy: Picture) -> Hit | None: ...

    def rank(self, hit: Hit) -> float:
        """Higher for the better of two of its own hits."""

    def explains(self, earlier: Hit, hit: Hit, share: float) -> bool:
        """Whether `earlier` accounts for that share of `hit`. Both are its own hits on one accused image."""
