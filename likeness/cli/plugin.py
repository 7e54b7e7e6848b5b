"""`likeness plugin`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

import likeness
from likeness._support.atomic import require_new, writing
from likeness._support.defaults import GUIDANCE, STEPS
from likeness.cli.console import Contents, DeviceOption, Guidance, Lora, Steps, progress_bars, say, show
from likeness.report.markdown import table

app = typer.Typer(
    help="Add concepts to a diffusion model, extract them from it, and record their use.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

CACHE = Path(".likeness-cache")

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A diffusers folder, a .safetensors file or a hub name.")]
Plugins = Annotated[list[Path], typer.Argument(metavar="PLUGIN...", help="Plug-in files.")]
Name = Annotated[str, typer.Argument(metavar="CONCEPT", help="The name by which it is asked for.")]
PoolFolder = Annotated[Path, typer.Argument(metavar="POOL", help="The pool's folder.")]
OutFile = Annotated[Path, typer.Option(metavar="FILE", help="The new .safetensors file.")]
Config = Annotated[str | None, typer.Option(metavar="DIR", help="For a single file: a diffusers folder of its kind.")]
Prediction = Annotated[Literal["epsilon", "v_prediction"] | None, typer.Option(help="If the model misstates it.")]
Precision = Annotated[Literal["auto", "float32"], typer.Option(help="auto is mixed, where the hardware has it.")]
CacheDir = Annotated[Path, typer.Option(metavar="DIR", help="Work is kept here, so that a stopped job resumes.")]
Kind = Annotated[Literal["style", "character", "work"], typer.Option(help="What the concept is.")]
Generic = Annotated[str | None, typer.Option(help="What stands in for a character or a work, such as mouse.")]
Surrounding = Annotated[list[str] | None, typer.Option(help="Another name, to be left alone. Repeat it for more.")]
Rank = Annotated[int, typer.Option(min=1, max=1024, help="Of the LoRA.")]
TrainingSteps = Annotated[int, typer.Option(min=1, help="Of eight examples each, for each trained stage.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="For every random draw.")]


def _opened(context: typer.Context) -> likeness.Model:
    """The model that the command's options describe."""
    names = ("model", "lora", "config", "prediction", "steps", "guidance", "device", "precision", "cache_dir")
    return likeness.open_model(**{name: context.params[name] for name in names if name in context.params})


def _concept(context: typer.Context) -> likeness.Concept:
    given = context.params
    lists = {name: given.get(name) or () for name in ("contents", "surrounding", "triggers")}
    return likeness.describe_concept(given["concept"], kind=given["kind"], generic=given["generic"], **lists)


@app.command()
def add(
    context: typer.Context,
    model: Model,
    concept: Name,
    works: Annotated[Path, typer.Argument(metavar="WORKS", help="A folder of the holder's images.")],
    out: OutFile,
    kind: Kind = "style",
    generic: Generic = None,
    contents: Contents = None,
    surrounding: Surrounding = None,
    rank: Rank = 40,
    training_steps: TrainingSteps = 600,
    seed: Seed = 0,
    lora: Lora = None,
    config: Config = None,
    prediction: Prediction = None,
    steps: Steps = STEPS,
    guidance: Guidance = GUIDANCE,
    device: DeviceOption = "auto",
    precision: Precision = "auto",
    cache_dir: CacheDir = CACHE,
) -> None:
    """Train a plug-in from a holder's works."""
    require_new(out)
    with progress_bars():
        plugin = likeness.add_plugin(
            _opened(context), _concept(context), works, rank=rank, steps=training_steps, seed=seed
        )
    plugin.save(out)
    say(f"Plug-in: {out}, from {len(plugin.card.parts[0].works)} works.")


@app.command()
def extract(
    context: typer.Context,
    model: Model,
    concept: Name,
    out: OutFile,
    kind: Kind = "style",
    generic: Generic = None,
    contents: Contents = None,
    surrounding: Surrounding = None,
    triggers: Annotated[list[str] | None, typer.Option("--trigger", help="Other words that call for it.")] = None,
    method: Annotated[
        Literal["anchored", "paper", "esd", "ablation"], typer.Option(help="paper is Reverse LoRA as printed.")
    ] = "anchored",
    rank: Rank = 40,
    training_steps: TrainingSteps = 300,
    seed: Seed = 0,
    lora: Lora = None,
    config: Config = None,
    prediction: Prediction = None,
    steps: Steps = STEPS,
    guidance: Guidance = GUIDANCE,
    device: DeviceOption = "auto",
    precision: Precision = "auto",
    cache_dir: CacheDir = CACHE,
) -> None:
    """Extract a concept from a model, with pictures of each stage."""
    pictures = out.with_suffix(".stages.png")
    require_new(out)
    with progress_bars():
        opened = _opened(context)
        extracted = likeness.extract_plugin(
            opened, _concept(context), method=method, rank=rank, steps=training_steps, seed=seed
        )
        pictured = likeness.picture_stages(opened, extracted, seed)
    with writing(pictures, replace=True) as draft:  # Any that is there is of a plug-in that is not.
        draft.write_bytes(pictured.sheet)
    extracted.plugin.save(out)
    say(f"Mean pixel change: {pictured.target_change:.3f} for the concept, {pictured.other_change:.3f} for others.")
    say(f"Plug-in: {out}. Look at {pictures} to see whether the concept is gone.")


