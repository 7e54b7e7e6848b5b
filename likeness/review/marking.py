"""The page on which a person outlines and names parts of the pictures. It opens from disk, with no network."""

import base64
import io

from PIL import Image

from likeness._support.parallel import each
from likeness.evidence import marks
from likeness.evidence.case import Case
from likeness.evidence.works import Work
from likeness.records.codes import Role
from likeness.report.sandbox import render_page


def marking_page(case: Case) -> str:
    """The page's HTML, with a copy of every picture but the context's."""
    works = [work for works in case.sets if works.role != Role.CONTEXT for work in works.works]
    inputs = {item.path: item for item in case.inputs}
    pictures = [
        {"path": work.path, "locator": work.locator, "sha256": work.sha256, "region": work.region, "ref": work.ref}
        | {"bates": inputs[work.path].bates, "plaintiff": inputs[work.path].set == case.sets[0].name, "source": source}
        for work, source in zip(works, each(_embedded, works, "Preparing the pictures"), strict=True)
    ]
    saved = [mark.model_dump() for mark in case.papers.marks if marks.still_valid(mark, case.works)]
    stale = len(case.papers.marks) - len(saved)
    return render_page("mark.html", caption=case.caption, pictures=pictures, marks=saved, stale=stale)


def _embedded(work: Work) -> str:
    Image.fromarray(work.pixels()).save(packed := io.BytesIO(), "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(packed.getvalue()).decode()}"
