"""`likeness study`."""

from pathlib import Path
from typing import Annotated

import typer

import likeness
from likeness._support.atomic import writing
from likeness.cli.console import CacheOption, DeviceOption, progress_bars, say, show


def study(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It has a subfolder for each artist or character.")],
    characters: Annotated[bool, typer.Option("--characters", help="Each subfolder shows one character.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write study.json and study.md here.")] = None,
    backbone: Annotated[str | None, typer.Option(help="A timm model, in place of the default.")] = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="Local weights for the backbone.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Trials of each shape for each plaintiff.")] = 4,
    recipe: Annotated[bool, typer.Option(help="Also train the published recipe, which takes minutes.")] = True,
    cache_dir: CacheOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Measure the error rates on a folder of artists or of characters. On artists, also run the paper's studies."""
    from likeness.report.study_tables import as_markdown

    if characters and backbone:
        raise typer.BadParameter("Characters are found with one network only.", param_hint="--backbone")
    if out:
        out.mkdir(parents=True, exist_ok=True)
    with progress_bars():
        result = (
            likeness.study_characters(folder, weights=weights, cache_dir=cache_dir, device=device)
            if characters
            else likeness.study_artists(
                folder,
                backbone=backbone,
                weights=weights,
                repeats=repeats,
                recipe=recipe,
                cache_dir=cache_dir,
                device=device,
            )
        )
    for name, reason in result.not_used.items():
        say(f"not used: {name}: {reason}")
    text = as_markdown(result)
    show(text)
    if out:
        for name, content in (("study.json", result.model_dump_json(indent=1) + "\n"), ("study.md", text)):
            with writing(out / name, replace=True) as draft:
                draft.write_text(content, encoding="utf-8")
