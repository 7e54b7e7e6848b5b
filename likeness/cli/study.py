"""`likeness study`."""

from pathlib import Path
from typing import Annotated

import typer

import likeness
from likeness._support.atomic import writing
from likeness.cli.console import CacheOption, DeviceOption, progress_bars, say, show


def study(
    artists: Annotated[Path, typer.Argument(metavar="ARTISTS", help="A folder with a subfolder for each artist.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write study.json and study.md here.")] = None,
    backbone: Annotated[str | None, typer.Option(help="A timm model, in place of the default.")] = None,
    weights: Annotated[Path | None, typer.Option(metavar="FILE", help="Local weights for the backbone.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Trials of each shape for each plaintiff.")] = 4,
    recipe: Annotated[bool, typer.Option(help="Also train the published recipe, which takes minutes.")] = True,
    cache_dir: CacheOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Measure the error rates, and run the paper's studies, on a folder of artists."""
    from likeness.report.study_tables import as_markdown

    if out:
        out.mkdir(parents=True, exist_ok=True)
    with progress_bars():
        result = likeness.study_artists(
            artists,
            backbone=backbone,
            weights=weights,
            repeats=repeats,
            recipe=recipe,
            cache_dir=cache_dir,
            device=device,
        )
    for name, reason in result.not_used.items():
        say(f"not used: {name}: {reason}")
    text = as_markdown(result)
    show(text)
    if out:
        for name, content in (("study.json", result.model_dump_json(indent=1) + "\n"), ("study.md", text)):
            with writing(out / name, replace=True) as draft:
                draft.write_text(content, encoding="utf-8")
