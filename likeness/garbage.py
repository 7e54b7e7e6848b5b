"""Keeps Python's garbage collector, and the C library's, out of the way of long jobs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 200_000
_LARGEST_BLOCK_KEPT = 31 * 2**20


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Importing the libraries and laying out pages make millions of objects that stay alive. At the usual threshold,
    a third of that time goes to searching them for garbage."""
    # glibc returns every block to the system until it has seen a larger one freed, and each new page is a fault.
    bytes(_LARGEST_BLOCK_KEPT)
    before = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
