"""Reads a whole case, and reports all of its problems at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from likeness._support.parallel import each
from likeness.errors import IntakeError
from likeness.evidence import layout, marks
from likeness.evidence.characters import Asserted, asserted_characters, character_problems
from likeness.evidence.exhibits.designations import legend, parse_designation
from likeness.evidence.exhibits.exhibit_list import fold
from likeness.evidence.models import ModelCheck, audit_problems, audited_files, model_problems
from likeness.evidence.papers import Papers
from likeness.evidence.settings import Settings
from likeness.evidence.works import (
    PassedOver,
    Problem,
    Reader,
    Work,
    hash_only,
    not_analysed_note,
    works_in,
)
from likeness.records.codes import NotAnalysed, Role
from likeness.records.evidence import Caption, Exhibit, Input, Provenance

MAX_FILES = 200_000

Results = dict[str, list[Work] | PassedOver | Problem]


@dataclass(frozen=True, eq=False)
class WorkSet:
    """The works of one party or one artist."""

    name: str
    role: Role
    works: list[Work]
    sources: list[str | None]
    """Each work's subfolder or, failing that, the film or document that it is part of."""
    provenance: Provenance = field(default_factory=Provenance)

    @classmethod
    def loose(cls, name: str, role: Role, works: list[Work]) -> WorkSet:
        """A set whose subfolders are not sources."""
        return cls(name, role, works, [work.locator and work.path for work in works])


@dataclass(frozen=True)
class Case:
    folder: Path
    papers: Papers
    inputs: list[Input]
    sets: list[WorkSet]
    """The plaintiff's, then the accused sets, then the context."""

    @property
    def settings(self) -> Settings:
        return self.papers.settings

    @property
    def has_audits(self) -> bool:
        return bool(self.settings.audit)

    @cached_property
    def works(self) -> dict[str, Work]:
        return {work.ref: work for works in self.sets for work in works.works}

    @cached_property
    def characters(self) -> list[Asserted]:
        valid = [mark for mark in self.papers.marks if marks.still_valid(mark, self.works)]
        return asserted_characters(self.settings, self.sets[0].works, marks.current(valid, self.works))

    @property
    def dates(self) -> dict[str, str | None]:
        """The exhibit list's date for each file."""
        return {item.path: item.date for item in self.inputs}

    @property
    def caption(self) -> Caption:
        of_audits = [parse_designation(audit.designation) for audit in self.settings.audit]
        strictest = legend([*of_audits, *(item.designation for item in self.inputs)])
        return Caption(**self.settings.case.model_dump(), **self.settings.report.model_dump(), legend=strictest)


def read_case(
    folder: Path, reader: Reader, check_model: ModelCheck, *, remarking: bool = False, recorded: Iterable[str] = ()
) -> Case:
    """Raises `IntakeError` with every problem. While `remarking`, marks on changed pictures are allowed.

    A file takes the spelling of its `recorded` path, if the two differ only in how accents are encoded.
    """
    listing = layout.list_files(folder).spelled_as(set(recorded))
    _require_few(len(listing.files), "files")
    papers = Papers(listing.files)
    settings, problems = papers.settings, papers.problems
    problems += (
        listing.problems
        + model_problems(settings.analysis, folder)
        + audit_problems(settings.audit, folder, check_model)
    )
    audited: set[str] = set()
    for audit in settings.audit:
        audited |= (files := audited_files(audit, folder, listing.files))
        papers.designate(files, parse_designation(audit.designation))
    results = _read_all(listing.files, papers, audited, _exclusions(settings, listing.files, problems), reader)
    problems += [f"{r}, or list it under [[exclude]] in case.toml." for r in results.values() if isinstance(r, Problem)]
    problems += _empty_sets(listing.folders, results, needs_accused=not papers.audits_something)
    sets = _sets(works_in(results.values()))
    _require_few(sum(len(works.works) for works in sets), "pictures")
    set_names = {work.path: works.name for works in sets for work in works.works}
    inputs = [
        _input(
            path,
            result,
            papers.exhibits.get(path, Exhibit()),
            set_names.get(path),
            path in papers.read or path in audited,
        )
        for path, result in results.items()
        if not isinstance(result, Problem)
    ]
    case = Case(folder, papers, inputs, _with_provenance(sets, settings, problems))
    problems += [] if problems else character_problems(case.characters, settings, remarking=remarking)
    if not problems and not remarking:
        marks.current(papers.marks, case.works)
    if problems:
        raise IntakeError(*problems)
    return case


def _require_few(count: int, things: str) -> None:
    if count > MAX_FILES:
        raise IntakeError(f"The case has {count:,} {things}, and the most is {MAX_FILES:,}. Divide it into several.")


def _exclusions(settings: Settings, files: dict[str, Path], problems: list[str]) -> dict[str, str]:
    folded = {path: f"{fold(path)}/" for path in files} if settings.exclude else {}
    reasons: dict[str, str] = {}
    for exclusion in settings.exclude:
        start = f"{fold(exclusion.path)}/"
        covered = [path for path in folded if folded[path].startswith(start)]
        if not covered:
            problems.append(
                f"case.toml excludes {exclusion.path}, which is not in the case. "
                "Give the path from the case folder, or remove the entry."
            )
        reasons |= dict.fromkeys([exclusion.path] if exclusion.path in files else covered, exclusion.reason)
    return reasons


