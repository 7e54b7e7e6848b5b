"""Settings of the whole process that make long jobs faster. The command line makes them, and the library never does."""

import gc
import logging
import sys

_NEW_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_LARGEST_BLOCK_KEPT = 31 * 2**20
_SWITCH_SECONDS = 1e-4


def tune_process() -> None:
    # Imports and page layout make millions of objects that stay alive. Scanning them takes a third of the time.
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
    # glibc returns every block to the system until it has seen a larger one freed, and each new page is a fault.
    bytes(_LARGEST_BLOCK_KEPT)
    # A thread that calls a library many times would otherwise wait five milliseconds for the interpreter after each.
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Nothing is compiled, and torch would import its compiler all the same, which then complains at every exit.
    sys.modules["triton"] = None  # type: ignore[assignment]
    logging.getLogger("torch.utils.flop_counter").setLevel(logging.ERROR)
