"""Starts a case folder."""

from contextlib import suppress
from pathlib import Path

from likeness._support import software
from likeness._support.atomic import writing
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.records.codes import Role


def init_case(folder: str | Path) -> Path:
    """Write a commented `case.toml` and the three evidence folders, leaving alone whatever is there already.

    Args:
        folder: The case folder. It is created if it does not exist.

    Returns:
        The case folder.

    Raises:
        IntakeError: `folder` is a file, or has a `case.toml` already.
        OSError: The folder cannot be written to. No `case.toml` is left, so the call can be repeated.
    """
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise IntakeError(f"{folder} is a file. Choose another name for the case folder.")
    folder.mkdir(parents=True, exist_ok=True)
    present = {entry.name.lower() for entry in folder.iterdir()}
    if layout.SETTINGS in present:
        raise IntakeError(f"{folder / layout.SETTINGS} exists already. Edit it, or choose another folder.")
    for role in set(Role) - {layout.ROLES.get(name) for name in present}:
        (folder / role).mkdir()
    scratch = folder / layout.CACHE  # What a killed run leaves there is not taken for evidence.
    layout.require_inside(scratch, folder)
    try:
        with writing(folder / layout.SETTINGS, scratch=scratch) as draft:
            draft.write_bytes((software.templates() / layout.SETTINGS).read_bytes())
    finally:
        with suppress(OSError):
            scratch.rmdir()
    return folder
