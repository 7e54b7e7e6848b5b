"""The files that describe a case: its settings, exhibit lists, marks, templates and the expert's text."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likeness._support import software
from likeness._support.text import as_text
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.exhibits.designation_columns import TableSummary
from likeness.evidence.exhibits.designations import legend
from likeness.evidence.exhibits.exhibit_list import PathIndex, fold, parse_exhibits, with_designation
from likeness.evidence.exhibits.unread_lists import unread_lists
from likeness.evidence.expert_text import intended_path
from likeness.evidence.marks import SavedMark, parse_marks
from likeness.evidence.productions.importer import LIST_COLUMNS
from likeness.evidence.settings import Settings, parse_settings
from likeness.evidence.works import PassedOver
from likeness.records.codes import NotAnalysed
from likeness.records.evidence import Exhibit, Expert

MAX_BYTES = 64 * 1024**2


class Papers:
    """Reads those files from the bytes that it hashes, and collects their problems instead of stopping at one."""

    def __init__(self, files: dict[str, Path]) -> None:
        self.problems: list[str] = []
        self.read: dict[str, PassedOver] = {}
        self._files = files
        self.settings = Settings()
        self.audits_something = False
        """Known even if the settings have a mistake, so that it is not blamed on the missing defendant too."""
        with self.noting():
            for path in self._one_of(layout.SETTINGS):
                data = self._bytes(path, NotAnalysed.SETTINGS)
                self.audits_something = bool(re.search(rb"(?m)^\s*\[+\s*audit", data))
                self.settings = parse_settings(data)
                self.audits_something = bool(self.settings.audit)
        self.tables: list[TableSummary] = []
        """For each exhibit list: how many files it designates, from which columns, and which columns were ignored."""
        self.exhibits = self._exhibits()
        self.expert = self._expert()
        self.templates = self._templates()
        self.marks: list[SavedMark] = []
        with self.noting():
            for path in self._one_of(layout.MARKS):
                self.marks = parse_marks(self._bytes(path, NotAnalysed.MARKS))

    @property
    def missing(self) -> list[str]:
        """The keys of `case.toml` that a report needs before it can be filed, and that are not given."""
        given = {f"case.{key}": getattr(self.settings.case, key) for key in ("title", "court", "number")}
        given |= {f"expert.{key}": text for key, text in self.expert}
        return [key for key, text in given.items() if not text]

    def designate(self, paths: set[str], designation: str | None) -> None:
        for path in paths if designation else ():
            self.exhibits[path] = with_designation(self.exhibits.get(path, Exhibit()), designation)

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except IntakeError as error:
            self.problems += error.problems

    def _one_of(self, *names: str) -> list[str]:
        found = [path for path in self._files if path.lower() in names]
        if len(found) > 1:
            raise IntakeError(f"The case has both {found[0]} and {found[1]}. Keep one.")
        return found

    def _bytes(self, path: str, code: NotAnalysed) -> bytes:
        if self._files[path].stat().st_size > MAX_BYTES:
            raise IntakeError(f"{path} is larger than {MAX_BYTES >> 20} MiB. Check that it is the right file.")
        data = self._files[path].read_bytes()
        self.read[path] = PassedOver(hashlib.sha256(data).hexdigest(), code)
        return data

    def _text(self, path: str, code: NotAnalysed) -> str:
        return as_text(path, self._bytes(path, code))

    def _exhibits(self) -> dict[str, Exhibit]:
        """The case's own list adds to its productions'. A designation is never lowered, and covers a document."""
        lists = [path for path in self._files if re.fullmatch(rf"{layout.PRODUCTIONS}/[^/]+/exhibits\.csv", path)]
        merged: dict[str, Exhibit] = {}
        index = PathIndex(self._files)
        with self.noting():
            for name in lists + self._one_of(*layout.EXHIBIT_LISTS):
                meanings = LIST_COLUMNS if name in lists else self.settings.columns
                listed = parse_exhibits(name, self._bytes(name, NotAnalysed.EXHIBIT_LIST), index, meanings)
                self.problems += listed.problems
                self.tables.append(listed.summary)
                for path, exhibit in listed.exhibits.items():
                    earlier = merged.get(path, Exhibit())
                    updated = earlier.model_copy(update=exhibit.model_dump(exclude_none=True))
                    merged[path] = with_designation(updated, earlier.designation)
        self.problems += unread_lists(self._unaccounted(), index, {one.bates for one in merged.values() if one.bates})
        documents = defaultdict(list)
        for exhibit in merged.values():
            documents[exhibit.document].append(exhibit.designation)
        whole = {document: {"designation": legend(given)} for document, given in documents.items() if document}
        return {path: exhibit.model_copy(update=whole.get(exhibit.document or "")) for path, exhibit in merged.items()}

    def _unaccounted(self) -> dict[str, Path]:
        """The files that are not an exhibit list, part of an imported production, or excluded."""
        excluded = tuple(f"{fold(exclusion.path)}/" for exclusion in self.settings.exclude)
        return {
            path: file
            for path, file in self._files.items()
            if path.lower() not in layout.EXHIBIT_LISTS
            and not re.fullmatch(rf"{layout.PRODUCTIONS}/[^/]+/(exhibits\.csv|natives/.+)", path)
            and not (excluded and f"{fold(path)}/".startswith(excluded))
        }

    def _expert(self) -> Expert:
        """A part that is the path of a text file stands for what the file says."""
        parts, paths = {}, {fold(path): path for path in self._files}
        for part, given in self.settings.expert.model_dump(exclude_none=True).items():
            text = given.strip()
            with self.noting():
                if (path := intended_path(text, paths)) and path in paths and path.endswith((".txt", ".md")):
                    text = self._text(paths[path], NotAnalysed.EXPERT_TEXT)
                elif path:
                    raise IntakeError(
                        f"case.toml gives `expert.{part}` as {text}, which is not a .txt file in the case. Give the "
                        "path of one from the case folder. If these are the expert's own words, write a sentence "
                        "that ends with a full stop."
                    )
            parts[part] = "\n".join(line.rstrip() for line in text.strip().splitlines()) or None
        return Expert(**parts)

    def _templates(self) -> dict[str, str]:
        """Each override, by the name of the standard template that it replaces."""
        standard, overrides = software.templates(), {}
        names = {
            "report.css",
            "report.html",
            "macros.html",
            *(f"sections/{f.name}" for f in standard.glob("sections/*")),
        }
        for path in self._files:
            folder, _, name = path.partition("/")
            with self.noting():
                if folder.lower() == layout.TEMPLATES and name.lower() in names:
                    overrides[name.lower()] = self._text(path, NotAnalysed.TEMPLATE)
                elif folder.lower() == layout.TEMPLATES and name.lower().endswith((".html", ".css")):
                    raise IntakeError(f"{path} replaces no template. Name it as one of: {', '.join(sorted(names))}.")
        return overrides
