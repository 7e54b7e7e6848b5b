"""`likeness case build`: reads a case, analyses it unless its report is up to date, and publishes the outputs."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from likeness._support import software
from likeness._support.defaults import DeviceName
from likeness._support.parallel import in_background
from likeness.custody.destination import Destination
from likeness.evidence.case import Case
from likeness.features.views import whole
from likeness.matching.keypoints import find_keypoints
from likeness.method.spec import MethodSpec
from likeness.records.codes import NotAnalysed, Role
from likeness.records.findings import Findings
from likeness.report.fonts import warn_of_missing_glyphs
from likeness.report.sandbox import Sandbox
from likeness.workflows.check import open_case

if TYPE_CHECKING:
    from likeness.workflows.networks import Networks


def build_case(
    folder: str | Path,
    *,
    out: str | Path | None = None,
    cache_dir: str | Path | None = None,
    device: DeviceName = "auto",
    pdf: bool = True,
    public: bool = False,
    advise: Callable[[str], None] | None = None,
) -> Findings:
    """Analyse the case in `folder`, and write `report/` there or under `out`.

    Args:
        folder: The case folder.
        out: Where to write the outputs, if not in the case folder.
        cache_dir: Where to keep what a later build can use again.
        device: Where the networks run: `auto`, `cpu`, `cuda` or `mps`.
        pdf: Whether to draw the figures and lay out the PDF.
        public: Whether also to write `report-public/`, which holds nothing of a designated exhibit.
        advise: Is given a sentence if the case has no `case.toml`, and its plaintiff seems to have a character.

    Returns:
        The record of the full report.

    Raises:
        IntakeError: With every problem that the case has.
        SetupError: The weights, the device, Pango or an extra is not available.
    """
    with Destination.claim(Path(folder), out, cache_dir) as destination:
        case, method = open_case(Path(folder), destination.cache)
        Sandbox(case.papers.templates).check()
        with destination.logging():
            findings, networks = _build(case, method, destination, device, advise, pdf=pdf)
        if public:
            _build_public_edition(findings, case, method, destination, networks, pdf=pdf)
    if pdf:
        warn_of_missing_glyphs(findings)
    return findings


def _build(
    case: Case,
    method: MethodSpec,
    destination: Destination,
    device: DeviceName,
    advise: Callable[[str], None] | None,
    *,
    pdf: bool,
) -> tuple[Findings, Networks]:
    """The libraries take seconds to import. Each is imported only when needed, while other cores find keypoints."""
    cache = destination.cache
    compared = [work for works in case.sets if works.role != Role.CONTEXT for work in works.works]
    with in_background(lambda work: find_keypoints(whole(work), method.matching.keypoints, cache), compared):
        from likeness.workflows.networks import Networks

        networks = Networks.open(case, method, device, cache)
        recipe = (case.inputs, networks.key, software.release_digest(), software.environment(case.has_audits), pdf)
        if findings := destination.built_from(recipe):
            return findings, networks
        from likeness.report.outputs import write_outputs
        from likeness.report.pdf import load_weasyprint
        from likeness.report.wording import worded
        from likeness.workflows.analyse import analyse

        if pdf:
            load_weasyprint()  # Better to learn that Pango is missing before the analysis than after it.
    with destination.publishing(case.inputs, recipe) as report:
        findings = worded(analyse(case, method, networks, report))
        write_outputs(findings, case, report, pdf=pdf)
    if advise and all(item.reason_code != NotAnalysed.SETTINGS for item in case.inputs):
        from likeness.workflows.suggest import suggestion

        if advice := suggestion(case, findings, method, networks.extractors):
            advise(advice)
    return findings, networks


def _build_public_edition(
    findings: Findings, case: Case, method: MethodSpec, destination: Destination, networks: Networks, *, pdf: bool
) -> None:
    from threadpoolctl import threadpool_limits

    from likeness.matching.designated_copies import CopySearch
    from likeness.records.public.designated import designated_files
    from likeness.report.outputs import write_public_edition

    designated = designated_files(case.inputs)
    find_copies = CopySearch(case, designated, method, networks.extractors).among if designated else None
    # One thread for each product keeps its rounding the same on any number of cores.
    with threadpool_limits(1, "blas"), destination.publishing_in_public() as edition:
        write_public_edition(findings, case, edition, destination.report, find_copies, pdf=pdf)
