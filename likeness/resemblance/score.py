"""CSD-basic's score: the plaintiff's probability, from a head that never saw the accused set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness.method.resemblance import ResemblanceSpec
from likeness.records.basis import Interval
from likeness.resemblance.classifier import Head, fit, heads_at_once, plaintiff_log_odds
from likeness.resemblance.intervals import half_width, jackknife_variance, reference_half_width
from likeness.sets.embedded import EmbeddedSet


@dataclass(frozen=True)
class Scores:
    images: Array
    image_intervals: Array
    mean: float
    interval: Interval | None


class Scorer:
    """The head, and copies of it trained without each fold of the reference groups, for the intervals."""

    def __init__(self, reference: Sequence[EmbeddedSet], spec: ResemblanceSpec) -> None:
        self._sampling = spec.sampling
        self.head = Head([one.vectors for one in reference], spec.score)
        rows, labels = self.head.space.rows, self.head.labels
        fold_of = np.concatenate([one.groups % spec.sampling.folds for one in reference])

        def refit(fold: int) -> LogisticRegression:
            return fit(rows[fold_of != fold], labels[fold_of != fold], spec.score)

        self._refits = each(refit, range(spec.sampling.folds), "Scoring", heads_at_once([rows]))

    def score(self, accused: EmbeddedSet) -> Scores:
        """The intervals are symmetric in log-odds."""
        rows = self.head.coordinates(accused.vectors)
        odds = plaintiff_log_odds(self.head.model, rows)
        refitted = np.stack([plaintiff_log_odds(model, rows) for model in self._refits])
        reach = reference_half_width(jackknife_variance(refitted), self._sampling)
        mean, interval = float(expit(odds).mean()), None
        if accused.group_count >= self._sampling.folds:
            counts = accused.bootstrap(self._sampling.resamples)[:, accused.groups]
            draws = _log_odds(counts @ expit(odds) / counts.sum(axis=1))
            variance = jackknife_variance(_log_odds(expit(refitted).mean(axis=1)))
            width = half_width(draws, accused.group_count, variance, self._sampling)
            interval = (min(mean, expit(_log_odds(mean) - width)), max(mean, expit(_log_odds(mean) + width)))
        return Scores(expit(odds), expit(np.column_stack([odds - reach, odds + reach])), mean, interval)


def _log_odds(probability: Array | float) -> Array:
    odds: Array = logit(np.clip(probability, 1e-9, 1 - 1e-9))
    return odds
