"""The characters that `case.toml` asserts: which of the plaintiff's works show each, and where a person marked it."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from likeness.evidence import layout
from likeness.evidence.exhibits.exhibit_list import fold
from likeness.evidence.settings import CharacterTable, Settings
from likeness.evidence.works import Work
from likeness.records.basis import Box
from likeness.records.codes import Role
from likeness.records.evidence import Mark


@dataclass(frozen=True, eq=False)
class Asserted:
    name: str
    folder: str
    works: list[Work]
    marked: dict[Work, Box]
    """The first mark on each work whose label is the character's name."""
    other_marks: list[Mark]
    """Those on its works that name no character, and so may name a part."""
    audited: bool = False
    """Whether the case audits a model for a character."""


def asserted_characters(settings: Settings, plaintiff: list[Work], marks: list[Mark]) -> list[Asserted]:
    """An audit of a character asserts one, if no table does."""
    audited = [CharacterTable(name=audit.concept) for audit in settings.audit if audit.kind == "character"]
    tables = settings.character or audited[:1]
    names = {table.name.casefold() for table in tables}

    def asserted(table: CharacterTable) -> Asserted:
        # The plaintiff's folder has several accepted spellings, and may be left out of the path.
        role, _, inner = (given := f"{fold(table.works)}/").partition("/")
        start = inner if layout.ROLES.get(role) == Role.PLAINTIFF else given
        works = {work.ref: work for work in plaintiff if f"{fold(work.path)}/".partition("/")[2].startswith(start)}
        own = [m for m in marks if m.ref in works and m.box[0] < m.box[2] and m.box[1] < m.box[3]]
        marked = {works[m.ref]: m.box for m in reversed(own) if m.label.casefold() == table.name.casefold()}
        others = [mark for mark in own if mark.label.casefold() not in names]
        return Asserted(table.name, table.works, [*works.values()], marked, others, bool(audited))

    return [*map(asserted, tables)]


def audited_character(concept: str, characters: Sequence[Asserted]) -> Asserted | None:
    """The one of that name or, where there is only one, that one."""
    named = [one for one in characters if one.name.casefold() == concept.casefold() or len(characters) == 1]
    return named[0] if named else None


def as_toml(table: CharacterTable) -> str:
    name, works = (json.dumps(text, ensure_ascii=False) for text in (table.name, table.works))
    return f"[[character]]\nname = {name}\nworks = {works}\n"


def character_problems(characters: Sequence[Asserted], settings: Settings, *, remarking: bool) -> list[str]:
    """While `remarking`, the marks that tell two characters apart may still be missing."""
    names = Counter(one.name.casefold() for one in characters)
    problems = [
        f"case.toml has two characters named {name}. Give each its own name." for name in names if names[name] > 1
    ]
    problems += [
        f"case.toml says that {one.name} is shown in {one.folder}, which holds none of the plaintiff's pictures. "
        "Give a folder or a film within plaintiff/, as a path from the case folder, or remove `works`."
        for one in characters
        if not one.works
    ]
    problems += [
        f"Audit {audit.name} asks for {audit.concept}, and no [[character]] has that name. Give the two the same name."
        for audit in settings.audit
        if audit.kind == "character" and not audited_character(audit.concept, characters)
    ]
    uses = Counter(frozenset(one.works) for one in characters)
    return problems + [
        f"case.toml gives {one.name} the same works as another character, so nothing says which figure is meant. "
        f"Give each character its own folder as `works`, or run `likeness case mark` and label a box {one.name}."
        for one in characters
        if one.works and uses[frozenset(one.works)] > 1 and not one.marked and not remarking
    ]
