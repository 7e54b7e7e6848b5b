"""Chooses where the backbone runs, and at what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from likeness._support.defaults import DeviceName
from likeness.errors import SetupError
from likeness.features.private_operators import cpu_has_bfloat16


@dataclass(frozen=True)
class Device:
    kind: str
    dtype: torch.dtype
    hardware: str
    """The GPU's model or the CPU's instruction set, on which the last bits of a result depend."""

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    @property
    def batch_size(self) -> int:
        return 8 if self.kind == "cpu" else 64

    def cast_weights(self, network: torch.nn.Module) -> None:
        """Converts the weights that `autocast` would otherwise convert again for every batch."""
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
                layer.to(self.dtype)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.kind, self.dtype, enabled=self.dtype != torch.float32)

    def __str__(self) -> str:
        return f"{self.kind} ({self.hardware})"


@contextmanager
def explaining_out_of_memory() -> Iterator[None]:
    """Turns a GPU's out-of-memory error into a message with the remedy."""
    try:
        yield
    except RuntimeError as error:  # torch has a class for it, which MPS and CUDA's own libraries do not raise.
        if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):
            raise
        raise SetupError("The GPU ran out of memory. Close other programs on it, or use --device cpu.") from error


def choose_device(name: DeviceName = "auto", precision: str = "auto") -> Device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kind = next(kind for kind in present if present[kind]) if name == "auto" else name
    if not present.get(kind):
        raise SetupError(f"The device {kind} is not available here. Use --device cpu, or run `likeness doctor`.")
    if kind == "cuda":
        fast = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
        hardware = torch.cuda.get_device_name()
    elif kind == "mps":
        fast, hardware = torch.float32, "Apple GPU"
    else:
        fast = torch.bfloat16 if cpu_has_bfloat16() else torch.float32
        hardware = torch.backends.cpu.get_cpu_capability()
    return Device(kind, fast if precision == "auto" else torch.float32, hardware)
