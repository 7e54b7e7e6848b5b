"""The SHA-256 hashes of files."""

import hashlib
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

from likeness._support.parallel import each

UNREADABLE = "unreadable"
_RUNS = 100


def hash_file(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb", buffering=0) as stream:  # hashlib.file_digest clears a large buffer for each small file.
        while block := stream.read(2**18):
            digest.update(block)
    return digest.hexdigest()


def hash_files(files: Mapping[str, Path]) -> dict[str, str]:
    """A file that cannot be read has `UNREADABLE` for its hash."""

    def attempt(file: Path) -> str:
        try:
            return hash_file(file)
        except OSError:
            return UNREADABLE

    # Threads that each open small files only wait for one another, so they are given runs of them.
    found, size = [*files.values()], 1 + len(files) // _RUNS
    runs = each(lambda start: [*map(attempt, found[start : start + size])], range(0, len(found), size), "Hashing")
    return dict(zip(files, chain(*runs), strict=True))
