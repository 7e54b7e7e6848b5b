"""Where an audit's outputs are written, and how those of an earlier build are checked when it is computed again."""

from dataclasses import dataclass
from pathlib import Path

import cv2

from likeness._support.arrays import Array
from likeness.diffusion.sampling import png
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.works import Reader, Work

MAX_REDRAWN_CHANGE = 0.1
"""How far any of 8 by 8 squares of an output may change, from 0 to 1, when another machine draws it again."""


@dataclass(frozen=True)
class OutputStore:
    """Paths are from the case folder, and begin with `report/`."""

    report: Path
    """The folder in which the report is being written."""
    reader: Reader
    earlier_report: Path | None = None
    """One that is being computed again.

    Another machine draws slightly different pixels. Where the earlier output is the same picture, it is measured in
    place of the new one, so that its hash and its matches can be compared exactly.
    """

    def write(self, path: str, data: bytes) -> Path:
        file = layout.in_report(path, self.report)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        return file

    def keep(self, path: str, picture: Array) -> Work:
        """Writes an output, and reads it back as a work."""
        works = self.reader.read(path, self.write(path, png(picture)))
        if not isinstance(works, list):
            raise IntakeError(f"{path} could not be read back after it was written. Check the disk, and build again.")
        earlier = self.reader.read(path, layout.in_report(path, self.earlier_report)) if self.earlier_report else None
        return earlier[0] if isinstance(earlier, list) and _same_picture(earlier[0], works[0]) else works[0]


def _same_picture(earlier: Work, now: Work) -> bool:
    if earlier.size != now.size:
        return False
    change = cv2.resize(cv2.absdiff(earlier.pixels(), now.pixels()), (8, 8), interpolation=cv2.INTER_AREA)
    return bool(change.mean(axis=2).max() <= 255 * MAX_REDRAWN_CHANGE)
