"""Divides a case's files into the rows of the Rule 902(14) form, each of which is certified by itself."""

import re
from collections import defaultdict
from dataclasses import dataclass

from likeness.evidence import layout
from likeness.records.codes import Role
from likeness.records.evidence import Input

_SHA256 = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class CopiedFiles:
    """Files in one folder that were collected or produced together."""

    folder: str
    with_subfolders: bool
    """False for the loose files of a folder such as `defendant/`, whose subfolders have rows of their own."""
    count: int
    bates: tuple[str, str] | None
    """The first and the last Bates number, if the files were imported from a production."""
    remainder: bool
    """Whether these are the files that are left after the folder's other rows."""


def copied_files(inputs: list[Input]) -> list[CopiedFiles]:
    """One row for each set and each production's folder. A set has a further row for each Bates prefix imported to it.

    No row has a file that was made for the case, one that lies outside those folders, or one whose hash is withheld.
    """
    folders: dict[str, dict[str | None, list[Input]]] = defaultdict(lambda: defaultdict(list))
    for item in inputs:
        if not item.supporting and _SHA256.fullmatch(item.sha256) and (folder := _folder(item.path)):
            folders[folder][_bates_prefix(item)].append(item)
    return [
        CopiedFiles(
            folder=folder,
            with_subfolders=folder.count("/") > 1 or layout.ROLES.get(folder[:-1].lower()) == Role.PLAINTIFF,
            count=len(items),
            bates=None if prefix is None else _bates_range(items),
            remainder=prefix is None and len(rows) > 1,
        )
        for folder, rows in sorted(folders.items(), key=lambda pair: (_rank(pair[0]), pair[0]))
        for prefix, items in sorted(rows.items(), key=lambda pair: (pair[0] is None, pair[0]))
    ]


def _folder(path: str) -> str | None:
    """The folder of the set or the production that holds `path`, if one does."""
    top, *below = path.split("/")
    place = layout.place_of(path)
    if place and place.role == Role.PLAINTIFF:
        return f"{top}/"
    if place or (top == layout.PRODUCTIONS and below):
        return f"{top}/{below[0]}/" if len(below) > 1 else f"{top}/"
    return None


def _rank(folder: str) -> int:
    place = layout.place_of(f"{folder}/file")
    return [*Role].index(place.role) if place else len(Role)


def _bates_prefix(item: Input) -> str | None:
    """None for a file that was not imported into a set."""
    if item.document is None or layout.place_of(item.path) is None:
        return None
    return re.sub(r"[\d._-]+\Z", "", item.document)


def _bates_range(items: list[Input]) -> tuple[str, str]:
    numbers = sorted((item.bates or item.document or "" for item in items), key=lambda number: (len(number), number))
    return numbers[0], numbers[-1]
