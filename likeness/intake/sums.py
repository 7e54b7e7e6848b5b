"""The hashes of files, and `SHA256SUMS` in the format that `sha256sum -c` reads."""

import hashlib
import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

from likeness.progress import each

UNREADABLE = "unreadable"
_RUNS = 100
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escaped: plain for plain, escaped in _ESCAPES.items()}
_LINE = re.compile(r"(\\?)([0-9a-f]{64})  (.+)")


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


def format_sums(hashes: Mapping[str, str]) -> bytes:
    lines = []
    for path, sha256 in sorted(hashes.items()):
        name = path.translate(str.maketrans(_ESCAPES))
        mark = "" if name == path else "\\"
        lines.append(f"{mark}{sha256}  {name}\n")
    return "".join(lines).encode()


def parse_sums(data: bytes) -> dict[str, str]:
    """Each path's hash. Raises `ValueError` for a line that `format_sums` would not write."""
    hashes = {}
    for number, line in enumerate(data.decode(errors="replace").removesuffix("\n").split("\n"), start=1):
        parts = _LINE.fullmatch(line.removesuffix("\r"))
        if parts is None:
            raise ValueError(f"line {number} is not a hash and a path")
        mark, sha256, name = parts.groups()
        hashes[re.sub(r"\\[\\nr]", lambda escape: _UNESCAPES[escape[0]], name) if mark else name] = sha256
    return hashes
