"""Error rates, with intervals that allow for trials sharing a plaintiff."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy.stats import binomtest

from likeness.records.method import Rate

DRAWS = 4000


def rate(outcomes: Iterable[tuple[str, bool]]) -> Rate:
    """From each trial's plaintiff and whether the event happened, the rate and its 95% interval.

    Trials that share a plaintiff are not independent, so whole plaintiffs are resampled. That gives no width when
    nothing or everything happened, so the interval is never narrower than Wilson's for independent trials.
    """
    totals: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for plaintiff, happened in outcomes:
        totals[plaintiff] += 1
        counts[plaintiff] += bool(happened)
    if not totals:
        return Rate(count=0, total=0, interval=(0, 1))
    table = np.array([(counts[name], totals[name]) for name in sorted(totals)])
    drawn = table[np.random.RandomState(0).randint(len(table), size=(DRAWS, len(table)))].sum(axis=1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    wilson = binomtest(counts.total(), totals.total()).proportion_ci(method="wilson")
    return Rate(count=counts.total(), total=totals.total(), interval=(min(low, wilson.low), max(high, wilson.high)))
