"""Loops that are spread over the cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from likeness._support.progress import track

WORKERS = min(8, os.cpu_count() or 1)


@contextmanager
def in_background[T](job: Callable[[T], object], items: Sequence[T]) -> Iterator[None]:
    """The idle cores run `job` on as many items as they can before the block ends. It is for filling a cache."""
    pool = ThreadPoolExecutor(max(1, WORKERS - 1))
    try:
        pool.map(job, items)
        yield
    finally:
        pool.shutdown(cancel_futures=True)


def each[T, R](job: Callable[[T], R], items: Sequence[T], stage: str, at_once: int = WORKERS) -> list[R]:
    """Run `job` on every item across the cores. The results keep the items' order."""
    pool = ThreadPoolExecutor(min(WORKERS, at_once))
    try:
        return list(track(pool.map(job, items), stage, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
