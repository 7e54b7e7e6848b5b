"""The exhibit list: what is known of each file, and the region in dispute."""

import csv
import datetime
import io
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile

from likeness.errors import IntakeError
from likeness.findings.basis import Region
from likeness.findings.evidence import Exhibit
from likeness.intake import designations
from likeness.intake.dates import Order, parse_date
from likeness.spreadsheet import unguarded

MIN_REGION_SIDE = 16
MAX_WORKBOOK_BYTES = 128 * 1024**2
MAX_CELLS = 3_000_000

_HEADINGS = {
    "path": ("path", "file", "filename", "filepath"),
    "bates": ("bates", "batesnumber", "batesno", "begbates", "batesbegin"),
    "title": ("title", "worktitle", "titleofwork"),
    "author": ("author", "artist", "creator"),
    "date": ("date", "datecreated", "creationdate", "dateofcreation", "created", "year"),
    "registration": ("registration", "registrationnumber", "registrationno", "regno", "copyrightregistration"),
    "document": ("firstbatesofdocument",),
    "custodian": ("custodian",),
    "produced_hash": ("producedhash",),
    "region": ("region", "regions"),
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings}

Rows = list[list[str]]


def fold(path: str) -> str:
    """A typed path, with the differences removed that people and their systems do not mean."""
    spaced = " ".join(path.split()).replace("\\", "/")
    return unicodedata.normalize("NFKC", PurePosixPath(spaced).as_posix()).casefold()


def parse_exhibits(name: str, data: bytes, paths: Iterable[str]) -> tuple[dict[str, Exhibit], list[str]]:
    """The rows of the list called `name`, each under the one of `paths` that it describes, and the problems found."""
    rows = _sheet(name, data) if name.lower().endswith(".xlsx") else _delimited(name, data)
    header = _header(rows)
    if header is None:
        if not any(cell for row in rows for cell in row):
            return {}, []
        raise IntakeError(f"{name} has no column headed `path` or `file`. Add one that names each row's image.")
    columns = _columns(rows[header])
    if repeated := {column for column in columns if column and columns.count(column) > 1}:
        raise IntakeError(f"{name} has more than one column for `{min(repeated)}`. Remove or rename all but one.")
    find, order = _finder(paths), _date_order(rows[header][columns.index("date")] if "date" in columns else "")
    exhibits: dict[str, Exhibit] = {}
    problems = []
    for number, row in enumerate(rows[header + 1 :], start=header + 2):
        cells = {column: cell for column, cell in zip(columns, row, strict=False) if column and cell}
        if designation := row != rows[header] and designations.in_row(rows[header], row):
            cells["designation"] = designation
        if not cells or row == rows[header]:
            continue
        try:
            if any(row[len(columns) :]):
                raise ValueError("has more cells than there are headings. Put quotes round text with commas in it")
            path = find(cells.get("path", ""))
            exhibit = _exhibit(cells, order)
            if exhibits.setdefault(path, exhibit) != exhibit:
                raise ValueError(f"describes {path} a second time, differently. Keep one row for each file")
        except ValueError as error:
            problems.append(f"{name}, row {number}, {error}.")
    return exhibits, problems


def _exhibit(cells: dict[str, str], order: Order | None) -> Exhibit:
    parsed = {
        "region": _region(cells.get("region")),
        "date": parse_date(cells["date"], order) if "date" in cells else None,
    }
    return Exhibit.model_validate(cells | parsed)


def _date_order(heading: str) -> Order | None:
    """From a hint such as `Date (MM/DD/YYYY)`."""
    hint = re.search(r"\((m+)\W+d|\(d+\W+m", heading.casefold())
    return None if hint is None else "mdy" if hint[1] else "dmy"


def _delimited(name: str, data: bytes) -> Rows:
    try:
        text = data.decode("utf-8-sig")
        readings = [
            _tidy(csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True, strict=False))
            for mark in ",;\t|"
        ]
    except (UnicodeDecodeError, csv.Error) as error:
        raise IntakeError(f"{name} is not UTF-8 text in rows. Save it again as “CSV UTF-8”, or as .xlsx.") from error
    return max(readings, key=lambda rows: 0 if (at := _header(rows)) is None else sum(map(bool, _columns(rows[at]))))


def _sheet(name: str, data: bytes) -> Rows:
    import openpyxl  # Slow to import, and most cases have no workbook.

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > MAX_WORKBOOK_BYTES:
            raise IntakeError(f"{name} unpacks to more than {MAX_WORKBOOK_BYTES >> 20} MiB. Save it as “CSV UTF-8”.")
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except (BadZipFile, KeyError, ValueError, OSError, SyntaxError, TypeError, EOFError, zlib.error) as error:
        raise IntakeError(f"{name} is not an Excel workbook. Save it again as .xlsx.") from error
    sheets = [_tidy(_as_shown(name, sheet)) for sheet in book.worksheets]
    lists = [rows for rows in sheets if _header(rows) is not None]
    if len(lists) > 1:
        raise IntakeError(f"{name} lists exhibits on more than one sheet. Put them all on one.")
    return (lists or sheets)[0]


def _as_shown(name: str, sheet: Any) -> list[list[object]]:
    """A cell that is merged down several rows speaks for each, and a date is no more exact than its format."""

    def shown(cell: Any) -> object:
        form = re.sub(r"\[.*?\]", "", cell.number_format.lower())
        if isinstance(cell.value, datetime.date) and "d" not in form:
            return cell.value.isoformat()[: 7 if "m" in form else 4]
        return cell.value

    # A sheet's own size counts empty cells that have a format, which may lie a million rows down.
    filled = [(1, 1), *(place for place, cell in sheet._cells.items() if cell.value is not None)]
    height, width = map(max, zip(*filled, strict=True))
    if height * width > MAX_CELLS:
        raise IntakeError(f"{name} has text as far off as row {height}, column {width}. Delete what is not the list.")
    rows = [[shown(cell) for cell in row] for row in sheet.iter_rows(1, height, 1, width)]
    for merged in (merged for merged in sheet.merged_cells.ranges if merged.min_col <= width):
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _tidy(rows: Iterable[Iterable[object]]) -> Rows:
    return [["" if cell is None else unguarded(" ".join(str(cell).split())) for cell in row] for row in rows]


def _columns(row: list[str]) -> list[str | None]:
    """The column that each heading stands for. A hint in brackets after a heading is ignored."""
    return [_COLUMNS.get(re.sub(r"\(.*\)|[\W_]", "", cell.casefold())) for cell in row]


def _header(rows: Rows) -> int | None:
    return next((index for index, row in enumerate(rows) if "path" in _columns(row)), None)


def _finder(paths: Iterable[str]) -> Callable[[str], str]:
    """Finds a file by its path or by any ending of it, such as the bare name."""
    endings = defaultdict(list)
    for path in paths:
        parts = fold(path).split("/")
        for start in range(len(parts)):
            endings["/".join(parts[start:])].append(path)

    def find(typed: str) -> str:
        if not typed:
            raise ValueError("names no file. Fill in its path")
        found = endings.get(fold(typed), [])
        if typed in found:
            return typed
        if not found:
            raise ValueError(f"names {typed}, which is not in the case. Correct the path, or remove the row")
        if len(found) > 1:
            raise ValueError(f"names {typed}, which could be {found[0]} or {found[1]}. Give the whole path")
        return found[0]

    return find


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
