"""Fills the templates from the record, and lays them out as a PDF."""

import io
import mimetypes
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

import pikepdf
from PIL import ImageFile

from likeness._support import software
from likeness._support.progress import stage
from likeness.errors import IntakeError, SetupError
from likeness.evidence import layout
from likeness.records.findings import Findings
from likeness.report.figures import Figures
from likeness.report.sandbox import Sandbox
from likeness.report.summary import Summary
from likeness.report.volumes import volumes

# WeasyPrint names each image after its URL, so a real path would make the bytes depend on where the case lies.
_BASE = "https://report.invalid/"
_STYLE = "report.css"


def load_weasyprint() -> ModuleType:
    """Its import makes Pillow accept truncated images throughout the process, which is undone here."""
    accepts_truncated = ImageFile.LOAD_TRUNCATED_IMAGES
    try:
        import weasyprint
    except OSError as error:
        raise SetupError(
            "The PDF needs the Pango library, which was not found. On Debian or Ubuntu run `apt-get install "
            "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0`; on macOS, `brew install pango`. "
            "A case can also be built with --no-pdf."
        ) from error
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = accepts_truncated
    module: ModuleType = weasyprint
    return module


def write_pdf(findings: Findings, summary: Summary, figures: Figures, report: Path, overrides: dict[str, str]) -> None:
    sandbox = Sandbox(overrides)
    sandbox.filters |= {"cite": summary.cite, "measure": summary.stated.measure, "share": summary.stated.share}
    with stage("Laying out the PDF"):
        html = sandbox.render("report.html", findings=findings, figures=figures, summary=summary)
        pdf = lay_out(html, [*report.glob("figures/**/*.*")], report, overrides.get(_STYLE, ""))
    (report / layout.PDF).write_bytes(pdf)
    if len(pdf) > findings.caption.volume_mb * 1_000_000:
        _write_volumes(pdf, findings.caption.volume_mb, report / "volumes")


def _write_volumes(pdf: bytes, megabytes: float, folder: Path) -> None:
    parts = volumes(pdf, megabytes)
    folder.mkdir()
    for number, part in enumerate(parts, start=1):
        (folder / f"report-{number:0{len(str(len(parts)))}}-of-{len(parts)}.pdf").write_bytes(part)


def lay_out(html: str, pictures: list[Path], folder: Path, more_style: str = "") -> bytes:
    """The page can load the style sheet, the fonts, and `pictures` by their paths within `folder`. Nothing else."""
    weasyprint, standard = load_weasyprint(), software.templates()
    groups = {standard: [standard / _STYLE, *standard.glob("fonts/*.ttf")], folder: pictures}
    served = {_BASE + file.relative_to(root).as_posix(): file for root, files in groups.items() for file in files}
    kinds, refused = mimetypes.MimeTypes(), []

    class Fetcher(weasyprint.urls.URLFetcher):  # type: ignore[name-defined,misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url not in served:
                refused.append(url.removeprefix(_BASE)[:200])
                raise ValueError("refused")
            data = served[url].read_bytes() + (f"\n{more_style}".encode() if url.endswith(_STYLE) else b"")
            kind = kinds.guess_type(url)[0] or "font/ttf"
            return weasyprint.urls.URLFetcherResponse(url, data, {"Content-Type": kind})

    document = weasyprint.HTML(string=html, base_url=_BASE, url_fetcher=Fetcher(allowed_protocols=()))
    refused += [
        f"the attachment {link.get('href')}"
        for link in document.etree_element.iter()
        if "attachment" in link.get("rel", "").lower()
    ]
    with warnings.catch_warnings():
        # For PDF/A, WeasyPrint opens its own colour profile and drops the handle, which Python then closes at once.
        warnings.filterwarnings("ignore", r"unclosed file .*sRGB2014\.icc", ResourceWarning)
        pdf: bytes = b"" if refused else document.write_pdf(pdf_variant="pdf/a-2b", uncompressed_pdf=True)
    if refused:
        raise IntakeError(
            f"A file in {layout.TEMPLATES}/ asks for {refused[0]}. Remove that, since a report fetches nothing."
        )
    return _compressed(pdf)


def _compressed(pdf: bytes) -> bytes:
    """WeasyPrint would compress at zlib's slowest level, which takes as long as all the rest of a long listing."""
    with pikepdf.open(io.BytesIO(pdf)) as document:
        streams = pikepdf.ObjectStreamMode.generate
        document.save(
            saved := io.BytesIO(), object_stream_mode=streams, deterministic_id=True, fix_metadata_version=False
        )
    return saved.getvalue()
