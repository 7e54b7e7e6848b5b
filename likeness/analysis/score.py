"""CSD-basic's score: the plaintiff's probability, from a head that never saw the accused set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from likeness.analysis.classifier import Head, fit, fitted_at_once, plaintiff_log_odds
from likeness.analysis.intervals import FOLDS, RESAMPLES, half_width, jackknife_variance, reference_half_width
from likeness.analysis.samples import Sample
from likeness.analysis.sources import MIN_SOURCES
from likeness.cache import Array
from likeness.findings.basis import Interval
from likeness.progress import each


@dataclass(frozen=True)
class Scores:
    images: Array
    image_intervals: Array
    mean: float
    interval: Interval | None


class Scorer:
    """The head, and copies of it trained without each fifth of the reference groups, for the intervals."""

    def __init__(self, reference: Sequence[Sample]) -> None:
        self.head = Head([sample.vectors for sample in reference])
        rows, labels = self.head.space.rows, self.head.labels
        fold_of = np.concatenate([sample.groups % FOLDS for sample in reference])

        def refit(fold: int) -> LogisticRegression:
            return fit(rows[fold_of != fold], labels[fold_of != fold])

        self._refits = each(refit, range(FOLDS), "Scoring", fitted_at_once([rows]))

    def score(self, sample: Sample) -> Scores:
        """The intervals are symmetric in log-odds."""
        rows = self.head.placed(sample.vectors)
        odds = plaintiff_log_odds(self.head.model, rows)
        refitted = np.stack([plaintiff_log_odds(model, rows) for model in self._refits])
        reach = reference_half_width(jackknife_variance(refitted))
        mean, interval = float(expit(odds).mean()), None
        if sample.group_count >= MIN_SOURCES:
            counts = sample.resampled(RESAMPLES, np.random.RandomState(0))[:, sample.groups]
            draws = _log_odds(counts @ expit(odds) / counts.sum(axis=1))
            width = half_width(draws, sample.group_count, jackknife_variance(_log_odds(expit(refitted).mean(axis=1))))
            interval = (min(mean, expit(_log_odds(mean) - width)), max(mean, expit(_log_odds(mean) + width)))
        return Scores(expit(odds), expit(np.column_stack([odds - reach, odds + reach])), mean, interval)


def _log_odds(probability: Array | float) -> Array:
    odds: Array = logit(np.clip(probability, 1e-9, 1 - 1e-9))
    return odds
