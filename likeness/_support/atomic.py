"""Files and folders that are there whole or not at all, whenever the program is stopped."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from shutil import rmtree

from likeness.errors import IntakeError


def require_new(place: Path) -> None:
    if os.path.lexists(place):
        raise IntakeError(f"{place} exists already. Move it away, or choose another name.")


@contextmanager
def writing(place: Path, *, scratch: Path | None = None, replace: bool = False) -> Iterator[Path]:
    """Yields a temporary path, in `scratch` or beside `place`, and renames it to `place` if the block succeeds."""
    if not replace:
        require_new(place)
    drafts = (scratch or place.parent) / f".{hashlib.sha256(os.fsencode(place.name)).hexdigest()[:16]}.part"
    try:
        with _emptied(drafts / uuid.uuid4().hex) as aside:
            yield aside / place.name
            if not replace:
                require_new(place)
            _move(aside / place.name, place)
        rmtree(drafts, ignore_errors=True)  # With what any killed run left of the same file.
    finally:
        with suppress(OSError):
            drafts.rmdir()


@contextmanager
def claiming(scratch: Path) -> Iterator[None]:
    """Locks the parent folder of `scratch` against other runs. The system releases the lock if this one is killed."""
    from filelock import FileLock, Timeout  # It imports asyncio, which `--help` should not wait for.

    if links := [place for place in (scratch, *scratch.glob("*")) if place.is_symlink()]:
        raise IntakeError(f"{links[0]} is a link, and may lead anywhere. Remove it.")
    try:
        scratch.mkdir(parents=True, exist_ok=True)
        lock = FileLock(scratch / "lock").acquire(blocking=False)
    except Timeout as error:
        raise IntakeError(f"Another run is writing to {scratch.parent}. Wait for it, or use another --out.") from error
    except OSError as error:
        raise IntakeError(f"{scratch.parent} cannot be written to ({error.strerror}). Use --out DIR.") from error
    with lock:
        yield


@dataclass(frozen=True)
class Draft:
    """Outputs that are to take the place of earlier ones."""

    folder: Path
    _spare: Path
    _moves: list[tuple[Path, Path]] = field(default_factory=list)

    def move(self, source: Path, target: Path) -> None:
        """A rename that `undo` reverses."""
        self._moves.append((source, target))
        _move(source, target)

    def discard(self, place: Path) -> None:
        """Takes `place` away. It is deleted only when the draft ends."""
        self.move(place, self._spare / str(len(self._moves)))

    def undo(self) -> None:
        for source, target in reversed(self._moves):
            if os.path.lexists(target):
                target.replace(source)


@contextmanager
def drafting(scratch: Path) -> Iterator[Draft]:
    """An empty draft in `scratch`, which the caller must be `claiming`. An error undoes every move of the draft."""
    with _emptied(scratch / "draft") as folder, _emptied(scratch / "spare") as spare:
        draft = Draft(folder, spare)
        try:
            yield draft
        except BaseException:
            draft.undo()
            raise


@contextmanager
def _emptied(folder: Path) -> Iterator[Path]:
    rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        rmtree(folder, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
