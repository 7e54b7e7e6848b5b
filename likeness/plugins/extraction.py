"""Reverse LoRA, and the two methods that the paper compares it with. Each trains on the model's own outputs alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch

from likeness.diffusion import sampling
from likeness.diffusion.lora import Lora, init_lora
from likeness.diffusion.model import ATTENTION, CROSS_ATTENTION_KV, Model
from likeness.diffusion.prompts import Wording
from likeness.diffusion.training import Loss, TrainingSettings, denoising_loss, sum_losses, train
from likeness.evidence.settings import Concept
from likeness.plugins import preservation_prompts
from likeness.plugins.distillation import DistillationTask, attenuated_prompt_loss, distillation_loss
from likeness.plugins.plugin import Card, Part, Plugin, code_digest
from likeness.plugins.redirection import calibrate_strength, solve_redirection

Method = Literal["anchored", "paper", "esd", "ablation"]

RANK = 40
STEPS = 300
PAPER_RATE = 1.5e-4
PAPER_IMAGES = 80
RE_CONTEXT_RATE = 2e-2
RATE = 1e-3
IMAGES = 16
TRAINING_SEEDS = 2**40
"""Training images are drawn from seeds above this, so that no test or audit image is one of them."""

Stages = dict[str, Lora]
"""What is added to the model to remove the concept, after each stage."""


@dataclass(frozen=True)
class Extracted:
    plugin: Plugin
    stages: Stages


def extract_plugin(
    model: Model, concept: Concept, *, method: Method = "anchored", rank: int = RANK, steps: int = STEPS, seed: int = 0
) -> Extracted:
    """Train a plug-in that, at weight -1, gives the model without the concept.

    Args:
        model: The model that holds the concept, from `open_model`. It is not changed.
        concept: The name and kind of the concept, from `describe_concept`.
        method: `anchored`, `paper` (Reverse LoRA as printed), `esd` or `ablation` (Concept Ablation).
        rank: The rank of the LoRA.
        steps: The number of training steps in each trained stage.
        seed: Seeds the initial weights, the training images and the batches.

    Returns:
        The plug-in, and the LoRA after each stage, for `picture_stages`.

    Raises:
        IntakeError: A prompt is too long, or the model cannot be loaded or trained.
        SetupError: Training diverged, or the device ran out of memory.
    """
    stages = _METHODS[method](_Job(model, Wording(concept), method, rank, steps, seed))
    lora = -[*stages.values()][-1]
    settings: dict[str, int | float] = {"rank": rank, "steps": steps, "seed": seed}
    part = Part(id=lora.digest(), concept=concept, origin="extracted", method=method, settings=settings)
    return Extracted(Plugin(Card(base=model.checkpoint.sha256, parts=[part]), lora), stages)


@dataclass(frozen=True)
class _Job:
    model: Model
    wording: Wording
    method: Method
    rank: int
    steps: int
    seed: int

    def sample_latents(self, prompts: list[str], count: int, negative: str = "") -> torch.Tensor:
        asked = sampling.requests(prompts, count, TRAINING_SEEDS + self.seed, negative)
        return sampling.latents(self.model, asked, "Drawing training images")

    def init_lora(self, endings: tuple[str, ...]) -> Lora:
        return init_lora(self.model.shapes(endings), self.rank, self.seed)

    def train(self, start: Lora, loss: Loss, stage: str, rate: float) -> Lora:
        training = TrainingSettings(self.steps, rate, self.seed, decay=self.method != "paper")
        return train(self.model, start, loss, training, stage, (code_digest(), self.method, self.wording))


def _anchored(job: _Job) -> Stages:
    """Redirects the named prompts to their anchors in closed form, then trains to preserve other prompts."""
    model, wording = job.model, job.wording
    pairs = preservation_prompts.redirection_pairs(model, wording)
    kept = preservation_prompts.preservation_groups(model, wording, job.seed)
    first = calibrate_strength(model, solve_redirection(model, pairs, kept, job.rank), pairs, job.seed)
    named, neutral = job.sample_latents(wording.named, IMAGES), job.sample_latents(wording.neutral, IMAGES)
    others = [job.sample_latents(wording.naming(name), IMAGES // 2) for name in wording.concept.surrounding]
    every = torch.cat([named, neutral, *others])
    removing = DistillationTask(pairs, torch.cat([named, neutral, neutral]), len(kept))
    loss = sum_losses(
        distillation_loss(model, [removing, *(DistillationTask.preserving(prompts, every) for prompts in kept)]),
        attenuated_prompt_loss(model, wording.named, [*wording.named, *wording.surrounding], every),
    )
    training = TrainingSettings(job.steps, RE_CONTEXT_RATE, job.seed, decay=True, up_only=True)
    return {
        "De-concept": first,
        "Re-context": train(model, first, loss, training, "Re-context", (code_digest(), wording)),
    }


def _paper(job: _Job) -> Stages:
    """Equations 3 and 4, as printed."""
    model, wording = job.model, job.wording
    captions = [[request.prompt] for request in sampling.requests(wording.neutral, PAPER_IMAGES, 0)]
    named = job.sample_latents(wording.named, PAPER_IMAGES)
    first = -job.train(job.init_lora(ATTENTION), denoising_loss(model, named, captions), "De-concept", PAPER_RATE)
    unwanted = ("by " if wording.concept.kind == "style" else "") + wording.concept.concept
    neutral = job.sample_latents(wording.neutral, PAPER_IMAGES, unwanted)
    second = job.train(first, denoising_loss(model, neutral, captions), "Re-context", PAPER_RATE)
    return {"De-concept": first, "Re-context": second}


def _esd(job: _Job) -> Stages:
    """ESD-x: trains the cross-attention layers toward the unconditional prediction, guided away from the concept."""
    task = DistillationTask(
        [(prompt, "") for prompt in job.wording.named], job.sample_latents(job.wording.named, IMAGES)
    )
    start = job.init_lora(tuple(f"attn2.{ending}" for ending in ATTENTION))
    return {"ESD": job.train(start, distillation_loss(job.model, [task], negative_guidance=1), "ESD", RATE)}


def _ablation(job: _Job) -> Stages:
    """Model-based Concept Ablation: matches the anchor prompt's prediction, and preserves it, on its images."""
    anchor = job.sample_latents(job.wording.neutral, IMAGES)
    loss = distillation_loss(
        job.model,
        [DistillationTask(job.wording.pairs, anchor), DistillationTask.preserving(job.wording.neutral, anchor)],
    )
    return {"Concept Ablation": job.train(job.init_lora(CROSS_ATTENTION_KV), loss, "Concept Ablation", RATE)}


_METHODS: dict[Method, Callable[[_Job], Stages]] = {
    "anchored": _anchored,
    "paper": _paper,
    "esd": _esd,
    "ablation": _ablation,
}
