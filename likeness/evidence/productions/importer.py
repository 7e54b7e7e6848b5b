"""Copies a production into a case, with its Bates numbers, custodians and designations."""

import hashlib
import re
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from likeness._support.atomic import writing
from likeness._support.hashing import hash_file
from likeness._support.parallel import each
from likeness._support.progress import track
from likeness._support.spreadsheet import as_csv
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.dates import Order
from likeness.evidence.exhibits.designation_columns import TableSummary
from likeness.evidence.exhibits.exhibit_list import fold
from likeness.evidence.productions.load_files import read_dat, read_opt
from likeness.evidence.productions.produced_hashes import check_hashes
from likeness.evidence.productions.volume import Item, Volume, thumbnails

LIST_COLUMNS = {
    **{field: field for field in ("path", "bates", "title", "author", "date", "designation", "custodian")},
    "first bates of document": "document",
    "produced hash": "produced_hash",
}
"""The headings of the exhibit list that an import writes, and their meanings."""
_BLANK_PAPER = 252
_LOAD_FILE_FOLDERS = ("data", "dat", "load", "loadfile", "loadfiles", "load files", "load_files")


@dataclass(frozen=True)
class Imported:
    """What `import_production` did."""

    documents: int
    files: int
    hashes_checked: int
    exhibit_list: Path
    nearly_blank: list[str]
    """Imported pages that may be slip sheets."""
    not_named: list[Path]
    """Pictures in the production that no load file names, and that were not imported."""
    not_analysed: list[str]
    """Native files that cannot be analysed, and whose pages were set aside as slip sheets."""
    emails_not_checked: list[str]
    """The Bates numbers of native emails whose produced hash is not that of their bytes."""
    table: TableSummary
    """How many files are designated, from which of the DAT's columns, and which columns were ignored."""


def import_production(
    folder: str | Path,
    dat: str | Path,
    *,
    into: str | None = None,
    opt: str | Path | None = None,
    root: str | Path | None = None,
    dates: Order | None = None,
    encoding: str = "utf-8",
    opt_encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    analyse_pages: bool = False,
) -> Imported:
    """Copy a production into a case, after checking its hashes.

    Args:
        folder: The case folder.
        dat: The production's DAT load file.
        into: The set that receives it, such as `defendant/acme`. By default, an accused set named after the DAT.
        opt: The OPT load file, if it is not found in the production.
        root: The folder that was produced. By default, the DAT's folder, or its parent if that is named `DATA`.
        dates: The order of the day and the month in a date such as 03/04/2020.
        encoding: The encoding of the load files.
        opt_encoding: The OPT's encoding, where it differs.
        columns: The meanings of the DAT's columns, by heading, such as `{"LINK": "native", "NOTES": "ignore"}`.
        analyse_pages: Analyse the pages of a native artwork that cannot be read, since they are not slip sheets.

    Returns:
        Counts of what was imported and designated, and the files that need a look.

    Raises:
        IntakeError: With every problem found, before anything is copied.
    """
    case, dat = Path(folder), Path(dat)
    into = _set_folder(into or f"defendant/{_safe(dat.stem)}")
    loaded = read_dat(dat, encoding, columns)
    here = dat.resolve().parent
    volume = Volume(Path(root) if root else here.parent if here.name.casefold() in _LOAD_FILE_FOLDERS else here)
    opt = Path(opt) if opt else volume.opt_for(dat)
    items = volume.gather(loaded, read_opt(opt, opt_encoding or encoding) if opt else {}, dates)
    if problems := loaded.problems + volume.problems + check_hashes(items):
        raise IntakeError(*problems)
    each(_try_native, [item for item in items if item.native and item.pages], "Reading the native files")
    papers = f"{layout.PRODUCTIONS}/{_safe(dat.stem)}"
    placed = [(item, *entry) for item in items for entry in _places(item, into, papers, analyse_pages)]
    listed = as_csv([*LIST_COLUMNS], (_row(*entry) for entry in placed))
    # The list goes first, so that no file is ever in the case without its designation.
    copies: dict[str, Path | bytes] = {f"{papers}/exhibits.csv": listed}
    copies |= {f"{papers}/{_safe(file.name)}": file for file in (dat, opt) if file}
    copies |= {path: file for _, path, file, _ in placed}
    if clash := [path for path, count in Counter(fold(path) for _, path, _, _ in placed).items() if count > 1]:
        raise IntakeError(f"{dat} gives two files the Bates number of {clash[0]}. Ask for it to be corrected.")
    _copy(copies, case)
    lone = [(path, file) for item, path, file, _ in placed if [*item.pages] == [file] and path.startswith(into)]
    blank = each(_nearly_blank, [file for _, file in lone], "Looking for slip sheets")
    linked = loaded.path_column if any(item.native for item in items) else None
    ignored = [column for column in loaded.summary.ignored_columns if column != linked]
    designated = sum(bool(item.document.designation) for item, *_ in placed)
    return Imported(
        documents=len(items),
        files=len(placed),
        hashes_checked=sum(bool(item.matched) for item in items),
        exhibit_list=case / papers / "exhibits.csv",
        nearly_blank=[path for (path, _), is_blank in zip(lone, blank, strict=True) if is_blank],
        not_named=volume.pictures_besides({file for _, _, file, _ in placed}),
        not_analysed=[
            path
            for item, path, _, _ in placed
            if item.is_unreadable_artwork and not analyse_pages and path.startswith(f"{into}/")
        ],
        emails_not_checked=[
            item.document.bates for item in items if item.is_email and item.digest and not item.matched
        ],
        table=replace(loaded.summary, designated=designated, ignored_columns=ignored),
    )


