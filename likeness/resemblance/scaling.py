"""Changes of coordinates that are applied to the features before they are compared."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from likeness._support.arrays import Array


class Standardiser:
    """Standardises each feature on some sets, each with the same weight, so that a typical row has length 1."""

    def __init__(self, sets: Sequence[Array]) -> None:
        means = np.stack([vectors.mean(axis=0) for vectors in sets])
        variance = np.mean([vectors.var(axis=0) for vectors in sets], axis=0) + means.var(axis=0)
        floor = 1e-3 * np.median(variance) + 1e-8
        self._centre = means.mean(axis=0)
        self.factors = (1 / np.sqrt((variance + floor) * len(variance))).astype(np.float32)

    def __call__(self, vectors: Array, out: Array | None = None) -> Array:
        scaled: Array = np.subtract(vectors, self._centre, out=out)
        scaled *= self.factors
        return scaled


class RowSpace:
    """Coordinates in the space that some rows span.

    Every product with a row is kept, so a linear model gives the same answers there, and with far fewer works than
    features it is fitted several times faster.
    """

    def __init__(self, rows: Array) -> None:
        self._spanning = rows
        self.rows = rows
        if 2 * len(rows) < rows.shape[1]:
            products = (rows @ rows.T).astype(np.float64) + 1e-3 * np.eye(len(rows))
            self.rows = np.ascontiguousarray(linalg.cholesky(products, lower=True), np.float32)

    def project(self, others: Array) -> Array:
        """Other rows, in these coordinates."""
        if self.rows is self._spanning:
            return others
        result: Array = linalg.solve_triangular(self.rows, self._spanning @ others.T, lower=True).T
        return result

    def feature_weights(self, weights: Array) -> Array:
        """A linear model's weights on these coordinates, as weights on the features."""
        if self.rows is self._spanning:
            return weights
        result: Array = linalg.solve_triangular(self.rows, weights, lower=True, trans="T") @ self._spanning
        return result
