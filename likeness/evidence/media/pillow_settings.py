"""Pillow's limits are process-wide. They are ours while a picture is decoded, and the host program's otherwise."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from PIL import Image, ImageFile, PngImagePlugin

from likeness.evidence.media.errors import MAX_PIXELS

MAX_TEXT_BYTES = 256 * 1024**2

_OURS = {
    (Image, "MAX_IMAGE_PIXELS"): MAX_PIXELS,
    # Importing WeasyPrint turns this on, and a truncated exhibit would then decode as partly black.
    (ImageFile, "LOAD_TRUNCATED_IMAGES"): False,
    # Editors write megabytes of XMP into a PNG, and Pillow allows one.
    (PngImagePlugin, "MAX_TEXT_CHUNK"): MAX_TEXT_BYTES,
    (PngImagePlugin, "MAX_TEXT_MEMORY"): MAX_TEXT_BYTES,
}


def _apply() -> ExitStack:
    """Applies our settings, and returns the stack whose closing restores the host's."""
    restore = ExitStack()
    for (module, name), value in _OURS.items():
        restore.callback(setattr, module, name, getattr(module, name))
        setattr(module, name, value)
    # Pillow warns of malformed tags, which viewers ignore. `catch_warnings` would undo other threads' filters too.
    warnings.filterwarnings("ignore", module=r"PIL\.(Image|\w+Plugin)$")
    restore.callback(_remove_filter, warnings.filters, warnings.filters[0])
    return restore


def _remove_filter(filters: Any, entry: object) -> None:
    with suppress(ValueError):
        filters.remove(entry)


class _Override:
    """The first thread to enter applies the settings, and the last to leave restores the host's."""

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._restore = _apply()
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._restore.close()


our_pillow_settings = _Override()
