"""`likeness case verify --recompute`: computes a report's record again from the evidence, and compares the two."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from likeness._support.cache import Cache
from likeness._support.defaults import DeviceName
from likeness.custody.verification import Difference, Verification, find_report, verify_case
from likeness.evidence import layout
from likeness.records.differences import beyond_tolerance, differing_wording
from likeness.records.findings import Findings, read_findings
from likeness.report.tables import TABLES, tables_of
from likeness.report.wording import worded
from likeness.workflows.analyse import analyse
from likeness.workflows.check import open_case
from likeness.workflows.networks import Networks


def recompute_case(
    folder: str | Path, *, report: str | Path | None = None, device: DeviceName = "auto"
) -> Verification:
    """Verify the hashes and, if they hold, every field of the record and its tables.

    It reads no cache and changes nothing. docs/reproducibility.md gives the tolerances.

    Args:
        folder: The case folder.
        report: The report's folder, or the `out` folder that holds it, if it is not in the case.
        device: Where the networks run: `auto`, `cpu`, `cuda` or `mps`.

    Returns:
        The verification. `ok` is false if there is any difference.

    Raises:
        IntakeError: There is no report, or the case cannot be read.
        SetupError: The weights, the device or an extra is not available.
    """
    verification = verify_case(folder, report=report)
    if not verification.ok:
        return verification
    differences = _differences(Path(folder), find_report(Path(folder), report), device)
    return replace(verification, differences=[Difference("recomputed", text) for text in differences])


def _differences(folder: Path, report: Path, device: DeviceName) -> list[str]:
    reported = read_findings(report / layout.FINDINGS)
    case, method = open_case(folder, Cache(), recorded=[item.path for item in reported.inputs])
    if reported.method.specification_sha256 != method.sha256:
        return [
            "nothing, since the method has changed since this report was built. Recompute it with the release whose "
            f"hash is {reported.method.release_sha256}, or build the case again"
        ]
    with TemporaryDirectory() as outputs:
        again = analyse(case, method, Networks.open(case, method, device, Cache()), Path(outputs), report)
    return (
        beyond_tolerance(reported, again)
        or differing_wording(reported, worded(reported))
        or [*_differing_tables(reported, report / TABLES)]
    )


def _differing_tables(reported: Findings, folder: Path) -> Iterator[str]:
    expected, present = tables_of(reported), {file.name: file.read_bytes() for file in folder.glob("*.csv")}
    for name in sorted(expected | present):
        if expected.get(name) != present.get(name):
            yield f"{layout.REPORT}/{TABLES}/{name} does not say what {layout.FINDINGS} says"
