"""CSD-basic's score: the plaintiff's probability, from a head that never saw the accused set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression

from likeness.analysis.classifier import Head, fit, fitted_at_once, plaintiff_log_odds
from likeness.analysis.samples import Sample
from likeness.analysis.sources import MIN_SOURCES
from likeness.cache import Array
from likeness.findings.basis import Interval
from likeness.progress import each

REFITS = 20
DRAWS = 2000


@dataclass(frozen=True)
class Scores:
    images: Array
    image_intervals: Array
    mean: float
    interval: Interval | None


class Scorer:
    """The head, and copies of it trained on resampled reference sources, which show how far a score could move."""

    def __init__(self, reference: Sequence[Sample], seed: int) -> None:
        self.head = Head([sample.vectors for sample in reference])
        self._seed = seed
        rows, labels = self.head.space.rows, self.head.labels
        random = np.random.RandomState(seed)
        counts = np.hstack([sample.resampled(REFITS, random)[:, sample.groups] for sample in reference])

        def refit(count: Array) -> LogisticRegression:
            return fit(rows[count > 0], labels[count > 0], count[count > 0])

        self._refits = each(refit, list(counts), "Scoring", fitted_at_once([rows]))

    def score(self, sample: Sample) -> Scores:
        rows = self.head.placed(sample.vectors)
        odds = plaintiff_log_odds(self.head.model, rows)
        refitted = np.stack([plaintiff_log_odds(model, rows) for model in self._refits])
        swings = refitted - refitted.mean(axis=0)
        reach = student.ppf(0.975, REFITS - 1) * swings.std(axis=0, ddof=1)
        mean = float(expit(odds).mean())
        interval = None
        if sample.group_count >= MIN_SOURCES:
            counts = sample.resampled(DRAWS, np.random.RandomState(self._seed))[:, sample.groups]
            means = (counts * expit(odds + swings)[np.arange(DRAWS) % REFITS]).sum(axis=1) / counts.sum(axis=1)
            low, high = np.quantile(means, [0.025, 0.975])
            interval = (min(low, mean), max(high, mean))
        return Scores(expit(odds), expit(np.column_stack([odds - reach, odds + reach])), mean, interval)
