"""Finds the file names that would not survive being unpacked on Windows or macOS, or being listed in a manifest."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

_RULES = {
    r"\\": "has a backslash, with which Windows would unpack it in another folder, or outside the bundle",
    r'[<>:"|?*]': 'has one of the characters < > : " | ? *, which Windows does not allow',
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]": "has a line break or another unprintable character",
    r"^\s|[\s.]\Z": "begins with a space, or ends with a space or a dot, which Windows drops",
    r"^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\.|\Z)": "has a name that Windows reserves for a device",
    r"%0[AD]": "has %0A or %0D in its name, which BagIt tools read as a line break",
}


def name_problem(name: str) -> str | None:
    """Why a file or a folder cannot have this name on every system, or None if it can."""
    return next((why for pattern, why in _RULES.items() if re.search(pattern, name, re.IGNORECASE)), None)


def collision_key(name: str) -> str:
    """Equal for names that Windows or macOS takes for one: they ignore case, accents' encoding and invisible marks."""
    folded = unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())
    return "".join(character for character in folded if unicodedata.category(character) != "Cf")


def path_problems(paths: Iterable[str]) -> list[str]:
    """A sentence, with the remedy, for each file or folder in `paths` that another system would rename or merge."""
    entries = {entry for path in map(PurePosixPath, paths) for entry in (path, *path.parents[:-1])}
    problems, siblings = [], defaultdict(list)
    for entry in sorted(entries):
        siblings[entry.parent, collision_key(entry.name)].append(_shown(entry))
        if why := name_problem(entry.name):
            problems.append(f"{_shown(entry)} {why}. Rename it, and build again.")
    return problems + [
        f"{' and '.join(names)} differ only in letter case or in how their characters are encoded, so Windows or "
        "macOS would merge them. Rename all but one, and build again."
        for names in siblings.values()
        if len(names) > 1
    ]


def _shown(path: PurePosixPath) -> str:
    """Quoted, so that a space at the end shows, and with unprintable characters escaped."""
    return f"“{''.join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(path))}”"
