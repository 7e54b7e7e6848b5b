"""Splits a report that is too large for a court's filing system. Each volume is PDF/A, and keeps its page numbers."""

import io
from bisect import bisect_right
from collections.abc import Iterator

import pikepdf

from likeness.errors import IntakeError


def volumes(pdf: bytes, megabytes: float) -> list[bytes]:
    cap, made, start = megabytes * 1_000_000, [], 0
    with pikepdf.open(io.BytesIO(pdf)) as whole:
        marks = [*_bookmarks(whole)]
        # WeasyPrint gives every page the list of all the images, and a link draws in the page that it leads to.
        whole.remove_unreferenced_resources()
        for page in whole.pages:
            if "/Annots" in page:
                del page["/Annots"]
        while start < len(whole.pages):
            ends = range(start + 1, len(whole.pages) + 1)
            fitting = bisect_right(ends, cap, key=lambda end: len(_volume(whole, range(start, end), marks)))
            if not fitting:
                raise IntakeError(f"Page {start + 1} alone is over {megabytes:g} MB. Raise `volume_mb` in case.toml.")
            made.append(_volume(whole, range(start, start + fitting), marks))
            start += fitting
    return made


def _bookmarks(pdf: pikepdf.Pdf) -> Iterator[tuple[str, int]]:
    with pdf.open_outline() as outline:
        entries = [(entry.title, entry.destination) for entry in outline.root]
    places = pikepdf.NameTree(pdf.Root.Names.Dests)
    for title, name in entries:
        yield title, pikepdf.Page(places[str(name)].D[0]).index


def _volume(whole: pikepdf.Pdf, pages: range, marks: list[tuple[str, int]]) -> bytes:
    with pikepdf.new() as part:
        part.pages.extend(whole.pages[pages.start : pages.stop])
        for key in ("/Metadata", "/OutputIntents"):
            part.Root[key] = part.copy_foreign(whole.make_indirect(whole.Root[key]))
        current = max((page for _, page in marks if page <= pages.start), default=0)
        with part.open_outline() as outline:
            shown = ((title, page) for title, page in marks if current <= page < pages.stop)
            outline.root += [pikepdf.OutlineItem(title, max(0, page - pages.start)) for title, page in shown]
        saved = io.BytesIO()
        part.save(saved, deterministic_id=True, min_version=whole.pdf_version, fix_metadata_version=False)
    return saved.getvalue()
