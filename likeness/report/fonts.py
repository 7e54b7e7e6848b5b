"""Keeps users' text to the shipped fonts, so that nothing prints as a box or depends on the machine's fonts."""

import re
import unicodedata
import warnings
from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont

from likeness._support import software
from likeness.errors import LikenessWarning
from likeness.records.findings import Findings


def font(name: str) -> Path:
    return software.templates() / "fonts" / f"{name}.ttf"


@cache
def _printable() -> frozenset[str]:
    """The characters that can be printed: those of the sans-serif face, on which every style falls back."""
    with TTFont(font("SourceSans3-Regular"), lazy=True) as face:
        return frozenset(chr(code) for code in face.getBestCmap() if unicodedata.category(chr(code))[0] != "C")


def warn_of_missing_glyphs(findings: Findings) -> None:
    if missing := [*map(_code_point, sorted(set(re.sub(r"\s", "", findings.model_dump_json())) - _printable()))]:
        warnings.warn(
            f"No shipped font has {', '.join(missing[:8])}{' and others' * (len(missing) > 8)}, so the PDF prints "
            "each as its code point. The tables and findings.json keep the characters.",
            LikenessWarning,
            stacklevel=4,
        )


def _code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def printable(text: str) -> str:
    """The text, with each character that cannot be printed given as its code point, such as [U+732B]."""
    known = _printable()
    return text if known.issuperset(text) else "".join(c if c in known else f"[{_code_point(c)}]" for c in text)
