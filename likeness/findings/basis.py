"""What every part of the record is made of."""

from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

Figure = Annotated[float, AfterValidator(lambda value: round(value, 4) + 0.0), Field(allow_inf_nan=False)]
Interval = tuple[Figure, Figure]
Point = tuple[Figure, Figure]
"""Across and down, as fractions of the analysed picture's width and height."""
Box = tuple[Figure, Figure, Figure, Figure]
"""Left, top, right and bottom, as fractions likewise."""
Region = tuple[int, int, int, int]
"""Left, top, width and height, in pixels of the upright image."""
Grid = list[list[Figure]]


class Record(BaseModel, frozen=True):
    pass


class Role(StrEnum):
    PLAINTIFF = "plaintiff"
    DEFENDANT = "defendant"
    CONTEXT = "context"


class Finding(StrEnum):
    RESEMBLES = "resembles"
    DOES_NOT_RESEMBLE = "does_not_resemble"
    INCONCLUSIVE = "inconclusive"


def reference(path: str, locator: str | None) -> str:
    """One picture as a single string, such as `plaintiff/film.mp4 @ 00:01:02.500`, or just the path of a still."""
    return f"{path} @ {locator}" if locator else path


class Cited(Record, frozen=True):
    """A record about one picture."""

    path: str
    locator: str | None = None
    """The timecode of a frame, or `page 2`."""

    @property
    def ref(self) -> str:
        return reference(self.path, self.locator)
