"""Finds each row's designation in a table. A cell that might be one and is not understood is reported."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from likeness.evidence.exhibits import designations
from likeness.evidence.exhibits.columns import Column
from likeness.evidence.exhibits.designations import DEFAULT_LEGEND, has_term, is_legend, is_no, is_yes, words
from likeness.evidence.exhibits.tables import NO_STORED_VALUE, quoted


class _Kind(Enum):
    DESIGNATION = auto()
    """`Confidentiality`: any wording but a denial is a designation."""
    FLAG = auto()
    """`Sealed`, `Tier`: a yes or a usual legend is one, and other wording is unclear."""
    RELATED = auto()
    """`Designation reviewed`: a yes is unclear too."""
    PUBLIC = auto()
    """`Public?`: a no is a designation."""
    RELATED_TO_PUBLIC = auto()
    """`Shown in public`, `Keep from the public`: a yes or a no is unclear."""
    LOOSELY_RELATED = auto()
    """`Price tier`: a yes is unclear."""
    NAME = auto()
    """`Title`: a term of protective orders may be part of a name."""
    OTHER = auto()
    UNREAD = auto()


_DESIGNATION = "confidential(?:ity)?|designat(?:ions?|ed)|desig|protective|conf(?:id)?|legend|endorsements?|vertraulich"
_FLAG = (
    "seal(?:e?d|ing)?|privileged?|priv|restrict(?:ed|ions?)|protect(?:ed|ion)|tier|po|aeo|eyesonly|hc|oco"
    "|(?:trade)?secret|secrecy|sensitiv(?:e|ity)|private|withh[eo]ld|claw(?:ed)?back|(?:non|not)public"
    "|outsidecounsel|sourcecode|security|donot(?:publish|disclose|file)"
)
_DENIED = "(?:not|non|un|de) ?(?:confidential|designated|sealed|restricted|privileged|protected)"
_PUBLIC = f"public(?:ly)?|publish(?:able)?|disclos(?:e|able)|releasable|{_DENIED}"
_FILLER = (
    "is|yn|yesno|flag|status|level|type|order|under|filed?|filing|subject|to|the|highly|attorneys?|only|material"
    "|doc(?:ument)?|treatment|stamp|text|category|ok|for|can|may|be|release|available|or|and"
)
_WHOLE_HEADINGS = [
    (re.compile(rf"(?:{_FILLER})*(?:{_PUBLIC})(?:{_FILLER}|{_PUBLIC})*"), _Kind.PUBLIC),
    (re.compile(rf"(?=.*(?:{_DESIGNATION}))(?:{_FILLER}|{_DESIGNATION}|{_FLAG})+"), _Kind.DESIGNATION),
    (re.compile(rf"(?:{_FILLER})*(?:{_FLAG})(?:{_FILLER}|{_FLAG})*"), _Kind.FLAG),
]
_PARTS_OF_HEADINGS = [
    (re.compile(r"public ?domain|(copyright|password) ?protect|\bpo (box|n|\d)"), _Kind.OTHER),
    (
        re.compile(r"confidential|designat|protective|privilege|eyes only|\b(conf|aeo|sealed|legend|endorsement)\b"),
        _Kind.RELATED,
    ),
    (re.compile(r"^(access|visibility)( level)?$"), _Kind.RELATED),
    (re.compile(rf"\b({_PUBLIC})\b"), _Kind.RELATED_TO_PUBLIC),
    (
        re.compile(rf"\b({_FLAG}|classifi(ed|cation)|stamp(ed)?|marked|redact|hide|nda|embargo(ed)?)\b"),
        _Kind.LOOSELY_RELATED,
    ),
]
_STATED_KINDS = {"designation": _Kind.DESIGNATION, "public": _Kind.PUBLIC}
_MEANINGS = (
    "MEANING is designation (all but a denial designates), public (all but a yes designates), notes (only a bare "
    "legend designates), ignore, or a field such as title."
)
_ERROR = re.compile(rf"{NO_STORED_VALUE}|#(N/A|REF!|NAME\?|VALUE!|NULL!|SPILL!|CALC!|ERROR!)")
_UNDECIDED = re.compile(
    r"^$|^(no|not|non|none|public|yes|same|id)\b|\b(tb[acd]|pending|unknown|unsure|maybe|ditto|see|above|review)\b"
)


@dataclass(frozen=True)
class TableSummary:
    """How an exhibit list or a load file was read."""

    table: str
    designated: int
    """The number of files that it designates."""
    designating_columns: list[str]
    ignored_columns: list[str]
    """The columns, and any other sheets, from which nothing was taken."""


class _UnclearError(Exception):
    """A cell might be a designation, and is not understood."""


def is_designation_heading(text: str) -> bool:
    return _kind_of_heading(text) in (_Kind.DESIGNATION, _Kind.FLAG, _Kind.PUBLIC, _Kind.RELATED)


class DesignationReader:
    """Reads the rows of one table, and collects the cells that are unclear."""

    def __init__(self, table: str, columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> None:
        self._table = table
        self._kinds: dict[Column, _Kind] = {}
        after_designation = False
        for column in columns:
            # A heading that is merged across columns is stored in the first alone.
            under_merged = after_designation and not column.heading and not column.stated
            self._kinds[column] = kind = _Kind.RELATED if under_merged else _kind(column)
            after_designation = under_merged or kind in (_Kind.DESIGNATION, _Kind.FLAG)
        self._blank_may_mean_no = {
            column
            for column, kind in self._kinds.items()
            if kind == _Kind.PUBLIC and any(is_yes(cell) for row in rows for cell in row[column.index :][:1])
        }
        self._designating: set[Column] = set()
        self._unclear: dict[Column, list[tuple[int, str]]] = defaultdict(list)
        self._read_cell = lru_cache(maxsize=4096)(self._legend_of)

    def read(self, number: int, row: Sequence[str]) -> str | None:
        """The row's legend. An unclear cell is let pass if another designates the row at least as strictly."""
        found, unclear = {}, {}
        for column in self._kinds:
            cell = row[column.index] if column.index < len(row) else ""
            try:
                if (cell or column in self._blank_may_mean_no) and (text := self._read_cell(column, cell)):
                    found[column] = text
            except _UnclearError:
                unclear[column] = cell
        self._designating.update(found)
        legend = designations.legend(found.values())
        for column, cell in unclear.items():
            if not legend or _ERROR.fullmatch(cell) or designations.rank(cell) < designations.rank(legend):
                self._unclear[column].append((number, cell))
        return legend

    def problems(self, remedy: Callable[[str], str]) -> list[str]:
        """One for each column with unclear cells. `remedy` says how to state the meaning of the column named."""
        problems = []
        for column, ((number, cell), *others) in self._unclear.items():
            what = "a formula with no stored value" if cell == NO_STORED_VALUE else quoted(cell) if cell else "a blank"
            more = f" (and {len(others)} more, from row {others[0][0]})" if others else ""
            how = f"{remedy(column.name)} {_MEANINGS}"
            if cell == NO_STORED_VALUE:
                how = (
                    "Open the workbook in a spreadsheet program and save it, or put the value in place of the formula."
                )
            problems.append(
                f"{self._table}, row {number}, has {what} under {quoted(column.name)}{more}, which might be a "
                f"designation. {how}"
            )
        return problems

    def summary(self, designated: int, used: Collection[Column], other_sheets: Sequence[str] = ()) -> TableSummary:
        """`used` are the columns that gave other fields."""
        read = {c for c, kind in self._kinds.items() if kind in (_Kind.DESIGNATION, _Kind.FLAG, _Kind.PUBLIC)}
        taken = read.union(used, self._designating)
        ignored = [column.name for column in self._kinds if column not in taken and column.heading]
        designating = [column.name for column in self._kinds if column in self._designating]
        return TableSummary(self._table, designated, designating, [*ignored, *(f"sheet {s}" for s in other_sheets)])

    def _legend_of(self, column: Column, cell: str) -> str | None:
        kind = self._kinds[column]
        if kind == _Kind.UNREAD:
            return None
        if _ERROR.fullmatch(cell):
            if not column.stated or cell == NO_STORED_VALUE:
                raise _UnclearError
            return DEFAULT_LEGEND if kind in _STATED_KINDS.values() else None
        is_about_designation = kind in (_Kind.DESIGNATION, _Kind.FLAG, _Kind.RELATED, _Kind.PUBLIC)
        if is_legend(cell) and (is_about_designation or column.meaning == "notes" or has_term(cell)):
            return cell
        if kind == _Kind.PUBLIC:
            return _in_public_column(column, cell)
        if kind in (_Kind.DESIGNATION, _Kind.FLAG, _Kind.RELATED):
            return _in_designation_column(column, kind, cell)
        if not column.stated and _is_unclear_elsewhere(kind, cell):
            raise _UnclearError
        return None


