"""Copies a production into a case, with its Bates numbers, custodians and designations."""

import hashlib
import re
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from likeness.cache import Array, Cache
from likeness.drafts import writing
from likeness.errors import IntakeError
from likeness.intake import layout
from likeness.intake.dates import Order, parse_date
from likeness.intake.designation_columns import TableSummary
from likeness.intake.exhibits import fold
from likeness.intake.loadfiles import Dat, Document, Pages, read_dat, read_opt
from likeness.intake.sums import hash_file
from likeness.intake.works import PICTURE_SUFFIXES, Reader
from likeness.progress import each, track
from likeness.spreadsheet import as_csv

_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 96: "sha384", 128: "sha512"}
LIST_COLUMNS = {
    **{field: field for field in ("path", "bates", "title", "author", "date", "designation", "custodian")},
    "first bates of document": "document",
    "produced hash": "produced_hash",
}
"""The headings of the exhibit list that an import writes, and their meanings."""
_EMAILS = {".eml", ".emlx", ".msg", ".oft", ".mht", ".mhtml", ".ics", ".vcf"}
"""Review platforms hash these by their fields, such as the sender and the date, and not by their bytes."""
_DOCUMENTS = {
    *_EMAILS,
    *(".doc", ".docx", ".docm", ".dot", ".dotx", ".rtf", ".odt", ".wpd", ".pages", ".txt", ".htm", ".html", ".xml"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".csv", ".ods", ".ppt", ".pptx", ".pps", ".ppsx", ".odp", ".key", ".rsmf"),
}
"""Natives whose produced pages show their content. Any other may be an artwork, whose page is a slip sheet."""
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


@dataclass
class _Item:
    """A document, with its files found."""

    document: Document
    date: str | None
    native: Path | None
    pages: dict[Path, str] = field(default_factory=dict)
    """The Bates number of each page's file."""
    matched: Path | None = None
    """The file that has the produced hash."""
    native_is_readable: bool = True
    """Found out only where there are pages to choose instead."""

    @property
    def is_email(self) -> bool:
        return self.native is not None and self.native.suffix.lower() in _EMAILS

    @property
    def is_unreadable_artwork(self) -> bool:
        return self.native is not None and not self.native_is_readable and self.native.suffix.lower() not in _DOCUMENTS

    @property
    def digest(self) -> str | None:
        """The produced hash without its separators, unless the cell holds only a word or two, such as N/A."""
        given = re.sub(r"^(md5|sha-?\d+)\W|^0x|[\s:{}-]", "", self.document.hash.lower())
        return None if re.fullmatch(r"\D{0,15}|0", given) else given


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
    volume = _Volume(Path(root) if root else here.parent if here.name.casefold() in _LOAD_FILE_FOLDERS else here)
    opt = Path(opt) if opt else volume.opt_for(dat)
    items = volume.gather(loaded, read_opt(opt, opt_encoding or encoding) if opt else {}, dates)
    if problems := loaded.problems + volume.problems + _check_hashes(items):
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


