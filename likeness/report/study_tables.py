"""A study's results as Markdown tables."""

from likeness.records.method import FullStudy, Rate
from likeness.report.markdown import table

_FINDING_COLUMNS = {
    "false_findings": "False finding",
    "false_for_nearest": "False finding, likest artist",
    "independents_told_apart": "Independent: does not resemble",
    "missed": "Own works missed",
    "wrongly_denied": "Own works: does not resemble",
    "false_single_images": "Independent image flagged alone",
}
_MATCH_ROWS = {
    "missed": "Planted copies not traced",
    "false_matches": "Independent works said to correspond",
    "redrawings_found": "Simulated redrawings found, at either grade",
    "false_redrawings": "Independent works graded a possible redrawing",
}


def as_markdown(study: FullStudy) -> str:
    findings = table(
        ["Works a set", "Context sets", *_FINDING_COLUMNS.values()],
        ([r.works, r.context_sets, *(_rate(getattr(r, name)) for name in _FINDING_COLUMNS)] for r in study.findings),
    )
    matches = table(["Matches", "Rate"], ([text, _rate(getattr(study.matches, n))] for n, text in _MATCH_ROWS.items()))
    paper = table(
        ["Study", "Setting", "Accuracy", "Range over draws"],
        ([r.study, r.setting, f"{r.accuracy:.1%}", f"{r.lowest:.1%} to {r.highest:.1%}"] for r in study.paper),
    )
    opening = (
        f"{study.artists} artists, {study.images:,} images, `{study.backbone}`. Brackets hold 95% intervals.\n"
        f"The method's specification has the hash `{study.specification_sha256}`."
    )
    return "\n\n".join([opening, findings, matches, paper]) + "\n"


def _rate(rate: Rate) -> str:
    low, high = rate.interval
    text = f"{rate.count}/{rate.total}, {rate.share:.1%} ({100 * low:.1f} to {100 * high:.1f})"
    return text if rate.total else "not judged"
