"""The whole of `findings.json`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import ValidationError

from likeness.errors import IntakeError
from likeness.records.audits import Audit
from likeness.records.basis import Record
from likeness.records.characters import CharacterRecord
from likeness.records.evidence import Caption, Duplicates, Expert, Input, Mark, SetSummary
from likeness.records.matches import Match
from likeness.records.method import ErrorRates, Method
from likeness.records.resemblance import Defendant, MapPoint, Validation
from likeness.records.tolerances import WORDED


class Findings(Record, frozen=True):
    """Every figure that a report prints. Its attributes are the keys of `findings.json`."""

    format: Literal[1] = 1
    caption: Caption
    inputs: list[Input]
    sets: list[SetSummary]
    duplicates: list[Duplicates]
    validation: Validation | None
    validation_reason: Annotated[str | None, WORDED] = None
    defendants: list[Defendant]
    matches: list[Match]
    characters: list[CharacterRecord] = []
    map: list[MapPoint]
    error_rates: ErrorRates | None
    """Null if the published study is of another specification."""
    method: Method
    audits: list[Audit] = []
    expert: Expert = Expert()
    missing: list[str] = []
    """The required parts that the report lacks. While there is any, it is a draft."""
    marks: list[Mark] = []
    overrides: list[str] = []
    """The case's own templates, which replace the standard wording."""
    withheld: list[str] | None = None
    """In a public edition, each file that is not pictured."""

    def matches_of(self, defendant: Defendant) -> list[Match]:
        paths = {image.path for image in defendant.images}
        return [match for match in self.matches if match.defendant in paths]


def read_findings(file: str | Path) -> Findings:
    """Open a stored record.

    Args:
        file: A `findings.json`, from this release or an earlier one.

    Returns:
        The record.

    Raises:
        IntakeError: The file is missing or damaged, or a later release wrote it.
    """
    try:
        return Findings.model_validate_json(Path(file).read_bytes())
    except OSError as error:
        raise IntakeError(f"{file} cannot be read ({error.strerror}). Build the case first.") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise IntakeError(
            f"{file} is not a record that this release can read ({where}: {first['msg']}). "
            "Restore it from a copy, or upgrade likeness if a later release wrote it."
        ) from error
