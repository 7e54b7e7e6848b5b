"""Makes the record of a public edition, in which nothing names, describes, hashes or pictures a designated file."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from likeness.records.audits import Audit, AuditedModel, Output
from likeness.records.basis import Cited, Record
from likeness.records.evidence import Input
from likeness.records.findings import Findings
from likeness.records.matches import Match
from likeness.records.public.aliases import PREFIX, Aliases
from likeness.records.public.designated import Designated
from likeness.records.public.fields import Rule, rules_of
from likeness.records.public.scrubber import WITHHELD
from likeness.records.resemblance import Defendant


def public_edition(findings: Findings, copies: Iterable[str] = ()) -> Findings:
    """A designated file keeps its place in every count, under an alias. `copies` are further pictures not to show."""
    designated = Designated(findings)
    aliases = Aliases(findings, designated)
    # A file whose own name gives a designated one away has an alias, and nothing is pictured under an alias.
    aliased = [ref for item in findings.inputs if item.path in aliases.names for ref in item.refs]
    unpictured = designated.unpictured([*copies, *aliased])
    hidden = [i.path for i in findings.inputs if i.path in designated.paths or unpictured.intersection(i.refs)]
    # Settings, lists and the expert's text name the designated files, so a guess could be tested against their hashes.
    unhashed = {"sha256": WITHHELD} if designated.files or designated.models else {}
    prepared = {
        "withheld": hidden,
        "inputs": [item.model_copy(update=unhashed) if item.supporting else item for item in findings.inputs],
        "audits": [a.model_copy(update={"pictured": not designated.hides_outputs_of(a)}) for a in findings.audits],
    }
    return _Redactor(designated, aliases, unpictured).record(findings.model_copy(update=prepared))


@dataclass(frozen=True)
class _Redactor:
    """Copies a record by the rules in `fields.py`."""

    designated: Designated
    aliases: Aliases
    unpictured: set[str]
    local: Mapping[str, str] = field(default_factory=dict)
    """The aliases that hold only within the accused set or the audit that is being copied."""

    def record[R: Record](self, record: R) -> R:
        redactor = self
        if isinstance(record, Defendant):
            redactor = replace(self, local=self.aliases.of_sources(record))
        elif isinstance(record, Audit):
            redactor = replace(self, local=self.aliases.audits)
        rules = rules_of(type(record), designated=self._is_designated(record))
        if not self._is_pictured(record):
            rules = {name: rule for name, rule in rules.items() if rule != Rule.IF_PICTURED}
        values = {
            name: redactor._value(getattr(record, name), rules[name]) if name in rules else _withheld(about)
            for name, about in type(record).model_fields.items()
        }
        return record.model_copy(update=values)

    def _value(self, value: Any, rule: Rule) -> Any:
        if isinstance(value, Record):
            return self.record(value)
        if isinstance(value, dict):
            return {key: self._value(item, rule) for key, item in value.items()}
        if isinstance(value, list | tuple):
            items = [self._value(one, rule) for one in value if rule != Rule.PICTURED_ITEMS or self._is_pictured(one)]
            reordered = rule in (Rule.REFERENCE, Rule.REORDER, Rule.PICTURED_ITEMS)
            return type(value)(sorted(items, key=_aliases_last) if reordered else items)
        if value is not None and rule == Rule.MASK:
            return WITHHELD
        return self._text(value, rule) if isinstance(value, str) else value

    def _text(self, text: str, rule: Rule) -> str:
        match rule:
            case Rule.REFERENCE:
                return self.local.get(text) or self.aliases.names.get(text, text)
            case Rule.TEXT:
                return self.designated.scrub(text)
            case Rule.LABELLED:
                label, colon, rest = text.partition(":")
                return label + colon + self.designated.scrub(rest)
            case _:
                return text

    def _is_designated(self, record: Record) -> bool:
        if isinstance(record, AuditedModel):
            return record.sha256 in self.designated.models
        return isinstance(record, Input) and record.path in self.designated.paths

    def _is_pictured(self, record: Record) -> bool:
        """False too for a kind of record whose pictures are not known here."""
        match record:
            case Match():
                refs = [record.accused, record.original]
            case Cited():
                refs = [record.ref]
            case Output():
                refs = [record.path]
            case _:
                return False
        return self.unpictured.isdisjoint(refs)


def _aliases_last(item: object) -> str:
    """A key that leaves the other items in their order, and sorts the aliased ones by what is published of them."""
    text = repr(item)
    return text if PREFIX in text else ""


def _withheld(about: FieldInfo) -> Any:
    """The field's default or, failing one, an empty value of its type."""
    if not about.is_required():
        return about.get_default(call_default_factory=True)
    kind: Any = about.annotation
    if isinstance(kind, type) and issubclass(kind, Record):
        return kind(**{name: _withheld(inner) for name, inner in kind.model_fields.items()})
    empties: tuple[object, ...] = (None, WITHHELD, [], {}, 0)
    for empty in empties:
        with suppress(ValidationError):
            return _adapter(kind).validate_python(empty)
    raise TypeError(f"A field of type {kind} has no empty value. Give it a default, or list it in fields.py.")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
