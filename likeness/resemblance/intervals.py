"""Intervals that allow for two sources of chance: which accused works, and which reference works, were given."""

import numpy as np
from scipy.stats import t as student

from likeness._support.arrays import Array
from likeness.method.resemblance import SamplingSpec


def jackknife_variance(estimates: Array) -> Array:
    """The variance due to the reference works, from one row of estimates for each fold that was left out."""
    variance: Array = (len(estimates) - 1) * np.var(estimates, axis=0)
    return variance


def half_width(draws: Array, groups: int, reference_variance: Array, spec: SamplingSpec) -> Array:
    """Student's interval on the sum of two variances, with Welch's degrees of freedom.

    `draws` has a row for each bootstrap resample of the accused set's `groups`.
    """
    own = draws.var(axis=0) * groups / (groups - 1)
    total = (own + reference_variance).clip(1e-12)
    freedom = total**2 / (own**2 / (groups - 1) + reference_variance**2 / (spec.folds - 1)).clip(1e-24)
    width: Array = student.ppf((1 + spec.confidence) / 2, freedom) * np.sqrt(total)
    return width


def reference_half_width(reference_variance: Array, spec: SamplingSpec) -> Array:
    """For a single image, which only the reference works can move."""
    width: Array = student.ppf((1 + spec.confidence) / 2, spec.folds - 1) * np.sqrt(reference_variance)
    return width
