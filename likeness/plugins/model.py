"""A diffusion model, ready to run: Stable Diffusion 1.x, 2.x or SDXL behind one interface."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from diffusers import DDPMScheduler
from peft import LoraConfig
from peft.tuners.lora import LoraLayer

from likeness import software
from likeness.cache import Array, Cache, Key
from likeness.defaults import GUIDANCE, STEPS, DeviceName
from likeness.errors import IntakeError
from likeness.features.device import Device, choose_device, watching_memory
from likeness.intake.settings import ModelSource, checked
from likeness.plugins.checkpoint import Checkpoint
from likeness.plugins.lora import Lora

ATTENTION = ("to_q", "to_k", "to_v", "to_out.0")
READING_THE_PROMPT = ("attn2.to_k", "attn2.to_v")
_TEXTS_AT_ONCE = 32
_PIXELS_AT_ONCE = {"cpu": 512**2, "mps": 2 * 512**2, "cuda": 8 * 512**2}
_MOST_AT_ONCE = 32


@dataclass(frozen=True)
class Text:
    """Prompts as the UNet reads them. Only SDXL has a pooled part."""

    tokens: torch.Tensor
    pooled: torch.Tensor | None


class Model:
    """The pipeline is loaded on first use."""

    def __init__(self, checkpoint: Checkpoint, device: Device, cache: Cache) -> None:
        self.checkpoint, self.device, self.cache = checkpoint, device, cache
        self.steps, self.guidance = checkpoint.source.steps, checkpoint.source.guidance
        self._suspect_on = True
        self._texts: dict[tuple[bool, str], Text] = {}

    @property
    def key(self) -> Key:
        """Names all that a result depends on, for the cache."""
        libraries = software.versions(*software.NETWORKS, *software.DIFFUSION, *software.IMAGING)
        sampling = (self.checkpoint.source.prediction, self.steps, self.guidance, self._suspect_on)
        return self.checkpoint.hashes, sampling, self.device, libraries, software.digest(Path(__file__).parent)

    @cached_property
    def pipeline(self) -> Any:
        """Only the UNet runs at reduced precision: SDXL's autoencoder overflows in float16, and gives black images."""
        pipeline = self.checkpoint.load()
        self.device.narrow(pipeline.unet)
        with watching_memory():
            return pipeline.to(self.device.kind)

    @cached_property
    def schedule(self) -> Any:
        """The forward process: how noise is added, and what the UNet predicts of it."""
        return DDPMScheduler.from_config(self.pipeline.scheduler.config)

    @property
    def size(self) -> tuple[int, int]:
        """The native height and width of an image."""
        height, width = self.latent_shape[1:]
        return height * self.pipeline.vae_scale_factor, width * self.pipeline.vae_scale_factor

    @property
    def latent_shape(self) -> tuple[int, int, int]:
        config = self.pipeline.unet.config
        height, width = np.broadcast_to(config.sample_size, 2).tolist()
        return config.in_channels, height, width

    @property
    def batch_size(self) -> int:
        height, width = self.size
        return max(1, min(_MOST_AT_ONCE, _PIXELS_AT_ONCE[self.device.kind] // (height * width)))

    def shapes(self, endings: tuple[str, ...] = ATTENTION) -> dict[str, tuple[int, int]]:
        """The inputs and outputs of each of the UNet's layers whose name ends so."""
        layers = self.pipeline.unet.named_modules()
        return {name: (layer.in_features, layer.out_features) for name, layer in layers if name.endswith(endings)}

    def fits(self, prompt: str) -> bool:
        tokenizers = (self.pipeline.tokenizer, getattr(self.pipeline, "tokenizer_2", None))
        return all(len(t(prompt, verbose=False).input_ids) <= t.model_max_length for t in tokenizers if t is not None)

    def require_fit(self, prompts: Sequence[str]) -> None:
        if long := [prompt for prompt in prompts if not self.fits(prompt)]:
            raise IntakeError(
                f"The prompt “{long[0]}” is longer than the model reads ({self.pipeline.tokenizer.model_max_length} "
                "tokens), so its end would be cut off. Shorten it."
            )

    def text(self, prompts: Sequence[str]) -> Text:
        """Each prompt is encoded once, and by itself, so that it owes nothing to the prompts beside it."""
        for prompt in prompts:
            if (self._suspect_on, prompt) not in self._texts:
                self._texts[self._suspect_on, prompt] = next(self.read([prompt]))
        rows = [self._texts[self._suspect_on, prompt] for prompt in prompts]
        pooled = [row.pooled for row in rows if row.pooled is not None]
        return Text(torch.cat([row.tokens for row in rows]), torch.cat(pooled) if pooled else None)

    def read(self, prompts: Sequence[str]) -> Iterator[Text]:
        """Encodes many prompts, a batch at a time, and keeps none."""
        self.require_fit(prompts)
        for start in range(0, len(prompts), _TEXTS_AT_ONCE):
            with torch.no_grad():
                tokens, _, *pooled = self.pipeline.encode_prompt(
                    list(prompts[start : start + _TEXTS_AT_ONCE]),
                    device=self.device.kind,
                    num_images_per_prompt=1,
                    do_classifier_free_guidance=False,
                )
            yield Text(tokens, pooled[0] if pooled else None)

    def predict(self, latents: torch.Tensor, times: torch.Tensor, text: Text) -> torch.Tensor:
        extra = None
        if text.pooled is not None:
            frame = torch.tensor([[*self.size, 0, 0, *self.size]] * len(latents)).to(text.pooled)
            extra = {"text_embeds": text.pooled, "time_ids": frame}
        with self.running():
            kind = self.device.kind
            output = self.pipeline.unet(latents.to(kind), times.to(kind), text.tokens, added_cond_kwargs=extra)
        prediction: torch.Tensor = output.sample.float()
        return prediction

    @torch.no_grad()
    def encode(self, pictures: Sequence[Array]) -> torch.Tensor:
        """The latents of pictures that have the native size."""
        vae = self.pipeline.vae
        pixels = torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 127.5 - 1
        with watching_memory():
            codes = [vae.encode(batch.to(vae.device)).latent_dist.mean for batch in pixels.split(self.batch_size)]
        return torch.cat(codes).cpu() * float(vae.config.scaling_factor)

    @torch.no_grad()
    def decode(self, latents: torch.Tensor) -> Array:
        vae = self.pipeline.vae
        with watching_memory():
            pixels = vae.decode(latents.to(vae.device) / vae.config.scaling_factor).sample
        levels = (127.5 * (pixels.nan_to_num(-1) + 1)).clamp(0, 255).round()
        pictures: Array = levels.permute(0, 2, 3, 1).contiguous().byte().cpu().numpy()
        return pictures

    @contextmanager
    def running(self) -> Iterator[None]:
        with watching_memory(), self.device.autocast():
            yield

    @contextmanager
    def without_suspect(self) -> Iterator[None]:
        """The base model alone."""
        self.pipeline.disable_lora()
        self._suspect_on = False
        try:
            yield
        finally:
            self._suspect_on = True
            self.pipeline.enable_lora()

    @contextmanager
    def wearing(self, lora: Lora) -> Iterator["Adapter"]:
        """The model plus `lora`. Nothing is fused, since unfusing does not give the same weights back."""
        unet, shapes = self.pipeline.unet, self.shapes()
        if any(shapes.get(name) != (down.shape[1], len(up)) for name, (down, up) in lora.layers.items()):
            raise IntakeError("The plug-in's layers are not this model's. Use it with the model that it was made for.")
        name = f"plugin{len(getattr(unet, 'peft_config', ()))}"
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # peft warns of any second adapter.
            unet.add_adapter(LoraConfig(r=lora.rank, lora_alpha=lora.rank, target_modules=list(lora.layers)), name)
        try:
            unet.set_adapter(list(unet.peft_config))
            unet.requires_grad_(False)
            yield Adapter(name, {layer: unet.get_submodule(layer) for layer in lora.layers}, lora)
        finally:
            unet.delete_adapters(name)


def open_model(
    model: str | Path,
    *,
    lora: str | Path | None = None,
    config: str | Path | None = None,
    prediction: str | None = None,
    steps: int = STEPS,
    guidance: float = GUIDANCE,
    device: DeviceName = "auto",
    precision: Literal["auto", "float32"] = "auto",
    cache_dir: str | Path | None = None,
) -> Model:
    """The first six arguments are the keys of `[[audit]]`. With a `cache_dir`, a job that was stopped resumes."""
    places = {name: place and str(place) for name, place in {"model": model, "lora": lora, "config": config}.items()}
    source = checked(ModelSource, **places, prediction=prediction, steps=steps, guidance=guidance)
    cache = Cache(Path(cache_dir) if cache_dir else None)
    return Model(Checkpoint(source, Path()), choose_device(device, precision), cache)


class Adapter:
    """A LoRA as it is worn. `live` holds the very matrices that the UNet uses, in float32."""

    def __init__(self, name: str, layers: dict[str, LoraLayer], lora: Lora) -> None:
        self._name, self._layers = name, layers
        pairs = {place: (layer.lora_A[name].weight, layer.lora_B[name].weight) for place, layer in layers.items()}
        for place, pair in pairs.items():
            for parameter, matrix in zip(pair, lora.layers[place], strict=True):
                parameter.data = matrix.to(parameter.device, torch.float32, copy=True)
        self.live = Lora(pairs)

    def weigh(self, weight: float) -> None:
        for layer in self._layers.values():
            layer.set_scale(self._name, weight)

    @contextmanager
    def reading(self, rows: torch.Tensor) -> Iterator[None]:
        """The LoRA reads `rows`, whatever its layers are given."""
        with ExitStack() as hooks:
            for layer in self._layers.values():
                hooks.enter_context(layer.lora_A[self._name].register_forward_pre_hook(lambda *_: rows))
            yield

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """The model without it, for a moment, and with no gradient."""
        self.weigh(0)
        try:
            with torch.no_grad():
                yield
        finally:
            self.weigh(1)
