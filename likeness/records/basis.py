"""What every part of the record is made of."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

Rounded = Annotated[float, AfterValidator(lambda value: round(value, 4) + 0.0), Field(allow_inf_nan=False)]
"""A number that is stored to four decimals."""
Interval = tuple[Rounded, Rounded]
Point = tuple[Rounded, Rounded]
"""Across and down, as fractions of the analysed picture's width and height."""
Box = tuple[Rounded, Rounded, Rounded, Rounded]
"""Left, top, right and bottom, as fractions likewise."""
WHOLE: Box = (0, 0, 1, 1)
Region = tuple[int, int, int, int]
"""Left, top, width and height, in pixels of the upright image."""
Grid = list[list[Rounded]]


class Record(BaseModel, frozen=True):
    """A part of a stored record. `tolerances.py` has the marks that say how a field is compared between two builds."""

    @property
    def identity(self) -> str | None:
        """What pairs it with its counterpart in another build's list. With None, its place in the list does."""
        return None

    @property
    def is_borderline(self) -> bool:
        """Whether a machine that rounds differently may list it when this one does not."""
        return False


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

    @property
    def identity(self) -> str:
        return self.ref
