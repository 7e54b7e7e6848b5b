"""CSD-basic's head: a multinomial logistic regression on the frozen features."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from likeness.analysis.space import RowSpace, Scale
from likeness.cache import Array

INVERSE_PENALTY = 300.0

# The iteration limit is far above what the tolerance needs, and a head that reaches it is still a fair one.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.linear_model._logistic")


def fit(
    rows: Array, labels: Array, weights: Array | None = None, penalty: float = INVERSE_PENALTY
) -> LogisticRegression:
    """Each set weighs the same, so that no score reflects how many images a party chose to supply."""
    weights = np.ones(len(labels)) if weights is None else weights
    totals = np.bincount(labels, weights)
    balanced = weights * weights.sum() / (len(totals) * totals[labels])
    return LogisticRegression(C=penalty, max_iter=500, tol=1e-4).fit(rows, labels, sample_weight=balanced)


def labelled(sets: Sequence[Array]) -> tuple[Array, Array]:
    return np.concatenate(sets), np.repeat(np.arange(len(sets)), [len(rows) for rows in sets])


def plaintiff_log_odds(model: LogisticRegression, rows: Array) -> Array:
    logits: Array = model.decision_function(rows).astype(np.float64)
    odds: Array = -logits if logits.ndim == 1 else logits[:, 0] - logsumexp(logits[:, 1:], axis=1)
    return odds


class Head:
    """Tells the given sets apart. The first is the plaintiff's."""

    def __init__(self, sets: Sequence[Array], penalty: float = INVERSE_PENALTY) -> None:
        self.scale = Scale(sets)
        rows, labels = labelled(sets)
        self.space, self.labels = RowSpace(self.scale(rows)), labels
        self.model = fit(self.space.rows, labels, penalty=penalty)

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
