"""Finds the vectors that are nearest a query: by brute force while that is fast, and then through faiss."""

from collections.abc import Callable

import numpy as np

from likeness._support.arrays import Array
from likeness.method.matching import RetrievalSpec

_ROWS_AT_ONCE = 2000


class Index:
    def __init__(self, row: Callable[[int], Array], count: int, spec: RetrievalSpec) -> None:
        """`row` gives each vector, at unit length. They are never all held at full precision."""

        def rows(chosen: Array) -> Array:
            return np.stack([row(at) for at in chosen.tolist()], dtype=np.float32)

        self._exact = rows(np.arange(count)) if count <= spec.exact_up_to else None
        if self._exact is not None:
            return
        import faiss

        lists = round(count**0.5 / 2)
        self._lists = faiss.index_factory(len(row(0)), f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
        self._lists.train(rows(np.random.RandomState(0).permutation(count)[: spec.training_rows_per_list * lists]))
        faiss.extract_index_ivf(self._lists).nprobe = spec.probed_lists
        for start in range(0, count, _ROWS_AT_ONCE):
            self._lists.add(rows(np.arange(start, min(start + _ROWS_AT_ONCE, count))))

    def nearest(self, query: Array, most: int) -> list[int]:
        if self._exact is not None:
            return ranked(self._exact @ query, most)
        return [int(at) for at in self._lists.search(query[None].astype(np.float32), most)[1][0] if at >= 0]


def ranked(scores: Array, most: int) -> list[int]:
    """The places of the highest scores, the earlier first among equals."""
    least = np.partition(scores, -most)[-most] if len(scores) > most else -np.inf
    places = np.flatnonzero(scores >= least)
    return [int(at) for at in places[np.argsort(-scores[places], kind="stable")[:most]]]
