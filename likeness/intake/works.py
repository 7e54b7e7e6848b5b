"""A work: one picture of the case, hashed and decoded from the same bytes."""

import hashlib
import io
import threading
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from likeness import software
from likeness.cache import Array, Cache, Entry, Key
from likeness.errors import IntakeError
from likeness.findings.basis import Region, reference
from likeness.intake.decode import WORKING_SIDE, NotAnImageError, UnreadableError, decode
from likeness.intake.pictures import pictures_in
from likeness.intake.shelf import Shelf
from likeness.intake.sums import hash_file

MAX_FILE_BYTES = 2 * 1024**3
THUMBNAIL_SIDE = 64
KEPT_BYTES = 512 * 1024**2
_QUICKER_TO_DECODE = 64 * 1024
_LARGE_FILE_BYTES = 256 * 1024**2

PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".gif", ".bmp", ".avif", ".heic", ".heif", ".jp2", ".pdf"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ogv", ".wmv", ".flv", ".mxf"),
    *(".mts", ".m2ts", ".vob", ".3gp"),
}
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
_DECODING = [Path(__file__).with_stem(name) for name in ("works", "pictures", "decode", "films", "pages")]


@dataclass(frozen=True, eq=False)
class Work:
    path: str
    locator: str | None
    file: Path
    sha256: str
    region: Region | None
    size: tuple[int, int]
    file_bytes: int
    quantisation: float
    thumbnail: Array = field(repr=False)
    kept: Array | None = field(repr=False)
    """A still's pixels, while there was room for them."""
    packed: Callable[[], bytes] | None = field(repr=False)
    """Gives a frame or a page as a PNG."""

    @property
    def ref(self) -> str:
        return reference(self.path, self.locator)

    @property
    def key(self) -> Key:
        """Names the pixels, for the cache."""
        return *_key(self.sha256, self.region), self.locator

    def pixels(self) -> Array:
        return self.pixels_at(WORKING_SIDE) if self.kept is None else self.kept

    def pixels_at(self, longest: int) -> Array:
        if self.packed:
            return decode(self.packed()).pixels
        data = self.file.read_bytes()
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise IntakeError(f"{self.path} changed during the build. Close whatever writes to it, and build again.")
        return decode(data, self.region, longest).pixels


@dataclass(frozen=True)
class PassedOver:
    """A file that is hashed and not analysed."""

    sha256: str
    reason: str


Problem = str
"""What is wrong with a file, and the remedy, to which the caller may add another."""


def passed(path: str, file: Path, reason: str) -> PassedOver | Problem:
    try:
        return PassedOver(hash_file(file), reason)
    except OSError as error:
        return _unreadable(path, error)


def works_in(results: Iterable[list[Work] | PassedOver | Problem]) -> list[Work]:
    return [work for result in results if isinstance(result, list) for work in result]


def _unreadable(path: str, error: OSError) -> Problem:
    return f"{path} cannot be read ({error.strerror}). Check its permissions"


class Reader:
    """Reads works, from several threads. It keeps their pixels while there is room, to spare a second decoding."""

    def __init__(self, cache: Cache, room: int = KEPT_BYTES) -> None:
        self._cache = cache
        self._room = room
        self._lock, self._one_large_file = threading.Lock(), threading.Lock()
        self._shelf = Shelf()

    def read(self, path: str, file: Path, region: Region | None = None) -> list[Work] | PassedOver | Problem:
        """A work for a still image, for each page of a document, or for each shot of a film."""
        try:
            size = file.stat().st_size
        except OSError as error:
            return _unreadable(path, error)
        if size <= MAX_FILE_BYTES:
            with self._one_large_file if size > _LARGE_FILE_BYTES else nullcontext():
                return self._read(path, file, region)
        if file.suffix.lower() in PICTURE_SUFFIXES:
            return f"{path} is larger than 2 GiB. Supply a smaller copy"
        return passed(path, file, "Larger than 2 GiB, and not named as an image, a PDF or a film.")

    def _read(self, path: str, file: Path, region: Region | None) -> list[Work] | PassedOver | Problem:
        try:
            data = file.read_bytes()
        except OSError as error:
            return _unreadable(path, error)
        sha256 = hashlib.sha256(data).hexdigest()
        try:
            survey, kept = self._survey(data, _key(sha256, region), region)
        except NotAnImageError:
            if file.suffix.lower() in PICTURE_SUFFIXES or data.startswith(_SIGNATURES):
                return f"{path} {'is not a readable image, PDF or film' if data else 'is empty'}. Replace it"
            return PassedOver(sha256, "Not an image, a PDF or a film in a format that is read.")
        except UnreadableError as error:
            return f"{path} {error}"
        locators = survey["locators"].tolist()
        return [
            Work(
                path=path,
                locator=locator or None,
                file=file,
                sha256=sha256,
                region=region,
                size=tuple(survey["sizes"][at].tolist()),
                file_bytes=max(1, len(data) // len(locators)),
                quantisation=float(survey["steps"][at]),
                thumbnail=survey["thumbnails"][at],
                kept=kept,
                packed=self._shelf.put(survey[f"packed {at}"].tobytes()) if locator else None,
            )
            for at, locator in enumerate(locators)
        ]

    def _survey(self, data: bytes, key: Key, region: Region | None) -> tuple[Entry, Array | None]:
        """A frame or a page is slow to find again, so its pixels are packed into the survey."""
        if known := self._cache.get(key):
            return known, None
        rows, survey, still = [], {}, None
        for at, (locator, decoded) in enumerate(pictures_in(data, region)):
            image = Image.fromarray(decoded.pixels)
            thumbnail = np.asarray(image.resize((THUMBNAIL_SIDE,) * 2, Image.Resampling.BOX))
            rows.append((locator or "", decoded.size, decoded.quantisation, thumbnail))
            if locator:
                image.save(packed := io.BytesIO(), "PNG", compress_level=1)
                survey[f"packed {at}"] = np.frombuffer(packed.getvalue(), np.uint8)
            else:
                still = decoded.pixels
        columns = map(np.array, zip(*rows, strict=True))
        survey |= dict(zip(("locators", "sizes", "steps", "thumbnails"), columns, strict=True))
        if still is None or len(data) > _QUICKER_TO_DECODE:
            self._cache.put(key, survey)
        with self._lock:
            self._room -= 0 if still is None else still.nbytes
            return survey, still if self._room >= 0 else None


def _key(sha256: str, region: Region | None) -> Key:
    return sha256, region, software.versions(*software.IMAGING), software.digest(*_DECODING)
