"""A low-rank change to some of the UNet's layers: the paper's w_L."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from likeness._support.cache import Entry

_DOWN, _UP = ".lora_A.weight", ".lora_B.weight"


@dataclass(frozen=True, eq=False)
class Lora:
    """Each layer's weight changes by `up @ down`.

    Every layer has one rank, and alpha equals it. The scale is then 1 in any loader, whether or not it reads an alpha.
    """

    layers: dict[str, tuple[torch.Tensor, torch.Tensor]]
    """The down and the up matrix of each layer, by its name in the UNet."""

    @property
    def rank(self) -> int:
        return len(next(iter(self.layers.values()))[0])

    def __mul__(self, weight: float) -> Lora:
        return Lora({name: (down, weight * up) for name, (down, up) in self.layers.items()})

    def __neg__(self) -> Lora:
        return self * -1

    def tensors(self) -> dict[str, torch.Tensor]:
        """The matrices, under the names that diffusers loads."""
        return {
            f"unet.{name}{ending}": matrix.detach().cpu().contiguous().clone()
            for name, pair in sorted(self.layers.items())
            for ending, matrix in zip((_DOWN, _UP), pair, strict=True)
        }

    @classmethod
    def from_tensors(cls, tensors: dict[str, torch.Tensor]) -> Lora:
        names = sorted(key.removesuffix(_DOWN) for key in tensors if key.endswith(_DOWN))
        return cls({name.removeprefix("unet."): (tensors[name + _DOWN], tensors[name + _UP]) for name in names})

    def entry(self) -> Entry:
        return {name: matrix.numpy() for name, matrix in self.tensors().items()}

    @classmethod
    def from_entry(cls, entry: Entry) -> Lora:
        return cls.from_tensors({name: torch.from_numpy(array) for name, array in entry.items()})

    def digest(self) -> str:
        total = hashlib.sha256()
        for name, array in self.entry().items():
            total.update(name.encode() + array.tobytes())
        return total.hexdigest()


def init_lora(shapes: dict[str, tuple[int, int]], rank: int, seed: int) -> Lora:
    """A LoRA with random down matrices and zero up matrices. `shapes` gives each layer's input and output size."""
    generator = torch.Generator().manual_seed(seed)
    return Lora(
        {
            name: (torch.randn(rank, inputs, generator=generator) / inputs**0.5, torch.zeros(outputs, rank))
            for name, (inputs, outputs) in shapes.items()
        }
    )


def sum_loras(loras: Sequence[Lora]) -> Lora:
    """The exact sum of `loras`. Its rank is the sum of their ranks."""
    layers = {}
    for name in sorted({name for lora in loras for name in lora.layers}):
        down, up = next(lora.layers[name] for lora in loras if name in lora.layers)
        pairs = [
            lora.layers.get(name) or (torch.zeros(lora.rank, down.shape[1]), torch.zeros(len(up), lora.rank))
            for lora in loras
        ]
        layers[name] = torch.cat([pair[0] for pair in pairs]), torch.cat([pair[1] for pair in pairs], dim=1)
    return Lora(layers)


def truncate_rank(
    down: torch.Tensor, up: torch.Tensor, gram: torch.Tensor, rank: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """The pair of rank `rank` that best approximates `up @ down` on inputs with the Gram matrix `gram`."""
    basis, upper = torch.linalg.qr(up)
    inner = upper @ down
    kept = torch.linalg.eigh(inner @ gram @ inner.T).eigenvectors.flip(1)[:, :rank]
    spare = rank - kept.shape[1]
    pad = torch.nn.functional.pad
    return pad(kept.T @ inner, (0, 0, 0, spare)).float(), pad(basis @ kept, (0, spare)).float()
