"""The array type, and operations on arrays that several packages need."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def unit(rows: Array) -> Array:
    """Each row, scaled to length 1."""
    units: Array = rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-12)
    return units


def pixel_change(before: Sequence[Array], after: Sequence[Array]) -> float:
    """The mean absolute difference between paired 8-bit pictures, from 0 to 1."""
    return float(np.mean([np.abs(a.astype(np.int16) - b).mean() for a, b in zip(before, after, strict=True)])) / 255
