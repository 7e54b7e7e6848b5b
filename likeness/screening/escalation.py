"""Turns what a screening found for one holder into a case folder."""

import json
import shutil
from itertools import count
from pathlib import Path

from likeness._support.atomic import writing
from likeness.custody.portable_names import collision_key
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.characters import as_toml
from likeness.evidence.settings import MAX_CHARACTERS, CharacterTable
from likeness.records.screening import SCREENED, Screening
from likeness.screening.characters import folder_of
from likeness.screening.folders import FolderJudge
from likeness.screening.screener import Screener


def write_case(screening: Screening, screener: Screener, judge: FolderJudge, name: str, folder: Path) -> None:
    """Whole folders of assets are accused. The flagged ones alone were picked for their likeness, and would bias it."""
    holder = next((holder for holder in screener.holders if holder.name == name), None)
    folders = {asset.folder for asset in screening.assets if any(flag.holder == name for flag in asset.flags)}
    folders |= {found.folder for found in screening.folders if (found.holder, found.finding) == (name, "resembles")}
    if holder is None or not folders:
        raise IntakeError(f"Nothing is flagged for a holder named {name}. Take a name from holders.csv.")
    files = {f"plaintiff/{work.path.partition('/')[2]}": work.file for work in holder.works}
    files |= {f"context/{work.path}": work.file for other in judge.context_of(holder) for work in other.works}
    accused = [asset for asset in screening.assets if asset.status == SCREENED and asset.folder in folders]
    names = _set_names(sorted(folders))
    files |= {f"defendant/{names[a.folder]}/{a.path.rpartition('/')[2]}": screener.job.assets / a.path for a in accused}
    flags = [flag for asset in accused for flag in asset.flags if (flag.holder, flag.reason) == (name, "character")]
    characters = {folder_of(flag.work) for flag in flags}
    rule = json.dumps("Every screened asset in a folder in which the screening flagged something for this holder")
    with writing(folder) as draft:
        for path, file in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, draft / path)
        tables = [
            f"[sets.{json.dumps(f'defendant/{n}', ensure_ascii=False)}]\nselection = {rule}\n"
            for n in sorted(names.values())
        ]
        for shown in sorted(characters)[:MAX_CHARACTERS]:
            works = f"plaintiff/{shown.partition('/')[2]}".rstrip("/")
            tables.append(as_toml(CharacterTable(name=shown.replace("/", ": ")[:300], works=works)))
        caption = f"[case]\nplaintiff = {json.dumps(name, ensure_ascii=False)}\n"
        (draft / layout.SETTINGS).write_text("\n".join(["format = 1\n", caption, *tables]), encoding="utf-8")


def _set_names(folders: list[str]) -> dict[str, str]:
    """A set name for each folder, no two of which Windows or macOS would merge."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for folder in folders:
        plain = "assets" if folder == "." else folder.replace("/", " - ")
        candidates = (f"{plain} ({number})" if number > 1 else plain for number in count(1))
        names[folder] = next(name for name in candidates if collision_key(name) not in taken)
        taken.add(collision_key(names[folder]))
    return names
