"""The whole specification, its hash, and the table of settings that a report prints."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel, Field

from likeness.method.audit import AuditSpec
from likeness.method.characters import CHARACTER_EXTRACTOR, CharacterSpec
from likeness.method.features import ExtractorSpec
from likeness.method.matching import MatchingSpec
from likeness.method.media import MediaSpec
from likeness.method.resemblance import FindingPolicy, ResemblanceSpec
from likeness.method.screening import ScreeningSpec
from likeness.method.sets import DuplicateSpec

Value = float | int | str


@dataclass(frozen=True)
class Setting:
    key: str
    """Its place in the specification, such as `finding.min_margin`."""
    section: str
    title: str
    value: Value


class MethodSpec(BaseModel, frozen=True):
    """A workflow makes one, and passes each stage its part. A field's title is its label in the report."""

    revision: int = Field(1, title="Revision of the method")
    """Raise it when a change to the code, and to no setting, can change a result."""
    media: MediaSpec = Field(MediaSpec(), title="Reading pictures")
    main_extractor: ExtractorSpec = Field(ExtractorSpec(), title="Features")
    duplicates: DuplicateSpec = Field(DuplicateSpec(), title="Duplicates")
    matching: MatchingSpec = Field(MatchingSpec(), title="Matches")
    resemblance: ResemblanceSpec = Field(ResemblanceSpec(), title="Resemblance")
    finding: FindingPolicy = Field(FindingPolicy(), title="The finding on a set")
    character_extractor: ExtractorSpec = Field(CHARACTER_EXTRACTOR, title="Features for characters")
    character: CharacterSpec = Field(CharacterSpec(), title="Characters")
    audit: AuditSpec = Field(AuditSpec(), title="Audits")
    screening: ScreeningSpec = Field(ScreeningSpec(), title="Screening")

    @property
    def extractors(self) -> dict[str, ExtractorSpec]:
        """Each field of that type, by its name less `_extractor`. A case may choose the backbone of `main`."""
        return {name.removesuffix("_extractor"): part for name, part in self if isinstance(part, ExtractorSpec)}

    @property
    def audit_policy(self) -> FindingPolicy:
        """The policy for the finding on a model's outputs."""
        return self.finding.model_copy(update=self.audit.model_dump(include={"max_gap_left", "advisory_checks"}))

    @property
    def screening_policy(self) -> FindingPolicy:
        """The policy for the finding on a folder of assets."""
        return self.finding.model_copy(update={"checked_findings": self.screening.checked_findings})

    @property
    def sha256(self) -> str:
        """The hash of all that a study of artists exercises. Error rates are printed only under the hash they had.

        The choice of backbone is left out, since the hash of its weights is compared on its own.
        """
        others = dict.fromkeys(("audit", "screening", "character", "character_extractor"), True)
        studied = self.model_dump_json(exclude={**others, "main_extractor": {"backbone"}})
        return hashlib.sha256(studied.encode()).hexdigest()

    @property
    def character_sha256(self) -> str:
        """Likewise, of all that a study of characters exercises."""
        studied = self.model_dump_json(include={"media", "character", "character_extractor"})
        return hashlib.sha256(studied.encode()).hexdigest()

    def with_backbone(self, backbone: str) -> MethodSpec:
        return self.model_copy(update={"main_extractor": self.main_extractor.model_copy(update={"backbone": backbone})})

    def settings(self) -> list[Setting]:
        """Every setting that has a value, in the order of the fields."""
        return [*_settings(self, "", "Method")]


def _settings(part: BaseModel, prefix: str, section: str) -> Iterator[Setting]:
    titles = {name: field.title or name for name, field in type(part).model_fields.items()}
    for name, value in part:
        if isinstance(value, tuple):
            value = ", ".join(f"{one:.3g}" if isinstance(one, float) else str(one) for one in value) or None
        if isinstance(value, Value):
            yield Setting(prefix + name, section, titles[name], value)
    for name, value in part:
        if isinstance(value, BaseModel):
            yield from _settings(value, f"{prefix}{name}.", titles[name])
