"""Writes the files of one report."""

from pathlib import Path

from likeness.cache import Array
from likeness.findings.record import Findings
from likeness.intake import layout
from likeness.intake.case import Case
from likeness.intake.decode import decode
from likeness.report.figures import draw_figures
from likeness.report.pdf import write_pdf
from likeness.report.public import public_edition
from likeness.report.summary import Summary
from likeness.report.tables import write_tables


def write_outputs(findings: Findings, case: Case, report: Path, *, pdf: bool, audits: Path | None = None) -> None:
    """An audit's outputs are read from `report`, or from `audits` where that is another report's folder."""
    stored = findings.model_dump_json(indent=1).encode() + b"\n"
    (report / layout.FINDINGS).write_bytes(stored)
    findings = Findings.model_validate_json(stored)  # All that follows rests on what was stored, and on nothing else.
    write_tables(findings, report / "tables")

    def pixels(ref: str) -> Array:
        work = case.works.get(ref)
        return work.pixels() if work else decode(layout.in_report(ref, audits or report).read_bytes()).pixels

    if pdf:
        summary = Summary(findings)
        write_pdf(findings, summary, draw_figures(findings, summary, pixels, report), report, case.papers.templates)


def write_public_edition(findings: Findings, case: Case, edition: Path, report: Path, *, pdf: bool) -> None:
    write_outputs(public_edition(findings), case, edition, pdf=pdf, audits=report)
