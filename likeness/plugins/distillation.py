"""Distillation losses: with the LoRA, the UNet must predict for one prompt what it did for another without it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch.nn.functional import mse_loss

from likeness.diffusion.model import Adapter, Model
from likeness.diffusion.training import Loss, add_noise

ATTENUATION = (0.1, 0.35)
ATTENUATED_LOSS_WEIGHT = 3
_MIN_NOISE_LEVEL = 0.6


@dataclass(frozen=True)
class DistillationTask:
    """On noised `latents`, match the original model's prediction for each pair's second prompt, given its first."""

    pairs: Sequence[tuple[str, str]]
    latents: torch.Tensor
    weight: float = 1

    @classmethod
    def preserving(cls, prompts: Sequence[str], latents: torch.Tensor, weight: float = 1) -> Self:
        """A task that keeps the predictions for `prompts` as they are."""
        return cls([(prompt, prompt) for prompt in prompts], latents, weight)


def distillation_loss(model: Model, tasks: Sequence[DistillationTask], negative_guidance: float = 0) -> Loss:
    """With `negative_guidance`, the target is extrapolated away from the first prompt's prediction, as in ESD."""

    def loss(adapter: Adapter, rng: random.Random, count: int) -> torch.Tensor:
        chosen = rng.choices(tasks, [task.weight for task in tasks], k=count)
        prompts, targets = zip(*(rng.choice(task.pairs) for task in chosen), strict=True)
        clean = torch.stack([task.latents[rng.randrange(len(task.latents))] for task in chosen])
        noisy, times, _ = add_noise(model, clean, rng)
        with adapter.disabled():
            target = model.predict(noisy, times, model.text(targets))
            if negative_guidance:
                target = target + negative_guidance * (target - model.predict(noisy, times, model.text(prompts)))
        return mse_loss(model.predict(noisy, times, model.text(prompts)), target)

    return loss


def attenuated_prompt_loss(model: Model, named: Sequence[str], prompts: Sequence[str], latents: torch.Tensor) -> Loss:
    """Penalises any change in the prediction when the LoRA's input is a scaled-down embedding of a `named` prompt.

    The rest of the UNet gets one of `prompts`. A name that nobody listed cannot be trained on, but to a LoRA that is
    linear in the prompt it looks like a scaled-down copy of the concept's name. This loss trains the LoRA to ignore
    inputs below a threshold, which the softmax of attention makes possible.
    """

    def loss(adapter: Adapter, rng: random.Random, count: int) -> torch.Tensor:
        noisy, times, _ = add_noise(model, latents[rng.choices(range(len(latents)), k=count)], rng, _MIN_NOISE_LEVEL)
        text = model.text(rng.choices(prompts, k=count))
        with adapter.disabled():
            target = model.predict(noisy, times, text)
        with adapter.overriding_input(rng.uniform(*ATTENUATION) * model.text(rng.choices(named, k=count)).tokens):
            return ATTENUATED_LOSS_WEIGHT * mse_loss(model.predict(noisy, times, text), target)

    return loss
