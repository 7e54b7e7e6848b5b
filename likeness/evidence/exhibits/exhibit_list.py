"""The exhibit list: what is known of each file, and the region in dispute."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from likeness.errors import IntakeError
from likeness.evidence.dates import Order, parse_date
from likeness.evidence.exhibits.columns import Column, columns_for, heading_key, read_headings, stated_meanings
from likeness.evidence.exhibits.designation_columns import DesignationReader, TableSummary, is_designation_heading
from likeness.evidence.exhibits.designations import is_legend, is_no, is_yes, legend, might_designate
from likeness.evidence.exhibits.tables import NO_STORED_VALUE, Rows, Sheet, quoted, read_delimited, read_workbook, tidy
from likeness.records.basis import Region
from likeness.records.evidence import Exhibit

MIN_REGION_SIDE = 16

_FIELDS = ("bates", "title", "author", "date", "registration", "custodian", "region", "document", "produced_hash")
_MOVE_IT = "which might designate files. Put any designation in a column of the list, on the row of each file"


@dataclass(frozen=True)
class ExhibitList:
    exhibits: dict[str, Exhibit]
    """By each file's path in the case."""
    problems: list[str]
    summary: TableSummary


def fold(path: str) -> str:
    """A typed path, with the differences removed that people and their systems do not mean."""
    spaced = " ".join(path.split()).replace("\\", "/")
    return unicodedata.normalize("NFKC", PurePosixPath(spaced).as_posix()).casefold()


