"""What people supplied: the caption, the files and their sets."""

import datetime
from typing import Annotated, Literal

from likeness.records.basis import Box, Cited, Record, Region, reference
from likeness.records.codes import Role
from likeness.records.tolerances import WORDED


class Caption(Record, frozen=True):
    title: str | None = None
    court: str | None = None
    number: str | None = None
    judge: str | None = None
    plaintiff: str | None = None
    date: datetime.date | None = None
    notice: str | None = None
    paper: Literal["letter", "a4"] = "letter"
    bates: str | None = None
    """The number of the report's first page."""
    volume_mb: float = 30
    legend: str | None = None


class Expert(Record, frozen=True):
    """What the expert wrote, word for word."""

    name: str | None = None
    opinions: str | None = None
    basis: str | None = None
    considered: str | None = None
    qualifications: str | None = None
    publications: str | None = None
    testimony: str | None = None
    compensation: str | None = None


class Exhibit(Record, frozen=True):
    """What the exhibit list says of a file."""

    bates: str | None = None
    title: str | None = None
    region: Region | None = None
    author: str | None = None
    date: str | None = None
    """A year, a month or a day in ISO form; or, as it was written, a range of years or an approximate one."""
    registration: str | None = None
    designation: str | None = None
    custodian: str | None = None
    document: str | None = None
    """The first Bates number of the produced document that it is a page or the native file of."""
    produced_hash: str | None = None
    """What became of the hash that came with a production."""


class Input(Exhibit, frozen=True):
    """One file of the case, as it was when hashed."""

    path: str
    sha256: str
    analysed: bool
    reason: Annotated[str | None, WORDED] = None
    reason_code: str | None = None
    """Why it was `NotAnalysed`."""
    exclusion: str | None = None
    """The user's reason for excluding it."""
    set: str | None = None
    locators: list[str] = []
    """The frames or pages that were analysed."""
    supporting: bool = False
    """Whether it is a setting, a list, a template or part of an audited model, and so no work."""

    @property
    def identity(self) -> str:
        return self.path

    @property
    def passed_over(self) -> bool:
        """Whether the file might have been evidence, and was not analysed."""
        return not self.analysed and not self.supporting

    @property
    def refs(self) -> list[str]:
        return ([reference(self.path, locator) for locator in self.locators] or [self.path]) if self.analysed else []


class Mark(Cited, frozen=True):
    """A part of a picture that a person outlined and named."""

    label: str
    box: Box


class Provenance(Record, frozen=True):
    origin: str | None = None
    collected_by: str | None = None
    selection: str | None = None


class SetSummary(Record, frozen=True):
    """The counts of one set of works."""

    name: str
    role: Role
    works: int
    distinct: int
    """The works that remain when near-duplicates and neighbouring frames count once."""
    sources: int
    grouped_by: Literal["source", "shot"]
    provenance: Provenance = Provenance()


class Duplicates(Record, frozen=True):
    """Works that show one picture or one shot."""

    paths: list[str]
    sets: list[str]
