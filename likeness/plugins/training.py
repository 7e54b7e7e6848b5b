"""The one training loop, and the losses that the methods are made of."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import mse_loss

from likeness.cache import Entry, Key
from likeness.errors import SetupError
from likeness.plugins.lora import Lora
from likeness.plugins.model import Adapter, Model
from likeness.progress import track

BATCH = 8
_SECONDS_BETWEEN_SAVES = 20
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")

Loss = Callable[[Adapter, random.Random, int], torch.Tensor]
"""The mean loss of so many examples, drawn by that chance."""


@dataclass(frozen=True)
class Course:
    steps: int
    rate: float
    seed: int
    decay: bool = False
    up_only: bool = False
    """Whether to keep the down matrices, and so what the LoRA responds to, as they are."""


def train(model: Model, start: Lora, loss: Loss, course: Course, stage: str, key: Key) -> Lora:
    """`key` names all that the loss depends on. A run that is killed resumes, and ends with the same bits."""
    key = (model.key, start.digest(), course, stage, key)
    saved = model.cache.get(key)
    done = int(saved["done"]) if saved else 0
    if saved and done == course.steps:
        return Lora.from_entry(saved)
    with model.wearing(Lora.from_entry(saved) if saved else start) as adapter:
        parameters = [
            matrix.requires_grad_()
            for _, pair in sorted(adapter.live.layers.items())
            for matrix in pair[course.up_only :]
        ]
        optimiser = torch.optim.AdamW(parameters, weight_decay=0, fused=True)
        if saved:
            _restore(optimiser, saved, len(parameters))
        # float16 rounds small gradients to zero. Adam undoes any fixed scale.
        scale = 1024 if model.device.dtype == torch.float16 else 1
        share = max(size for size in range(1, model.batch_size + 1) if BATCH % size == 0)
        last_saved = time.monotonic()
        for step in track(range(done, course.steps), stage, course.steps - done):
            optimiser.param_groups[0]["lr"] = course.rate * (1 - course.decay * step / course.steps)
            optimiser.zero_grad()
            chance = random.Random(f"{course.seed} {stage} {step}")
            for _ in range(BATCH // share):
                (scale * loss(adapter, chance, share)).backward()
            optimiser.step()
            if time.monotonic() - last_saved > _SECONDS_BETWEEN_SAVES:
                model.cache.put(key, {"done": step + 1, **adapter.live.entry(), **_moments(optimiser)})
                last_saved = time.monotonic()
        if not all(matrix.isfinite().all() for matrix in parameters):
            raise SetupError(f"{stage} diverged. Use float32 precision, or another seed.")
        trained = adapter.live.entry()
    model.cache.put(key, {"done": course.steps, **trained})
    return Lora.from_entry(trained)


def _moments(optimiser: torch.optim.Optimizer) -> Entry:
    state = optimiser.state_dict()["state"]
    return {f"{name} {at}": state[at][name].cpu().numpy() for at in state for name in _MOMENTS}


def _restore(optimiser: torch.optim.Optimizer, saved: Entry, count: int) -> None:
    state = {at: {name: torch.from_numpy(saved[f"{name} {at}"]) for name in _MOMENTS} for at in range(count)}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def generator(chance: random.Random) -> torch.Generator:
    return torch.Generator().manual_seed(chance.getrandbits(63))


def noised(
    model: Model, clean: torch.Tensor, chance: random.Random, least: float = 0
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The latents at random times past the share `least`, those times, and what the UNet should predict there."""
    schedule, source = model.schedule, generator(chance)
    last = schedule.config.num_train_timesteps
    times = torch.randint(int(least * last), last, (len(clean),), generator=source)
    noise = torch.randn(clean.shape, generator=source)
    target = noise if schedule.config.prediction_type == "epsilon" else schedule.get_velocity(clean, noise, times)
    return schedule.add_noise(clean, noise, times), times, target.to(model.device.kind)


def summed(*losses: Loss) -> Loss:
    return lambda adapter, chance, count: torch.stack([loss(adapter, chance, count) for loss in losses]).sum()


def denoising(model: Model, latents: torch.Tensor, captions: Sequence[Sequence[str]]) -> Loss:
    """The paper's equation 1: learn to draw each image from any of its captions."""

    def loss(_: Adapter, chance: random.Random, count: int) -> torch.Tensor:
        rows = chance.choices(range(len(latents)), k=count)
        noisy, times, target = noised(model, latents[rows], chance)
        text = model.text([chance.choice(captions[row]) for row in rows])
        return mse_loss(model.predict(noisy, times, text), target)

    return loss
