"""Writes the page on which a person outlines and names parts of the pictures. It opens from disk, with no network."""

import base64
import io
from pathlib import Path

from PIL import Image

from likeness.cache import Cache
from likeness.drafts import writing
from likeness.findings.basis import Role
from likeness.intake import layout, marks
from likeness.intake.case import read_case
from likeness.intake.works import Work
from likeness.progress import each
from likeness.report.sandbox import render_page


def mark_case(folder: str | Path, *, out: str | Path | None = None) -> Path:
    """The page holds copies of the pictures, so by default it lies with the cache. Returns its path."""
    folder = Path(folder)
    page = Path(out) if out else folder / layout.CACHE / "mark.html"
    if out:
        layout.require_outside(page, folder)
    else:
        layout.require_inside(page, folder)
    case = read_case(folder, Cache(), remarking=True)
    works = [work for works in case.sets if works.role != Role.CONTEXT for work in works.works]
    inputs = {item.path: item for item in case.inputs}
    pictures = [
        {"path": work.path, "locator": work.locator, "sha256": work.sha256, "region": work.region, "ref": work.ref}
        | {"bates": inputs[work.path].bates, "plaintiff": inputs[work.path].set == case.sets[0].name, "source": source}
        for work, source in zip(works, each(_embedded, works, "Preparing the pictures"), strict=True)
    ]
    saved = [mark.model_dump() for mark in case.papers.marks if marks.still_valid(mark, case.works)]
    stale = len(case.papers.marks) - len(saved)
    html = render_page("mark.html", caption=case.caption, pictures=pictures, marks=saved, stale=stale)
    with writing(page, replace=not out) as draft:
        draft.write_text(html, encoding="utf-8")
    return page


def _embedded(work: Work) -> str:
    Image.fromarray(work.pixels()).save(packed := io.BytesIO(), "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(packed.getvalue()).decode()}"
