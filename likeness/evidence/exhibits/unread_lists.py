"""Finds tables in a case that would not be read, though they seem to describe or designate its files."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from likeness.errors import IntakeError
from likeness.evidence.exhibits.designation_columns import is_designation_heading
from likeness.evidence.exhibits.designations import might_designate, words
from likeness.evidence.exhibits.exhibit_list import PathIndex
from likeness.evidence.exhibits.tables import read_workbook

_TEXT, _WORKBOOKS = (".csv", ".tsv"), (".xlsx", ".xlsm")
_TABLES = (*_TEXT, *_WORKBOOKS, ".xls", ".xlsb", ".ods", ".numbers")
_NAME_OF_A_LIST = re.compile(r"exhibit(?!ion)|designation|confidentiality|privilege")
_SEARCHED_BYTES = 4 * 1024**2


def unread_lists(files: dict[str, Path], index: PathIndex, bates: Collection[str]) -> Iterator[str]:
    """A problem for each of `files` that is named like an exhibit list, or has both exhibits and designations."""
    for path, file in files.items():
        name = PurePosixPath(path.lower())
        is_table = name.suffix in _TABLES or name.name in ("exhibits.txt", "exhibits.csv.txt")
        if is_table and (_NAME_OF_A_LIST.search(words(name.stem)) or _designates(_cells(path, file), index, bates)):
            yield (
                f"{path} would not be read, and may hold designations. Put its rows in exhibits.csv or exhibits.xlsx "
                "in the case folder. Then remove it, or list it under [[exclude]] in case.toml."
            )


def _designates(cells: set[str], index: PathIndex, bates: Collection[str]) -> bool:
    short = [cell for cell in cells if 0 < len(cell) < 300]
    return any(cell in bates or ("." in cell and cell in index) for cell in short) and any(
        might_designate(cell) or is_designation_heading(cell) for cell in short
    )


def _cells(path: str, file: Path) -> set[str]:
    """What can be seen of a table. It may be evidence in any state, so a fault in it is no problem here."""
    try:
        with file.open("rb") as stream:
            data = stream.read(_SEARCHED_BYTES)
        if path.lower().endswith(_WORKBOOKS):
            return {cell for sheet in read_workbook(path, data) for row in sheet.rows for cell in row}
    except OSError, IntakeError:
        return set()
    text = data.decode("utf-8-sig", "replace") if path.lower().endswith(_TEXT) else ""
    return {cell.strip() for cell in re.split(r'[,;\t|"\r\n]', text)}
