"""Builds a case: reads it, runs the stages unless its report is up to date, and publishes the outputs."""

from pathlib import Path
from typing import TYPE_CHECKING

from likeness import software
from likeness.analysis.matching.sketch import sketch_of
from likeness.defaults import DeviceName
from likeness.features.views import whole
from likeness.findings.basis import Role
from likeness.findings.record import Findings
from likeness.garbage import collecting_rarely
from likeness.intake.case import Case, read_case
from likeness.progress import meanwhile
from likeness.report.destination import Destination
from likeness.report.lettering import warn_of_missing_glyphs
from likeness.report.sandbox import Sandbox

if TYPE_CHECKING:
    from likeness.networks import Networks


@collecting_rarely()
def build_case(
    folder: str | Path,
    *,
    out: str | Path | None = None,
    cache_dir: str | Path | None = None,
    device: DeviceName = "auto",
    pdf: bool = True,
    public: bool = False,
) -> Findings:
    """Analyse the case in `folder`, and write `report/` there or under `out`.

    Args:
        folder: The case folder.
        out: Where to write the outputs, if not in the case folder.
        cache_dir: Where to keep what a later build can use again.
        device: What runs the networks.
        pdf: Whether to draw the figures and lay out the PDF.
        public: Whether also to write `report-public/`, which holds nothing of a designated exhibit.

    Returns:
        The record of the full report.

    Raises:
        LikenessError: The case or the installation has a problem.
    """
    with Destination.claim(Path(folder), out, cache_dir) as destination:
        case = read_case(Path(folder), destination.cache)
        Sandbox(case.papers.templates).check()
        with destination.logging():
            findings, networks = _build(case, destination, device, pdf=pdf)
        if public:
            _build_public_edition(findings, case, destination, networks, pdf=pdf)
    if pdf:
        warn_of_missing_glyphs(findings)
    return findings


def _build(case: Case, destination: Destination, device: DeviceName, *, pdf: bool) -> tuple[Findings, "Networks"]:
    """The libraries take seconds to import, so each is imported only once it is needed, while other cores find
    keypoints."""
    cache = destination.cache
    compared = [work for works in case.sets if works.role != Role.CONTEXT for work in works.works]
    with meanwhile(lambda work: sketch_of(whole(work), cache), compared):
        from likeness.networks import Networks

        networks = Networks.open(case, device, cache)
        recipe = (case.inputs, networks.key, software.release_digest(), software.environment(case.has_audits), pdf)
        if findings := destination.built_from(recipe):
            return findings, networks
        from likeness.report.outputs import write_outputs
        from likeness.report.pdf import load_weasyprint
        from likeness.stages import analyse

        if pdf:
            load_weasyprint()  # Better to learn that Pango is missing before the analysis than after it.
    with destination.publishing(case.inputs, recipe) as report:
        findings = analyse(case, networks, report)
        write_outputs(findings, case, report, pdf=pdf)
    return findings, networks


def _build_public_edition(
    findings: Findings, case: Case, destination: Destination, networks: "Networks", *, pdf: bool
) -> None:
    from threadpoolctl import threadpool_limits

    from likeness.analysis.designated_copies import CopySearch
    from likeness.report.designated import designated_files
    from likeness.report.outputs import write_public_edition

    designated = designated_files(case.inputs)
    find_copies = CopySearch(case, designated, networks.embedder).among if designated else None
    # One thread for each product keeps its rounding the same on any number of cores.
    with threadpool_limits(1, "blas"), destination.publishing_in_public() as edition:
        write_public_edition(findings, case, edition, destination.report, find_copies, pdf=pdf)
