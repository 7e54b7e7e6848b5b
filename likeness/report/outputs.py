"""Writes the files of a report, or of its public edition."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from likeness._support.arrays import Array
from likeness._support.progress import reporting_to
from likeness.evidence import layout
from likeness.evidence.case import Case
from likeness.evidence.media.decode import decode
from likeness.records.findings import Findings
from likeness.records.public.designated import Designated
from likeness.records.public.edition import public_edition
from likeness.report.figures import draw_figures
from likeness.report.pdf import write_pdf
from likeness.report.public_templates import public_templates
from likeness.report.summary import Summary
from likeness.report.tables import write_tables
from likeness.report.wording import worded

ALL_SEARCHED_UP_TO = 60
"""In a case of more pictures, only those that the public edition would show are searched for designated files."""

FindCopies = Callable[[set[str]], set[str]]
"""Gives those of the pictures that may show a designated file."""


def write_outputs(findings: Findings, case: Case, report: Path, *, pdf: bool) -> None:
    """Writes the record, the tables and, with `pdf`, the figures and the PDF into the folder `report`."""
    _write(findings, case, report, report, case.papers.templates if pdf else None)


def write_public_edition(
    findings: Findings, case: Case, edition: Path, report: Path, find_copies: FindCopies | None, *, pdf: bool
) -> None:
    """Writes the public edition into the folder `edition`. `find_copies` is None where no file is designated."""
    templates = public_templates(case.papers.templates, Designated(findings).scrub) if pdf else None
    record = _without_copies(findings, case, find_copies) if find_copies else public_edition(findings)
    _write(worded(record), case, edition, report, templates)


def _write(findings: Findings, case: Case, folder: Path, audits: Path, templates: dict[str, str] | None) -> None:
    """An audit's outputs are read from the report in `audits`. With `templates` None, there is no PDF."""
    stored = findings.model_dump_json(indent=1).encode() + b"\n"
    (folder / layout.FINDINGS).write_bytes(stored)
    findings = Findings.model_validate_json(stored)  # The other files are made from what was stored.
    write_tables(findings, folder)

    def pixels(ref: str) -> Array:
        work = case.works.get(ref)
        return work.pixels() if work else decode(layout.in_report(ref, audits).read_bytes()).pixels

    if templates is not None:
        summary = Summary(findings)
        write_pdf(findings, summary, draw_figures(findings, summary, pixels, folder), folder, templates)


def _without_copies(findings: Findings, case: Case, find_copies: FindCopies) -> Findings:
    """Leaving out a copy brings another picture into its place, so the search goes on until it finds no more."""
    copies: set[str] = set()
    searched: set[str] = set()
    while True:
        edition = public_edition(findings, copies)
        if len(case.works) <= ALL_SEARCHED_UP_TO:
            withheld = set(edition.withheld or ())
            shown = {ref for item in edition.inputs if item.path not in withheld for ref in item.refs}
        else:
            shown = _pictured(edition) & case.works.keys()
        if not (found := find_copies(shown - searched) - copies):
            return edition
        copies |= found
        searched |= shown


def _pictured(findings: Findings) -> set[str]:
    """The pictures that the figures would show, learnt by drawing the figures from blanks."""
    asked = set()

    def blank(ref: str) -> Array:
        asked.add(ref)
        return np.zeros((8, 64, 3), np.uint8)

    with TemporaryDirectory() as folder, reporting_to(None):
        draw_figures(findings, Summary(findings), blank, Path(folder))
    return asked
