"""`likeness screen`."""

import datetime
from pathlib import Path
from typing import Annotated

import typer

import likeness
from likeness._support.defaults import GUIDANCE, STEPS
from likeness.cli.console import CacheOption, Contents, DeviceOption, Guidance, Lora, Steps, progress_bars, say

_MOST_NAMED = 10


def screen(
    library: Annotated[Path, typer.Argument(metavar="LIBRARY", help="A subfolder of works for each holder.")],
    assets: Annotated[Path, typer.Argument(metavar="ASSETS", help="The files to screen.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    false_alarms: Annotated[float, typer.Option(help="The share of innocent assets to flag for their manner.")] = 0.01,
    decisions: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, DIR/decisions.json.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Such as '*.json'. Repeatable.")] = None,
    date: Annotated[datetime.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="For licences. Today.")] = None,
    case_for: Annotated[str | None, typer.Option(metavar="HOLDER", help="Also write DIR/cases/HOLDER.")] = None,
    model: Annotated[str | None, typer.Option(help="Also audit this diffusion model for each holder.")] = None,
    lora: Lora = None,
    contents: Contents = None,
    steps: Steps = STEPS,
    guidance: Guidance = GUIDANCE,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a Dask cluster.")] = None,
    cache_dir: CacheOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Find the assets that a person should look at before release. Exits 1 while any is open."""
    audit = {"model": model, "lora": lora, "contents": contents or (), "steps": steps, "guidance": guidance}
    with progress_bars():
        result = likeness.screen_assets(
            library,
            assets,
            out,
            false_alarms=false_alarms,
            decisions=decisions,
            ignore=ignore or (),
            date=date.date() if date else None,
            case_for=case_for,
            audit=audit if model else None,
            scheduler=scheduler,
            cache_dir=cache_dir,
            device=device,
        )
    for line in _account(result):
        say(line)
    say(f"Review them in {out / 'gallery.html'}. The record: {out / 'screening.pdf'}")
    if case_for:
        say(f"Case: {out / 'cases' / case_for}")
    raise typer.Exit(int(result.needs_attention))


def _account(result: likeness.Screening) -> list[str]:
    unscreened = result.unscreened
    lines = [f"not used from the library: {path}: {why}" for path, why in result.not_used.items()][:_MOST_NAMED]
    lines += [f"{asset.path}: {asset.status}" for asset in unscreened[:_MOST_NAMED]]
    if rates := result.calibration:
        (wrong, tried), (found, own) = rates.strangers_flagged, rates.own_flagged
        lines.append(
            f"False alarms on manner: {rates.asked:.1%} asked for, and {wrong / tried:.1%} measured on holders "
            f"left out in turn. It finds {found / own:.0%} of the holders' own works."
        )
    if small := [holder.name for holder in result.holders if not holder.manner_judged]:
        lines.append(f"Not screened for manner, for want of works or of other holders: {', '.join(small)}.")
    if result.characters:
        lines.append(f"Screened for the character that recurs in each of: {', '.join(result.characters)}.")
    lines += [f"The folder {f.folder} resembles {f.holder}." for f in result.folders if f.finding == "resembles"]
    lines += [f"The model, asked for {name}: {one.finding.replace('_', ' ')}." for name, one in result.audits.items()]
    flagged, still_open = len(result.flagged), len(result.still_open)
    return [
        *lines,
        f"{len(result.assets)} assets: {flagged} flagged, {still_open} of them open; {len(unscreened)} not screened.",
    ]
