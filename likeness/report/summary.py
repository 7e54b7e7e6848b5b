"""The counts and groupings that the templates display, so that the templates compute nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from likeness.records.codes import Finding, Grade, Role
from likeness.records.evidence import Exhibit, SetSummary
from likeness.records.findings import Findings
from likeness.records.matches import Match
from likeness.records.resemblance import Check, Defendant
from likeness.report.audit_summary import AuditSummary, count_resembling
from likeness.report.character_summary import CharacterSummary
from likeness.report.marked_pairs import marked_pairs
from likeness.report.wording.settings import StatedSettings

_MAX_SETS_WITH_REASONS = 4
"""With more accused sets than this, or a character, page one gives reasons only for the inconclusive findings."""

_PARTS = {"case.number": "case number", "expert.name": "the expert's name", "expert.considered": "facts considered"}


@dataclass(frozen=True)
class AccusedSummary:
    """The counts for one accused set."""

    record: Defendant
    evidence: SetSummary
    anchor: str
    matches: list[Match]

    def _images(self, grade: Grade) -> set[str]:
        return {match.accused for match in self.matches if match.grade == grade}

    @property
    def corresponding(self) -> int:
        return len(self._images(Grade.CORRESPONDENCE))

    @property
    def in_prior_art(self) -> int:
        """The corresponding images, all of whose matches the context explains as well."""
        original = {match.accused for match in self.matches if match.corresponds and not match.prior_art}
        return self.corresponding - len(original)

    @property
    def predating(self) -> int:
        return len({match.accused for match in self.matches if match.predates})

    @property
    def redrawn(self) -> int:
        return len(self._images(Grade.POSSIBLE_REDRAWING))

    @property
    def sharing_a_part(self) -> int:
        return len(self._images(Grade.CHARACTER_PART) - self._images(Grade.CORRESPONDENCE))

    @property
    def resembling(self) -> int | None:
        return count_resembling(self.record.images)

    @property
    def shared_cues(self) -> list[str]:
        denied = self.record.finding == Finding.DOES_NOT_RESEMBLE
        return [cue.name for cue in self.record.cues if cue.shared and not denied]

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.record.checks if check.passed is False and self.record.downgraded_from]


class Summary:
    """The counts for a whole report. The templates read it as `summary`."""

    def __init__(self, findings: Findings) -> None:
        sets = {works.name: works for works in findings.sets}
        self._inputs = {ref: item for item in findings.inputs for ref in item.refs}
        self.stated = StatedSettings(findings.method)
        self.settings = self.stated.table()
        self.plaintiff = findings.sets[0]
        self.context = [works for works in findings.sets if works.role == Role.CONTEXT]
        self.accused = [
            AccusedSummary(defendant, sets[defendant.name], f"set-{number}", findings.matches_of(defendant))
            for number, defendant in enumerate(findings.defendants, start=1)
        ]
        self.audits = [AuditSummary(audit, f"audit-{number}") for number, audit in enumerate(findings.audits, start=1)]
        self.characters = [CharacterSummary(one, f"character-{at}") for at, one in enumerate(findings.characters, 1)]
        measured = [one.error_rates for one in findings.characters if one.error_rates]
        self.character_rates = min(measured, key=lambda rates: rates.nearest.pictures, default=None)
        self.character_departures = [*dict.fromkeys(text for rates in measured for text in rates.outside)]
        self.character_reasons = _by_remark(
            (one.reason, f"{character.record.name} in {one.name}" if len(self.characters) > 1 else one.name)
            for character in self.characters
            for one in character.undecided
        )
        self.outputs = sum(audited.outputs for audited in self.audits)
        self.models = len({audit.model.sha256 for audit in findings.audits})
        self._outputs = {out.path: out for audit in findings.audits for probe in audit.probes for out in probe.outputs}
        self.accused_images = sum(accused.evidence.works for accused in self.accused)
        self.corresponding = sum(accused.corresponding for accused in self.accused)
        self.redrawn = sum(accused.redrawn for accused in self.accused)
        self.sharing_a_part = sum(accused.sharing_a_part for accused in self.accused)
        compared = {name for defendant in findings.defendants for name in defendant.compared_with}
        self.context_used = [works.name for works in self.context if works.name in compared]
        self.context_unused = [works.name for works in self.context if compared and works.name not in compared]
        self.measured = any(defendant.standing for defendant in findings.defendants)
        self.manner_asked = self.measured or not self.characters
        """Whether page one speaks of manner. A case about a character, with no context, does not ask about it."""
        self.matches_only = bool(self.accused) and not self.measured and findings.validation is None
        """Whether the case is too small for anything but matches, which then come first."""
        self.passed_over = [item for item in findings.inputs if item.passed_over]
        self.described = [item for item in findings.inputs if any(getattr(item, name) for name in Exhibit.model_fields)]
        self.sampled = [item for item in findings.inputs if item.locators]
        self.provenance_given = any(any(works.provenance.model_dump().values()) for works in findings.sets)
        self.missing = [_PARTS.get(key) or key.partition(".")[2] for key in findings.missing]
        self.marked_pairs = marked_pairs(findings)
        self.has_expert = any(findings.expert.model_dump().values())
        bates = re.fullmatch(r"(.*?)(\d{1,9})", findings.caption.bates or "")
        self.bates = bates and {"prefix": bates[1], "before": int(bates[2]) - 1, "digits": len(bates[2])}
        self.regions = sum(bool(item.region) for item in findings.inputs if item.analysed)
        self.shared_duplicates = [group for group in findings.duplicates if len(group.sets) > 1]
        self.illustrated = [accused for accused in self.accused if accused.record.explanations]
        self.split = [defendant.name for defendant in findings.defendants if defendant.clusters]
        explained = [d for d in findings.defendants if not d.downgraded_from and self.manner_asked]
        if len(explained) > _MAX_SETS_WITH_REASONS or self.characters:
            explained = [d for d in explained if d.finding == Finding.INCONCLUSIVE]
        self.reasons = _by_remark((defendant.reason, defendant.name) for defendant in explained)
        said = {sentence for sentence, _ in self.reasons} | {None}
        self.cautions = sorted(
            {d.one_by_one_reason or "" for d in findings.defendants if d.one_by_one_reason not in said}
        )
        self.shared_cues = _by_remark((tuple(a.shared_cues), a.record.name) for a in self.accused if a.shared_cues)

    def cite(self, path: str) -> str:
        """A work by its Bates number, title and date where the exhibit list gives them, and always by its path."""
        if output := self._outputs.get(path):
            return f"“{output.prompt}”, seed {output.seed} ({path})"
        item = self._inputs[path]
        known = ", ".join(part for part in (item.bates, item.title and f"“{item.title}”", item.date) if part)
        return f"{known} ({path})" if known else path


def _by_remark[K](remarks: Iterable[tuple[K, str]]) -> list[tuple[K, list[str]]]:
    """Each distinct remark, with the names of the sets to which it applies."""
    names: dict[K, list[str]] = {}
    for remark, name in remarks:
        names.setdefault(remark, []).append(name)
    return list(names.items())
