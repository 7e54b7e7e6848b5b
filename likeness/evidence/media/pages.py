"""PDFs, page by page."""

import io
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any

from likeness.evidence.media.errors import NotAnalysedError, UnreadableError, require_few_pages
from likeness.evidence.media.raster import Located, Raster
from likeness.method.media import MediaSpec
from likeness.records.codes import NotAnalysed

_pdfium = threading.Lock()  # The library allows one caller at a time.


def is_pdf(data: bytes) -> bool:
    """Viewers allow a preamble. The ending tells such a file from an archive or a message that holds a PDF."""
    return data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and data[-1024:].rstrip().endswith(b"%%EOF"))


def pdf_rasters(data: bytes, spec: MediaSpec) -> Iterator[Located]:
    """Each page, with its annotations and form fields."""
    import pikepdf
    import pypdfium2

    try:
        with _pdfium, ExitStack() as opened:
            document = opened.enter_context(pypdfium2.PdfDocument(data))
            require_few_pages(len(document))
            with pikepdf.open(io.BytesIO(data)) as structure:
                _require_pages_show_everything(document, structure)
                fields = [one for one in _annotations(structure) if one.get("/Subtype") == "/Widget"]
                if fields and document.get_formtype() != pypdfium2.raw.FORMTYPE_ACRO_FORM:
                    document = opened.enter_context(pypdfium2.PdfDocument(_with_plain_form(structure, fields)))
            document.init_forms()
            for number, page in enumerate(document, start=1):
                image = page.render(scale=spec.page_side / max(page.get_size())).to_pil().copy()
                page.close()
                yield f"page {number}", Raster(image)
    except (pypdfium2.PdfiumError, pikepdf.PdfError, pikepdf.PasswordError, ValueError, ZeroDivisionError) as error:
        raise UnreadableError(f"is damaged or needs a password ({error})", "Supply a copy that opens") from error


def _annotations(structure: Any) -> list[Any]:
    import pikepdf

    lists = [some for page in structure.pages if isinstance(some := page.obj.get("/Annots"), pikepdf.Array)]
    return [one for some in lists for one in some if isinstance(one, pikepdf.Dictionary)]


def _with_plain_form(structure: Any, fields: list[Any]) -> bytes:
    """A copy whose fields PDFium draws. It needs an AcroForm, which merging PDFs often drops, and it lacks XFA."""
    form = structure.Root.get("/AcroForm") or {}
    structure.Root.AcroForm = {key: form[key] for key in ("/DA", "/DR") if key in form} | {"/Fields": fields}
    structure.save(saved := io.BytesIO())
    return saved.getvalue()


def _require_pages_show_everything(document: Any, structure: Any) -> None:
    from pypdfium2 import raw

    kinds = {str(one.get("/Subtype")) for one in _annotations(structure)}
    embeds = kinds & {"/FileAttachment", "/RichMedia", "/Screen", "/Movie", "/3D"}
    if embeds or document.count_attachments() or "/Collection" in structure.Root:
        raise NotAnalysedError(NotAnalysed.PDF_WITH_FILES)
    form = document.get_formtype()
    if form == raw.FORMTYPE_XFA_FULL or (form == raw.FORMTYPE_XFA_FOREGROUND and "/Widget" not in kinds):
        raise NotAnalysedError(NotAnalysed.XFA_FORM)
    if any("/Illustrator" in page.obj.get("/PieceInfo", ()) for page in structure.pages[:1]):
        with closing(document[0]) as page:
            if _is_illustrator_notice(page):
                raise NotAnalysedError(NotAnalysed.ILLUSTRATOR_PLACEHOLDER)


def _is_illustrator_notice(page: Any) -> bool:
    """In any language, the notice names Illustrator and PDF, and its page has nothing but text."""
    from pypdfium2 import raw

    with closing(page.get_textpage()) as layer:
        text = " ".join(layer.get_text_range().split())
    only_text = all(one.type in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM) for one in page.get_objects())
    return "saved without PDF Content" in text or (only_text and "Illustrator" in text and "PDF" in text)
