"""`likeness case diff`."""

from pathlib import Path

from likeness.custody.verification import find_report
from likeness.evidence import layout
from likeness.records.changes import Changes, changes_between
from likeness.records.findings import Findings, read_findings


def diff_reports(old: str | Path, new: str | Path) -> Changes:
    """Say what changed between two reports.

    Args:
        old: A `findings.json`, a report's folder, or a case that holds a report.
        new: Likewise.

    Returns:
        Lists of sentences: `inputs`, `settings` and `results`.

    Raises:
        IntakeError: Either holds no record that can be read.
    """
    return changes_between(_read(Path(old)), _read(Path(new)))


def _read(place: Path) -> Findings:
    return read_findings(find_report(place, place) / layout.FINDINGS if place.is_dir() else place)
