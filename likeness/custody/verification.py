"""Compares a case and its report with the hashes that were taken when it was built."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from likeness._support.hashing import UNREADABLE, hash_files
from likeness.custody.checksums import parse_sums
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.records.findings import read_findings

_SUMS = f"{layout.REPORT}/{layout.SUMS}"
_FINDINGS = f"{layout.REPORT}/{layout.FINDINGS}"


@dataclass(frozen=True)
class Difference:
    kind: Literal["changed", "missing", "added", "unreadable", "recomputed"]
    subject: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.subject}"


@dataclass(frozen=True)
class Verification:
    differences: list[Difference]
    files: int
    sums_sha256: str
    """The hash of the list of hashes. Held apart from the case, it shows that the list itself is unaltered."""

    @property
    def ok(self) -> bool:
        return not self.differences


def find_report(folder: Path, report: str | Path | None) -> Path:
    """The report's folder, given itself or the `--out` folder that holds it."""
    if report is None:
        found = folder / layout.REPORT
    else:
        nested = Path(report) / layout.REPORT
        found = nested if nested.is_dir() else Path(report)
    if not (found / layout.SUMS).is_file() and not (found / layout.FINDINGS).is_file():
        raise IntakeError(f"{found} holds no report. Build the case first, or give the report's folder with --report.")
    return found


def list_outputs(report: Path) -> layout.Listing:
    """By their paths from the case folder."""
    listing = layout.list_files(report, ignored={layout.SUMS})
    files = {f"{layout.REPORT}/{path}": file for path, file in listing.files.items()}
    return replace(listing, files=files, problems=[f"{layout.REPORT}/{problem}" for problem in listing.problems])


def verify_case(folder: str | Path, *, report: str | Path | None = None) -> Verification:
    """Name every input and output that was changed, removed or added since the build. Loads no model.

    A name whose accents were composed or decomposed on the way, as macOS does, is still the same name.

    Args:
        folder: The case folder.
        report: The report's folder, or the `out` folder that holds it. By default, `report/` in the case.

    Returns:
        The differences, the number of files that were recorded, and the hash of `SHA256SUMS`.

    Raises:
        IntakeError: `folder` is not a folder, there is no report, or this release cannot read its record.
    """
    listing = layout.list_files(Path(folder))
    report = find_report(Path(folder), report)
    if not (report / layout.SUMS).is_file():
        return Verification([Difference("missing", _SUMS)], 0, "")
    sums = (report / layout.SUMS).read_bytes()
    sums_sha256 = hashlib.sha256(sums).hexdigest()
    try:
        recorded = parse_sums(sums)
    except ValueError as error:
        return Verification([Difference("changed", f"{_SUMS} ({error})")], 0, sums_sha256)
    listing, outputs = (found.spelled_as(recorded.keys()) for found in (listing, list_outputs(report)))
    present = hash_files(listing.files | outputs.files)
    differences = _compare(recorded, present)
    if _FINDINGS in recorded and present.get(_FINDINGS) == recorded[_FINDINGS]:
        # The report prints its own list of inputs, which an edit to SHA256SUMS alone leaves as it was.
        printed = {item.path: item.sha256 for item in read_findings(report / layout.FINDINGS).inputs}
        inputs = {path: present[path] for path in listing.files}
        differences += [found for found in _compare(printed, inputs) if found not in differences]
    differences += [Difference("unreadable", problem) for problem in listing.problems + outputs.problems]
    return Verification(differences, len(recorded), sums_sha256)


def _compare(recorded: dict[str, str], present: dict[str, str]) -> list[Difference]:
    def difference(path: str) -> Difference:
        if path not in present:
            return Difference("missing", path)
        if path not in recorded:
            return Difference("added", path)
        return Difference("unreadable" if present[path] == UNREADABLE else "changed", path)

    return [*map(difference, sorted({path for path, _ in recorded.items() ^ present.items()}))]
