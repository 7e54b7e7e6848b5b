"""Tells whether a value under `[expert]` is the expert's own words or the path of a file that holds them."""

import re
from collections.abc import Iterable

from likeness.evidence.exhibits.exhibit_list import fold

_DOCUMENT = re.compile(r"\.(te?xt|md|markdown|rst|tex|doc[xm]?|dotx?|pdf|rtf|odt|pages|wpd|html?|xlsx?|csv)$")
_ROOTED = re.compile(r"(\.{0,2}|~|[a-z]:|file:|experts?)/\S")
_IN_A_FOLDER = re.compile(r"[^\s/]+/.*\.[a-z][a-z0-9]{1,7}")
# In TOML's double quotes, the backslash of `expert\notes.txt` and the letter after it make one control character.
_ESCAPES = str.maketrans({"\b": "/b", "\t": "/t", "\n": "/n", "\f": "/f", "\r": "/r"})


def intended_path(text: str, paths: Iterable[str]) -> str | None:
    """The text as a folded path, if it is meant as one. `paths` are the folded paths of the case's files."""
    if re.fullmatch(r"[\w:.-]+([\b\t\n\f\r][\w .-]+)+\.\w+", text):
        text = text.translate(_ESCAPES)
    if not text or "\n" in text or len(text) > 400:
        return None
    bare = text.strip("\"'“”<> ")
    typed = fold(bare)
    is_web_address = re.match(r"https?:/|www\.|doi\b", typed)
    is_in_the_case = any(
        typed in (path, path.rpartition("/")[2]) or ("/" in typed and typed == path.rpartition(".")[0])
        for path in paths
    )
    is_sentence = " " in typed and typed.endswith(".")
    looks_like_one = (
        _DOCUMENT.search(typed.rstrip("."))
        or _ROOTED.match(bare.casefold().replace("\\", "/"))
        or _IN_A_FOLDER.fullmatch(typed)
        or re.fullmatch(r"[\w .-]+(\\[\w .-]+)+", bare)
    )
    return typed if (is_in_the_case or looks_like_one) and not (is_sentence or is_web_address) else None
