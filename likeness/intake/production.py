"""Copies a production into a case, with its Bates numbers, custodians and designations."""

import hashlib
import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from likeness.cache import Array, Cache
from likeness.drafts import writing
from likeness.errors import IntakeError
from likeness.intake import layout
from likeness.intake.dates import Order, parse_date
from likeness.intake.exhibits import fold
from likeness.intake.loadfiles import Document, Pages, read_dat, read_opt
from likeness.intake.sums import hash_file
from likeness.intake.works import PICTURE_SUFFIXES, Reader
from likeness.progress import each, track
from likeness.spreadsheet import as_csv

_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 96: "sha384", 128: "sha512"}
_HEADINGS = [
    "path",
    "bates",
    "title",
    "author",
    "date",
    "designation",
    "custodian",
    "first bates of document",
    "produced hash",
]
_BLANK_PAPER = 252
_LOAD_FILE_FOLDERS = ("data", "dat", "load", "loadfile", "loadfiles", "load files", "load_files")


@dataclass(frozen=True)
class Imported:
    documents: int
    files: int
    hashes_checked: int
    exhibit_list: Path
    nearly_blank: list[str]
    """Imported pages that may be slip sheets."""
    not_named: list[Path]
    """Pictures in the production that no load file names, and that were not imported."""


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
) -> Imported:
    """`into` is a set, such as `defendant/acme`. Every problem is raised at once, before anything is copied."""
    case, dat = Path(folder), Path(dat)
    into = _set_folder(into or f"defendant/{_safe(dat.stem)}")
    documents = read_dat(dat, encoding)
    here = dat.resolve().parent
    volume = _Volume(Path(root) if root else here.parent if here.name.casefold() in _LOAD_FILE_FOLDERS else here)
    opt = Path(opt) if opt else volume.opt_for(dat)
    items = volume.gather(documents, read_opt(opt, encoding) if opt else {}, dates)
    if problems := volume.problems + _check_hashes(items):
        raise IntakeError(*problems)
    papers = f"{layout.PRODUCTIONS}/{_safe(dat.stem)}"
    placed = [(item, *entry) for item in items for entry in _places(item, into, papers)]
    listed = as_csv(_HEADINGS, (_row(*entry) for entry in placed))
    # The list goes first, so that no file is ever in the case without its designation.
    copies: dict[str, Path | bytes] = {f"{papers}/exhibits.csv": listed}
    copies |= {f"{papers}/{_safe(file.name)}": file for file in (dat, opt) if file}
    copies |= {path: file for _, path, file, _ in placed}
    if clash := [path for path, count in Counter(fold(path) for _, path, _, _ in placed).items() if count > 1]:
        raise IntakeError(f"{dat} gives two files the Bates number of {clash[0]}. Ask for it to be corrected.")
    _copy(copies, case)
    lone = [(path, file) for item, path, file, _ in placed if [*item.pages] == [file] and path.startswith(into)]
    blank = each(_nearly_blank, [file for _, file in lone], "Looking for slip sheets")
    return Imported(
        documents=len(items),
        files=len(placed),
        hashes_checked=sum(bool(item.matched) for item in items),
        exhibit_list=case / papers / "exhibits.csv",
        nearly_blank=[path for (path, _), is_blank in zip(lone, blank, strict=True) if is_blank],
        not_named=volume.pictures_besides({file for _, _, file, _ in placed}),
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

    def gather(self, documents: list[Document], pages: dict[str, Pages], dates: Order | None) -> list[_Item]:
        described = {document.bates for document in documents}
        self.problems += [
            f"The OPT has {bates}, which the DAT lacks. Ask for both again."
            for bates in pages
            if bates not in described
        ]
        if not documents or "" in described:
            self.problems.append("The DAT is empty, or has a row with no Bates number. Ask for it again.")
        return [self._item(document, pages.get(document.bates, Pages(0, [])), dates) for document in documents]

    def _item(self, document: Document, pages: Pages, dates: Order | None) -> _Item:
        item = _Item(document, None, self._find(document.native, document.bates) if document.native else None)
        try:
            item.date = parse_date(document.date, dates) if document.date else None
        except ValueError as error:
            self.problems.append(f"The DAT, at {document.bates}, {error}, or give the order with --dates.")
        for bates, path in pages.rows:
            if file := self._find(path, bates):
                item.pages.setdefault(file, bates)  # The pages of one TIFF or PDF may each have a row.
        if pages.declared > len(pages.rows) and (held := sum(len(_glances(f)) for f in item.pages)) < pages.declared:
            self.problems.append(
                f"{document.bates} has {pages.declared} pages, and only {held} were produced. Ask for them."
            )
        if not document.native and not pages.rows:
            self.problems.append(f"{document.bates} has no native file and no pages. Give the OPT with --opt.")
        return item

    def _find(self, given: str, bates: str) -> Path | None:
        """A load file's paths may begin with the volume's own name, or a drive, as where it was made."""
        parts = fold(given).split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)) if start == 0 or len(parts) - start > 1)
        file = next((self._files[path] for path in endings if path in self._files and ".." not in parts), None)
        if file is None:
            self.problems.append(f"{bates} names {given}, which is not in {self._root}. Check --root, or ask for it.")
        return file


def _glances(file: Path) -> list[Array]:
    """Each of the file's pages. One that is damaged is left for the build to name."""
    works = Reader(Cache(), room=0).read(file.name, file)
    return [work.thumbnail for work in works] if isinstance(works, list) else []


def _nearly_blank(file: Path) -> bool:
    return any(glance.mean() > _BLANK_PAPER for glance in _glances(file)[:1])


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
        if item.digest and not item.matched and (item.native or (of_pages and len(item.pages) == 1))
    ]


def _algorithm(digest: str | None) -> str | None:
    return _ALGORITHMS.get(len(digest)) if digest and re.fullmatch("[0-9a-f]+", digest) else None


def _places(item: _Item, into: str, papers: str) -> list[tuple[str, Path, str]]:
    """Each file's path in the case. A native picture is analysed, and its stamped pages are kept beside the list."""
    bates, native = item.document.bates, item.native
    is_picture = native is not None and (native.suffix.lower() in PICTURE_SUFFIXES or not item.pages)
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
