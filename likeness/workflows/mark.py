"""`likeness case mark`."""

from pathlib import Path

from likeness._support.atomic import writing
from likeness._support.cache import Cache
from likeness.evidence import layout
from likeness.review.marking import marking_page
from likeness.workflows.check import open_case


def mark_case(folder: str | Path, *, out: str | Path | None = None) -> Path:
    """Write the page on which a person outlines and labels parts of the pictures.

    Args:
        folder: The case folder.
        out: A new file outside the case. The page holds copies of the pictures, so by default it lies with the cache.

    Returns:
        The page's path.

    Raises:
        IntakeError: The case has a problem, or `out` exists or lies inside the case.
    """
    folder = Path(folder)
    page = Path(out) if out else folder / layout.CACHE / "mark.html"
    if out:
        layout.require_outside(page, folder)
    else:
        layout.require_inside(page, folder)
    case, _ = open_case(folder, Cache(), remarking=True)
    html = marking_page(case)
    with writing(page, replace=not out) as draft:
        draft.write_text(html, encoding="utf-8")
    return page
