"""CSD-basic's head: a multinomial logistic regression on the frozen features."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from likeness.analysis.space import RowSpace, Scale
from likeness.cache import Array

INVERSE_PENALTY = 300.0
_MEMORY_FOR_HEADS = 2**30
_TOLERANCE = 0.01
"""On the summed gradient. scikit-learn's is on the mean, where its default stops so far short on a large case that an
image's score would depend on the last bits of the features."""


@contextmanager
def fitting() -> Iterator[None]:
    """Entered once around a whole analysis, since neither setting is safe to change from several threads.

    Work is spread over the cores by task, and one BLAS thread for each keeps the rounding the same on any number of
    cores. The solver warns when float32 can find no better step, which is when it has converged.
    """
    with threadpool_limits(1, "blas"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?i).*line search", module=r"sklearn\.utils\.optimize|scipy\.optimize")
        yield


def fit(rows: Array, labels: Array, penalty: float = INVERSE_PENALTY) -> LogisticRegression:
    """Each set weighs the same, so that no score reflects how many images a party chose to supply."""
    totals = np.bincount(labels)
    balanced = len(labels) / (len(totals) * totals[labels])
    model = LogisticRegression(C=penalty, solver="newton-cg", tol=_TOLERANCE / len(labels))
    return model.fit(rows, labels, sample_weight=balanced)


def labels_of(sets: Sequence[Array]) -> Array:
    """The number of each row's set, with the sets laid end to end."""
    return np.repeat(np.arange(len(sets)), [len(rows) for rows in sets])


def fitted_at_once(sets: Sequence[Array]) -> int:
    """How many heads may be trained together, since each has its own copy of the rows."""
    return 1 + _MEMORY_FOR_HEADS // sum(rows.nbytes for rows in sets)


def plaintiff_log_odds(model: LogisticRegression, rows: Array) -> Array:
    logits: Array = model.decision_function(rows).astype(np.float64)
    odds: Array = -logits if logits.ndim == 1 else logits[:, 0] - logsumexp(logits[:, 1:], axis=1)
    return odds


class Head:
    """Tells the given sets apart. The first is the plaintiff's."""

    def __init__(self, sets: Sequence[Array], kept: Array | None = None, penalty: float = INVERSE_PENALTY) -> None:
        """`kept` says which of all the sets' rows to train on. They are copied only once, for a large case's sake."""
        labels = labels_of(sets)
        kept = np.ones(len(labels), bool) if kept is None else kept
        self.labels = labels[kept]
        rows = np.empty((len(self.labels), sets[0].shape[1]), sets[0].dtype)
        parts = np.split(rows, np.cumsum(np.bincount(self.labels))[:-1])
        for label, part in enumerate(parts):
            part[:] = sets[label][kept[labels == label]]
        self.scale = Scale(parts)
        self.space = RowSpace(self.scale(rows, out=rows))
        self.model = fit(self.space.rows, self.labels, penalty=penalty)

    def placed(self, vectors: Array) -> Array:
        """In the coordinates that the model reads."""
        return self.space.carry(self.scale(vectors))

    def probabilities(self, vectors: Array) -> Array:
        probabilities: Array = self.model.predict_proba(self.placed(vectors))
        return probabilities

    def log_odds(self, vectors: Array) -> Array:
        return plaintiff_log_odds(self.model, self.placed(vectors))

    @property
    def plaintiff_weights(self) -> Array:
        """What each raw feature adds to the plaintiff's logit, over the mean of the other sets'."""
        rows = self.model.coef_
        own = -rows[0] if len(rows) == 1 else rows[0] - rows[1:].mean(axis=0)
        weights: Array = self.space.carry_back(own) * self.scale.factors
        return weights
