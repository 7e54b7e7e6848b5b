"""The record of a screening, stored as `screening.json`."""

import datetime
from typing import Literal

from likeness.records.audits import Audit
from likeness.records.basis import Record, Rounded
from likeness.records.codes import Finding
from likeness.records.decisions import Decision
from likeness.records.method import Method

SCREENED = "screened"
IGNORED = "ignored"


class Flag(Record, frozen=True):
    """One ground for a person to look at an asset."""

    reason: Literal["corresponds", "character", "resembles"]
    holder: str
    work: str
    """The work that corresponds or, for a character or a manner, the holder's nearest. From the library's folder."""
    work_locator: str | None = None
    locator: str | None = None
    """The asset's frame or page."""
    score: Rounded
    """The share of the matched detail that agrees or, otherwise, a score that is 1 at the threshold."""
    decision: Decision | None = None

    @property
    def subject(self) -> str | None:
        """The work that a decision on it names. A character or a manner is no one work."""
        return self.work if self.reason == "corresponds" else None

    @property
    def is_open(self) -> bool:
        return self.decision is None or self.decision.verdict == "hold"

    @property
    def urgency(self) -> tuple[bool, int, float]:
        return self.is_open, ("resembles", "character", "corresponds").index(self.reason), self.score


class Asset(Record, frozen=True):
    path: str
    sha256: str | None
    status: str
    """`screened`, `ignored`, or why it could not be screened."""
    flags: list[Flag] = []
    """The most urgent first."""
    manner: Rounded | None = None

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0] or "."

    @property
    def unscreened(self) -> bool:
        return self.status not in (SCREENED, IGNORED)

    @property
    def is_open(self) -> bool:
        return self.unscreened or any(flag.is_open for flag in self.flags)


class FolderFinding(Record, frozen=True):
    folder: str
    works: int
    holder: str
    finding: Finding
    reason_code: str
    compared_with: list[str]


class Holder(Record, frozen=True):
    name: str
    works: int
    manner_judged: bool
    corresponding: int = 0
    with_character: int = 0
    resembling: int = 0
    share: Rounded = 0
    """Of the flagged assets, each divided equally among the holders for whom it is flagged."""


class Calibration(Record, frozen=True):
    asked: float
    strangers_flagged: tuple[int, int]
    """How many of the library's works are flagged when their own holder is left out, and of how many."""
    own_flagged: tuple[int, int]
    """How many are flagged for their own holder when only the work is left out."""


class Screening(Record, frozen=True):
    format: Literal[1] = 1
    date: datetime.date
    """The day on which licences were checked for expiry."""
    assets: list[Asset]
    """The most urgent first."""
    folders: list[FolderFinding]
    holders: list[Holder]
    characters: list[str] = []
    """The library's folders in which one figure recurs. Each was sought in the assets."""
    calibration: Calibration | None
    """Null where the library is too small for manner to be judged."""
    audits: dict[str, Audit]
    library: dict[str, str]
    """The hash of each work."""
    not_used: dict[str, str]
    method: Method

    @property
    def open_assets(self) -> list[Asset]:
        return [asset for asset in self.assets if asset.is_open]

    @property
    def flagged(self) -> list[Asset]:
        return [asset for asset in self.assets if asset.flags]

    @property
    def still_open(self) -> list[Asset]:
        """The flagged assets that are undecided or held."""
        return [asset for asset in self.flagged if asset.is_open]

    @property
    def unscreened(self) -> list[Asset]:
        return [asset for asset in self.assets if asset.unscreened]

    @property
    def ignored(self) -> list[Asset]:
        return [asset for asset in self.assets if asset.status == IGNORED]

    @property
    def needs_attention(self) -> bool:
        return bool(self.open_assets) or any(audit.finding == "reproduces" for audit in self.audits.values())