class PathIndex:
    """Finds a file or a folder of the case by its path or by any ending of it, such as the bare name."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._contents: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            parts = path.split("/")
            for end in range(len(parts)):
                self._contents["/".join(parts[: end + 1])].append(path)
        for path in self._contents:
            parts = fold(path).split("/")
            for start in range(len(parts)):
                self._endings["/".join(parts[start:])].append(path)

    def __contains__(self, typed: str) -> bool:
        return fold(typed) in self._endings

    def find(self, typed: str) -> tuple[str, list[str]]:
        """The whole path, and the files that it covers. Raises `ValueError`, with the remedy."""
        if not typed:
            raise ValueError("names no file. Fill in its path")
        found = self._endings.get(fold(typed), [])
        if typed in found:
            found = [typed]
        if not found:
            raise ValueError(f"names {typed}, which is not in the case. Correct the path, or remove the row")
        if len(found) > 1:
            raise ValueError(f"names {typed}, which could be {found[0]} or {found[1]}. Give the whole path")
        return found[0], self._contents[found[0]]


def parse_exhibits(name: str, data: bytes, index: PathIndex, meanings: Mapping[str, str] | None = None) -> ExhibitList:
    """Read the list called `name`. `meanings` is what the user has said of its columns, by heading."""
    stated = stated_meanings(meanings or {})
    sheets = read_workbook(name, data) if name.lower().endswith(".xlsx") else [_read_csv(name, data, index, stated)]
    lists = [sheet for sheet in sheets if _header_row(sheet.rows, stated) is not None]
    if len(lists) > 1:
        lists = [sheet for sheet in lists if not _is_ignored(sheet.name, stated)]
    if len(lists) > 1:
        raise IntakeError(
            f"{name} lists exhibits on more than one sheet. Put them all on one, or {_ignoring(lists[1].name)}."
        )
    if not lists:
        if any(cell for sheet in sheets for row in sheet.rows for cell in row):
            raise IntakeError(f"{name} has no column headed `path` or `file`. Add one that names each row's image.")
        return ExhibitList({}, [], TableSummary(name, 0, [], []))
    (sheet,), others = lists, [sheet for sheet in sheets if sheet is not lists[0]]
    header = _header_row(sheet.rows, stated) or 0
    columns = _columns(sheet.rows[header], stated)
    used = _used_columns(name, columns)
    reader = DesignationReader(name, columns, sheet.rows[header + 1 :])
    exhibits, problems = _read_rows(sheet.rows, header, used, reader, index)
    problems += _designations_outside_the_list(sheet, header, others, stated)
    problems = [f"{name}, {problem}." for problem in problems] + reader.problems(_stating)
    present = {heading_key(column.name) for column in columns}
    problems += [
        f"{name} has no column {quoted(heading)}, which case.toml names under [columns]. Correct the name."
        for heading, meaning in (meanings or {}).items()
        if meaning != "ignore" and heading_key(heading) not in present
    ]
    designated = sum(bool(exhibit.designation) for exhibit in exhibits.values())
    unread = [other.name for other in others if any(map(any, other.rows))]
    return ExhibitList(exhibits, problems, reader.summary(designated, used.values(), unread))


def _read_rows(
    rows: Rows, header: int, used: dict[str, Column], reader: DesignationReader, index: PathIndex
) -> tuple[dict[str, Exhibit], list[str]]:
    order = _date_order(used["date"].heading if "date" in used else "")
    exhibits: dict[str, Exhibit] = {}
    by_folder, problems = [], []
    for number, row in enumerate(rows[header + 1 :], start=header + 2):
        if not any(row) or row == rows[header]:
            continue
        cells = {field: row[c.index] for field, c in used.items() if c.index < len(row) and row[c.index]}
        typed = cells.pop("path", "")
        try:
            if any(row[len(rows[header]) :]):
                raise ValueError("has more cells than there are headings. Put quotes round text with commas in it")
            if typed == NO_STORED_VALUE:
                raise ValueError("names its file by a formula with no stored value. Recalculate and save the workbook")
            # A row that holds only a designation may be the heading of the rows below it.
            if len(filled := set(row) - {""}) == 1 and typed not in index and might_designate(text := min(filled)):
                raise ValueError(f"says only {quoted(text)}, {_MOVE_IT}, and remove this row")
            designation = reader.read(number, row)
            if not (typed or cells or designation):
                continue
            path, covered = index.find(typed)
            if covered != [path]:
                if cells:
                    raise ValueError(f"names the folder {path}, which can take only a designation. Name each file")
                by_folder += [(file, designation) for file in covered if designation]
            elif exhibits.setdefault(path, exhibit := _exhibit(cells, designation, order)) != exhibit:
                raise ValueError(f"describes {path} a second time, differently. Keep one row for each file")
        except ValueError as error:
            problems.append(f"row {number}, {error}")
    for path, designation in by_folder:
        exhibits[path] = with_designation(exhibits.get(path, Exhibit()), designation)
    return exhibits, problems


def with_designation(exhibit: Exhibit, designation: str | None) -> Exhibit:
    """The exhibit under the stricter of its own designation and this one."""
    return exhibit.model_copy(update={"designation": legend([exhibit.designation, designation])})


def _exhibit(cells: dict[str, str], designation: str | None, order: Order | None) -> Exhibit:
    parsed = {
        "region": _region(cells.get("region")),
        "date": parse_date(cells["date"], order) if "date" in cells else None,
        "designation": designation,
    }
    return Exhibit.model_validate(cells | parsed)


def _date_order(heading: str) -> Order | None:
    """From a hint such as `Date (MM/DD/YYYY)`."""
    hint = re.search(r"\((m+)\W+d|\(d+\W+m", heading.casefold())
    return None if hint is None else "mdy" if hint[1] else "dmy"


def _read_csv(name: str, data: bytes, index: PathIndex, stated: Mapping[str, str]) -> Sheet:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise IntakeError(f"{name} is not UTF-8 text in rows. Save it again as “CSV UTF-8”, or as .xlsx.") from error

    def known_headings(separator: str) -> int:
        rows = read_delimited(text[:100_000], separator, strict=False)
        at = _header_row(rows, stated)
        return 0 if at is None else sum(bool(column.meaning) for column in _columns(rows[at], stated))

    separator = max(",;\t|", key=known_headings)
    try:
        rows = read_delimited(text, separator)
        for number, row in enumerate(rows, start=1):
            # Two stray quotes make one valid cell of all the rows between them.
            lines = (line for cell in row if "\n" in cell for line in cell.splitlines() if separator in line)
            if inside := next((part for line in lines for part in line.split(separator) if part in index), ""):
                raise ValueError(
                    f"row {number}, has a quote that is not closed on its line, and hides {inside.strip()}"
                )
    except ValueError as error:
        raise IntakeError(f"{name}, {error}. Close the quote or remove it, or save the list as .xlsx.") from error
    return Sheet(tidy(rows))


def _columns(row: list[str], stated: Mapping[str, str]) -> list[Column]:
    return read_headings(row, ("path", "native", *_FIELDS), stated)


def _header_row(rows: Rows, stated: Mapping[str, str]) -> int | None:
    return next((at for at, row in enumerate(rows) if any(row) and _path_columns(_columns(row, stated))), None)


def _path_columns(columns: list[Column]) -> list[Column]:
    return columns_for("path", columns) or columns_for("native", columns)[:1]


def _used_columns(name: str, columns: list[Column]) -> dict[str, Column]:
    """The column that gives each field. A choice between two is never made where it could change a finding."""
    found = {"path": _path_columns(columns)} | {field: columns_for(field, columns) for field in _FIELDS}
    for field, (first, second, *_) in ((field, several) for field, several in found.items() if len(several) > 1):
        if field in ("path", "date", "region") or heading_key(first.heading) == heading_key(second.heading):
            raise IntakeError(
                f"{name} has more than one column for `{field}`. Remove or rename all but one, or "
                f"{_ignoring(second.name)}."
            )
    return {field: several[0] for field, several in found.items() if several}


def _designations_outside_the_list(
    sheet: Sheet, header: int, others: list[Sheet], stated: Mapping[str, str]
) -> Iterator[str]:
    """Titles, comments, sheets' names and other sheets designate nothing, so they must not seem to."""
    others = [other for other in others if not _is_ignored(other.name, stated)]
    texts = [(f"row {at}", cell) for at, row in enumerate(sheet.rows[:header], start=1) for cell in row if cell]
    texts += [("the sheet's name", sheet.name), *(remark for one in (sheet, *others) for remark in one.remarks)]
    for place, text in texts:
        if might_designate(text) and not _is_ignored(text, stated):
            yield f"{place}, says {quoted(text)}, {_MOVE_IT}. Then remove this text, or {_ignoring(text)}"
    for other in others:
        cells = [(f"row {at}", cell) for at, row in enumerate(other.rows, start=1) for cell in row if cell]
        # The choices for a drop-down list name no file.
        if all(is_legend(cell) or is_no(cell) or is_yes(cell) or _is_heading(cell) for _, cell in cells):
            continue
        for place, text in [*cells, ("its name", other.name)]:
            if might_designate(text) or _is_heading(text) or text == NO_STORED_VALUE:
                yield (
                    f"sheet {quoted(other.name)}, {place}, says {quoted(text)}, {_MOVE_IT}. Then remove this sheet, "
                    f"or {_ignoring(other.name)}"
                )
                break


def _is_heading(text: str) -> bool:
    return len(text.split()) <= 3 and not re.search(r"\d", text) and is_designation_heading(text)


def _is_ignored(text: str, stated: Mapping[str, str]) -> bool:
    return stated.get(heading_key(text)) == "ignore"


def _ignoring(text: str) -> str:
    return f'write `{json.dumps(text, ensure_ascii=False)} = "ignore"` under [columns] in case.toml'


def _stating(heading: str) -> str:
    return (
        "Correct the cell, or give the column's meaning under [columns] in case.toml: "
        f'`{json.dumps(heading, ensure_ascii=False)} = "MEANING"`.'
    )


def _region(text: str | None) -> Region | None:
    if text is None:
        return None
    numbers = re.split(r"[\s,;]+", text.strip("()[] "))
    if len(numbers) != 4 or not all(number.isdecimal() for number in numbers):
        raise ValueError(f"gives the region “{text}”. Write four whole numbers of pixels: left top width height")
    left, top, width, height = map(int, numbers)
    if min(width, height) < MIN_REGION_SIDE:
        raise ValueError(f"gives a region of {width} by {height} pixels. Make each side at least {MIN_REGION_SIDE}")
    return left, top, width, height
