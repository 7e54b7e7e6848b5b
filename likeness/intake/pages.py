"""PDFs and TIFFs, page by page."""

import io
import threading
from collections.abc import Iterator
from itertools import islice

from PIL import Image, ImageSequence

from likeness.intake.decode import UnreadableError

MAX_PAGES = 2000
PAGE_SIDE = 2000
"""A PDF's page is drawn with its longer side at this many pixels."""
_SUBFILE_TYPE, _PREVIEW = 254, 1

_pdfium = threading.Lock()  # The library allows one caller at a time.


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def pdf_pages(data: bytes) -> Iterator[tuple[str, Image.Image]]:
    import pypdfium2

    try:
        with _pdfium, pypdfium2.PdfDocument(data) as document:
            _require_few(len(document))
            for number, page in enumerate(document, start=1):
                image = page.render(scale=PAGE_SIDE / max(page.get_size())).to_pil().copy()
                page.close()
                yield f"page {number}", image
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError) as error:
        raise UnreadableError(f"is damaged or needs a password ({error}). Supply a copy that opens") from error


def tiff_pages(data: bytes) -> Iterator[tuple[str, Image.Image]]:
    document = Image.open(io.BytesIO(data), formats=["TIFF"])
    count = sum(1 for _ in islice(ImageSequence.Iterator(Image.open(io.BytesIO(data))), MAX_PAGES + 1))
    _require_few(count)
    for number in range(count):
        if number:
            document.info.clear()  # Pillow would carry one page's profile and palette over to the next.
            document.palette = None
            document.seek(number)
        if not number or not document.getexif().get(_SUBFILE_TYPE, 0) & _PREVIEW:
            yield f"page {number + 1}", document


def _require_few(pages: int) -> None:
    if pages > MAX_PAGES:
        raise UnreadableError(f"has more than {MAX_PAGES:,} pages. Supply the pages in dispute")
