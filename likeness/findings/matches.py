"""What is said of a pair of pictures."""

from typing import Literal

from likeness.findings.basis import Figure, Point, Record, reference


class Match(Record, frozen=True):
    defendant: str
    defendant_locator: str | None = None
    plaintiff: str
    plaintiff_locator: str | None = None
    corresponds: bool
    grade: Literal["correspondence", "possible_redrawing"]
    strength: Figure
    """The share of the region's detail, or for a redrawing of its patches, that agrees."""
    keypoints: int
    mirrored: bool
    transform: list[list[float]]
    """The 3 by 3 matrix that carries a point of the plaintiff's work to the accused image."""
    plaintiff_region: list[Point]
    defendant_region: list[Point]
    links: list[tuple[Point, Point]]
    """A sample of linked points, the plaintiff's first."""
    prior_art: str | None = None
    """A context work that explains the same part of the accused image as well."""
    predates: bool = False
    """Whether the exhibit list dates the accused work before the plaintiff's."""

    @property
    def accused(self) -> str:
        return reference(self.defendant, self.defendant_locator)

    @property
    def original(self) -> str:
        return reference(self.plaintiff, self.plaintiff_locator)