class _Volume:
    """The folder that was produced. A load file can name only what lies inside it."""

    def __init__(self, root: Path) -> None:
        self.problems: list[str] = []
        self._root = root
        self._files = {fold(path): file for path, file in layout.list_files(root, ignored=set()).files.items()}

    def pictures_besides(self, named: set[Path]) -> list[Path]:
        return [file for file in self._files.values() if file.suffix.lower() in PICTURE_SUFFIXES and file not in named]

    def opt_for(self, dat: Path) -> Path | None:
        found = [file for path, file in self._files.items() if path.endswith(".opt")]
        found = [file for file in found if file.stem.casefold() == dat.stem.casefold()] or found
        if len(found) > 1:
            raise IntakeError(f"{self._root} holds both {found[0]} and {found[1]}. Choose one with --opt.")
        return found[0] if found else None

    def gather(self, dat: Dat, pages: dict[str, Pages], dates: Order | None) -> list[_Item]:
        documents = dat.documents
        described = {document.bates for document in documents}
        self.problems += [
            f"The OPT has {bates}, which the DAT lacks. Ask for both again."
            for bates in pages
            if bates not in described
        ]
        if not documents or "" in described:
            self.problems.append("The DAT is empty, or has a row with no Bates number. Ask for it again.")
        items = [self._item(document, pages.get(document.bates, Pages(0, [])), dates) for document in documents]
        self._link_natives(items, dat.path_column)
        self.problems += [
            f"{item.document.bates} has no native file and no pages. Give the OPT with --opt, or name the column of "
            "native files with --column HEADING=native."
            for item in items
            if not (item.native or item.document.native or item.document.bates in pages)
        ]
        return items

    def _link_natives(self, items: list[_Item], column: str | None) -> None:
        """A column such as FILEPATH gives the native file only where it leads to one named by the Bates number."""
        doubtful = []
        for item in items:
            if (file := self._lookup(item.document.path)) and file not in item.pages:
                if re.match(rf"{re.escape(fold(item.document.bates))}(?![^\W_])", fold(file.name)):
                    item.native = file
                else:
                    doubtful.append(item.document)
        self.problems += [
            f"The DAT, at {document.bates}, has {document.path} under {column}, which may be the native file or the "
            f'custodian\'s own path. Say which, with --column "{column}=native" or --column "{column}=ignore".'
            for document in doubtful[:1]
        ]

    def _item(self, document: Document, pages: Pages, dates: Order | None) -> _Item:
        item = _Item(document, None, self._find(document.native, document.bates) if document.native else None)
        try:
            item.date = parse_date(document.date, dates) if document.date else None
        except ValueError as error:
            self.problems.append(f"The DAT, at {document.bates}, {error}, or give the order with --dates.")
        for bates, path in pages.rows:
            if file := self._find(path, bates):
                item.pages.setdefault(file, bates)  # The pages of one TIFF or PDF may each have a row.
        if pages.declared > len(pages.rows) and (held := sum(len(_thumbnails(f)) for f in item.pages)) < pages.declared:
            self.problems.append(
                f"{document.bates} has {pages.declared} pages, and only {held} were produced. Ask for them."
            )
        return item

    def _lookup(self, given: str) -> Path | None:
        """A load file's paths may begin with the volume's own name, or a drive, as where it was made."""
        parts = fold(given).split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)) if start == 0 or len(parts) - start > 1)
        return next((self._files[path] for path in endings if path in self._files and ".." not in parts), None)

    def _find(self, given: str, bates: str) -> Path | None:
        if (file := self._lookup(given)) is None:
            self.problems.append(f"{bates} names {given}, which is not in {self._root}. Check --root, or ask for it.")
        return file


def _thumbnails(file: Path) -> list[Array]:
    """One for each picture in the file, and none if it cannot be read."""
    works = Reader(Cache(), room=0).read(file.name, file)
    return [work.thumbnail for work in works] if isinstance(works, list) else []


def _try_native(item: _Item) -> None:
    item.native_is_readable = bool(item.native and _thumbnails(item.native))


def _nearly_blank(file: Path) -> bool:
    return any(thumbnail.mean() > _BLANK_PAPER for thumbnail in _thumbnails(file)[:1])


def _check_hashes(items: list[_Item]) -> list[str]:
    """A hash is the native file's. With no native it cannot be checked, unless the hashes prove to be the pages'."""

    def check(item: _Item) -> None:
        if (file := item.native or next(iter(item.pages), None)) and (algorithm := _algorithm(item.digest)):
            with file.open("rb") as stream:
                item.matched = file if hashlib.file_digest(stream, algorithm).hexdigest() == item.digest else None

    def problem(item: _Item) -> str:
        bates, given, file = item.document.bates, item.document.hash, item.native or next(iter(item.pages))
        if _algorithm(item.digest):
            return f"{bates}: {file} does not have the produced hash {given}. It has changed; ask for it again."
        return f"{bates}: the produced hash {given} is not an MD5 or SHA hash in hexadecimal. Ask for one that is."

    each(check, items, "Checking the produced hashes")
    of_pages = any(item.matched and not item.native for item in items)
    return [
        problem(item)
        for item in items
        if item.digest and not (item.matched or item.is_email) and (item.native or (of_pages and len(item.pages) == 1))
    ]


def _algorithm(digest: str | None) -> str | None:
    return _ALGORITHMS.get(len(digest)) if digest and re.fullmatch("[0-9a-f]+", digest) else None


def _places(item: _Item, into: str, papers: str, analyse_pages: bool) -> list[tuple[str, Path, str]]:
    """Each file's path in the case. A native picture is analysed, and its stamped pages are kept beside the list."""
    bates, native = item.document.bates, item.native
    is_picture = native is not None and (item.native_is_readable or (item.is_unreadable_artwork and not analyse_pages))
    pages = f"{papers}/pages" if is_picture else f"{into}/{_safe(bates)}" if len(item.pages) > 1 else into
    files = [(into if is_picture else f"{papers}/natives", native, bates)] if native else []
    files += [(pages, file, number) for file, number in item.pages.items()]
    return [(f"{place}/{_safe(number + file.suffix)}", file, number) for place, file, number in files]


def _row(item: _Item, path: str, file: Path, bates: str) -> list[str | None]:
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
