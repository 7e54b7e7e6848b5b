"""A frozen timm network, read at several depths: the middle blocks describe style, and the last ones subject."""

import inspect
import math
import threading
from contextlib import nullcontext
from functools import cache
from typing import Any

import numpy as np
import timm
import torch
from PIL import Image
from safetensors import SafetensorError
from torch.nn import functional

from likeness._support.arrays import Array
from likeness._support.cache import Entry
from likeness.errors import SetupError
from likeness.features.device import Device, explaining_out_of_memory
from likeness.features.private_operators import pack
from likeness.features.weights import Weights
from likeness.method.features import ExtractorSpec


class Backbone:
    def __init__(self, spec: ExtractorSpec, weights: Weights, device: Device) -> None:
        self._spec, self._device = spec, device
        self._model = load_network(weights, spec).eval().requires_grad_(False)
        if (device.kind, device.dtype) == ("cpu", torch.bfloat16):
            pack(self._model)
        device.cast_weights(self._model)
        with explaining_out_of_memory():
            self._model.to(device.kind)
        self._turn = nullcontext() if device.kind == "cpu" else threading.Lock()
        config = self._model.pretrained_cfg
        self._side = _side(config["input_size"][-1], spec)
        self._mean, self._deviation = (
            255 * torch.tensor(config[name], device=device.kind).view(3, 1, 1) for name in ("mean", "std")
        )

    def fit_to_input(self, pixels: Array) -> Array:
        """The whole picture, squeezed to a square: a centre crop would leave evidence unseen."""
        return np.asarray(Image.fromarray(pixels).resize((self._side, self._side), Image.Resampling.BICUBIC))

    def features(self, pictures: list[Array]) -> list[Entry]:
        """For each of up to a batch of pictures: `vector`, `pooled` and `patches`, as `Features` describes them.

        The batch is filled to one size, so that the same kernels run and no result depends on the rest of its batch.
        """
        outputs = self._run(pictures, self._device.batch_size, with_maps=False)
        return [{name: output[row] for name, output in outputs.items()} for row in range(len(pictures))]

    def maps(self, picture: Array) -> Entry:
        """At each depth, the features of every square of the grid."""
        outputs = self._run([picture], 1, with_maps=True)
        return {name: output[0] for name, output in outputs.items() if name.startswith("map")}

    def _run(self, pictures: list[Array], size: int, *, with_maps: bool) -> dict[str, Array]:
        """Threads may call it together. They take turns on a GPU, and each has its own core on a CPU."""
        batch = torch.zeros((size, self._side, self._side, 3), dtype=torch.uint8)
        np.stack(pictures, out=batch.numpy()[: len(pictures)])
        with self._turn, explaining_out_of_memory(), torch.inference_mode():
            return self._summarise(batch, with_maps=with_maps)

    def _summarise(self, batch: torch.Tensor, *, with_maps: bool) -> dict[str, Array]:
        pixels = batch.to(self._device.kind).permute(0, 3, 1, 2).contiguous()
        with self._device.autocast():
            pooled, taps = self._taps((pixels - self._mean) / self._deviation)
        maps = [patches.float() for patches, _ in taps]
        summaries = [
            (patches.mean((2, 3)), patches.std((2, 3), correction=0) if token is None else token[:, 0].float())
            for patches, (_, token) in zip(maps, taps, strict=True)
        ]
        spec = self._spec
        patches = _on_grid(maps[min(spec.patch_depth, len(maps) - 1)], spec.grid)
        outputs = {
            "vector": torch.cat([half for summary in summaries for half in summary], dim=1),
            "pooled": functional.normalize(pooled.float().flatten(1)),
            "patches": (_projected(patches, spec.patch_width) if spec.patch_width else patches).half(),
        }
        if with_maps:
            outputs |= {f"map{index}": _on_grid(patches, spec.grid) for index, patches in enumerate(maps)}
        if not outputs["vector"].isfinite().all():
            raise SetupError('The backbone overflowed. Set precision = "float32" under [analysis] in case.toml.')
        return {name: output.cpu().numpy() for name, output in outputs.items()}

    def _taps(self, pixels: torch.Tensor) -> tuple[torch.Tensor, list[tuple[torch.Tensor, torch.Tensor | None]]]:
        """The pooled output, and at each depth the patch features and any class token."""
        model = self._model
        if hasattr(model, "forward_intermediates"):
            count = len(getattr(model, "stage_ends", model.feature_info))
            depths = sorted({math.ceil(round(depth * count, 6)) - 1 for depth in self._spec.depths})
            offered = "return_prefix_tokens" in inspect.signature(model.forward_intermediates).parameters
            has_tokens = offered and getattr(model, "num_prefix_tokens", None)
            options = {"return_prefix_tokens": True} if has_tokens else {}
            options |= {"norm": self._spec.patch_width is None, "stop_early": depths[-1] < count - 1}
            last, found = model.forward_intermediates(pixels, indices=depths, **options)
            taps = [tap if has_tokens else (tap, None) for tap in found]
        else:
            last = model.forward_features(pixels)
            taps = [(last if last.ndim == 4 else last.mean(1)[..., None, None], None)]
        return model.forward_head(last, pre_logits=True), taps


def _side(native: int, spec: ExtractorSpec) -> int:
    """The side of the square that the network is given."""
    return native if native <= spec.largest_native_side else spec.reduced_side


@torch.random.fork_rng(devices=[])  # Layers start at random, which must not move the host's generator.
def load_network(weights: Weights, spec: ExtractorSpec) -> Any:
    config = timm.get_pretrained_cfg(weights.backbone)
    reduced = config and config.fixed_input_size and config.input_size[-1] > spec.largest_native_side
    resized: dict[str, Any] = {"img_size": spec.reduced_side} if reduced else {}
    try:
        return timm.create_model(
            weights.backbone,
            pretrained=True,
            num_classes=0,
            pretrained_cfg_overlay={"file": str(weights.file), "custom_load": False},
            **resized,
        )
    except (RuntimeError, SafetensorError, KeyError, ValueError) as error:
        raise SetupError(
            f"{weights.file} does not hold weights for {weights.backbone} ({str(error).splitlines()[0]}). "
            "Check the settings under [analysis] in case.toml, or fetch the file again."
        ) from error


def _on_grid(patches: torch.Tensor, grid: int) -> torch.Tensor:
    """Shaped (batch, squares, channels). On the CPU, since MPS pools only by whole factors."""
    pooled = patches.cpu() if patches.shape[2:] == (grid, grid) else functional.adaptive_avg_pool2d(patches.cpu(), grid)
    return pooled.flatten(2).transpose(1, 2)


def _projected(patches: torch.Tensor, width: int) -> torch.Tensor:
    """A fixed random projection, which keeps the angles between patches in fewer dimensions."""
    return functional.layer_norm(patches, patches.shape[-1:]) @ torch.from_numpy(_projection(patches.shape[-1], width))


@cache
def _projection(channels: int, width: int) -> Array:
    return np.random.RandomState(0).standard_normal((channels, width)).astype(np.float32) / np.float32(width)
