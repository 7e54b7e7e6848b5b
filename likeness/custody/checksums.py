"""`SHA256SUMS`, in the format that `sha256sum -c` reads."""

import re
from collections.abc import Mapping

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escaped: plain for plain, escaped in _ESCAPES.items()}
_LINE = re.compile(r"(\\?)([0-9a-f]{64})  (.+)")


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