def _kind(column: Column) -> _Kind:
    if column.meaning in ("ignore", "path", "native", "hash"):
        return _Kind.UNREAD
    if column.meaning in ("title", "author", "custodian"):
        return _Kind.NAME
    return _STATED_KINDS.get(column.meaning, _Kind.OTHER) if column.meaning else _kind_of_heading(column.heading)


def _kind_of_heading(heading: str) -> _Kind:
    spaced = words(heading)
    joined = spaced.replace(" ", "")
    whole = (kind for pattern, kind in _WHOLE_HEADINGS if len(joined) < 60 and pattern.fullmatch(joined))
    part = (kind for pattern, kind in _PARTS_OF_HEADINGS if pattern.search(spaced))
    return next(whole, None) or next(part, _Kind.RELATED if has_term(heading) else _Kind.OTHER)


def _in_designation_column(column: Column, kind: _Kind, cell: str) -> str | None:
    if is_no(cell) and not (kind == _Kind.RELATED and re.search(rf"\b({_DENIED})", words(column.heading))):
        return None
    is_level = cell.isdecimal() and re.search("tier|level|security", words(column.heading))
    if is_yes(cell) and kind != _Kind.RELATED and not is_level:
        name = re.sub(r"^is |( (flag|status|y n|yes no))+$", "", words(column.heading))
        return name if is_legend(name) and name not in ("confidentiality", "conf", "designated") else DEFAULT_LEGEND
    is_undecided = _UNDECIDED.search(words(cell)) or re.search(r"^[=#]|\?|^[\d\W]+$", cell)
    if kind == _Kind.DESIGNATION and not is_undecided:
        return cell
    if column.stated:
        return cell if has_term(cell) else DEFAULT_LEGEND
    raise _UnclearError


def _in_public_column(column: Column, cell: str) -> str | None:
    # An X may be a tick or a cross.
    if words(cell) == "public" or (is_yes(cell) and (column.stated or words(cell) != "x")):
        return None
    if column.stated or _is_plain_no(cell):
        return DEFAULT_LEGEND
    raise _UnclearError


def _is_plain_no(cell: str) -> bool:
    return words(cell) in ("no", "n", "false", "f", "0")


def _is_unclear_elsewhere(kind: _Kind, cell: str) -> bool:
    if kind == _Kind.NAME:
        capitals = "" if cell.isupper() else " ".join(re.findall(r"(?<![A-Za-z])[A-Z]{3,}(?![a-z])", cell))
        is_unmistakable = re.search("highly confidential|attorneys? (s )?eyes|protective order", words(cell))
        return bool(is_unmistakable) or any(map(has_term, [capitals, *designations.legends_within(cell)]))
    return (
        designations.might_designate(cell)
        or (kind == _Kind.LOOSELY_RELATED and is_yes(cell) and not cell.isdecimal())
        or (kind == _Kind.RELATED_TO_PUBLIC and (is_yes(cell) or _is_plain_no(cell)))
    )
