"""De-concept in closed form: maps each prompt that names the concept to an anchor prompt that does not.

The keys and values of cross-attention are linear in the prompt's embedding. So one least-squares map, from the
embedding to its correction, serves every layer.
"""

from collections.abc import Sequence

import torch

from likeness.diffusion.lora import Lora, truncate_rank
from likeness.diffusion.model import CROSS_ATTENTION_KV, Model

PRESERVATION_WEIGHT = 10.0
"""The weight of each group of preserved prompts, relative to the redirected prompts."""
RIDGE = 0.3
STRENGTHS = tuple(0.6 * 1.15**step for step in range(16))
MAX_RESIDUAL = 0.25
"""The share of the name's effect on the UNet that may remain, in any probe."""
_PROBES = 16


def solve_redirection(model: Model, pairs: Sequence[tuple[str, str]], kept: Sequence[Sequence[str]], rank: int) -> Lora:
    """The LoRA that turns the first prompt of each pair into the second, and changes the `kept` groups least."""
    named, anchors = (_rows(model, prompts) for prompts in zip(*pairs, strict=True))
    gram = named.T @ named / len(named) + PRESERVATION_WEIGHT * sum(_gram(model, prompts) for prompts in kept)
    gram += RIDGE * (named.square().mean()) * torch.eye(len(gram))
    shift = torch.linalg.solve(gram, (anchors - named).T @ named / len(named), left=False)
    down, up = truncate_rank(shift, torch.eye(len(gram), dtype=shift.dtype), gram, rank)
    with model.running(), torch.no_grad():
        # Calling the layer, in place of reading its weight, takes in a suspect LoRA too.
        layers = {name: model.pipeline.unet.get_submodule(name) for name in model.shapes(CROSS_ATTENTION_KV)}
        ups = {name: layer(up.T.to(model.device.kind)).T.float().cpu() for name, layer in layers.items()}
    return Lora({name: (down.clone(), up) for name, up in ups.items()})


def calibrate_strength(model: Model, lora: Lora, pairs: Sequence[tuple[str, str]], seed: int) -> Lora:
    """Scales `lora` to the least strength that cancels the name's effect. More would affect other names too."""
    asked, anchors = zip(*(pairs[at % len(pairs)] for at in range(_PROBES)), strict=True)
    noise = torch.randn((_PROBES, *model.latent_shape), generator=torch.Generator().manual_seed(seed))
    timestep = torch.tensor(int(0.9 * model.schedule.config.num_train_timesteps))  # Style is set at high noise.

    @torch.no_grad()
    def predictions(prompts: Sequence[str]) -> torch.Tensor:
        batches = torch.arange(_PROBES).split(model.batch_size)
        return torch.cat([model.predict(noise[at], timestep, model.text([prompts[n] for n in at])) for at in batches])

    wanted = predictions(anchors)
    effect = (predictions(asked) - wanted).flatten(1).norm(dim=1)
    residual = {}
    with model.with_lora(lora) as adapter:
        for strength in STRENGTHS:
            adapter.set_scale(strength)
            residual[strength] = float((predictions(asked) - wanted).flatten(1).norm(dim=1).max() / effect.max())
            if residual[strength] <= MAX_RESIDUAL:
                break
    return lora * min(residual, key=residual.__getitem__)


def _rows(model: Model, prompts: Sequence[str]) -> torch.Tensor:
    return torch.cat([text.tokens.flatten(0, 1).cpu().double() for text in model.read(prompts)])


def _gram(model: Model, prompts: Sequence[str]) -> torch.Tensor:
    total, count = torch.zeros((), dtype=torch.float64), 0
    for text in model.read(prompts):
        rows = text.tokens.flatten(0, 1).cpu().double()
        total, count = total + rows.T @ rows, count + len(rows)
    return total / count