def _try_native(item: Item) -> None:
    item.native_is_readable = bool(item.native and thumbnails(item.native))


def _nearly_blank(file: Path) -> bool:
    return any(thumbnail.mean() > _BLANK_PAPER for thumbnail in thumbnails(file)[:1])


def _places(item: Item, into: str, papers: str, analyse_pages: bool) -> list[tuple[str, Path, str]]:
    """Each file's path in the case. A native picture is analysed, and its stamped pages are kept beside the list."""
    bates, native = item.document.bates, item.native
    is_picture = native is not None and (item.native_is_readable or (item.is_unreadable_artwork and not analyse_pages))
    pages = f"{papers}/pages" if is_picture else f"{into}/{_safe(bates)}" if len(item.pages) > 1 else into
    files = [(into if is_picture else f"{papers}/natives", native, bates)] if native else []
    files += [(pages, file, number) for file, number in item.pages.items()]
    return [(f"{place}/{_safe(number + file.suffix)}", file, number) for place, file, number in files]


def _row(item: Item, path: str, file: Path, bates: str) -> list[str | None]:
    document = item.document
    state = "matched" if item.matched == file else "not checked" if document.hash and not item.matched else None
    return [
        path,
        bates,
        document.title,
        document.author,
        item.date,
        document.designation,
        document.custodian,
        document.bates,
        state,
    ]


def _copy(copies: dict[str, Path | bytes], case: Path) -> None:
    """A file that is there already must be the same, so that an import which was stopped can be run again."""

    def digest(source: Path | bytes) -> str:
        return hash_file(source) if isinstance(source, Path) else hashlib.sha256(source).hexdigest()

    for folder in {case / layout.CACHE, *((case / path).parent for path in copies)}:
        layout.require_inside(folder, case)
    present = {path for path in copies if (case / path).exists()}
    if other := [path for path in sorted(present) if digest(case / path) != digest(copies[path])]:
        raise IntakeError(
            *(f"{case / path} exists, and differs from what would be imported. Move it away." for path in other)
        )
    for path in track([path for path in copies if path not in present], "Copying", len(copies) - len(present)):
        with writing(case / path, scratch=case / layout.CACHE) as draft:  # Never among the evidence.
            source = copies[path]
            shutil.copyfile(source, draft) if isinstance(source, Path) else draft.write_bytes(source)


def _set_folder(typed: str) -> str:
    path = PurePosixPath(typed.replace("\\", "/"))
    if layout.place_of(f"{path}/file") is None or ".." in path.parts:
        raise IntakeError(f"{typed} is not a set. Import into plaintiff, defendant/NAME or context/NAME.")
    return path.as_posix()


def _safe(name: str) -> str:
    return re.sub(r"[^\w .-]|^[. ]", "_", name)[-200:]
