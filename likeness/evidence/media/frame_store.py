"""Holds the frames of films, which may be more than fits in memory."""

import io
import threading
import weakref
from collections.abc import Callable
from functools import partial
from tempfile import SpooledTemporaryFile

IN_MEMORY = 512 * 1024**2


class FrameStore:
    """Holds bytes in memory, and past `IN_MEMORY` of them in an unnamed temporary file."""

    def __init__(self) -> None:
        self._file, self._lock = SpooledTemporaryFile(IN_MEMORY), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, data: bytes) -> Callable[[], bytes]:
        """Stores `data`, and returns a function that reads it back."""
        with self._lock:
            start = self._file.seek(0, io.SEEK_END)
            return partial(self._get, start, self._file.write(data))

    def _get(self, start: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(length)
