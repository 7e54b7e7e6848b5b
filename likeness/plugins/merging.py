"""EasyMerge: one LoRA whose output, in every layer, matches each plug-in's on that plug-in's own prompts."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import accumulate
from typing import Literal

import torch

from likeness._support.progress import track
from likeness.diffusion.lora import Lora, init_lora, sum_loras, truncate_rank
from likeness.diffusion.model import CROSS_ATTENTION_KV, Adapter, Model
from likeness.diffusion.prompts import Wording
from likeness.diffusion.training import BATCH, TrainingSettings, torch_generator, train
from likeness.errors import IntakeError
from likeness.plugins.plugin import Card, Plugin, code_digest

MergeMethod = Literal["closed-form", "iteration", "addition"]

RANK = 140
RATE = 1e-3
ITERATIONS = 300
PROBES = 48
RIDGE = 5e-3

Inputs = dict[str, torch.Tensor]
"""The input of each layer, with one row for each token."""
Probe = Callable[[int, int, random.Random], Iterator[Inputs]]


def merge_plugins(
    model: Model, plugins: Sequence[Plugin], *, method: MergeMethod = "closed-form", rank: int = RANK, seed: int = 0
) -> Plugin:
    """Merge plug-ins into one that holds all their concepts.

    Args:
        model: The model that the plug-ins were made for.
        plugins: Two or more plug-ins, with no concept in common.
        method: `closed-form` (least squares), `iteration` (the paper's Algorithm 1) or `addition` (the plain sum).
        rank: The highest rank of the result. The plain sum ignores it.
        seed: Seeds the noise and the prompts on which the layers' inputs are sampled.

    Returns:
        The merged plug-in, whose card lists every part.

    Raises:
        IntakeError: There are fewer than two plug-ins, one is repeated, or one is for another model.
        SetupError: The iteration diverged, or the device ran out of memory.
    """
    parts = [part for plugin in plugins for part in plugin.card.parts]
    if len(plugins) < 2 or len({part.id for part in parts}) < len(parts):
        raise IntakeError("A merge needs two or more plug-ins, none of which repeats another.")
    for plugin in plugins:
        plugin.require_base(model.checkpoint.sha256)
    lora = sum_loras([plugin.lora for plugin in plugins])
    if method != "addition":
        merge = _closed_form if method == "closed-form" else _iterative_merge
        lora = merge(model, plugins, lora, rank, seed)
    return Plugin(Card(base=model.checkpoint.sha256, parts=parts, merged_by=method), lora)


def merge_error(model: Model, plugins: Sequence[Plugin], merged: Plugin, seed: int = 0) -> float:
    """Measure how far a merged plug-in is from those that it was merged from: the paper's equation 5.

    Args:
        model: The model that the plug-ins were made for.
        plugins: The plug-ins that were merged.
        merged: The result of `merge_plugins`.
        seed: Seeds the noise, which differs from the merge's own.

    Returns:
        The layers' squared error, as a share of the error with no plug-in at all. 0 is a perfect merge.

    Raises:
        IntakeError: A plug-in's layers are not the model's.
        SetupError: The device ran out of memory.
    """
    error = total = 0.0
    with _probing(model, plugins) as probe:
        for at, plugin in enumerate(plugins):
            for inputs in probe(at, 2 * BATCH, random.Random(f"error {seed}")):
                error += float(_squared_error(merged.lora, plugin.lora, inputs))
                total += sum(float(_output(plugin.lora, name, inputs).square().sum()) for name in plugin.lora.layers)
    return error / total


def _closed_form(model: Model, plugins: Sequence[Plugin], total: Lora, rank: int, seed: int) -> Lora:
    """Least squares in each layer, from the Gram matrix of its inputs.

    The ridge shrinks toward the plain sum. Without it, the output would be arbitrary for inputs that were not sampled.
    """
    grams: Inputs = {}
    cross_terms = {name: torch.zeros_like(down) for name, (down, _) in total.layers.items()}
    starts = [0, *accumulate(plugin.lora.rank for plugin in plugins)]
    with _probing(model, plugins) as probe:
        for at, plugin in track(enumerate(plugins), "Probing the plug-ins", len(plugins)):
            for inputs in probe(at, PROBES, random.Random(seed)):
                products = {input_name: (rows.T @ rows).cpu() for input_name, rows in inputs.items()}
                grams = {input_name: product + grams.get(input_name, 0) for input_name, product in products.items()}
                for name, (down, _) in plugin.lora.layers.items():
                    cross_terms[name][starts[at] : starts[at + 1]] += down @ products[_input_name(name)]
    layers = {}
    for name, (down, up) in total.layers.items():
        ridge = RIDGE * grams[_input_name(name)].diagonal().mean()
        gram = (grams[_input_name(name)] + ridge * torch.eye(down.shape[1])).double()
        solved = torch.linalg.solve(gram, (cross_terms[name] + ridge * down).double(), left=False)
        layers[name] = truncate_rank(solved, up.double(), gram, min(rank, total.rank))
    return Lora(layers)


def _iterative_merge(model: Model, plugins: Sequence[Plugin], total: Lora, rank: int, seed: int) -> Lora:
    """The paper's Algorithm 1."""
    shapes = {name: (down.shape[1], len(up)) for name, (down, up) in total.layers.items()}
    with _probing(model, plugins) as probe:

        def loss(merged: Adapter, rng: random.Random, count: int) -> torch.Tensor:
            with merged.disabled():
                seen = [(plugin, inputs) for at, plugin in enumerate(plugins) for inputs in probe(at, count, rng)]
            return (
                torch.stack([_squared_error(merged.live, plugin.lora, inputs) for plugin, inputs in seen]).sum() / count
            )

        settings, key = TrainingSettings(ITERATIONS, RATE, seed), (code_digest(), [one.sha256 for one in plugins])
        return train(model, init_lora(shapes, rank, seed), loss, settings, "Merging", key)


@contextmanager
def _probing(model: Model, plugins: Sequence[Plugin]) -> Iterator[Probe]:
    """Yields a function that runs the UNet with one plug-in, on noise and its prompts, and gives the layers' inputs."""
    layers = {_input_name(name): name for plugin in plugins for name in plugin.lora.layers}
    prompts = [[text for part in plugin.card.parts for text in Wording(part.concept).named] for plugin in plugins]
    with ExitStack() as loaded:
        adapters = [loaded.enter_context(model.with_lora(plugin.as_trained)) for plugin in plugins]

        def probe(at: int, count: int, rng: random.Random) -> Iterator[Inputs]:
            first, size = rng.randrange(len(prompts[at])), model.batch_size
            captions = [prompts[at][(first + n) % len(prompts[at])] for n in range(count)]
            for batch in (captions[start : start + size] for start in range(0, count, size)):
                with ExitStack() as others:
                    for other in (*adapters[:at], *adapters[at + 1 :]):
                        others.enter_context(other.disabled())
                    inputs = _capture_inputs(model, layers, batch, torch_generator(rng))
                yield inputs

        yield probe


def _capture_inputs(model: Model, layers: dict[str, str], prompts: list[str], generator: torch.Generator) -> Inputs:
    """Runs the UNet once on noise, and returns the input of each of `layers`."""
    inputs: Inputs = {}

    def keep(input_name: str, _: torch.nn.Module, arguments: tuple[torch.Tensor, ...]) -> None:
        inputs[input_name] = arguments[0].flatten(0, -2).float()

    noise = torch.randn((len(prompts), *model.latent_shape), generator=generator)
    times = torch.randint(model.schedule.config.num_train_timesteps, (len(prompts),), generator=generator)
    with ExitStack() as hooks, torch.no_grad():
        for input_name, name in layers.items():
            hooks.enter_context(
                model.pipeline.unet.get_submodule(name).register_forward_pre_hook(partial(keep, input_name))
            )
        model.predict(noise, times, model.text(prompts))
    return inputs


def _input_name(name: str) -> str:
    """Names the input of a layer. Layers that read the same input share one Gram matrix."""
    return "prompt" if name.endswith(CROSS_ATTENTION_KV) else re.sub(r"to_[kv]$", "to_q", name)


def _output(lora: Lora, name: str, inputs: Inputs) -> torch.Tensor:
    rows = inputs[_input_name(name)]
    if name not in lora.layers:
        return rows.new_zeros(())
    down, up = lora.layers[name]
    return rows @ down.to(rows.device).T @ up.to(rows.device).T


def _squared_error(merged: Lora, own: Lora, inputs: Inputs) -> torch.Tensor:
    gaps = [_output(merged, name, inputs) - _output(own, name, inputs) for name in merged.layers]
    return torch.stack([gap.square().sum() for gap in gaps]).sum()
