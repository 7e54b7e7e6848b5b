"""Starts a case folder."""

from pathlib import Path

from likeness import software
from likeness.errors import IntakeError
from likeness.findings.basis import Role
from likeness.intake import layout


def init_case(folder: str | Path) -> Path:
    """Write a commented `case.toml` and the three evidence folders, leaving alone whatever is there already."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise IntakeError(f"{folder} is a file. Choose another name for the case folder.")
    folder.mkdir(parents=True, exist_ok=True)
    present = {entry.name.lower() for entry in folder.iterdir()}
    if layout.SETTINGS in present:
        raise IntakeError(f"{folder / layout.SETTINGS} exists already. Edit it, or choose another folder.")
    (folder / layout.SETTINGS).write_bytes((software.templates() / layout.SETTINGS).read_bytes())
    for role in set(Role) - {layout.ROLES.get(name) for name in present}:
        (folder / role).mkdir()
    return folder
