"""The report's tables, and the full lists behind them, as CSV."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from pydantic import BaseModel

from likeness._support.spreadsheet import Table, as_csv, columns_of
from likeness.records.evidence import Exhibit
from likeness.records.findings import Findings
from likeness.records.method import Rate

TABLES = "tables"
"""Their folder, within a report's."""


def tables_of(findings: Findings) -> dict[str, bytes]:
    """Each table's file name, and its content."""
    files = {}
    for name, (headings, rows) in chain(
        _evidence(findings), _results(findings), _characters(findings), _audits(findings), _method(findings)
    ):
        cells = ([" ".join(map(str, cell)) if isinstance(cell, tuple | list) else cell for cell in row] for row in rows)
        files[f"{name}.csv"] = as_csv(headings, cells)
    return files


def write_tables(findings: Findings, report: Path) -> None:
    (report / TABLES).mkdir()
    for name, content in tables_of(findings).items():
        (report / TABLES / name).write_bytes(content)


def _under(heading: str, groups: Iterable[tuple[str, Iterable[BaseModel]]], fields: str) -> Table:
    """With a first column that names each record's group."""
    return [heading, *columns_of([], fields)[0]], (
        [name, *row] for name, records in groups for row in columns_of(records, fields)[1]
    )


def _evidence(findings: Findings) -> Iterator[tuple[str, Table]]:
    yield "inputs", columns_of(findings.inputs, f"path sha256 set {' '.join(Exhibit.model_fields)} analysed reason")
    provenance = "provenance.origin provenance.collected_by provenance.selection"
    yield "sets", columns_of(findings.sets, f"name role works distinct sources grouped_by {provenance}")
    groups = enumerate(findings.duplicates, start=1)
    yield "duplicates", (["group", "path"], ([number, path] for number, group in groups for path in group.paths))
    if frames := [[item.path, locator] for item in findings.inputs for locator in item.locators]:
        yield "frames-and-pages", (["path", "locator"], frames)
    if findings.marks:
        yield "marks", columns_of(findings.marks, "path locator label box")


def _results(findings: Findings) -> Iterator[tuple[str, Table]]:
    sets = findings.defendants
    yield "findings", columns_of(sets, "name finding score interval trained_in_score downgraded_from reason")
    measures = "margin margin_interval agreement agreement_interval share distance rival"
    yield "measures", _under("set", ((d.name, [d.standing]) for d in sets if d.standing), measures)
    yield (
        "parts",
        _under("set", ((d.name, d.sources + d.clusters) for d in sets), "name score margin resembling indication"),
    )
    checked = chain(((d.name, d.checks) for d in sets), ((f"audit {a.name}", a.checks) for a in findings.audits))
    yield "checks", _under("set", checked, "name passed sentence code")
    headings = ["set", "path", "locator", "score", "low", "high", "trained_in_score", "margin", "resembles"]
    scores = (
        [d.name, i.path, i.locator, i.score, *(i.interval or (None, None)), i.trained_in_score, i.margin, i.resembles]
        for d in sets
        for i in d.images
    )
    yield "scores", (headings, scores)
    pair = "defendant defendant_locator plaintiff plaintiff_locator"
    matches = chain(findings.matches, *(audit.matches for audit in findings.audits))
    yield "matches", columns_of(matches, f"{pair} grade corresponds strength keypoints mirrored prior_art predates")
    if validation := findings.validation:
        yield "validation", columns_of(validation.classes, "label precision recall f1")
        rows = ([label, *row] for label, row in zip(validation.labels, validation.confusion, strict=True))
        yield "confusion", (["actual", *(f"taken for {label}" for label in validation.labels)], rows)
        yield "misclassified", columns_of(validation.misclassified, "path locator actual predicted probability")


def _characters(findings: Findings) -> Iterator[tuple[str, Table]]:
    if characters := findings.characters:
        fields = "name finding pictures appearances reason"
        yield "characters", _under("character", ((one.name, one.sets) for one in characters), fields)
        fields = "path locator appears box nearest nearest_locator fit needed manner"
        yield "character-images", _under("character", ((one.name, one.images) for one in characters), fields)
        counts = (
            [one.name, part.number, part.label, name, count, name in part.common_to]
            for one in characters
            for part in one.parts
            for name, count in {findings.sets[0].name: part.in_plaintiff, **part.in_sets}.items()
        )
        yield "character-parts", (["character", "part", "label", "set", "found_in", "common"], counts)
    if rates := next((one.error_rates for one in characters if one.error_rates), None):
        rows = ([row.pictures, *rate] for row in rates.study.rates for rate in _rates(row))
        yield "character-error-rates", (["pictures", "outcome", "count", "total", "low", "high"], rows)


def _audits(findings: Findings) -> Iterator[tuple[str, Table]]:
    if audits := findings.audits:
        yield "audits", columns_of(audits, "name concept kind finding reason")
        measured = ((a.name, [probe for probe in a.probes if probe.standing]) for a in audits)
        yield "audit-probes", _under("audit", measured, "name indication standing.margin standing.agreement")
        fields = "prompt seed path sha256 margin resembles appears"
        rows = ([a.name, p.name, *row] for a in audits for p in a.probes for row in columns_of(p.outputs, fields)[1])
        yield "audit-outputs", (["audit", "probe", *fields.split()], rows)


def _rates(record: BaseModel) -> Iterator[list[object]]:
    return ([name, rate.count, rate.total, *rate.interval] for name, rate in record if isinstance(rate, Rate))


def _method(findings: Findings) -> Iterator[tuple[str, Table]]:
    if findings.error_rates:
        study = findings.error_rates.study
        rows = [[row.works, row.context_sets, *rate] for row in study.findings for rate in _rates(row)]
        rows += [[None, None, *rate] for rate in _rates(study.matches)]
        yield "error-rates", (["works", "context_sets", "outcome", "count", "total", "low", "high"], rows)
    method = findings.method
    general = method.model_dump(exclude={"thresholds", "settings", "software", "extractors"})
    general |= {f"{one.name} extractor": f"{one.backbone} {one.weights_sha256}" for one in method.extractors}
    yield "method", (["name", "value"], (general | method.software | method.settings).items())
