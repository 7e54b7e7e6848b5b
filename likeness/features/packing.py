"""Linear layers whose weights are laid out once as the CPU's kernels read them, and not again for every batch."""

import torch
from timm.models import VisionTransformer


class PackedLinear(torch.nn.Module):
    """It calls the operators that `torch.compile` would, which spares the user a C++ compiler and its minute."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._dtype, self._bias = layer.weight.dtype, layer.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            rows.to(self._dtype), self._packed, self._bias, "none", [], ""
        )
        return product


def pack(network: torch.nn.Module) -> None:
    """Only in a plain transformer's blocks: other families read their layers' weights directly."""
    if type(network) is VisionTransformer:
        for name, layer in [*network.blocks.named_modules()]:
            if isinstance(layer, torch.nn.Linear):
                network.blocks.set_submodule(name, PackedLinear(layer))
