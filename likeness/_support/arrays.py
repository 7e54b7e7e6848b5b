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


def cut_out(picture: Array, box: Sequence[float]) -> Array:
    """The part of a picture within a box of fractions. Past its edges, it takes the usual colour of its border."""
    size = np.array(picture.shape[1::-1])
    start = np.round(np.array(box[:2]) * size).astype(int)
    stop = np.maximum(np.round(np.array(box[2:]) * size).astype(int), start + 1)
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    part = np.full((*(stop - start)[::-1], 3), np.median(border, axis=0), np.uint8)
    (left, top), (right, bottom) = start.clip(0, size), stop.clip(0, size)
    x, y = np.maximum(-start, 0)
    part[y : y + bottom - top, x : x + right - left] = picture[top:bottom, left:right]
    return part
