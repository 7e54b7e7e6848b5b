"""The training loop for every LoRA, and the denoising loss."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import mse_loss

from likeness._support.cache import Entry, Key
from likeness._support.progress import track
from likeness.diffusion.lora import Lora
from likeness.diffusion.model import Adapter, Model
from likeness.errors import SetupError

BATCH = 8
_SECONDS_BETWEEN_SAVES = 20
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")

Loss = Callable[[Adapter, random.Random, int], torch.Tensor]
"""Called with `(adapter, rng, count)`: the mean loss over `count` examples, sampled with `rng`."""


@dataclass(frozen=True)
class TrainingSettings:
    steps: int
    rate: float
    seed: int
    decay: bool = False
    up_only: bool = False
    """Whether to freeze the down matrices, which decide what inputs the LoRA responds to."""


def train(model: Model, start: Lora, loss: Loss, settings: TrainingSettings, stage: str, key: Key) -> Lora:
    """Trains a copy of `start`. `key` must identify everything that `loss` depends on, since the result is cached.

    A run that is killed resumes from its last saved step, and ends with the same weights.
    """
    key = (model.key, start.digest(), settings, stage, key)
    saved = model.cache.get(key)
    done = int(saved["done"]) if saved else 0
    if saved and done == settings.steps:
        return Lora.from_entry(saved)
    with model.with_lora(Lora.from_entry(saved) if saved else start) as adapter:
        parameters = [
            matrix.requires_grad_()
            for _, pair in sorted(adapter.live.layers.items())
            for matrix in pair[settings.up_only :]
        ]
        optimiser = torch.optim.AdamW(parameters, weight_decay=0, fused=True)
        if saved:
            _restore(optimiser, saved, len(parameters))
        # float16 rounds small gradients to zero. Adam undoes any fixed scale.
        scale = 1024 if model.device.dtype == torch.float16 else 1
        micro_batch = max(size for size in range(1, model.batch_size + 1) if BATCH % size == 0)
        last_saved = time.monotonic()
        for step in track(range(done, settings.steps), stage, settings.steps - done):
            optimiser.param_groups[0]["lr"] = settings.rate * (1 - settings.decay * step / settings.steps)
            optimiser.zero_grad()
            rng = random.Random(f"{settings.seed} {stage} {step}")
            for _ in range(BATCH // micro_batch):
                (scale * loss(adapter, rng, micro_batch)).backward()
            optimiser.step()
            if time.monotonic() - last_saved > _SECONDS_BETWEEN_SAVES:
                model.cache.put(key, {"done": step + 1, **adapter.live.entry(), **_moments(optimiser)})
                last_saved = time.monotonic()
        if not all(matrix.isfinite().all() for matrix in parameters):
            raise SetupError(f"{stage} diverged. Use float32 precision, or another seed.")
        trained = adapter.live.entry()
    model.cache.put(key, {"done": settings.steps, **trained})
    return Lora.from_entry(trained)


def _moments(optimiser: torch.optim.Optimizer) -> Entry:
    state = optimiser.state_dict()["state"]
    return {f"{name} {at}": state[at][name].cpu().numpy() for at in state for name in _MOMENTS}


def _restore(optimiser: torch.optim.Optimizer, saved: Entry, count: int) -> None:
    state = {at: {name: torch.from_numpy(saved[f"{name} {at}"]) for name in _MOMENTS} for at in range(count)}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def torch_generator(rng: random.Random) -> torch.Generator:
    return torch.Generator().manual_seed(rng.getrandbits(63))


def add_noise(
    model: Model, clean: torch.Tensor, rng: random.Random, min_noise_level: float = 0
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Returns the latents noised at random timesteps, those timesteps, and what the UNet should predict there.

    `min_noise_level` is the earliest timestep, as a share of the schedule.
    """
    schedule, generator = model.schedule, torch_generator(rng)
    last = schedule.config.num_train_timesteps
    times = torch.randint(int(min_noise_level * last), last, (len(clean),), generator=generator)
    noise = torch.randn(clean.shape, generator=generator)
    targets = {"epsilon": noise, "sample": clean, "v_prediction": schedule.get_velocity(clean, noise, times)}
    target = targets[schedule.config.prediction_type]
    return schedule.add_noise(clean, noise, times), times, target.to(model.device.kind)


def sum_losses(*losses: Loss) -> Loss:
    return lambda adapter, rng, count: torch.stack([loss(adapter, rng, count) for loss in losses]).sum()


def denoising_loss(model: Model, latents: torch.Tensor, captions: Sequence[Sequence[str]]) -> Loss:
    """The paper's equation 1: learn to draw each image from any of its captions."""

    def loss(_: Adapter, rng: random.Random, count: int) -> torch.Tensor:
        rows = rng.choices(range(len(latents)), k=count)
        noisy, times, target = add_noise(model, latents[rows], rng)
        text = model.text([rng.choice(captions[row]) for row in rows])
        return mse_loss(model.predict(noisy, times, text), target)

    return loss
