"""A work: one picture of the case, hashed and decoded from the same bytes."""

import hashlib
import io
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from likeness._support import software
from likeness._support.arrays import Array
from likeness._support.cache import Cache, Entry, Key
from likeness._support.hashing import hash_file
from likeness.errors import IntakeError
from likeness.evidence.media.decode import decode
from likeness.evidence.media.errors import NotAnalysedError, NotAnImageError, UnreadableError
from likeness.evidence.media.frame_store import FrameStore
from likeness.evidence.media.pictures import pictures_in
from likeness.evidence.not_analysed import describe
from likeness.method.media import DEFAULT_MEDIA, MediaSpec
from likeness.records.basis import Region, reference
from likeness.records.codes import NotAnalysed

MAX_FILE_BYTES = 2 * 1024**3
KEPT_BYTES = 512 * 1024**2
_QUICKER_TO_DECODE = 64 * 1024
_MOST_NAMED = 10
_LARGE_FILE_BYTES = 256 * 1024**2

PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".gif", ".bmp", ".avif", ".heic", ".heif", ".jp2", ".pdf"),
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ogv", ".wmv", ".flv", ".mxf"),
    *(".mts", ".m2ts", ".vob", ".3gp"),
    *(".jfif", ".jpe", ".dng", ".nef", ".cr2", ".arw"),
}
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
_DECODING = (Path(__file__), Path(__file__).with_name("media"))
"""The code that turns bytes into pixels. A change to any of it makes a new cache key."""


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
    spec: MediaSpec = field(default=DEFAULT_MEDIA, repr=False)

    @property
    def ref(self) -> str:
        return reference(self.path, self.locator)

    @property
    def key(self) -> Key:
        """Identifies the pixels in the cache."""
        return *_key(self.sha256, self.region, self.spec), self.locator

    def pixels(self) -> Array:
        return self.pixels_at(self.spec.working_side) if self.kept is None else self.kept

    def pixels_at(self, longest: int) -> Array:
        """A still, decoded again up to that size. A page or a frame is kept only at the working size, and comes so."""
        if self.packed:
            return decode(self.packed(), spec=self.spec).pixels
        data = self.file.read_bytes()
        if hashlib.sha256(data).hexdigest() != self.sha256:
            raise IntakeError(f"{self.path} changed during the build. Close whatever writes to it, and build again.")
        return decode(data, self.region, longest, self.spec).pixels


@dataclass(frozen=True)
class PassedOver:
    """A file that is hashed and not analysed."""

    sha256: str
    code: NotAnalysed
    exclusion: str | None = None
    """The user's reason, for a file that `case.toml` excludes."""

    @property
    def reason(self) -> str:
        return describe(self.code, self.exclusion)


@dataclass(frozen=True)
class Problem:
    """A file that should be analysed and cannot be."""

    path: str
    cause: str
    """Completes a sentence that begins with the file's name, such as `is empty`."""
    remedy: str
    """A sentence with no full stop, so that the caller can add another remedy."""

    def __str__(self) -> str:
        return f"{self.path} {self.cause}. {self.remedy}"


def hash_only(path: str, file: Path, code: NotAnalysed, exclusion: str | None = None) -> PassedOver | Problem:
    try:
        return PassedOver(hash_file(file), code, exclusion)
    except OSError as error:
        return _unreadable(path, error)


def works_in(results: Iterable[list[Work] | PassedOver | Problem]) -> list[Work]:
    return [work for result in results if isinstance(result, list) for work in result]


def not_analysed_note(reasons: dict[str, str]) -> str:
    """Sentences to follow a refusal for lack of pictures. They name the first few files for each reason."""
    paths = defaultdict(list)
    for path, reason in reasons.items():
        paths[reason].append(path)
    note = ""
    for reason, some in paths.items():
        more = f" and {len(some) - _MOST_NAMED:,} more" if len(some) > _MOST_NAMED else ""
        note += f" Not analysed: {', '.join(some[:_MOST_NAMED])}{more}. {reason}"
    return note


def _unreadable(path: str, error: OSError) -> Problem:
    return Problem(path, f"cannot be read ({error.strerror})", "Check its permissions")


def _not_decoded(path: str, file: Path, data: bytes, error: NotAnImageError | UnreadableError) -> Problem | None:
    """None for a file that does not claim to be a picture.

    Text can begin as an image does ("BMW"), but every image and film has a zero byte.
    """
    is_named_as_picture = file.suffix.lower() in PICTURE_SUFFIXES
    if not is_named_as_picture and b"\0" not in data:
        return None
    if isinstance(error, UnreadableError):
        return Problem(path, error.cause, error.remedy)
    if is_named_as_picture or data.startswith(_SIGNATURES):
        return Problem(path, "is not a readable image, PDF or film" if data else "is empty", "Replace it")
    return None


class Reader:
    """Reads works, from several threads. It keeps their pixels while there is room, to spare a second decoding."""

    def __init__(self, cache: Cache, spec: MediaSpec = DEFAULT_MEDIA, room: int = KEPT_BYTES) -> None:
        self._cache = cache
        self._spec = spec
        self._room = room
        self._lock, self._one_large_file = threading.Lock(), threading.Lock()
        self._frames = FrameStore()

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
            return Problem(path, "is larger than 2 GiB", "Supply a smaller copy")
        return hash_only(path, file, NotAnalysed.TOO_LARGE)

    def _read(self, path: str, file: Path, region: Region | None) -> list[Work] | PassedOver | Problem:
        try:
            data = file.read_bytes()
        except OSError as error:
            return _unreadable(path, error)
        sha256 = hashlib.sha256(data).hexdigest()
        try:
            survey, kept = self._survey(data, _key(sha256, region, self._spec), region)
        except NotAnalysedError as error:
            return PassedOver(sha256, error.code)
        except (NotAnImageError, UnreadableError) as error:
            return _not_decoded(path, file, data, error) or PassedOver(sha256, NotAnalysed.NOT_A_PICTURE)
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
                packed=self._frames.put(survey[f"packed {at}"].tobytes()) if locator else None,
                spec=self._spec,
            )
            for at, locator in enumerate(locators)
        ]

    def _survey(self, data: bytes, key: Key, region: Region | None) -> tuple[Entry, Array | None]:
        """The locator, size and thumbnail of each picture, and a still's pixels if there is room for them.

        A frame or a page is slow to find again, so its pixels are stored with the rest, as a PNG.
        """
        if known := self._cache.get(key):
            return known, None
        rows, survey, still = [], {}, None
        for at, (locator, decoded) in enumerate(pictures_in(data, region, self._spec)):
            image = Image.fromarray(decoded.pixels)
            thumbnail = np.asarray(image.resize((self._spec.thumbnail_side,) * 2, Image.Resampling.BOX))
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


def _key(sha256: str, region: Region | None, spec: MediaSpec) -> Key:
    return sha256, region, spec.model_dump_json(), software.versions(*software.IMAGING), software.digest(*_DECODING)
