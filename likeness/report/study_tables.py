"""A study's results as Markdown tables."""

from likeness.records.characters import CharacterStudy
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
_CHARACTER_ROWS = {
    "false_images": "Pictures of other characters taken for it",
    "false_for_likest": "Pictures of the most similar other character taken for it",
    "false_sets": "Sets of other characters in which it was said to appear",
    "missed_images": "Its own pictures missed",
    "missed_changed_images": "Its own pictures missed, once mirrored, recoloured and made small",
    "missed_sets": "Sets of its own pictures missed",
    "not_judged": "Characters that could not be learned",
}


def as_markdown(study: FullStudy | CharacterStudy) -> str:
    return _of_artists(study) if isinstance(study, FullStudy) else _of_characters(study)


def character_rows(study: CharacterStudy) -> list[tuple[str, list[Rate]]]:
    """Each outcome, with its rate for each number of the plaintiff's pictures."""
    return [(text, [getattr(row, name) for row in study.rates]) for name, text in _CHARACTER_ROWS.items()]


def _of_characters(study: CharacterStudy) -> str:
    rates = table(
        ["Outcome", *(f"Learned from {row.pictures} pictures" for row in study.rates)],
        ([text, *map(_rate, measured)] for text, measured in character_rows(study)),
    )
    return (
        f"{study.characters} characters, {study.images:,} images, `{study.backbone}`. Brackets hold 95% intervals.\n"
        f"The specification for characters has the hash `{study.specification_sha256}`.\n\n{rates}\n"
    )


def _of_artists(study: FullStudy) -> str:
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
