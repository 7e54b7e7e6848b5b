"""`case.toml`: the caption, the expert's text, the choice of model, the characters, exclusions and audits."""

import difflib
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from likeness._support.defaults import GUIDANCE, STEPS
from likeness._support.text import as_text
from likeness.errors import IntakeError
from likeness.evidence.exhibits.columns import Meaning
from likeness.method.features import DEFAULT_BACKBONE
from likeness.records.evidence import Expert, Provenance
from likeness.records.user_input import Date, Table, Text

MAX_CHARACTERS = 50

_one_line = AfterValidator(lambda text: " ".join(text.split()))
Line = Annotated[str, Field(max_length=300), _one_line]
Phrase = Annotated[Text, Field(max_length=300), _one_line]
Phrases = Annotated[
    tuple[Phrase, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(max_length=100),
    AfterValidator(lambda phrases: tuple(dict.fromkeys(phrases))),
]
_any_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .-]{0,58}\w)?", name):
        raise ValueError("it names a folder, so use up to 60 letters, digits, spaces, dots and hyphens")
    return name


def _bates_number(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_ .-]{0,30}?[0-9]{1,9}", text):
        raise ValueError("write the first page's number, such as EXP-000001")
    return text


class CaseTable(Table, frozen=True):
    title: Line | None = None
    court: Line | None = None
    number: Line | None = None
    judge: Line | None = None
    plaintiff: Line | None = None
    notice: Line | None = None


class ReportTable(Table, frozen=True):
    date: Date | None = None
    paper: Annotated[Literal["letter", "a4"], _any_case] = "letter"
    bates: Annotated[Text, AfterValidator(_bates_number)] | None = None
    volume_mb: float = Field(default=30, gt=0, allow_inf_nan=False)


class ExpertTable(Expert, Table, frozen=True):
    pass


class SetTable(Provenance, Table, frozen=True):
    pass


class AnalysisTable(Table, frozen=True):
    backbone: Text = DEFAULT_BACKBONE
    weights: Text | None = None
    character_weights: Text | None = None
    precision: Annotated[Literal["auto", "float32"], _any_case] = "auto"
    seed: int = Field(default=0, ge=0, lt=2**31)


class CharacterTable(Table, frozen=True):
    name: Phrase
    works: Text = "plaintiff"


class Exclusion(Table, frozen=True):
    path: Text
    reason: Annotated[Text, _one_line]


class ModelSource(Table, frozen=True):
    """Where a diffusion model is, and how images are drawn from it."""

    model: Text
    lora: Text | None = None
    config: Text | None = None
    prediction: Annotated[Literal["epsilon", "v_prediction"], _any_case] | None = None
    steps: int = Field(default=STEPS, ge=1, le=1000)
    guidance: float = Field(default=GUIDANCE, ge=0, le=50)


class Concept(Table, frozen=True):
    """A style, a character or a single work, and the words with which it is asked for."""

    concept: Phrase
    kind: Annotated[Literal["style", "character", "work"], _any_case] = "style"
    generic: Phrase | None = None
    contents: Phrases = ()
    surrounding: Phrases = ()
    triggers: Phrases = ()

    @field_validator("surrounding")
    @classmethod
    def _others_only(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if info.data.get("concept", "").casefold() in map(str.casefold, names):
            raise ValueError("it holds the concept itself, and should name only others")
        return names


class AuditTable(ModelSource, Concept, frozen=True):
    name: Annotated[Text, AfterValidator(_folder_name)]
    description: Phrase | None = None
    prompts: Phrases = ()
    images: int = Field(default=24, ge=10, le=500)
    extract: bool = False
    designation: Line | None = None


class Settings(Table, frozen=True):
    format: int = Field(default=1, ge=1, le=1)
    case: CaseTable = CaseTable()
    report: ReportTable = ReportTable()
    analysis: AnalysisTable = AnalysisTable()
    expert: ExpertTable = ExpertTable()
    sets: dict[str, SetTable] = {}
    columns: dict[str, Annotated[Meaning, _any_case]] = {}
    character: tuple[CharacterTable, ...] = Field(default=(), max_length=MAX_CHARACTERS)
    exclude: tuple[Exclusion, ...] = ()
    audit: tuple[AuditTable, ...] = ()


_TABLES: dict[str, type[Table]] = {
    "case": CaseTable,
    "report": ReportTable,
    "analysis": AnalysisTable,
    "expert": ExpertTable,
    "sets": SetTable,
    "character": CharacterTable,
    "exclude": Exclusion,
    "audit": AuditTable,
}
_KEYS = [
    "format",
    "columns",
    *_TABLES,
    *(f"{name}.{key}" for name, table in _TABLES.items() for key in table.model_fields),
]


def parse_settings(data: bytes) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(as_text("case.toml", data)))
    except RecursionError as error:
        raise IntakeError("case.toml nests its brackets too deep. No setting needs more than two.") from error
    except tomllib.TOMLDecodeError as error:
        raise IntakeError(
            f"case.toml is not valid TOML: {error}. Correct that line; text goes in straight quotes, "
            "paths take forward slashes, and a date is written 2027-03-01."
        ) from error
    except ValidationError as error:
        raise IntakeError(*map(_explain, error.errors())) from error


def checked[T: Table](table: type[T], **values: object) -> T:
    """A table made from a call's arguments."""
    try:
        return table.model_validate(values)
    except ValidationError as error:
        raise IntakeError(*(f"{e['loc'][0]} cannot be {e['input']!r}. {e['msg']}." for e in error.errors())) from error


def describe_concept(
    name: str,
    *,
    kind: str = "style",
    generic: str | None = None,
    contents: Sequence[str] = (),
    surrounding: Sequence[str] = (),
    triggers: Sequence[str] = (),
) -> Concept:
    """Describe a concept for `add_plugin` or `extract_plugin`.

    Args:
        name: The name by which it is asked for.
        kind: `style`, `character` or `work`.
        generic: What stands in for a character or a work when it is not named.
        contents: What to draw.
        surrounding: Other names, which a plug-in must leave alone.
        triggers: Other words that call for the concept.

    Returns:
        The concept.

    Raises:
        IntakeError: An argument is empty, too long or of no known kind.
    """
    lists = {"contents": contents, "surrounding": surrounding, "triggers": triggers}
    return checked(Concept, concept=name, kind=kind, generic=generic, **lists)


def _explain(error: Mapping[str, Any]) -> str:
    key = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        guess = difflib.get_close_matches(key.lower(), _KEYS, n=1, cutoff=0.5)
        remedy = f"Did you mean `{guess[0]}`?" if guess else f"Remove it; the settings are {', '.join(_KEYS)}."
        return f"case.toml has an unknown setting `{key}`. {remedy}"
    if error["type"] == "missing":
        return f"case.toml lacks `{key}`. Add it."
    if key == "format":
        return f"case.toml has format {error['input']!r}, and this release reads format 1. Upgrade likeness."
    if key == "report.date":
        return f"case.toml gives `{key}` as {error['input']!r}. Write it as year-month-day, such as 2027-03-01."
    if error["type"] == "tuple_type" and key in _TABLES:
        return f"case.toml has [{key}] in single brackets. Write [[{key}]]."
    return f"case.toml gives `{key}` as {error['input']!r}. {error['msg']}."
