"""What a public edition must not give away: the designated files, their names, and the pictures that show them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath, PureWindowsPath

from likeness.records.audits import Audit
from likeness.records.characters import CharacterRecord
from likeness.records.codes import CharacterReason
from likeness.records.evidence import Input
from likeness.records.findings import Findings
from likeness.records.public.scrubber import Bates, Scrubber, name_key, parse_bates

_SHORTEST_NAME = 3
_EXTENSION = re.compile(r"\.(?=\d*[a-z])[a-z\d]{1,12}$", re.IGNORECASE)
_BATES_STEM = re.compile(r"[^\W\d]\D*0\d{3,}([._-]\d+)?")


def designated_files(inputs: list[Input]) -> list[Input]:
    """Those with a designation, and the same bytes under any other name."""
    hashes = {item.sha256 for item in inputs if item.designation}
    return [item for item in inputs if item.sha256 in hashes]


class Designated:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self.files = designated_files(findings.inputs)
        self.paths = {item.path for item in self.files}
        self.hashes = {item.sha256 for item in self.files}
        audits = [audit for audit in findings.audits if self._covers(audit)]
        self.models = {audit.model.sha256: audit.model for audit in audits}
        self._others = [item for item in findings.inputs if item.path not in self.paths]
        of_models = [sha256 for model in self.models.values() for sha256 in (model.sha256, *model.files.values())]
        self.scrub = Scrubber(self._names(), self._numbers(), [*self.hashes, *of_models])

    def _covers(self, audit: Audit) -> bool:
        return bool(audit.designation or self.hashes.intersection(audit.model.files.values()))

    def hides_outputs_of(self, audit: Audit) -> bool:
        """A model's outputs may show a designated work, or reveal a designated model."""
        return audit.model.sha256 in self.models or any(not item.supporting for item in self.files)

    def unpictured(self, copies: Iterable[str]) -> set[str]:
        """The designated pictures and `copies`, and all that the record links to them, at any remove."""
        findings = self._findings
        groups = [group.paths for group in findings.duplicates] + [item.refs for item in findings.inputs]
        groups += [[m.accused, m.original, *filter(None, [m.prior_art])] for m in findings.matches]
        groups_of = defaultdict(list)
        for group in groups:
            for ref in group:
                groups_of[ref].append(group)

        def with_links(found: set[str]) -> set[str]:
            pending = [*found]
            while pending:
                for group in groups_of.pop(pending.pop(), ()):
                    pending += (fresh := set(group) - found)
                    found |= fresh
            return found

        found = with_links({*copies, *(ref for item in self.files for ref in item.refs)})
        for character in findings.characters:
            # Where no picture that a character was learned from may be shown, its design is itself the secret.
            sources = {one.path for one in character.learned} or set(character.files)
            if all(found.issuperset(item.refs) for item in findings.inputs if item.path in sources):
                found = with_links(found | self._may_show(character))
        hidden = [audit for audit in findings.audits if self.hides_outputs_of(audit)]
        return found | {output.path for audit in hidden for probe in audit.probes for output in probe.outputs}

    def _may_show(self, character: CharacterRecord) -> set[str]:
        """Its own works, the accused pictures in which it was not ruled out, and a context set that fits as well."""
        files, crowded = set(character.files), character.obstacle_code == CharacterReason.CONTEXT_FITS
        whole = [i for i in self._findings.inputs if i.path in files or (crowded and i.set == character.rival)]
        return {ref for item in whole for ref in item.refs} | {
            i.ref for i in character.images if i.appears is not False
        }

    def _names(self) -> Iterator[str]:
        """A name of a file or folder is no secret where an undesignated file, a set or the caption has it too."""
        findings = self._findings
        public = {name for item in self._others for name in _names_in(item.path)}
        public |= {*(works.name for works in findings.sets), *(findings.caption.title or "").split()}
        public_keys = {*map(name_key, public)}
        paths = [*self.paths, *(path for model in self.models.values() for path in (model.name, *model.files))]
        yield from (name for name in {n for p in paths for n in _names_in(p)} if name_key(name) not in public_keys)
        for item in self.files:
            numbers = (item.bates, item.document, *_registration_forms(item.registration or ""))
            yield from (number for number in numbers if number and (len(number) > 4 or not number.isdecimal()))
            if item.title:
                forms = {item.title, PureWindowsPath(item.title).name} if "\\" in item.title else {item.title}
                yield from forms | {_EXTENSION.sub("", title) for title in forms}

    def _numbers(self) -> Iterator[Bates]:
        """With the later pages of a document that is one file, and a file's name where that looks like a number."""
        public = {bates for item in self._others for bates in _numbers_of(item)}
        for item in self.files:
            yield from (own := parse_bates(item.bates or "") + parse_bates(item.document or ""))
            yield from (bates for bates in _numbers_of(item) if bates not in public)
            pages = sum(locator.startswith("page") for locator in item.locators)
            later = (first._replace(number=first.number + page) for first in own[:1] for page in range(1, pages))
            yield from (bates for bates in later if bates not in public)


def _registration_forms(registration: str) -> list[str]:
    """`VA 2-345-678` is also written `VA0002345678`, and the other way round."""
    joined = re.sub(r"(?<=\d)\W(?=\d)", "", registration)
    return [registration, joined, re.sub(r"\d{1,18}", lambda digits: f"{int(digits[0]):,}", joined)]


def _numbers_of(item: Input) -> list[Bates]:
    stem = PurePosixPath(item.path).stem
    return parse_bates(item.bates or "") + (parse_bates(stem)[:1] if _BATES_STEM.fullmatch(stem) else [])


def _names_in(path: str) -> Iterator[str]:
    """Each ending of the path, with and without its extension, and each folder. A bare number names nothing."""
    parts = path.split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    for name in (*endings, *(_EXTENSION.sub("", ending) for ending in endings), *parts[:-1]):
        if (len(name) >= _SHORTEST_NAME or not name.isascii()) and (re.search(r"[^\W\d_]", name) or len(name) > 5):
            yield name
