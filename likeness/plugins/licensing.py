"""The paper's exchange: a user draws with a pool's plug-ins, and each image is recorded for their holders."""

import datetime
import hashlib
from collections.abc import Sequence
from pathlib import Path

from likeness._support.atomic import require_new, writing
from likeness.diffusion import sampling
from likeness.diffusion.lora import sum_loras
from likeness.diffusion.model import Model
from likeness.errors import IntakeError
from likeness.plugins.plugin import Plugin, read_plugin
from likeness.plugins.pool import Pool, Use
from likeness.plugins.registering import require_terms
from likeness.plugins.removal import lineage_of


def generate_images(
    model: Model,
    prompt: str,
    out: str | Path,
    *,
    pool: str | Path | None = None,
    plugins: Sequence[str] = (),
    count: int = 1,
    seed: int = 0,
    user: str | None = None,
) -> list[Path]:
    """Draw images, with plug-ins from a pool if any are named. No image is written before its use is recorded.

    Args:
        model: The model to draw with. For an extracted plug-in, it must be one that `remove_concepts` wrote.
        prompt: The prompt for every image.
        out: The folder for the images, which are named `seed-N.png`.
        pool: The pool's folder.
        plugins: The names of plug-ins in the pool.
        count: The number of images.
        seed: The seed of the first image. Each later image takes the next seed.
        user: Who is drawing, for the pool's record.

    Returns:
        The files that were written.

    Raises:
        IntakeError: An image's file exists, a plug-in is missing, unpriced, repeated or unsuited to the model, the
            prompt is too long, or an image is blank.
        SetupError: The device ran out of memory.
    """
    if plugins and pool is None:
        raise IntakeError("Plug-ins are taken from a pool. Name the pool.")
    ledger = Pool(pool or "")
    chosen = [read_plugin(ledger.file(name)) for name in plugins]
    parts = [part for plugin in chosen for part in plugin.card.parts]
    if chosen:
        _require_usable(model, chosen)
        require_terms(ledger, parts)
    asked = sampling.requests([prompt], count, seed)
    files = [Path(out) / f"seed-{request.seed}.png" for request in asked]
    for file in files:
        require_new(file)
    drawn = sampling.pictures(
        model, asked, "Drawing", sum_loras([plugin.lora for plugin in chosen]) if chosen else None
    )
    for request, picture, file in zip(asked, drawn, files, strict=True):
        with writing(file) as draft:
            draft.write_bytes(data := sampling.png(picture))
            if parts:
                use = Use(user, model.checkpoint.sha256, prompt, request.seed, hashlib.sha256(data).hexdigest())
                ledger.record(use, [part.id for part in parts], datetime.datetime.now(datetime.UTC))
    return files


def _require_usable(model: Model, plugins: list[Plugin]) -> None:
    lineage = lineage_of(model.checkpoint)
    removed, seen = {part.id for part in lineage.removed}, set()
    for plugin in plugins:
        plugin.require_base(*lineage.family)
        for part in plugin.card.parts:
            if part.id in seen:
                raise IntakeError(f"{part.concept.concept} is in two of the plug-ins. Name only one of them.")
            if part.origin == "extracted" and part.id not in removed:
                raise IntakeError(
                    f"This model still holds {part.concept.concept}, so the plug-in would add it twice. "
                    "Draw with the model that `likeness plugin remove` writes."
                )
            seen.add(part.id)
