"""Arrays kept on disk under a key that names everything they depend on."""

import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Entry = dict[str, Any]
Key = tuple[object, ...]


@dataclass(frozen=True)
class Cache:
    """With no folder, nothing is kept and nothing is found."""

    folder: Path | None = None

    def get(self, key: Key) -> Entry | None:
        if self.folder is None:
            return None
        try:
            with _file(self.folder, key).open("rb") as file, np.load(file, allow_pickle=False) as stored:
                return dict(stored)
        except OSError, ValueError, EOFError, BadZipFile, NotImplementedError, RuntimeError:
            return None  # Absent, or it failed the archive's checksum: either way it is computed again.

    def put(self, key: Key, entry: Entry) -> None:
        if self.folder is None:
            return
        file = _file(self.folder, key)
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{uuid.uuid4().hex}.part")
        try:
            with draft.open("wb") as stream:
                np.savez(stream, **entry)
            draft.replace(file)
        except OSError:
            draft.unlink(missing_ok=True)
            raise

    def fetch(self, key: Key, compute: Callable[[], Entry]) -> Entry:
        entry = self.get(key)
        if entry is None:
            entry = compute()
            self.put(key, entry)
        return entry


def _file(folder: Path, key: Key) -> Path:
    name = hashlib.sha256(ascii(key).encode()).hexdigest()
    return folder / name[:2] / f"{name}.npz"
