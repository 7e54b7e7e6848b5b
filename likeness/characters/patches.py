"""A picture as a grid of patches: what each one shows, and whether it lies on a figure or on the ground."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from likeness._support import arrays, software
from likeness._support.arrays import Array, unit
from likeness._support.cache import Entry
from likeness.characters.bank import Coding
from likeness.features.extractors import FeatureExtractor, Reduction
from likeness.features.views import View


@dataclass(frozen=True, eq=False)
class Patches:
    codes: Array
    """A row of small integers for each patch, row by row of the grid."""
    log_odds: Array
    """That each patch lies on a figure."""
    manner: Array
    """A unit vector for the medium and the hand."""

    @property
    def features(self) -> Array:
        return unit(self.codes.astype(np.float32))

    @property
    def figure_evidence(self) -> float:
        """The log-odds at the place that is most like a figure."""
        return float(smoothed(self.log_odds, 0.7).max())

    @property
    def on_figure(self) -> Array:
        """From 0 to 1. Where nothing is plainly a figure, as in a soft painting, whatever is most like one counts."""
        shares: Array = expit(1.5 * (self.log_odds - min(0.0, self.figure_evidence - 2.5)))
        return shares

    @property
    def searched(self) -> Array:
        """The rows of the patches among which a trait may be found."""
        return np.flatnonzero(self.on_figure > 0.3)

    @property
    def searched_features(self) -> Array:
        return unit(self.codes[self.searched].astype(np.float32))


@dataclass(frozen=True)
class PatchReader:
    extractor: FeatureExtractor
    coding: Coding
    coding_key: str
    """Names the coding in the cache."""

    def read(self, views: Sequence[View], stage: str = "") -> list[Patches]:
        reduction = Reduction(
            (self.coding_key, software.digest(Path(__file__), Path(arrays.__file__))), partial(encode, self.coding)
        )
        return [Patches(**entry) for entry in self.extractor.embed_reduced(views, reduction, stage)]


def encode(coding: Coding, features: Entry) -> Entry:
    """The fields of `Patches`, from the backbone's output for one picture."""
    patches = features["patches"].astype(np.float32)
    projected = unit((unit(patches - coding.position_means) - coding.centre) @ coding.projection)
    return {
        "codes": np.round(127 * projected).astype(np.int8),
        "log_odds": unit(patches) @ coding.figure_probe[:-1] + coding.figure_probe[-1],
        "manner": unit((class_token(features) - coding.manner_centre) @ coding.manner_whitening),
    }


def class_token(features: Entry) -> Array:
    return unit(np.split(features["vector"], 2)[1])


def smoothed(values: Array, patches: float) -> Array:
    """One value for each patch, as a square grid that is blurred over so many patches."""
    grid: Array = gaussian_filter(values.reshape(math.isqrt(values.size), -1), patches, mode="nearest")
    return grid


def recurrence_of(matches: Array, share: float) -> Array:
    """From each patch's best match in other pictures (rows), how well it is matched in that share of them.

    Its very best matches are left out. A prop is matched perfectly in the pictures of its own scene, and in no others.
    """
    ranked, count = np.sort(matches, axis=0)[::-1], max(1, round(share * len(matches)))
    mean: Array = ranked[count // 2 : count].mean(axis=0)
    return mean


def best_matches(queries: Array, figures: Sequence[Array]) -> Array:
    """For each figure (rows) and each queried patch (columns), the cosine of the figure's most similar patch."""
    return np.array([(figure @ queries.T).max(axis=0) for figure in figures]).reshape(len(figures), len(queries))
