"""Addition: trains a plug-in from a holder's works, for a concept that the model does not have."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps

from likeness._support.cache import Cache, Entry
from likeness._support.progress import track
from likeness._support.text import as_text
from likeness.diffusion import sampling
from likeness.diffusion.lora import init_lora
from likeness.diffusion.model import Model
from likeness.diffusion.prompts import Wording
from likeness.diffusion.training import TrainingSettings, denoising_loss, sum_losses, train
from likeness.errors import IntakeError
from likeness.evidence.artists import read_folder
from likeness.evidence.settings import Concept
from likeness.evidence.works import Work
from likeness.plugins import preservation_prompts
from likeness.plugins.distillation import DistillationTask, distillation_loss
from likeness.plugins.extraction import IMAGES, RANK, TRAINING_SEEDS
from likeness.plugins.plugin import Card, Part, Plugin, code_digest

STEPS = 600
RATE = 1e-3
MOST_WORKS = 5000


def add_plugin(
    model: Model, concept: Concept, works: str | Path, *, rank: int = RANK, steps: int = STEPS, seed: int = 0
) -> Plugin:
    """Train a plug-in that, at weight 1, draws the works' concept when it is named, and changes little otherwise.

    Args:
        model: The model to train on, from `open_model`. It is not changed.
        concept: The name and kind of the concept, from `describe_concept`.
        works: A folder of the holder's works. A text file of the same name beside a work says what it shows, such
            as `a harbour`.
        rank: The rank of the LoRA.
        steps: The number of training steps.
        seed: Seeds the initial weights, the training images and the batches.

    Returns:
        The plug-in. Call its `save` method to write it.

    Raises:
        IntakeError: The folder has no works, too many or other files, a caption is too long, or the model cannot be
            loaded or trained.
        SetupError: Training diverged, or the device ran out of memory.
    """
    wording, found = Wording(concept), _read_works(Path(works), model.cache)
    subjects = preservation_prompts.contents(model, wording)
    # A work with no caption is given every subject, so that only the name is associated with it.
    captions = [[wording.prompt(each, concept.concept) for each in _caption(work) or subjects] for work in found]
    model.require_fit([caption for options in captions for caption in options])
    latents = torch.cat([_encoded(model, work) for work in track(found, "Encoding the works", len(found))])
    asked = sampling.requests([*wording.neutral, *wording.surrounding], IMAGES, TRAINING_SEEDS + seed)
    every = torch.cat([latents[:IMAGES], sampling.latents(model, asked, "Drawing training images")])
    kept = preservation_prompts.preservation_groups(model, wording, seed)
    concept_loss = denoising_loss(model, latents, captions)
    preservation_loss = distillation_loss(model, [DistillationTask.preserving(prompts, every) for prompts in kept])
    hashes = {work.path: work.sha256 for work in found}
    training, key = (
        TrainingSettings(steps, RATE, seed, decay=True),
        (code_digest(), wording, [work.key for work in found], captions),
    )
    lora = train(
        model,
        init_lora(model.shapes(), rank, seed),
        sum_losses(concept_loss, preservation_loss),
        training,
        "Training",
        key,
    )
    settings: dict[str, int | float] = {"rank": rank, "steps": steps, "seed": seed}
    part = Part(id=lora.digest(), concept=concept, origin="added", method="lora", settings=settings, works=hashes)
    return Plugin(Card(base=model.checkpoint.sha256, parts=[part]), lora)


def _read_works(folder: Path, cache: Cache) -> list[Work]:
    works, passed = read_folder(folder, cache)
    if unreadable := [
        f"{folder / path}: {why} Move it out." for path, why in passed.items() if not path.lower().endswith(".txt")
    ]:
        raise IntakeError(*unreadable)
    if not 0 < len(works) <= MOST_WORKS:
        raise IntakeError(
            f"{folder} holds {len(works)} images. Put from 1 to {MOST_WORKS:,} of the holder's works there."
        )
    return works


def _caption(work: Work) -> list[str]:
    file = work.file.with_suffix(".txt")
    text = " ".join(as_text(file, file.read_bytes()).split()) if file.is_file() else ""
    return [text] if text else []


def _encoded(model: Model, work: Work) -> torch.Tensor:
    def compute() -> Entry:
        fitted = ImageOps.fit(Image.fromarray(work.pixels_at(3 * max(model.size))), model.size[::-1])
        return {"latents": model.encode([np.asarray(fitted)]).numpy()}

    return torch.from_numpy(model.cache.fetch((model.key, work.key, code_digest()), compute)["latents"])
