"""The page on which a reviewer decides a screening's flags. It opens from disk, with its pictures beside it."""

from collections.abc import Mapping, Sequence

from likeness.records.decisions import Decision
from likeness.records.screening import Screening
from likeness.report.sandbox import render_page


def gallery_page(screening: Screening, pictures: Mapping[str, Mapping[str, str]], decisions: Sequence[Decision]) -> str:
    """`pictures` has the relative path of each picture of the `assets` and of the `works`, by its reference."""
    return render_page(
        "gallery.html",
        assets=[asset.model_dump(mode="json") for asset in screening.assets],
        pictures=pictures,
        decisions=[decision.model_dump(mode="json") for decision in decisions],
        date=str(screening.date),
    )
