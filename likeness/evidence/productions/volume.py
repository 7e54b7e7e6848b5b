"""Finds the files of each document in the folder that was produced."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from likeness._support.arrays import Array
from likeness._support.cache import Cache
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.dates import Order, parse_date
from likeness.evidence.exhibits.exhibit_list import fold
from likeness.evidence.productions.load_files import Dat, Document, Pages
from likeness.evidence.works import PICTURE_SUFFIXES, Reader

_EMAILS = {".eml", ".emlx", ".msg", ".oft", ".mht", ".mhtml", ".ics", ".vcf"}
"""Review platforms hash these by their fields, such as the sender and the date, and not by their bytes."""
_DOCUMENTS = {
    *_EMAILS,
    *(".doc", ".docx", ".docm", ".dot", ".dotx", ".rtf", ".odt", ".wpd", ".pages", ".txt", ".htm", ".html", ".xml"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".csv", ".ods", ".ppt", ".pptx", ".pps", ".ppsx", ".odp", ".key", ".rsmf"),
}
"""Natives whose produced pages show their content. Any other may be an artwork, whose page is a slip sheet."""


@dataclass
class Item:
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


class Volume:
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

    def gather(self, dat: Dat, pages: dict[str, Pages], dates: Order | None) -> list[Item]:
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

    def _link_natives(self, items: list[Item], column: str | None) -> None:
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

    def _item(self, document: Document, pages: Pages, dates: Order | None) -> Item:
        item = Item(document, None, self._find(document.native, document.bates) if document.native else None)
        try:
            item.date = parse_date(document.date, dates) if document.date else None
        except ValueError as error:
            self.problems.append(f"The DAT, at {document.bates}, {error}, or give the order with --dates.")
        for bates, path in pages.rows:
            if file := self._find(path, bates):
                item.pages.setdefault(file, bates)  # The pages of one TIFF or PDF may each have a row.
        if pages.declared > len(pages.rows) and (held := sum(len(thumbnails(f)) for f in item.pages)) < pages.declared:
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


def thumbnails(file: Path) -> list[Array]:
    """One for each picture in the file, and none if it cannot be read."""
    works = Reader(Cache(), room=0).read(file.name, file)
    return [work.thumbnail for work in works] if isinstance(works, list) else []
