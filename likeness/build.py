"""Builds a case: reads it, runs the stages unless its report is up to date, and publishes the outputs."""

from pathlib import Path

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
    """Analyse the case in `folder`, and write `report/` there or under `out`. Raises `LikenessError` on bad input.

    With `public`, it also writes `report-public/`, which holds nothing of a designated exhibit.
    """
    with Destination.claim(Path(folder), out, cache_dir) as destination:
        case = read_case(Path(folder), destination.cache)
        Sandbox(case.papers.templates).check()
        with destination.logging():
            findings = _build(case, destination, device, pdf=pdf)
        if public:
            from likeness.report.outputs import write_public_edition

            with destination.publishing_in_public() as edition:
                write_public_edition(findings, case, edition, destination.report, pdf=pdf)
    if pdf:
        warn_of_missing_glyphs(findings)
    return findings


def _build(case: Case, destination: Destination, device: DeviceName, *, pdf: bool) -> Findings:
    """The libraries take seconds to import, on one core. Neither a mistake in the case nor an unchanged rebuild waits
    for more of them than it needs, and the other cores find keypoints."""
    cache = destination.cache
    compared = [work for works in case.sets if works.role != Role.CONTEXT for work in works.works]
    with meanwhile(lambda work: sketch_of(whole(work), cache), compared):
        from likeness.networks import Networks

        networks = Networks.open(case, device, cache)
        recipe = (case.inputs, networks.key, software.release_digest(), software.environment(case.has_audits), pdf)
        if findings := destination.built_from(recipe):
            return findings
        from likeness.report.outputs import write_outputs
        from likeness.report.pdf import load_weasyprint
        from likeness.stages import analyse

        if pdf:
            load_weasyprint()  # Better to learn that Pango is missing before the analysis than after it.
    with destination.publishing(case.inputs, recipe) as report:
        findings = analyse(case, networks, report)
        write_outputs(findings, case, report, pdf=pdf)
    return findings
