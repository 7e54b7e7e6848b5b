"""What lies where in a case folder."""

import os
import unicodedata
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from likeness.errors import IntakeError
from likeness.records.codes import Role

SETTINGS = "case.toml"
EXHIBIT_LISTS = ("exhibits.csv", "exhibits.xlsx")
REPORT = "report"
HISTORY = "report-history"
CACHE = ".likeness-cache"
FINDINGS = "findings.json"
PDF = "report.pdf"
SUMS = "SHA256SUMS"
PUBLIC = "report-public"
LOG = "builds.jsonl"
MARKS = "marks.json"
TEMPLATES = "templates"
PRODUCTIONS = "productions"

NOT_EVIDENCE = {REPORT, PUBLIC, HISTORY, CACHE, ".git"}
# File managers write these unasked, so that hashing them would fail a case for having been looked at.
LITTER = {".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".gitkeep"}
LITTER_PREFIXES = ("._", "~$", ".~lock.")

MAX_DEPTH = 40

ROLES = {spelling: role for role in Role for spelling in (role.value, f"{role.value}s")}


@dataclass(frozen=True)
class Place:
    """The set that a file belongs to, and the source within it, if it lies in a subfolder."""

    role: Role
    name: str
    source: str | None


def place_of(path: str) -> Place | None:
    """For example, `defendant/milton/reel-1/5.png` is in the accused set `milton`, from the source `reel-1`."""
    top, *folders = PurePosixPath(path).parent.parts or ("",)
    role = ROLES.get(top.lower())
    if role is None:
        return None
    name = folders.pop(0) if folders and role != Role.PLAINTIFF else role.value
    return Place(role, name, folders[0] if folders else None)


def named_path(name: str, base: Path) -> Path:
    """The place that a setting names, from `base`, with either kind of slash."""
    return base / name.replace("\\", "/")


def in_report(path: str, report: Path) -> Path:
    """The file for a path under `report/`, wherever that folder lies."""
    return report / path.removeprefix(f"{REPORT}/")


@dataclass(frozen=True)
class Listing:
    files: dict[str, Path]
    """By relative path with forward slashes, in code-point order."""
    folders: list[str]
    problems: list[str]

    def spelled_as(self, recorded: AbstractSet[str]) -> Listing:
        """The same files, each under the `recorded` path that differs from its own only in how accents are encoded.

        macOS may store é as e and a combining accent, and other tools put the two together again. Each recorded path
        is given to one file at most, and first to the file that has exactly that path.
        """
        absent = {unicodedata.normalize("NFC", path): path for path in recorded if path not in self.files}
        files = {
            path if path in recorded else absent.pop(unicodedata.normalize("NFC", path), path): file
            for path, file in self.files.items()
        }
        return Listing(dict(sorted(files.items())), self.folders, self.problems)


def require_folder(root: Path) -> None:
    if not root.is_dir():
        raise IntakeError(f"{root} is not a folder. Check the path, or start a case with `likeness case init`.")


def require_outside(place: Path, case: Path) -> None:
    if place.resolve().is_relative_to(case.resolve()):
        raise IntakeError(f"{place} is inside the case, and would become evidence. Choose a place outside it.")


def require_inside(place: Path, case: Path) -> None:
    if not place.resolve().is_relative_to(case.resolve()):
        raise IntakeError(f"{place} leads out of the case, through a link. Put a folder in place of the link.")


def list_files(root: Path, ignored: set[str] = NOT_EVIDENCE) -> Listing:
    """Everything under `root`, but for system litter and the `ignored` names at its top."""
    require_folder(root)
    files, folders, problems = {}, [], []
    inside, pending = root.resolve(), [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError as error:
            problems.append(f"{prefix or root} cannot be opened ({error.strerror}). Check its permissions.")
            continue
        for entry in entries:
            name = os.fsencode(entry.name).decode(errors="replace")  # The same text under every locale.
            path = prefix + name
            if path in ignored or name.lower() in LITTER or name.startswith(LITTER_PREFIXES):
                continue
            if name.encode() != os.fsencode(entry.name):
                problems.append(f"{path} has a name that is not UTF-8. Rename it.")
            elif prefix.count("/") > MAX_DEPTH:
                problems.append(f"{prefix} lies more than {MAX_DEPTH} folders deep. Move what it holds higher up.")
                break
            elif entry.is_dir(follow_symlinks=False):
                folders.append(path)
                pending.append((Path(entry), f"{path}/"))
            elif entry.is_file(follow_symlinks=False) or _links_to_a_file_in(inside, Path(entry)):
                files[path] = Path(entry)
            else:
                problems.append(f"{path} is a link or a special file. Put a copy of what it stands for in its place.")
    return Listing(dict(sorted(files.items())), sorted(folders), sorted(problems))


def _links_to_a_file_in(folder: Path, link: Path) -> bool:
    return link.is_file() and link.resolve().is_relative_to(folder)