def _read_all(
    files: dict[str, Path], papers: Papers, audited: set[str], exclusions: dict[str, str], reader: Reader
) -> Results:
    def read(path: str) -> list[Work] | PassedOver | Problem:
        if path in papers.read:
            return papers.read[path]
        if path in exclusions:
            return hash_only(path, files[path], NotAnalysed.EXCLUDED, exclusions[path])
        if path in audited:
            return hash_only(path, files[path], NotAnalysed.AUDITED_MODEL)
        if layout.place_of(path) is None:
            produced = path.startswith(f"{layout.PRODUCTIONS}/")
            return hash_only(path, files[path], NotAnalysed.PRODUCTION if produced else NotAnalysed.OUTSIDE_THE_SETS)
        return reader.read(path, files[path], papers.exhibits.get(path, Exhibit()).region)

    return dict(zip(files, each(read, list(files), "Reading the evidence"), strict=True))


def _input(path: str, result: list[Work] | PassedOver, exhibit: Exhibit, name: str | None, supporting: bool) -> Input:
    known = exhibit.model_dump() | {"path": path}
    if isinstance(result, PassedOver):
        known |= {"reason": result.reason, "reason_code": result.code, "exclusion": result.exclusion}
        return Input(**known, sha256=result.sha256, analysed=False, supporting=supporting)
    locators = [work.locator for work in result if work.locator]
    return Input(**known, sha256=result[0].sha256, analysed=True, set=name, locators=locators)


def _with_provenance(sets: list[WorkSet], settings: Settings, problems: list[str]) -> list[WorkSet]:
    """A set is named as the report names it, or by its folder."""
    named = {fold(name): works for works in sets for name in (f"{works.role}/{works.name}", works.name)}
    given = {named.get(fold(name)): Provenance(**table.model_dump()) for name, table in settings.sets.items()}
    problems += [
        f"case.toml describes the set {name}, which the case lacks. The sets are: {', '.join(s.name for s in sets)}."
        for name in settings.sets
        if fold(name) not in named
    ]
    return [replace(works, provenance=given[works]) if works in given else works for works in sets]


def _sets(works: list[Work]) -> list[WorkSet]:
    members = defaultdict(list)
    for work in works:
        if place := layout.place_of(work.path):
            members[place.role, place.name].append(
                (work, place.source or (work.locator and work.path.rpartition("/")[2]))
            )
    uses = Counter(name for _, name in members)

    def label(role: Role, name: str) -> str:
        """An accused set keeps its folder's name; another set of that name is prefixed with its role."""
        if uses[name] == 1 or role == Role.DEFENDANT:
            return name
        return f"{role}/{name}"

    return [
        WorkSet(label(role, name), role, [work for work, _ in pairs], [source for _, source in pairs])
        for wanted in Role
        for (role, name), pairs in sorted(members.items())
        if role == wanted
    ]


def _what_goes_where(folders: list[str], *, needs_accused: bool) -> str:
    """One message for a case that has been started and not yet filled."""

    def of(role: Role, otherwise: str) -> str:
        places = {folder: layout.place_of(f"{folder}/image") for folder in sorted(folders) if folder.count("/") == 1}
        return ", ".join(f"{folder}/" for folder, place in places.items() if place and place.role == role) or otherwise

    accused = f" Put the accused works in {of(Role.DEFENDANT, 'defendant/NAME/')}." * needs_accused
    return (
        f"The case holds no pictures or films yet. Put the protected works in {of(Role.PLAINTIFF, 'plaintiff/')}."
        f"{accused} Put any works by others, to compare with, in {of(Role.CONTEXT, 'context/NAME/')}. "
        "Remove each of those folders that you leave empty."
    )


def _empty_sets(folders: list[str], results: Results, *, needs_accused: bool) -> list[str]:
    places = {path: place for path in results if (place := layout.place_of(path))}
    # A damaged file has been reported already, and does not also make its set empty.
    filled = {(place.role, place.name) for path, place in places.items() if not isinstance(results[path], PassedOver)}
    passed = {path: result for path in places if isinstance(result := results[path], PassedOver)}
    waived = {(places[path].role, places[path].name) for path in passed if passed[path].code == NotAnalysed.EXCLUDED}

    def note(role: Role, name: str | None = None) -> str:
        inside = [path for path in passed if places[path].role == role and name in (None, places[path].name)]
        return not_analysed_note({path: passed[path].reason for path in inside})

    if not places:
        return [_what_goes_where(folders, needs_accused=needs_accused)]
    problems = [
        f"{role}/ holds no image that can be analysed. Put {whose} works there.{note(role)}"
        for role, whose in ((Role.PLAINTIFF, "the protected"), (Role.DEFENDANT, "the accused"))
        if role not in {role for role, _ in filled} and (needs_accused or role == Role.PLAINTIFF)
    ]
    # A folder's name on the disk may encode its accents otherwise than the paths of its files do.
    accounted_for = {(role, normalize("NFC", name)) for role, name in filled | waived}
    for folder in folders:
        place = layout.place_of(f"{folder}/image")
        is_a_set = place is not None and folder.count("/") == 1 and place.role != Role.PLAINTIFF
        if place and is_a_set and (place.role, normalize("NFC", place.name)) not in accounted_for:
            problems.append(
                f"{folder}/ holds no image that can be analysed. Add its works, or remove the folder."
                + note(place.role, place.name)
            )
    return problems
