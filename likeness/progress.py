"""Loops that report how far they are, to whoever is listening."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

Listener = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""

WORKERS = min(8, os.cpu_count() or 1)
_SHORT_TURN = 1e-4
"""Seconds that a thread waits for the interpreter between its calls to a library, in place of five milliseconds."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Send the progress of everything run inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[T], stage: str, total: int) -> Iterator[T]:
    """A stage with no name is part of a larger one, and is not reported."""
    listener = _listener.get()
    if listener is None or not total or not stage:
        yield from items
        return
    listener(stage, 0, total)
    for done, item in enumerate(items, start=1):
        yield item
        listener(stage, done, total)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """One of a single step."""
    for _ in track([name], name, 1):
        yield


@contextmanager
def meanwhile(job: Callable[[T], object], items: Sequence[T]) -> Iterator[None]:
    """The idle cores run `job` on as many items as they can before the block ends. It is for filling a cache."""
    pool, interval = ThreadPoolExecutor(max(1, WORKERS - 1)), sys.getswitchinterval()
    sys.setswitchinterval(_SHORT_TURN)
    try:
        pool.map(job, items)
        yield
    finally:
        pool.shutdown(cancel_futures=True)
        sys.setswitchinterval(interval)


def each(job: Callable[[T], R], items: Sequence[T], stage: str, at_once: int = WORKERS) -> list[R]:
    """Run `job` on every item across the cores. The results keep the items' order."""
    pool = ThreadPoolExecutor(min(WORKERS, at_once))
    try:
        return list(track(pool.map(job, items), stage, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
