"""Computes a report's figures again from the evidence, and compares them within the tolerance between machines."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from likeness.cache import Cache
from likeness.comparison import beyond_tolerance
from likeness.defaults import DeviceName
from likeness.findings.record import read_findings
from likeness.intake import layout
from likeness.intake.case import read_case
from likeness.intake.integrity import Difference, Verification, find_report, verify_case
from likeness.networks import Networks
from likeness.stages import analyse


def recompute_case(
    folder: str | Path, *, report: str | Path | None = None, device: DeviceName = "auto"
) -> Verification:
    """Verify the hashes and, if they hold, the figures. It reads no cache and changes nothing."""
    verification = verify_case(folder, report=report)
    if not verification.ok:
        return verification
    reported = read_findings(find_report(Path(folder), report) / layout.FINDINGS)
    case = read_case(Path(folder), Cache())
    with TemporaryDirectory() as outputs:
        again = analyse(case, Networks.open(case, device, Cache()), Path(outputs))
    return replace(
        verification, differences=[Difference("recomputed", text) for text in beyond_tolerance(reported, again)]
    )
