"""A diffusion model, ready to run: Stable Diffusion 1.x, 2.x or SDXL behind one interface."""

import inspect
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from diffusers import DDPMScheduler, StableDiffusionXLPipeline
from peft import LoraConfig
from peft.tuners.lora import LoraLayer

from likeness._support import software
from likeness._support.arrays import Array
from likeness._support.cache import Cache, Key
from likeness._support.defaults import GUIDANCE, STEPS, DeviceName
from likeness.diffusion.checkpoint import Checkpoint
from likeness.diffusion.lora import Lora
from likeness.errors import IntakeError
from likeness.evidence.settings import ModelSource, checked
from likeness.features.device import Device, choose_device, explaining_out_of_memory

ATTENTION = ("to_q", "to_k", "to_v", "to_out.0")
CROSS_ATTENTION_KV = ("attn2.to_k", "attn2.to_v")
_TEXT_BATCH_SIZE = 32
_PIXELS_PER_BATCH = {"cpu": 512**2, "mps": 2 * 512**2, "cuda": 8 * 512**2}
_MAX_BATCH_SIZE = 32


@dataclass(frozen=True)
class PromptEmbeddings:
    """The text encoders' output for some prompts. Only SDXL has a pooled embedding."""

    tokens: torch.Tensor
    pooled: torch.Tensor | None


