"""What is said of a pair of pictures."""

from typing import Annotated

from likeness.records.basis import Point, Record, Rounded, reference
from likeness.records.codes import Grade
from likeness.records.tolerances import BORDERLINE, Tolerance


class Match(Record, frozen=True):
    defendant: str
    defendant_locator: str | None = None
    plaintiff: str
    plaintiff_locator: str | None = None
    corresponds: bool
    grade: Grade
    strength: Annotated[Rounded, Tolerance(0.02, 0.1)]
    """The share of the region's detail, or for a redrawing of its patches, that agrees."""
    keypoints: Annotated[int, BORDERLINE]
    mirrored: bool
    transform: Annotated[list[list[float]], Tolerance(0.001), BORDERLINE]
    """The 3 by 3 matrix that carries a point of the plaintiff's work to the accused image."""
    plaintiff_region: Annotated[list[Point], Tolerance(0.001), BORDERLINE]
    defendant_region: Annotated[list[Point], Tolerance(0.001), BORDERLINE]
    links: Annotated[list[tuple[Point, Point]], Tolerance(0.001), BORDERLINE]
    """A sample of linked points, the plaintiff's first. A possible redrawing has none."""
    prior_art: str | None = None
    """A context work that explains the same part of the accused image as well."""
    predates: bool = False
    """Whether the exhibit list dates the accused work before the plaintiff's."""

    @property
    def identity(self) -> str:
        return f"the {self.grade.replace('_', ' ')} of {self.accused} to {self.original}"

    @property
    def is_borderline(self) -> bool:
        """A possible redrawing rests on the network's features, and a correspondence on the pixels."""
        return not self.corresponds

    @property
    def accused(self) -> str:
        return reference(self.defendant, self.defendant_locator)

    @property
    def original(self) -> str:
        return reference(self.plaintiff, self.plaintiff_locator)
