"""Starts a case folder."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from likeness._support import software
from likeness._support.atomic import writing
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.characters import as_toml
from likeness.evidence.settings import CharacterTable, checked
from likeness.records.codes import Role


def init_case(folder: str | Path, *, characters: Sequence[str] = ()) -> Path:
    """Write a commented `case.toml` and the three evidence folders, leaving alone whatever is there already.

    Args:
        folder: The case folder. It is created if it does not exist.
        characters: The names of the characters to assert. If there are several, each gets a folder in `plaintiff/`.

    Returns:
        The case folder.

    Raises:
        IntakeError: `folder` is a file or has a `case.toml` already, or a name cannot be used.
        OSError: The folder cannot be written to. No `case.toml` is left, so the call can be repeated.
    """
    folder, tables = Path(folder), _character_tables([characters] if isinstance(characters, str) else characters)
    if folder.exists() and not folder.is_dir():
        raise IntakeError(f"{folder} is a file. Choose another name for the case folder.")
    folder.mkdir(parents=True, exist_ok=True)
    present = {entry.name.lower() for entry in folder.iterdir()}
    if layout.SETTINGS in present:
        remedy = "Add a [[character]] table with a `name` to it" if tables else "Edit it, or choose another folder"
        raise IntakeError(f"{folder / layout.SETTINGS} exists already. {remedy}.")
    for role in set(Role) - {layout.ROLES.get(name) for name in present}:
        (folder / role).mkdir()
    plaintiff = next(entry for entry in folder.iterdir() if layout.ROLES.get(entry.name.lower()) == Role.PLAINTIFF)
    for table in tables:
        (plaintiff / table.works.partition("/")[2]).mkdir(exist_ok=True)
    scratch = folder / layout.CACHE  # What a killed run leaves there is not taken for evidence.
    layout.require_inside(scratch, folder)
    try:
        with writing(folder / layout.SETTINGS, scratch=scratch) as draft:
            draft.write_bytes(
                (software.templates() / layout.SETTINGS).read_bytes()
                + "".join(f"\n{as_toml(table)}" for table in tables).encode()
            )
    finally:
        with suppress(OSError):
            scratch.rmdir()
    return folder


def _character_tables(names: Sequence[str]) -> list[CharacterTable]:
    tables = [checked(CharacterTable, name=name) for name in names]
    folders = [re.sub(r"[^0-9a-z\x80-\U0010ffff]+", "-", table.name.casefold()).strip("-")[:60] for table in tables]
    if len(tables) > 1 and len(set(folders) - {""}) < len(tables):
        raise IntakeError("Two characters' names differ only in case or punctuation. Give each a name of its own.")
    own_folders = [
        CharacterTable(name=t.name, works=f"plaintiff/{name}") for t, name in zip(tables, folders, strict=True)
    ]
    return own_folders if len(tables) > 1 else tables
