"""The reasons for which a file gives no picture."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageCms

from likeness.evidence.not_analysed import describe
from likeness.records.codes import NotAnalysed

MAX_PIXELS = 250_000_000
MAX_PAGES = 2000

_TOO_LARGE = f"has more than {MAX_PIXELS // 10**6} million pixels", "Supply a smaller copy"
_DECODER_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError, ArithmeticError)


class NotAnImageError(Exception):
    """The bytes are in none of the formats that are read."""


class NotAnalysedError(Exception):
    """The file is sound, but not all of its pictures can be shown."""

    def __init__(self, code: NotAnalysed) -> None:
        super().__init__(describe(code))
        self.code = code


class UnreadableError(Exception):
    """The file is damaged, locked or past a limit. `cause` completes a sentence that begins with the file's name."""

    def __init__(self, cause: str, remedy: str = "Replace it") -> None:
        super().__init__(f"{cause}. {remedy}")
        self.cause, self.remedy = cause, remedy


def damaged(detail: object) -> UnreadableError:
    return UnreadableError(f"is damaged or ends early ({str(detail).strip()})")


def require_few_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableError(*_TOO_LARGE)


def require_few_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadableError(f"has more than {MAX_PAGES:,} pages", "Supply the pages in dispute")


@contextmanager
def explaining_faults() -> Iterator[None]:
    """Turns the imaging libraries' many exceptions into `UnreadableError`."""
    try:
        yield
    except Image.DecompressionBombError as error:
        raise UnreadableError(*_TOO_LARGE) from error
    except ImageCms.PyCMSError as error:
        raise UnreadableError(f"has a damaged colour profile ({error})") from error
    except (*_DECODER_ERRORS, struct.error, zlib.error) as error:
        if "MAX_TEXT" in str(error):
            raise UnreadableError("has too much embedded text", "Supply a copy without its metadata") from error
        raise damaged(error) from error
