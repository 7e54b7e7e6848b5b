"""CSV in which nobody's text can become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from operator import attrgetter

_FORMULA = r" *[=+\-@\t\r\n]"


Table = tuple[Sequence[str], Iterable[Sequence[object]]]


def columns_of(records: Iterable[object], fields: str) -> Table:
    """A table with a row for each record. `fields` names the attributes, with spaces between."""
    return [field.rpartition(".")[2] for field in fields.split()], map(attrgetter(*fields.split()), records)


def as_csv(headings: Sequence[str], rows: Iterable[Sequence[object]], *, mark: bool = True) -> bytes:
    """Excel needs the byte-order `mark` to read UTF-8. A script that does not expect it misreads the first heading."""
    stream = io.StringIO(newline="")
    # Text is always quoted, so that a spreadsheet set to split on semicolons cannot start a cell inside it.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(headings)
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell for cell in row] for row in rows
    )
    return stream.getvalue().encode("utf-8-sig" if mark else "utf-8")


def unguarded(cell: str) -> str:
    """The cell without the apostrophe that `as_csv` puts before what would be a formula."""
    return re.sub(f"^'(?={_FORMULA})", "", cell)
