"""Writes a screening's record, tables, gallery and PDF. An earlier screening that differs is kept."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from likeness._support.atomic import drafting
from likeness._support.parallel import each
from likeness._support.spreadsheet import as_csv, columns_of
from likeness.custody.publishing import NAME_LENGTH, Outputs, publish
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.works import Work
from likeness.records.basis import reference
from likeness.records.decisions import Decision
from likeness.records.screening import SCREENED, Asset, Screening
from likeness.report.pdf import lay_out
from likeness.report.sandbox import Sandbox
from likeness.review.gallery import gallery_page
from likeness.screening.screener import Screener

RECORD = "screening.json"
MOST_PAIRS = 24
_PICTURES = "gallery-pictures"
_AUDITS = f"{layout.REPORT}/audits"
_HISTORY = "history"
# The record is archived last and published last, so that a run which is killed between two moves can be resumed.
_PARTS = ("screening.csv", "screening.pdf", "holders.csv", "folders.csv", _AUDITS, _PICTURES, "gallery.html", RECORD)
OWN_FOLDERS = (_PICTURES, _AUDITS, layout.CACHE)
_HEADINGS = [
    "asset",
    "sha256",
    "status",
    "flagged",
    "reason",
    "holder",
    "work",
    "score",
    "locator",
    "flags",
    "decision",
]


@contextmanager
def publishing(out: Path) -> Iterator[Path]:
    """Yields an empty folder, whose files take their places in `out` if the block succeeds."""
    present, marker = [name for name in _PARTS if (out / name).exists()], out / layout.CACHE / "publishing"
    if present and RECORD not in present and not marker.exists():
        raise IntakeError(f"{out / present[0]} is not from a screening, and would be replaced. Choose another --out.")
    with drafting(out / layout.CACHE) as draft:
        yield draft.folder
        marker.touch()
        earlier = Outputs.read(out, _PARTS)
        name = earlier.hashes.get(RECORD, earlier.digest)[:NAME_LENGTH]
        publish(draft, Outputs.read(draft.folder, _PARTS), earlier, out / _HISTORY / name)
        marker.unlink()


def write(screening: Screening, screener: Screener, decisions: list[Decision], folder: Path) -> None:
    stored = screening.model_dump_json(indent=1).encode() + b"\n"
    (folder / RECORD).write_bytes(stored)
    (folder / "screening.csv").write_bytes(as_csv(_HEADINGS, map(_row, screening.assets), mark=False))
    (folder / "holders.csv").write_bytes(
        as_csv(*columns_of(screening.holders, "name works corresponding resembling share with_character"))
    )
    (folder / "folders.csv").write_bytes(
        as_csv(*columns_of(screening.folders, "folder works holder finding reason_code"))
    )
    pictures = _pictures(screening, screener, folder)
    (folder / "gallery.html").write_text(gallery_page(screening, pictures, decisions), encoding="utf-8")
    pairs = [(asset, asset.flags[0], *_pair(asset, pictures)) for asset in screening.flagged[:MOST_PAIRS]]
    html = Sandbox({}).render("screening.html", screening=screening, pairs=pairs)
    shown = [folder / name for *_, first, second in pairs for name in (first, second)]
    (folder / "screening.pdf").write_bytes(lay_out(html, shown, folder))


def _row(asset: Asset) -> list[object]:
    flagged = str(bool(asset.flags)).lower() if asset.status == SCREENED else None
    if not asset.flags:
        return [asset.path, asset.sha256, asset.status, flagged, None, None, None, asset.manner, None, 0, None]
    flag = asset.flags[0]
    about = [flag.reason, flag.holder, flag.work, flag.score, flag.locator, len(asset.flags)]
    return [asset.path, asset.sha256, asset.status, flagged, *about, flag.decision and flag.decision.verdict]


def _pair(asset: Asset, pictures: dict[str, dict[str, str]]) -> tuple[str, str]:
    flag = asset.flags[0]
    return pictures["assets"][reference(asset.path, flag.locator)], pictures["works"][
        reference(flag.work, flag.work_locator)
    ]


def _pictures(screening: Screening, screener: Screener, folder: Path) -> dict[str, dict[str, str]]:
    """A copy of both sides of every flag, by its reference."""
    flagged = screening.flagged
    (folder / _PICTURES).mkdir()

    def save(work: Work) -> tuple[str, str]:
        name = f"{_PICTURES}/{hashlib.sha256(f'{work.sha256} {work.ref}'.encode()).hexdigest()[:20]}.jpg"
        Image.fromarray(work.pixels()).save(folder / name, quality=85)
        return work.ref, name

    def of_asset(asset: Asset) -> list[tuple[str, str]]:
        locators = {flag.locator for flag in asset.flags}
        return [save(work) for work in screener.read_again(asset) if work.locator in locators]

    wanted = {reference(flag.work, flag.work_locator) for asset in flagged for flag in asset.flags}
    works = [work for holder in screener.holders for work in holder.works if work.ref in wanted]
    return {
        "assets": dict(pair for pairs in each(of_asset, flagged, "Drawing the gallery") for pair in pairs),
        "works": dict(each(save, works, "")),
    }
