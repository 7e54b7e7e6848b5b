"""Draws images from a model, in batches that are cached, so that a run which was killed resumes."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from PIL import Image

from likeness._support.arrays import Array
from likeness._support.cache import Entry
from likeness._support.progress import track
from likeness.diffusion.lora import Lora
from likeness.diffusion.model import Model
from likeness.errors import IntakeError

_BLANK_RANGE = 2


@dataclass(frozen=True)
class Request:
    prompt: str
    seed: int
    negative: str = ""


def requests(prompts: Sequence[str], count: int, seed: int, negative: str = "") -> list[Request]:
    """`count` requests that cycle through `prompts`. Two lists with one `seed` start from the same noise."""
    return [Request(prompts[at % len(prompts)], seed + at, negative) for at in range(count)]


def pictures(model: Model, asked: Sequence[Request], stage: str, lora: Lora | None = None) -> Iterator[Array]:
    for request, latent, picture in _sample(model, asked, stage, lora):
        if not np.isfinite(latent).all() or np.ptp(picture, axis=(0, 1)).max() <= _BLANK_RANGE:
            raise IntakeError(
                f"The model gave a blank image for “{request.prompt}” with seed {request.seed}, which shows nothing "
                "about a concept. Check its autoencoder and its prediction type, or try float32 precision."
            )
        yield picture


def png(picture: Array | Image.Image) -> bytes:
    buffer = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def latents(model: Model, asked: Sequence[Request], stage: str) -> torch.Tensor:
    """The sampled latents, not decoded, for training."""
    return torch.from_numpy(np.stack([latent for _, latent, _ in _sample(model, asked, stage, None, decode=False)]))


def _sample(
    model: Model, asked: Sequence[Request], stage: str, lora: Lora | None, *, decode: bool = True
) -> Iterator[tuple[Request, Array, Array]]:
    model.require_fit([text for request in asked for text in (request.prompt, request.negative)])
    key, size = (model.key, lora and lora.digest(), decode), model.batch_size

    def batches() -> Iterator[tuple[Request, Array, Array]]:
        for start in range(0, len(asked), size):
            batch = list(asked[start : start + size])
            entry = model.cache.fetch((key, batch), partial(_denoise, model, batch, lora, decode))
            yield from zip(batch, entry["latents"], entry["pictures" if decode else "latents"], strict=True)

    return track(batches(), stage, len(asked))


def _denoise(model: Model, batch: list[Request], lora: Lora | None, decode: bool) -> Entry:
    positive, negative = (model.text([getattr(request, side) for request in batch]) for side in ("prompt", "negative"))
    texts = {"prompt_embeds": positive.tokens, "negative_prompt_embeds": negative.tokens}
    if positive.pooled is not None and negative.pooled is not None:
        # SDXL's pipeline uses zero embeddings when no negative prompt is given.
        zeros = model.pipeline.config.force_zeros_for_empty_prompt
        given = torch.tensor([[bool(request.negative) or not zeros] for request in batch]).to(positive.pooled)
        texts |= {
            "pooled_prompt_embeds": positive.pooled,
            "negative_pooled_prompt_embeds": negative.pooled * given,
            "negative_prompt_embeds": negative.tokens * given[..., None],
        }
    with ExitStack() as stack:
        if lora:
            stack.enter_context(model.with_lora(lora))
        stack.enter_context(model.running())
        drawn = model.pipeline(
            **texts,
            generator=[torch.Generator().manual_seed(request.seed) for request in batch],  # The same on any device.
            num_inference_steps=model.steps,
            guidance_scale=model.guidance,
            output_type="latent",
        ).images.float()
    return {"latents": drawn.cpu().numpy()} | ({"pictures": model.decode(drawn)} if decode else {})