class Model:
    """A diffusion model with its device and its cache. The pipeline is loaded on first use."""

    def __init__(self, checkpoint: Checkpoint, device: Device, cache: Cache) -> None:
        self.checkpoint, self.device, self.cache = checkpoint, device, cache
        self.steps, self.guidance = checkpoint.source.steps, checkpoint.source.guidance
        self._suspect_on = True
        self._texts: dict[tuple[bool, str], PromptEmbeddings] = {}

    @property
    def key(self) -> Key:
        """Everything about the model, the device and the code that a cached result depends on."""
        libraries = software.versions(*software.NETWORKS, *software.DIFFUSION, *software.IMAGING)
        sampling = (self.checkpoint.source.prediction, self.steps, self.guidance, self._suspect_on)
        code = software.digest(Path(__file__).parent, Path(inspect.getfile(Device)))
        return self.checkpoint.hashes, sampling, self.device, libraries, code

    @cached_property
    def pipeline(self) -> Any:
        """Only the UNet runs at reduced precision: SDXL's autoencoder overflows in float16, and gives black images."""
        pipeline = self.checkpoint.load()
        self.device.cast_weights(pipeline.unet)
        with explaining_out_of_memory():
            return pipeline.to(self.device.kind)

    @cached_property
    def schedule(self) -> Any:
        """The forward process: how noise is added, and what the UNet predicts of it. Sampling does not use it."""
        own = self.pipeline.scheduler
        schedule = DDPMScheduler.from_config(own.config)
        is_ddpm = (
            hasattr(own, "alphas_cumprod")
            and torch.allclose(own.alphas_cumprod, schedule.alphas_cumprod, atol=1e-5)
            and own.config.get("timestep_type", "discrete") == "discrete"
            and not own.config.get("use_flow_sigmas")
            and schedule.config.prediction_type in ("epsilon", "v_prediction", "sample")
        )
        if not is_ddpm:
            raise IntakeError(
                f"{self.checkpoint.source.model} adds noise by its own {type(own).__name__}, and plug-ins can be "
                "trained or merged only with DDPM's noise. Use another model, or audit this one without `extract`."
            )
        return schedule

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
        return max(1, min(_MAX_BATCH_SIZE, _PIXELS_PER_BATCH[self.device.kind] // (height * width)))

    def shapes(self, endings: tuple[str, ...] = ATTENTION) -> dict[str, tuple[int, int]]:
        """The input and output size of each UNet layer whose name has one of `endings`."""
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

    def text(self, prompts: Sequence[str]) -> PromptEmbeddings:
        """Embeds and memoises prompts. Each is encoded alone, so that its batch cannot affect its embedding."""
        for prompt in prompts:
            if (self._suspect_on, prompt) not in self._texts:
                self._texts[self._suspect_on, prompt] = next(self.read([prompt]))
        rows = [self._texts[self._suspect_on, prompt] for prompt in prompts]
        pooled = [row.pooled for row in rows if row.pooled is not None]
        return PromptEmbeddings(torch.cat([row.tokens for row in rows]), torch.cat(pooled) if pooled else None)

    def read(self, prompts: Sequence[str]) -> Iterator[PromptEmbeddings]:
        """Embeds many prompts, a batch at a time, without memoising them."""
        self.require_fit(prompts)
        for start in range(0, len(prompts), _TEXT_BATCH_SIZE):
            with torch.no_grad():
                tokens, _, *pooled = self.pipeline.encode_prompt(
                    list(prompts[start : start + _TEXT_BATCH_SIZE]),
                    device=self.device.kind,
                    num_images_per_prompt=1,
                    do_classifier_free_guidance=False,
                )
            yield PromptEmbeddings(tokens, pooled[0] if pooled else None)

    def predict(self, latents: torch.Tensor, times: torch.Tensor, text: PromptEmbeddings) -> torch.Tensor:
        extra = None
        if text.pooled is not None:
            frame = torch.tensor([[*self.size, 0, 0, *self.size]] * len(latents)).to(text.pooled)
            extra = {"text_embeds": text.pooled, "time_ids": frame}
        kind, guidance = self.device.kind, None
        if width := self.pipeline.unet.config.time_cond_proj_dim:  # A distilled model takes guidance as an input.
            scales = torch.full((len(latents),), self.guidance - 1.0)
            guidance = self.pipeline.get_guidance_scale_embedding(scales, width).to(kind)
        with self.running():
            output = self.pipeline.unet(
                latents.to(kind), times.to(kind), text.tokens, timestep_cond=guidance, added_cond_kwargs=extra
            )
        prediction: torch.Tensor = output.sample.float()
        return prediction

    @torch.no_grad()
    def encode(self, pictures: Sequence[Array]) -> torch.Tensor:
        """The latents of pictures that have the native size."""
        vae = self.pipeline.vae
        pixels = torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 127.5 - 1
        with explaining_out_of_memory():
            codes = [vae.encode(batch.to(vae.device)).latent_dist.mean for batch in pixels.split(self.batch_size)]
        mean, std = self._latent_statistics
        return (torch.cat(codes).cpu() - mean) * float(vae.config.scaling_factor) / std

    @torch.no_grad()
    def decode(self, latents: torch.Tensor) -> Array:
        vae = self.pipeline.vae
        mean, std = (statistic.to(vae.device) for statistic in self._latent_statistics)
        with explaining_out_of_memory():
            pixels = vae.decode(latents.to(vae.device) * std / vae.config.scaling_factor + mean).sample
        levels = (127.5 * (pixels.nan_to_num(-1) + 1)).clamp(0, 255).round()
        pictures: Array = levels.permute(0, 2, 3, 1).contiguous().byte().cpu().numpy()
        return pictures

    @property
    def _latent_statistics(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Each latent channel's mean and deviation. As in diffusers, only SDXL uses them, and only if it has both."""
        config = self.pipeline.vae.config
        if isinstance(self.pipeline, StableDiffusionXLPipeline) and config.latents_mean and config.latents_std:
            return torch.tensor(config.latents_mean).view(-1, 1, 1), torch.tensor(config.latents_std).view(-1, 1, 1)
        return torch.zeros(()), torch.ones(())

    @contextmanager
    def running(self) -> Iterator[None]:
        with explaining_out_of_memory(), self.device.autocast():
            yield

    @contextmanager
    def without_suspect(self) -> Iterator[None]:
        """Turns the suspect LoRA off within the block, which leaves the base model."""
        self.pipeline.disable_lora()
        self._suspect_on = False
        try:
            yield
        finally:
            self._suspect_on = True
            self.pipeline.enable_lora()

    @contextmanager
    def with_lora(self, lora: Lora) -> Iterator[Adapter]:
        """Applies `lora` within the block. It is not fused, since unfusing does not restore the weights exactly."""
        unet, shapes = self.pipeline.unet, self.shapes()
        if any(shapes.get(name) != (down.shape[1], len(up)) for name, (down, up) in lora.layers.items()):
            raise IntakeError("The plug-in's layers are not this model's. Use it with the model that it was made for.")
        name = f"plugin{len(getattr(unet, 'peft_config', ()))}"
        # peft warns of any second adapter, and starts each at random.
        with warnings.catch_warnings(action="ignore", category=UserWarning), torch.random.fork_rng(devices=[]):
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
    """Open a Stable Diffusion 1.x, 2.x or SDXL model. Its weights are loaded on first use.

    Args:
        model: A diffusers folder, a .safetensors file, or the name of a model on the Hugging Face Hub.
        lora: A suspect LoRA to apply, as a .safetensors file in diffusers or kohya format.
        config: For a single file, the diffusers folder or Hub model that has its configuration and tokenizers.
        prediction: `epsilon` or `v_prediction`, in place of what the model declares.
        steps: The number of sampling steps for each image.
        guidance: The classifier-free guidance scale.
        device: The device to run on. `auto` takes a GPU if there is one.
        precision: `auto` runs the UNet at reduced precision where the device suits it. `float32` never does.
        cache_dir: A folder for intermediate results, with which a job that was stopped resumes.

    Returns:
        The model, for the other plug-in functions.

    Raises:
        IntakeError: A file is missing, is a pickle or is of an unsupported kind of model, or a setting is invalid.
        SetupError: The device is not available, or the model cannot be downloaded.
    """
    places = {name: place and str(place) for name, place in {"model": model, "lora": lora, "config": config}.items()}
    source = checked(ModelSource, **places, prediction=prediction, steps=steps, guidance=guidance)
    cache = Cache(Path(cache_dir) if cache_dir else None)
    return Model(Checkpoint(source, Path()), choose_device(device, precision), cache)


class Adapter:
    """A LoRA that is loaded into the UNet. `live` holds the UNet's own parameters for it, in float32."""

    def __init__(self, name: str, layers: dict[str, LoraLayer], lora: Lora) -> None:
        self._name, self._layers = name, layers
        pairs = {place: (layer.lora_A[name].weight, layer.lora_B[name].weight) for place, layer in layers.items()}
        for place, pair in pairs.items():
            for parameter, matrix in zip(pair, lora.layers[place], strict=True):
                parameter.data = matrix.to(parameter.device, torch.float32, copy=True)
        self.live = Lora(pairs)

    def set_scale(self, weight: float) -> None:
        for layer in self._layers.values():
            layer.set_scale(self._name, weight)

    @contextmanager
    def overriding_input(self, rows: torch.Tensor) -> Iterator[None]:
        """Within the block, the LoRA's input is `rows`. The layers that it adapts keep their own inputs."""
        with ExitStack() as hooks:
            for layer in self._layers.values():
                hooks.enter_context(layer.lora_A[self._name].register_forward_pre_hook(lambda *_: rows))
            yield

    @contextmanager
    def disabled(self) -> Iterator[None]:
        """Turns this LoRA and gradients off within the block."""
        self.set_scale(0)
        try:
            with torch.no_grad():
                yield
        finally:
            self.set_scale(1)
