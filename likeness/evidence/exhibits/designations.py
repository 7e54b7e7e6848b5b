"""The wording of designations under a protective order, and the legend that they call for."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

DEFAULT_LEGEND = "CONFIDENTIAL"

# From the strictest down.
_TIERS = (
    "source code",
    "outside (counsel|attorney)|oco\\b|ocaeo",
    "(attorneys?)?eyes ?only|(hc)?aeo",
    "(highly|strictly) ?conf|hc\\b",
    "confidential",
)
_TERMS = (
    r"(highly|strictly)?confidential(ity)?|vertraulich|highly conf|(hc|oc)?aeo|(attorneys?)?eyes ?only"
    r"|(outside )?(counsel|attorneys?) only"
    r"|under seal|sealing order|protective order|subject to (the )?po|protected material|trade secrets?|privileged"
    r"|(sealed|designated|restricted|protected) (per|pursuant|under|by (the )?(court|order))|designated (by|as)"
    r"|sealed (exhibit|filing|document)|(file|keep|kept|remains?) (sealed|secret|private)"
    r"|attorney client|work product|claw(ed)? ?back|in camera only|(non|not|not for) ?public(ation)?(?! domain)"
    r"|(do not|not to be) (publish|disclos|fil|distribut|releas|shar)(e|ed)?"
)
"""Signs of a designation wherever they stand."""
_EVERYDAY_TERMS = (
    "sealed|seal|restricted|protected|secret|private|sensitive|withheld|withhold|designated|privilege|priv"
    r"|source code|outside counsel|internal( use)?( only)?|conf|hc|oco|tier \d"
)
"""Signs of a designation only where they stand alone: a note may speak of a restricted palette."""
_JOINING_WORDS = (
    "highly|strictly|top|outside|attorneys?|attys?|counsel|s|only|subject|pursuant|to|the|and|filed|under|per|po"
    "|information|material|business|proprietary|contains"
)
_TERM = re.compile(rf"\b({_TERMS})\b")
_LEGEND_PART = re.compile(rf"\b({_TERMS}|{_EVERYDAY_TERMS})\b")
_JOINING_WORD = re.compile(rf"\b({_JOINING_WORDS})\b")
_NEGATED = r"(not|non|un|no longer|de) ?(confidential|designated|sealed|under seal|privileged|restricted|protected)"
_NO = re.compile(
    rf"public(ly available| record)?|open|none|no|nope|non|nein|n|off|unchecked|false|f|0( 0+)?|{_NEGATED}"
    "|n a|na|not applicable|null|nil|normal|unclassified"
    "|no (confidentiality )?(designation|restrictions?)"
)
_YES = re.compile(r"yes|oui|ja|si|y|x|true|t|1( 0+)?|checked")
_SPACED_LETTERS = re.compile(r"\b[a-z]( [a-z]\b){2,}")
_TICKS = frozenset("✓✔☑☒✅√")
_OFTEN_MISSPELT = (
    "confidential",
    "confidentiality",
    "designation",
    "privileged",
    "restricted",
    "protective",
    "protected",
)
_NOT_MISSPELLINGS = re.compile(
    "confiden(t|tly|ces?)|confidant.*|coinc.*|conse.*|destin.*|deton.*|desicc.*|designat(ed?|ions)|designing"
    "|privileges?|restrict(s|ions?|ive|ing)?|restruc.*|respec.*|retr.*|protect(ed|ion|s)?|pro[dsaj].*"
    "|prote(st|ctor).*|protract.*"
)


@lru_cache(maxsize=64)
def words(text: str) -> str:
    """Lower-case words with one space between, however they were joined, accented or misspelt."""
    plain = unicodedata.normalize("NFKD", text)
    if not plain.isascii():
        plain = "".join(letter for letter in plain if unicodedata.category(letter) not in ("Mn", "Cf"))
    found = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z]{2})(?=\d)", " ", plain).casefold())
    joined = _SPACED_LETTERS.sub(lambda letters: letters[0].replace(" ", ""), " ".join(found))
    return " ".join(_respelt(word) if 8 <= len(word) <= 17 else word for word in joined.split())


@lru_cache(maxsize=4096)
def _respelt(word: str) -> str:
    candidates = [term for term in _OFTEN_MISSPELT if term[0] == word[0] and abs(len(term) - len(word)) <= 2]
    if not candidates or _NOT_MISSPELLINGS.fullmatch(word):
        return word
    return next(iter(difflib.get_close_matches(word, candidates, n=1, cutoff=0.83)), word)


def is_yes(text: str) -> bool:
    return text.rstrip("\N{VARIATION SELECTOR-16}") in _TICKS or ("?" not in text and bool(_YES.fullmatch(words(text))))


def is_no(text: str) -> bool:
    """Whether the text is blank or a plain denial. `#N/A` is a spreadsheet's error, and `No?` is a question."""
    if re.fullmatch(r"[\s.\u2010-\u2015☐-]*", text):
        return True
    return not re.search("[#?]", text) and bool(_NO.fullmatch(words(text)))


def is_legend(text: str) -> bool:
    """Whether the text is a designation and nothing else, such as `Confidential - Trade Secret`."""
    if len(text) > 200:
        return False
    rest, parts = _LEGEND_PART.subn("", words(text))
    return parts > 0 and not _JOINING_WORD.sub("", rest).strip()


def has_term(text: str) -> bool:
    """Whether the text uses a term of protective orders, other than to deny it."""
    return bool(_TERM.search(re.sub(rf"\b{_NEGATED}", "", words(text))))


def legends_within(text: str) -> list[str]:
    """The designations that punctuation sets apart, as in `Sketch (AEO)`."""
    parts = re.split(r"(?<=\w\w)\.|[()\[\]:;,|/_*\u2013\u2014]|\s-|-\s", text)
    return [part for part in parts if is_legend(part)]


def might_designate(text: str) -> bool:
    return has_term(text) or bool(legends_within(text))


def parse_designation(text: str | None) -> str | None:
    """The legend for text that is known to be about designation. Anything but a plain denial designates."""
    if not text or is_no(text):
        return None
    return DEFAULT_LEGEND if is_yes(text) or not words(text) else text.upper()


def legend(designations: Iterable[str | None]) -> str | None:
    """The strictest. One whose place among the usual tiers is unknown is printed as well, since it may be stricter."""
    texts = {part for text in designations if text for part in text.upper().split("; ")}
    ranks = {text: rank(text) for text in sorted(texts)}
    known = [text for text in ranks if ranks[text] < len(_TIERS)]
    strictest = sorted(known, key=lambda text: (ranks[text], -len(text)))[:1]
    return "; ".join(strictest + [text for text in ranks if text not in known]) or None


def rank(text: str) -> int:
    """0 for the strictest of the usual tiers. Text that names none of them comes last."""
    plain = words(text)
    return next((at for at, pattern in enumerate(_TIERS) if re.search(rf"\b({pattern})", plain)), len(_TIERS))
