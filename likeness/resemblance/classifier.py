"""CSD-basic's head: a multinomial logistic regression on the frozen features."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from likeness._support.arrays import Array
from likeness.method.resemblance import ScoreSpec
from likeness.resemblance.scaling import RowSpace, Standardiser

_MAX_BYTES_FOR_HEADS = 2**30


@contextmanager
def fitting() -> Iterator[None]:
    """Entered once around a whole analysis, since neither setting is safe to change from several threads.

    Work is spread over the cores by task, and one BLAS thread for each keeps the rounding the same on any number of
    cores. The solver warns when float32 can find no better step, which is when it has converged.
    """
    with threadpool_limits(1, "blas"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?i).*line search", module=r"sklearn\.utils\.optimize|scipy\.optimize")
        yield


def fit(rows: Array, labels: Array, spec: ScoreSpec) -> LogisticRegression:
    """Each set weighs the same, so that no score reflects how many images a party chose to supply."""
    totals = np.bincount(labels)
    balanced = len(labels) / (len(totals) * totals[labels])
    model = LogisticRegression(alpha=1 / spec.inverse_penalty, solver="newton-cg", tol=spec.tolerance / len(labels))
    return model.fit(rows, labels, sample_weight=balanced)


def labels_of(sets: Sequence[Array]) -> Array:
    """The number of each row's set, with the sets laid end to end."""
    return np.repeat(np.arange(len(sets)), [len(rows) for rows in sets])


def heads_at_once(sets: Sequence[Array]) -> int:
    """How many heads may be trained together, since each has its own copy of the rows."""
    return 1 + _MAX_BYTES_FOR_HEADS // sum(rows.nbytes for rows in sets)


def plaintiff_log_odds(model: LogisticRegression, rows: Array) -> Array:
    logits: Array = model.decision_function(rows).astype(np.float64)
    odds: Array = -logits if logits.ndim == 1 else logits[:, 0] - logsumexp(logits[:, 1:], axis=1)
    return odds


class Head:
    """Tells the given sets apart. The first is the plaintiff's."""

    def __init__(self, sets: Sequence[Array], spec: ScoreSpec, kept: Array | None = None) -> None:
        """`kept` says which of all the sets' rows to train on. They are copied only once, to save memory."""
        labels = labels_of(sets)
        kept = np.ones(len(labels), bool) if kept is None else kept
        self.labels = labels[kept]
        rows = np.empty((len(self.labels), sets[0].shape[1]), sets[0].dtype)
        parts = np.split(rows, np.cumsum(np.bincount(self.labels))[:-1])
        for label, part in enumerate(parts):
            part[:] = sets[label][kept[labels == label]]
        self.standardise = Standardiser(parts)
        self.space = RowSpace(self.standardise(rows, out=rows))
        self.model = fit(self.space.rows, self.labels, spec)

    def coordinates(self, vectors: Array) -> Array:
        """The vectors as the model reads them."""
        return self.space.project(self.standardise(vectors))

    def probabilities(self, vectors: Array) -> Array:
        probabilities: Array = self.model.predict_proba(self.coordinates(vectors))
        return probabilities

    def log_odds(self, vectors: Array) -> Array:
        return plaintiff_log_odds(self.model, self.coordinates(vectors))

    @property
    def plaintiff_weights(self) -> Array:
        """What each raw feature adds to the plaintiff's logit, over the mean of the other sets'."""
        rows = self.model.coef_
        own = -rows[0] if len(rows) == 1 else rows[0] - rows[1:].mean(axis=0)
        weights: Array = self.space.feature_weights(own) * self.standardise.factors
        return weights
