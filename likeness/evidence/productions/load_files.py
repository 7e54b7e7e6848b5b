"""The load files of a production: a DAT, which describes each document, and an OPT, which lists each page."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from likeness.errors import IntakeError
from likeness.evidence.exhibits.columns import Column, Meaning, columns_for, heading_key, read_headings, stated_meanings
from likeness.evidence.exhibits.designation_columns import DesignationReader, TableSummary
from likeness.evidence.exhibits.tables import quoted, read_delimited

_FIELDS = ("bates", "custodian", "hash", "native", "title", "author", "date", "path")
_DAT_SEPARATOR, _DAT_QUOTE = "\x14", "þ"
_THORN_IN_A_WORD = re.compile(r"(?<=[^\x14\r\nþ])(?<!\x14 )þ(?=[^\W_þ])")
"""A letter of the text, as in Alþingi, which review platforms do not double as they would a quote."""


@dataclass(frozen=True)
class Document:
    """One row of a DAT."""

    bates: str
    custodian: str = ""
    designation: str = ""
    hash: str = ""
    native: str = ""
    """The path of the native file in the production."""
    path: str = ""
    """From a column such as FILEPATH, which most often says where the custodian kept the file."""
    title: str = ""
    author: str = ""
    date: str = ""


@dataclass(frozen=True)
class Dat:
    documents: list[Document]
    problems: list[str]
    summary: TableSummary
    """Its count of what is designated is of documents."""
    path_column: str | None
    """The heading of the column that gave each document's `path`."""


def read_dat(file: Path, encoding: str, meanings: Mapping[str, str] | None = None) -> Dat:
    """`meanings` is what the user has said of its columns, by heading."""
    text = _THORN_IN_A_WORD.sub("þþ", _decode(file, _bytes(file), encoding, "--encoding"))
    (_, header), *rows = _rows(file, text, _DAT_SEPARATOR, _DAT_QUOTE) or [(1, [])]
    # FILENAME is among the headings of both a title and a path, and here it is the title.
    columns = read_headings(header, _FIELDS, stated_meanings(meanings or {}))
    used = {field: columns_for(field, columns) for field in _FIELDS}
    if not used["bates"]:
        raise IntakeError(
            f"{file} has no column of Bates numbers, such as BEGBATES. Check that it is a DAT file with a header row, "
            "and its --encoding, or name the column with --column HEADING=bates."
        )
    _require_known(file, columns, meanings or {})
    del used["native"][1:]  # A second such column is the custodian's own path.
    del used["path"][0 if used["native"] else 1 :]
    lines = [[" ".join(cell.replace("®", " ").split()) for cell in row] for _, row in rows]  # ® is a line break.
    reader, documents = DesignationReader(str(file), columns, lines), []
    for (number, row), line in zip(rows, lines, strict=True):
        if len(row) != len(header):
            raise IntakeError(f"{file}, row {number}, has {len(row)} fields, not {len(header)}. Ask for it again.")
        cells = {
            field: next(filter(None, ((row if field in ("native", "path") else line)[c.index] for c in several)), "")
            for field, several in used.items()
        }
        documents.append(Document(**cells, designation=reader.read(number, line) or ""))
    taken = [column for field in _FIELDS if field != "path" for column in used[field]]
    summary = reader.summary(sum(bool(document.designation) for document in documents), taken)
    return Dat(documents, reader.problems(_stating), summary, used["path"][0].name if used["path"] else None)


def _require_known(file: Path, columns: list[Column], meanings: Mapping[str, str]) -> None:
    allowed = [meaning for meaning in get_args(Meaning) if meaning not in ("path", "region", "registration")]
    for heading, meaning in meanings.items():
        if heading_key(heading) not in {heading_key(column.name) for column in columns}:
            names = ", ".join(column.name for column in columns)
            raise IntakeError(f"{file} has no column {quoted(heading)}. Its columns are: {names}.")
        if meaning not in allowed:
            raise IntakeError(f"The column {heading} cannot mean {quoted(meaning)}. Use one of: {', '.join(allowed)}.")


def _stating(heading: str) -> str:
    return f'Give the column\'s meaning with --column "{heading}=MEANING".'


@dataclass
class Pages:
    """What an OPT says of one document."""

    declared: int
    rows: list[tuple[str, str]]
    """Each page's Bates number and path."""


def read_opt(file: Path, encoding: str) -> dict[str, Pages]:
    """By each document's first Bates number. Any UTF `encoding` serves for any other."""
    data = _bytes(file)
    if encoding.casefold().startswith("utf"):
        encoding = json.detect_encoding(data)  # An OPT is often plain ASCII beside a DAT in UTF-16.
    documents: dict[str, Pages] = {}
    for number, row in _rows(file, _decode(file, data, encoding, "--opt-encoding"), ",", '"'):
        if not 4 <= len(row) <= 7 or (row[3].upper() != "Y" and not documents):
            raise IntakeError(f"{file}, row {number}, is not a page of a document. Check that it is an OPT file.")
        if row[3].upper() == "Y":
            declared = int(row[6]) if len(row) == 7 and row[6].isdecimal() else 0
            pages = documents.setdefault(row[0], Pages(declared, []))
        pages.rows.append((row[0], row[2]))
    return documents


def _bytes(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise IntakeError(f"{file} cannot be read ({error.strerror}). Check the path.") from error


def _decode(file: Path, data: bytes, encoding: str, option: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise IntakeError(f"{file} is not text in {encoding}. Give its {option}, such as cp1252 or utf-16.") from error


def _rows(file: Path, text: str, separator: str, quote: str) -> list[tuple[int, list[str]]]:
    """The rows that are not blank, each with its number."""
    try:
        rows = list(enumerate(read_delimited(text, separator, quote), start=1))
    except ValueError as error:
        raise IntakeError(f"{file}, {error}. Check its --encoding, or ask for it again.") from error
    for number, row in rows:
        if any(separator in cell and "\n" in cell for cell in row):
            raise IntakeError(f"{file}, row {number}, has a quote ({quote}) that hides later rows. Ask for it again.")
    return [(number, [cell.strip() for cell in row]) for number, row in rows if any(map(str.strip, row))]
