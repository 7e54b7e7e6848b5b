"""Marks on a record's fields, which say how `verify --recompute` compares them. A field with no mark must be equal."""

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class Tolerance:
    """How far each number in the field may differ."""

    always: float
    other_rounding: float = 0
    """A wider limit, for builds whose features are not the same to the bit."""


class Mark(Enum):
    BORDERLINE = auto()
    """A threshold decides it, so a few of its values may differ between builds whose features differ."""
    ILLUSTRATION = auto()
    """The best of many near ties, which no finding rests on. It is compared only between builds that round alike."""
    NOT_COMPARED = auto()
    """It describes the machine, or is only an illustration."""
    WORDED = auto()
    """Text that `report/wording/` writes from the codes and numbers beside it, and that is checked against those."""


BORDERLINE, ILLUSTRATION, NOT_COMPARED, WORDED = Mark

SET = Tolerance(0.02)
"""For a figure about a whole set."""
SET_INTERVAL = Tolerance(0.02, 0.05)
IMAGE = Tolerance(0.05)
"""For a figure about one image."""
SHARE = Tolerance(0.02, 0.1)
"""For a share of a set's images, which moves in steps."""
