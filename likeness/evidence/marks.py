"""`marks.json`: the parts of pictures that a person outlined and named, on the page that `case mark` writes."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.settings import Phrase
from likeness.evidence.works import Work
from likeness.records.basis import Region
from likeness.records.evidence import Mark

_Fraction = Annotated[float, Field(ge=0, le=1)]


class SavedMark(Mark, frozen=True):
    """With the picture as it was when marked."""

    label: Phrase
    box: tuple[_Fraction, _Fraction, _Fraction, _Fraction]
    sha256: str
    region: Region | None = None


class _File(BaseModel, frozen=True):
    format: Literal[1]
    marks: list[SavedMark]


def parse_marks(data: bytes) -> list[SavedMark]:
    try:
        return _File.model_validate_json(data.decode("utf-8-sig")).marks
    except (ValidationError, UnicodeDecodeError) as error:
        raise IntakeError(
            f"{layout.MARKS} cannot be read by this release. Save it again from `likeness case mark`."
        ) from error


def still_valid(mark: SavedMark, works: Mapping[str, Work]) -> bool:
    work = works.get(mark.ref)
    return work is not None and (work.sha256, work.region) == (mark.sha256, mark.region)


def current(saved: list[SavedMark], works: Mapping[str, Work]) -> list[Mark]:
    """An outline on a picture that has since changed would point at something else."""
    if stale := dict.fromkeys(mark.ref for mark in saved if not still_valid(mark, works)):
        raise IntakeError(
            *(
                f"{layout.MARKS} marks {ref}, which has changed, or has another region, or is no longer analysed. "
                "Run `likeness case mark`, mark it again, and save."
                for ref in stale
            )
        )
    return [Mark(path=mark.path, locator=mark.locator, label=mark.label, box=mark.box) for mark in saved]
