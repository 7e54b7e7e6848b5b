"""Chooses what the report shows, by fixed rules, and saves each figure as a file."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from shutil import copyfile

from PIL import Image

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness.evidence import layout
from likeness.records.codes import Grade
from likeness.records.findings import Findings
from likeness.records.matches import Match
from likeness.records.resemblance import Misclassified
from likeness.report import charts, plates
from likeness.report.audit_summary import SHOWN
from likeness.report.character_figures import CharacterFigures, queue_character, queue_headline
from likeness.report.character_summary import Pair, headline_pairs
from likeness.report.marked_pairs import MarkedPair
from likeness.report.summary import Summary

SAMPLES_PER_SET = 8
MAX_PLATES = 24
PLATES_OF_GRADE = {Grade.CORRESPONDENCE: MAX_PLATES, Grade.CHARACTER_PART: 3, Grade.POSSIBLE_REDRAWING: 6}
MAX_OUTPUT_PLATES = 3
MAX_MISTAKES = 18


@dataclass
class Figures:
    """Each figure's path within the report's folder."""

    thumbnails: dict[str, str] = field(default_factory=dict)
    samples: dict[str, list[str]] = field(default_factory=dict)
    """For each set, the works that are shown."""
    mistakes: list[Misclassified] = field(default_factory=list)
    marked: list[tuple[MarkedPair, str]] = field(default_factory=list)
    characters: list[CharacterFigures] = field(default_factory=list)
    headline: list[tuple[Pair, str, str]] = field(default_factory=list)
    standings: dict[str, str] = field(default_factory=dict)
    plates: list[tuple[Match, str]] = field(default_factory=list)
    audit_plates: dict[str, list[tuple[Match, str]]] = field(default_factory=dict)
    stages: dict[str, str] = field(default_factory=dict)
    saliency: dict[str, str] = field(default_factory=dict)
    map: str | None = None
    confusion: str | None = None


def draw_figures(findings: Findings, summary: Summary, pixels: Callable[[str], Array], report: Path) -> Figures:
    """`pixels` gives a picture by its reference."""
    queue = _FigureQueue(findings, pixels)
    queue.thumbnails()
    queue.pairs(summary)
    queue.characters(summary)
    queue.explanations()
    for folder in {report / "figures", *((report / name).parent for name in queue.jobs)}:
        folder.mkdir(parents=True, exist_ok=True)
    each(
        lambda name: queue.jobs[name]().save(report / name, quality=88, subsampling=0),
        [*queue.jobs],
        "Drawing plates",
    )
    figures = queue.figures
    for audit in findings.audits:
        if audit.extraction:
            figures.stages[audit.name] = f"figures/stages-{len(figures.stages) + 1:02}.png"
            copyfile(layout.in_report(audit.extraction.pictures, report), report / figures.stages[audit.name])
    _draw_charts(findings, figures, report)
    return figures


class _FigureQueue:
    """Gives each figure its file name and queues its drawing, so that all can be drawn in parallel."""

    def __init__(self, findings: Findings, pixels: Callable[[str], Array]) -> None:
        self._findings, self._pixels = findings, pixels
        self._numbers: Counter[str] = Counter()
        self.figures = Figures()
        self.jobs: dict[str, Callable[[], Image.Image]] = {}

    def _add(self, kind: str, draw: Callable[..., Image.Image], *refs: str) -> str:
        self._numbers[kind] += 1
        name = f"{kind}-{self._numbers[kind]:02}.jpg"
        self.jobs[name] = lambda: draw(*map(self._pixels, refs))
        return name

    def thumbnails(self) -> None:
        findings, figures, withheld = self._findings, self.figures, set(self._findings.withheld or ())
        for works in findings.sets:
            refs = [ref for i in findings.inputs if i.set == works.name and i.path not in withheld for ref in i.refs]
            figures.samples[works.name] = _evenly(refs, SAMPLES_PER_SET)
        mistakes = findings.validation.misclassified if findings.validation else []
        figures.mistakes = [mistake for mistake in mistakes if mistake.path not in withheld][:MAX_MISTAKES]
        probes = [probe for audit in findings.audits if audit.pictured for probe in audit.probes]
        outputs = [one.path for probe in probes for one in probe.outputs[:SHOWN]]
        for ref in dict.fromkeys(chain(*figures.samples.values(), (one.ref for one in figures.mistakes), outputs)):
            figures.thumbnails[ref] = self._add("figures/thumbnails/work", plates.thumbnail, ref)

    def pairs(self, summary: Summary) -> None:
        findings, figures = self._findings, self.figures

        def plate(match: Match) -> tuple[Match, str]:
            return match, self._add("figures/plate", partial(plates.match_plate, match), match.original, match.accused)

        figures.plates = [*map(plate, _matches_for_plates(findings))]
        for audit in findings.audits:
            strongest = sorted(
                (m for m in _best_matches(audit.matches).values() if m.corresponds), key=_strongest_first
            )
            figures.audit_plates[audit.name] = [*map(plate, strongest[:MAX_OUTPUT_PLATES])]
        for_jury = [(match.original, match.accused) for match, _ in figures.plates if match.corresponds]
        for pair in summary.marked_pairs[:MAX_PLATES]:
            for_jury.append(refs := (pair.plaintiff[0].ref, pair.accused[0].ref))
            figures.marked.append((pair, self._add("figures/marked", partial(plates.marked_plate, pair), *refs)))
        cite, foot = summary.cite, " · ".join(filter(None, ["Illustrative aid", findings.caption.legend]))
        for refs in dict.fromkeys(for_jury):
            self._add("figures/jury/pair", partial(plates.jury_plate, names=[*map(cite, refs)], foot=foot), *refs)

    def characters(self, summary: Summary) -> None:
        self.figures.characters = [queue_character(character, self._add) for character in summary.characters]
        self.figures.headline = [queue_headline(pair, self._add) for pair in headline_pairs(summary.characters)]

    def explanations(self) -> None:
        for one in chain(*(defendant.explanations for defendant in self._findings.defendants)):
            self.figures.saliency[one.ref] = self._add(
                "figures/heat-maps", partial(plates.saliency_plate, one), one.ref
            )


def _draw_charts(findings: Findings, figures: Figures, report: Path) -> None:
    least = (findings.method.thresholds.margin, findings.method.thresholds.agreement)
    for number, defendant in enumerate(findings.defendants, start=1):
        if defendant.standing:
            figures.standings[defendant.name] = f"figures/standing-{number:02}.png"
            charts.margin_chart(defendant, least, report / figures.standings[defendant.name])
    if findings.map:
        figures.map = "figures/map.png"
        charts.map_chart(findings, report / figures.map)
    if findings.validation:
        figures.confusion = "figures/confusion.png"
        charts.confusion_chart(findings.validation, report / figures.confusion)


def _evenly[T](items: Sequence[T], most: int) -> list[T]:
    return list(items) if len(items) <= most else [items[step * len(items) // most] for step in range(most)]


def _best_matches(matches: list[Match]) -> dict[str, Match]:
    """The best match of each accused image. A public edition keeps no transform for a pair that it withholds."""
    return {match.accused: match for match in reversed(matches) if match.transform}


def _strongest_first(match: Match) -> tuple[float, str]:
    return -match.strength, match.accused


def _matches_for_plates(findings: Findings) -> list[Match]:
    """Each accused image's best match. Past the cap, the sets take turns, each from its strongest match down."""
    best = _best_matches(findings.matches)
    chosen = []
    for grade in Grade:
        by_set = [
            sorted(
                (best[i.ref] for i in defendant.images if i.ref in best and best[i.ref].grade == grade),
                key=_strongest_first,
            )
            for defendant in findings.defendants
        ]
        in_turn = [match for match in chain(*zip_longest(*by_set)) if match]
        chosen += sorted(in_turn[: PLATES_OF_GRADE[grade]], key=lambda match: match.accused)
    return chosen
