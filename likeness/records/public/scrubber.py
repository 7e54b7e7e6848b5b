"""Takes names, Bates numbers and hashes out of prose, however they are spelt or punctuated.

Text is compared as a run of words and numbers, without case, accents, punctuation, spaces or leading zeros.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

WITHHELD = "[withheld]"

_ORDINARY_WORDS = """
    the and art artwork asset attachment audit background base case character checkpoint config context copy cover
    data defendant design document draft drawing email evidence example exhibit export figure file film final frame
    illustration image img index input item layout letter list logo lora memo merge mockup model movie native new
    note old opinion original other output page painting pattern photo photograph pic picture plaintiff poster print
    product production prompt readme reference render report sample scan scheduler screenshot set shot sketch source
    study style summary template test text title tokenizer unet untitled vae version video vocab weight work
"""
_ORDINARY = {
    article + word + plural for word in _ORDINARY_WORDS.split() for article in ("", "the") for plural in ("", "s")
}
"""Words that say nothing of a file that is named by one. They are taken out only where they are written as a name."""

_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u2e80-\ud7ff"
"""Scripts in which a name need not have a space on either side, so that each character counts as a word."""
_TOKEN = re.compile(rf"(?:\d+|(?=\w)[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+)[\u0300-\u036f]*")
_HASH_START = 8
_HASH = re.compile(rf"[0-9a-f]{{{_HASH_START},}}", re.IGNORECASE)
_LONGEST_NUMBER = 18
_SHORTEST_BARE_NUMBER = 5
_MOST_WORDS_BETWEEN_NUMBERS = 8
_DASH = re.compile("[-\u2010-\u2015\u2212]")
_QUOTES = "\"'“”«»_*`\u2018\u2019"

Span = tuple[int, int]


class _Token(NamedTuple):
    key: str
    start: int
    end: int
    digits: str
    """A number as it was written, and empty for a word."""


def _tokens(text: str) -> list[_Token]:
    def token(found: re.Match[str]) -> _Token:
        plain = "".join(c for c in unicodedata.normalize("NFKD", found[0]).casefold() if not unicodedata.combining(c))
        if plain.isdecimal() and len(plain) <= _LONGEST_NUMBER:
            return _Token(f"<{int(plain)}>", *found.span(), plain)
        return _Token(plain, *found.span(), "")

    return [*map(token, _TOKEN.finditer(text))]


def name_key(name: str) -> str:
    """What two spellings of one name have in common."""
    return "".join(token.key for token in _tokens(name))


class Bates(NamedTuple):
    prefix: str
    """As `name_key` gives it."""
    number: int
    width: int


def parse_bates(text: str) -> list[Bates]:
    """The number in `ACME-000101_0001`, or every number from `ACME-000101 - ACME-000105`."""
    tokens = _tokens(text)
    at = max(range(len(tokens)), key=lambda at: len(tokens[at].digits), default=None)
    if at is None or not (digits := tokens[at].digits):
        return []
    prefix, first = "".join(token.key for token in tokens[:at]), int(digits)
    last = _range_end(digits, tokens[-1].digits or digits) if _joint(text, tokens[at:], prefix) == "range" else first
    numbers = range(first, last + 1) if first <= last < first + 100_000 else [first]
    return [Bates(prefix, number, len(digits)) for number in numbers]


def _range_end(first: str, last: str) -> int:
    """`000101-05` ends at 105."""
    return int(last) if int(last) >= int(first) else int(first[: -len(last)] + last)


def _joint(text: str, tokens: list[_Token], prefix: str) -> str | None:
    """How the last of the tokens goes on from the Bates number that is the first: as a range, a list or a page."""
    if len(tokens) < 2:
        return None
    words = "".join(token.key for token in tokens[1:-1]).removesuffix(prefix)
    gap = text[tokens[0].end : tokens[1].start]
    if words in ("to", "through", "thru") or (not words and _DASH.search(gap)):
        return "range"
    if words in ("and", "or") or (not words and gap.strip() in (",", ";", "&", "/")):
        return "list"
    return "page" if len(tokens) == 2 and gap in (".", "_") else None


class Scrubber:
    """Its time grows with the length of the text, and hardly with the number of names."""

    def __init__(self, names: Iterable[str], numbers: Iterable[Bates], hashes: Iterable[str]) -> None:
        self._names = {*map(name_key, names)} - {""}
        self._hashes = {sha256[:_HASH_START] for sha256 in hashes}
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._bare = set()
        for bates in sorted(numbers):
            self._numbers[bates.prefix].append(bates.number)
            if bates.width >= _SHORTEST_BARE_NUMBER:
                self._bare.add(f"{bates.number:0{bates.width}}")
        self._keys = sorted({*self._names, *self._numbers})

    def __call__(self, text: str, *, single_words: bool = True) -> str:
        """Without `single_words`, a name of one word stays, since the text may use that word in its own sense."""
        pieces: list[str] = []
        done = 0
        for start, end in sorted(self._spans(text, single_words)):
            if start >= done:
                pieces += [text[done:start], WITHHELD]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def finds(self, text: str, *, single_words: bool = True) -> bool:
        return any(self._spans(text, single_words))

    def _spans(self, text: str, single_words: bool) -> Iterator[Span]:
        yield from (found.span() for found in _HASH.finditer(text) if found[0][:_HASH_START].lower() in self._hashes)
        if re.fullmatch(r"[0-9a-f]{64}", text):  # Another file's hash, in which a name could appear only by chance.
            return
        tokens = _tokens(text)
        for first, token in enumerate(tokens):
            if first and tokens[first - 1].end == token.start and token.digits:
                continue  # The 1 of `a1.png` does not begin the name `1.png`.
            if token.digits in self._bare:
                yield token.start, token.end
            key = ""
            for last in range(first, len(tokens)):
                key += tokens[last].key
                at = bisect_left(self._keys, key)
                if at == len(self._keys) or not self._keys[at].startswith(key):
                    break
                span = token.start, tokens[last].end
                counts = (single_words or last > first) and (key not in _ORDINARY or _written_as_name(text, span))
                if key in self._names and counts:
                    yield span
                if key in self._numbers and last + 1 < len(tokens) and tokens[last + 1].digits:
                    yield from self._bates_spans(text, tokens, token.start, last + 1, key)

    def _bates_spans(self, text: str, tokens: list[_Token], start: int, at: int, prefix: str) -> Iterator[Span]:
        """In the numbers from `tokens[at]` on, as in `ACME-99, 101.2 and 104-07`. A range goes whole if it has one."""
        numbers = self._numbers[prefix]

        def any_between(low: int, high: int) -> bool:
            return bisect_left(numbers, low) < bisect_left(numbers, high + 1)

        first = tokens[at].digits
        found = any_between(int(first), int(first))
        while True:
            if found:
                yield start, tokens[at].end
            ahead = tokens[at : at + _MOST_WORDS_BETWEEN_NUMBERS]
            step = next((step for step, token in enumerate(ahead) if step and token.digits), 0)
            joint, digits = _joint(text, ahead[: step + 1], prefix), ahead[step].digits
            if joint == "range":
                found = found or any_between(int(first), _range_end(first, digits))
            elif joint == "list" and not "".join(token.key for token in ahead[:step]).endswith(prefix):
                start, first, found = ahead[step].start, digits, any_between(int(digits), int(digits))
            elif joint != "page":
                return
            at += step


def _written_as_name(text: str, span: Span) -> bool:
    """In quotation marks or the like, or with a capital inside a sentence."""
    start, end = span
    before = text[max(0, start - 2) : start]
    quoted = bool(before) and before[-1] in _QUOTES and re.match(rf"[,.]?[{_QUOTES}]", text[end : end + 2])
    capital = any(a.isspace() and b.isupper() for a, b in pairwise(text[start:end]))
    return bool(quoted or capital or (re.fullmatch(r"[\w,]\s", before) and text[start].isupper()))
