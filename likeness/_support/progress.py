"""Loops that report how far they are, to whoever is listening."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Report the progress of everything that is run inside the block.

    Args:
        listener: Called as `listener(stage, done, total)`. With None, nothing is reported.

    Returns:
        A context manager. Whatever the listener raises stops the work.
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track[T](items: Iterable[T], stage: str, total: int) -> Iterator[T]:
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
    """Reports the block as a stage of one step."""
    for _ in track([name], name, 1):
        yield
