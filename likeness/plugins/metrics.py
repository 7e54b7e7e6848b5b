"""Distances between two sets of images. Each is named after the network whose features it uses."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from sklearn.metrics.pairwise import polynomial_kernel
from torch.nn import functional
from torchvision.models import alexnet

from likeness._support import software
from likeness._support.arrays import Array, pixel_change
from likeness.errors import IntakeError, SetupError
from likeness.features import views
from likeness.features.backbone import load_network
from likeness.features.extractors import FeatureExtractor
from likeness.features.weights import find_weights

INCEPTION = "inception_v3.tv_in1k"
_BATCH_SIZE = 8
_ALEXNET_TAPS = (1, 4, 7, 9, 11)

Measure = Callable[[Sequence[Array], Sequence[Array]], dict[str, float]]
"""Compares images with those that the same prompts and seeds gave before a change."""


def kid(first: Array, second: Array) -> float:
    """Squared maximum mean discrepancy with a cubic kernel. A row is not compared with itself or its matched row."""
    own, theirs, across = (polynomial_kernel(a, b) for a, b in ((first, first), (second, second), (first, second)))
    return float((own + theirs - across - across.T)[~np.eye(len(first), dtype=bool)].mean())


def fid(first: Array, second: Array) -> float:
    """The Fréchet distance. The cross term comes from the samples, so no covariance is formed or inverted."""
    a, b = ((rows - rows.mean(axis=0)) / np.sqrt(len(rows) - 1) for rows in (first, second))
    spread = np.square(a).sum() + np.square(b).sum() - 2 * np.linalg.norm(a @ b.T, "nuc")
    return max(0.0, float(np.square(first.mean(axis=0) - second.mean(axis=0)).sum() + spread))


def by_backbone(extractor: FeatureExtractor) -> Measure:
    def measure(before: Sequence[Array], after: Sequence[Array]) -> dict[str, float]:
        a, b = (extractor.embed(views.drawn(side)).pooled.astype(np.float64) for side in (before, after))
        spread = np.sqrt(a.shape[1])  # The kernel expects features of about unit size, not vectors of unit length.
        return {
            "Pixel change": pixel_change(before, after),
            "Backbone cosine distance": max(0.0, 1 - float((a * b).sum(axis=1).mean())),
            "Backbone KID x 1000": 1000 * kid(a * spread, b * spread),
        }

    return measure


def by_inception(extractor: FeatureExtractor) -> Measure | None:
    """KID and FID on Inception's features, or None if its weights cannot be found or downloaded."""
    try:
        weights = find_weights(INCEPTION)
        network = load_network(weights, extractor.spec).eval().to(extractor.device.kind)
    except SetupError:
        return None

    @torch.no_grad()
    def features(pictures: Sequence[Array]) -> Array:
        fitted = (functional.interpolate(batch, 299, mode="bilinear", antialias=True) for batch in _batches(pictures))
        return torch.cat([network(batch.to(extractor.device.kind)).cpu() for batch in fitted]).double().numpy()

    def cached(pictures: Sequence[Array]) -> Array:
        network_key = (INCEPTION, weights.sha256, extractor.key, software.digest(Path(__file__)))
        key = (network_key, [view.key for view in views.drawn(pictures)])
        return np.asarray(extractor.cache.fetch(key, lambda: {"rows": features(pictures)})["rows"])

    def measure(before: Sequence[Array], after: Sequence[Array]) -> dict[str, float]:
        a, b = cached(before), cached(after)
        return {"Inception KID x 1000": 1000 * kid(a, b), "Inception FID": fid(a, b)}

    return measure


def by_lpips(file: Path) -> Measure:
    """LPIPS. `file` holds its AlexNet model's weights, under the names that its authors' package gives them."""
    layers = alexnet().features[: _ALEXNET_TAPS[-1] + 1].eval()
    try:
        state = load_file(file)
        layers.load_state_dict({key.split(".", 2)[2]: state[key] for key in state if key.startswith("net.slice")})
        shift, scale = state["scaling_layer.shift"], state["scaling_layer.scale"]
        heads = {tap: state[f"lin{number}.model.1.weight"] for number, tap in enumerate(_ALEXNET_TAPS)}
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise IntakeError(
            f"{file} is not LPIPS's AlexNet model as .safetensors. docs/plugins.md says how to make it."
        ) from error

    @torch.no_grad()
    def distances(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        both, total = (torch.cat([a, b]) - shift) / scale, torch.zeros(len(a))
        for depth, layer in enumerate(layers):
            both = layer(both)
            if depth in heads:
                first, second = functional.normalize(both, eps=1e-10).chunk(2)
                total += functional.conv2d((first - second).square(), heads[depth]).mean((1, 2, 3))
        return total

    return lambda before, after: {
        "LPIPS": float(torch.cat([*map(distances, _batches(before), _batches(after), strict=True)]).mean())
    }


def _batches(pictures: Sequence[Array]) -> Iterator[torch.Tensor]:
    """Batches of pixels from -1 to 1, as both networks expect."""
    for start in range(0, len(pictures), _BATCH_SIZE):
        yield torch.from_numpy(np.stack(pictures[start : start + _BATCH_SIZE])).permute(0, 3, 1, 2) / 127.5 - 1
