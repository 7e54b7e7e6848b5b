"""Replaces the outputs of a case or a screening, and keeps the earlier ones in a history folder.

A file is deleted only if the new outputs or the history hold the same bytes under the same name. So whatever a person
signed, annotated or added is kept.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from likeness._support.atomic import Draft
from likeness._support.hashing import UNREADABLE, hash_files
from likeness._support.progress import reporting_to
from likeness.custody.checksums import format_sums
from likeness.errors import IntakeError
from likeness.evidence import layout

NAME_LENGTH = 16
"""How many characters of a hash name a folder in the history."""
WHOLE_FOLDER = ("",)


@dataclass(frozen=True)
class Outputs:
    """Files and folders that are published together, with their hashes."""

    folder: Path
    parts: dict[str, dict[str, str]]
    """For each part that exists, by its path from `folder`: the hash of each of its files, by the same kind of path."""

    @classmethod
    def read(cls, folder: Path, parts: Sequence[str] = WHOLE_FOLDER) -> Outputs:
        """Hashes those of `parts` that exist. They are moved in this order."""
        return cls(folder, {part: _hash_part(folder, part) for part in parts if os.path.lexists(folder / part)})

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {path: sha256 for files in self.parts.values() for path, sha256 in files.items()}

    @property
    def digest(self) -> str:
        """One hash of every name and every file."""
        return hashlib.sha256(format_sums(self.hashes)).hexdigest()

    def holds(self, other: Outputs, part: str) -> bool:
        """Whether these have an exact copy of a part of `other`. A link or an unreadable file equals nothing."""
        return self.parts.get(part) == other.parts[part] and UNREADABLE not in other.parts[part].values()


def publish(draft: Draft, new: Outputs, earlier: Outputs, archive_at: Path) -> None:
    """Moves `new` to the folder of `earlier`, which are archived unless `new` has an exact copy of every part."""
    if not all(new.holds(earlier, part) for part in earlier.parts):
        archive(draft, earlier, archive_at)
        earlier = Outputs(earlier.folder, {})
    for part in new.parts:
        if part not in earlier.parts:
            draft.move(new.folder / part, earlier.folder / part)


def archive(draft: Draft, outputs: Outputs, place: Path) -> None:
    """Moves `outputs` to `place` in the history or, if it holds other versions of them, to `place-2`, and so on."""
    if place.parent.is_symlink() or place.parent.is_file():
        raise IntakeError(f"{place.parent} is in the way of the history's folder. Move it, or use another --out.")
    for number in count(1):
        folder = place.with_name(f"{place.name}-{number}") if number > 1 else place
        if folder.is_symlink() or folder.is_file():
            continue
        archived = Outputs.read(folder, [*outputs.parts])
        if all(archived.holds(outputs, part) for part in archived.parts):
            break
    for part in outputs.parts:
        if part in archived.parts:
            draft.discard(outputs.folder / part)
        else:
            draft.move(outputs.folder / part, folder / part)


def _hash_part(folder: Path, part: str) -> dict[str, str]:
    place = folder / part
    if place.is_symlink() or not (place.is_dir() or place.is_file()):
        return {part: UNREADABLE}
    with reporting_to(None):
        if place.is_file():
            return hash_files({part: place})
        listing = layout.list_files(place, ignored=set())
        hashes = hash_files(listing.files) | dict.fromkeys(listing.problems, UNREADABLE)
    return {f"{part}/{path}" if part else path: sha256 for path, sha256 in hashes.items()}
