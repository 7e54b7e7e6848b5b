"""Reads delimited text and Excel workbooks strictly, into rows of text."""

import csv
import datetime
import io
import re
import textwrap
import threading
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from zipfile import BadZipFile, ZipFile

from likeness._support.spreadsheet import unguarded
from likeness.errors import IntakeError

MAX_WORKBOOK_BYTES = 128 * 1024**2
MAX_CELLS = 3_000_000
NO_STORED_VALUE = "#NO STORED VALUE"
"""Stands in a row for a formula whose result the workbook does not hold."""

Rows = list[list[str]]

_FIELD_LIMIT = threading.Lock()


@dataclass(frozen=True)
class Sheet:
    rows: Rows
    name: str = ""
    remarks: list[tuple[str, str]] = field(default_factory=list)
    """The place and the text of each comment, text box, page header and page footer."""


def quoted(text: str) -> str:
    """For a message."""
    return f"“{text if len(text) <= 80 else textwrap.shorten(text[:200], 80, placeholder='…')}”"


def tidy(rows: Iterable[Iterable[object]]) -> Rows:
    """Each cell as one line of text."""
    return [["" if cell is None else unguarded(" ".join(str(cell).split())) for cell in row] for row in rows]


def read_delimited(text: str, separator: str, quote: str = '"', *, strict: bool = True) -> Rows:
    """Raises `ValueError`, naming the row, if `strict` and a quote is out of place."""
    rows: Rows = []
    lines = (line.rstrip(" \r\n\x1a") + "\n" for line in io.StringIO(text, newline=""))
    with _allowing_fields_of(len(text)):
        try:
            rows.extend(csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict))
        except csv.Error as error:
            raise ValueError(
                f"row {len(rows) + 1}, has a quote ({quote}) that is never closed, or that does not end its cell"
            ) from error
    return rows


@contextmanager
def _allowing_fields_of(length: int) -> Iterator[None]:
    """A cell may hold a document's whole text. The limit belongs to the whole process, so it is put back."""
    with _FIELD_LIMIT:
        before = csv.field_size_limit()
        csv.field_size_limit(max(before, min(length + 1, 2**31 - 1)))
        try:
            yield
        finally:
            csv.field_size_limit(before)


def read_workbook(name: str, data: bytes) -> list[Sheet]:
    """Every sheet, hidden or not."""
    import openpyxl  # Slow to import, and most cases have no workbook.

    try:
        with ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # They are about what saving would lose.
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise IntakeError(
                    f"{name} unpacks to more than {MAX_WORKBOOK_BYTES >> 20} MiB. Save it as “CSV UTF-8”."
                )
            book = openpyxl.load_workbook(io.BytesIO(data))
            formulas = [
                {place: str(cell.value) for place, cell in sheet._cells.items() if cell.data_type == "f"}
                for sheet in book.worksheets
            ]
            if any(formulas):
                book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
            boxes = _text_boxes(archive)
    except (BadZipFile, KeyError, ValueError, OSError, SyntaxError, TypeError, EOFError, zlib.error) as error:
        raise IntakeError(f"{name} is not an Excel workbook. Save it again as .xlsx.") from error
    return [
        Sheet(tidy(_as_shown(name, sheet, of_sheet)), sheet.title, _remarks(sheet) + (boxes if at == 0 else []))
        for at, (sheet, of_sheet) in enumerate(zip(book.worksheets, formulas, strict=True))
    ]


def _text_boxes(archive: ZipFile) -> list[tuple[str, str]]:
    """openpyxl does not read them."""
    from openpyxl.xml.functions import fromstring

    drawings = [part for part in archive.namelist() if re.fullmatch(r"xl/drawings/[^/]+\.xml", part)]
    paragraphs = (paragraph for part in drawings for paragraph in fromstring(archive.read(part)).iterfind(".//{*}p"))
    return [("a text box", "".join(paragraph.itertext())) for paragraph in paragraphs]


def _remarks(sheet: Any) -> list[tuple[str, str]]:
    margins = [getattr(sheet, page + edge) for page in ("odd", "even", "first") for edge in ("Header", "Footer")]
    printed = [part.text for margin in margins for part in (margin.left, margin.center, margin.right) if part.text]
    comments = [(f"the comment on {c.coordinate}", c.comment.text) for c in sheet._cells.values() if c.comment]
    return comments + [("the page header or footer", re.sub("&[A-Z]", " ", text)) for text in printed]


def _as_shown(name: str, sheet: Any, formulas: dict[tuple[int, int], str]) -> list[list[object]]:
    """A cell that is merged down several rows is repeated in each, and a date is no more exact than its format."""

    def shown(cell: Any) -> object:
        if formula := formulas.get((cell.row, cell.column)):
            # Programs that write a workbook and cannot calculate store nothing, or 0 even where the result is text.
            is_stand_in = cell.data_type == "n" and cell.value == 0 and re.search('["!]', formula)
            if is_stand_in or (cell.value is None and cell.data_type != "str"):
                return NO_STORED_VALUE
        if isinstance(cell.value, datetime.date):
            form = re.sub(r"\[.*?\]", "", cell.number_format.lower())
            return cell.value if "d" in form else cell.value.isoformat()[: 7 if "m" in form else 4]
        return cell.value

    # A sheet's own size counts empty cells that have a format, which may lie a million rows down.
    filled = [(1, 1), *formulas, *(place for place, cell in sheet._cells.items() if cell.value is not None)]
    height, width = map(max, zip(*filled, strict=True))
    if height * width > MAX_CELLS:
        raise IntakeError(f"{name} has text as far off as row {height}, column {width}. Delete what is not the list.")
    rows = [[shown(cell) for cell in row] for row in sheet.iter_rows(1, height, 1, width)]
    for merged in (merged for merged in sheet.merged_cells.ranges if merged.min_col <= width):
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows
