"""The fitted numbers that ship with the program. `scripts/fit_bank.py` makes them, and they hold no picture."""

import hashlib
import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from likeness._support.arrays import Array, unit
from likeness.errors import SetupError

FILE = Path(__file__).with_name("bank.npz")


@dataclass(frozen=True, eq=False)
class Coding:
    """How the network's output is turned into `Patches`."""

    position_means: Array
    """The mean patch at each place of the grid. It says where a patch lies, and nothing of what it shows."""
    figure_probe: Array
    """A linear classifier of figure against ground, with its intercept last."""
    centre: Array
    projection: Array
    """The mean and the principal axes of patches that lie on figures, less what blur changes."""
    manner_centre: Array
    manner_whitening: Array
    """Likewise for the class token, which at this depth describes the medium and the hand more than the subject."""


@dataclass(frozen=True, eq=False)
class Bank:
    """Figures that are nobody's asserted character. They show how well a stranger can fit one by chance."""

    coding: Coding
    figures: list[Array]
    """The patches that lie on each."""
    places: list[Array]
    """Where in its grid each of those lies."""
    manners: Array
    moments: Array
    """The second moments of the patches of whole pictures, with a constant 1 as their last feature."""


@cache
def load_bank(sha256: str) -> Bank:
    data = FILE.read_bytes()
    if hashlib.sha256(data).hexdigest() != sha256:
        raise SetupError(f"{FILE} is not the file with which the error rates were measured. Install likeness again.")
    with np.load(io.BytesIO(data), allow_pickle=False) as stored:
        counts, arrays = stored["counts"], {name: stored[name].astype(np.float32) for name in stored}
    return Bank(
        coding=Coding(**{name: arrays[name] for name in Coding.__dataclass_fields__}),
        figures=np.split(unit(arrays["patches"]), np.cumsum(counts)[:-1]),
        places=np.split(arrays["places"].astype(int), np.cumsum(counts)[:-1]),
        manners=unit(arrays["manners"]),
        moments=arrays["moments"],
    )