@app.command()
def merge(
    context: typer.Context,
    model: Model,
    plugins: Plugins,
    out: OutFile,
    method: Annotated[
        Literal["closed-form", "iteration", "addition"], typer.Option(help="iteration is EasyMerge as printed.")
    ] = "closed-form",
    rank: Rank = 140,
    seed: Seed = 0,
    lora: Lora = None,
    config: Config = None,
    prediction: Prediction = None,
    device: DeviceOption = "auto",
    precision: Precision = "auto",
    cache_dir: CacheDir = CACHE,
) -> None:
    """Merge plug-ins into one, and compare it with their plain sum."""
    require_new(out)
    with progress_bars():
        opened, parts = _opened(context), [*map(likeness.read_plugin, plugins)]
        merged = {
            way: likeness.merge_plugins(opened, parts, method=way, rank=rank, seed=seed)
            for way in dict.fromkeys((method, "addition"))
        }
        rows = [(way, one.lora.rank, f"{likeness.merge_error(opened, parts, one):.3g}") for way, one in merged.items()]
    merged[method].save(out)
    show(table(["Method", "Rank", "Relative squared error"], rows))
    say(f"Plug-in: {out}")


@app.command()
def remove(
    context: typer.Context,
    model: Model,
    plugins: Plugins,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new diffusers folder.")],
    lora: Lora = None,
    config: Config = None,
    prediction: Prediction = None,
    device: DeviceOption = "auto",
    precision: Precision = "auto",
) -> None:
    """Write the model without the extracted concepts."""
    with progress_bars():
        lineage = likeness.remove_concepts(_opened(context), [*map(likeness.read_plugin, plugins)], out)
    say(f"Model without {', '.join(part.concept.concept for part in lineage.removed)}: {out}")
    say(f"Its parent's hash: {lineage.parent}")


@app.command()
def register(
    pool: PoolFolder,
    plugin: Annotated[Path, typer.Argument(metavar="PLUGIN", help="A plug-in file. Its name becomes the plug-in's.")],
    holder: Annotated[str | None, typer.Option(help="Who is paid.")] = None,
    price: Annotated[str | None, typer.Option(help="For each image, such as 0.05.")] = None,
) -> None:
    """Put a plug-in in a pool, or change its holder or price."""
    likeness.register_plugin(pool, plugin.stem, likeness.read_plugin(plugin), holder=holder, price=price)
    say(f"Registered {plugin.stem} in {pool}.")


@app.command()
def generate(
    context: typer.Context,
    model: Model,
    prompt: Annotated[str, typer.Argument(metavar="PROMPT")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the images.")],
    pool: Annotated[Path | None, typer.Option(metavar="DIR", help="The pool, which records each image.")] = None,
    plugins: Annotated[list[str] | None, typer.Option("--plugin", help="Its name in the pool. Repeatable.")] = None,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="Images, at consecutive seeds.")] = 1,
    user: Annotated[str | None, typer.Option(help="Who is drawing, for the record.")] = None,
    seed: Seed = 0,
    lora: Lora = None,
    config: Config = None,
    prediction: Prediction = None,
    steps: Steps = STEPS,
    guidance: Guidance = GUIDANCE,
    device: DeviceOption = "auto",
    precision: Precision = "auto",
) -> None:
    """Draw images with a pool's plug-ins, and record each use."""
    with progress_bars():
        files = likeness.generate_images(
            _opened(context), prompt, out, pool=pool, plugins=plugins or (), count=count, seed=seed, user=user
        )
    show("\n".join(map(str, files)))


@app.command()
def usage(pool: PoolFolder) -> None:
    """Sum each holder's reward."""
    rewards = likeness.read_usage(pool)
    show(
        table(
            ["Holder", "Concepts", "Uses", "Reward"],
            ([r.holder, ", ".join(r.concepts), r.uses, f"{r.amount:f}"] for r in rewards),
        )
    )


@app.command()
def evaluate(
    context: typer.Context,
    model: Model,
    plugins: Plugins,
    compare: Annotated[bool, typer.Option("--compare", help="Also train the paper's method and its rivals.")] = False,
    contents: Contents = None,
    surrounding: Surrounding = None,
    images: Annotated[int, typer.Option(min=2, max=5000, help="For each kind of prompt.")] = 32,
    lpips: Annotated[Path | None, typer.Option(metavar="FILE", help="LPIPS's weights, as .safetensors.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the figures as JSON.")] = None,
    seed: Seed = 0,
    lora: Lora = None,
    config: Config = None,
    prediction: Prediction = None,
    steps: Steps = STEPS,
    guidance: Guidance = GUIDANCE,
    device: DeviceOption = "auto",
    precision: Precision = "auto",
    cache_dir: CacheDir = CACHE,
) -> None:
    """Measure what plug-ins change, applied one after another."""
    if out:
        require_new(out)
    with progress_bars():
        result = likeness.evaluate_plugins(
            _opened(context),
            [*map(likeness.read_plugin, plugins)],
            compare=compare,
            contents=contents or (),
            surrounding=surrounding or (),
            images=images,
            lpips=lpips,
            seed=seed,
        )
    rows = ([c.model, c.prompts, c.images, *(f"{value:.3f}" for value in c.measures.values())] for c in result.changes)
    show(table(["Model", "Prompts", "Images", *result.changes[0].measures], rows))
    for reason in result.not_measured:
        say(f"Not measured: {reason}")
    if out:
        with writing(out) as draft:
            draft.write_text(json.dumps(asdict(result), indent=1) + "\n", encoding="utf-8")
