"""Every use of torch's private functions. Each is only a gain in speed, and is skipped where torch lacks it.

`pack` rewrites a vision transformer's layers into forms that give the same result faster on a CPU in bfloat16.
"""

import torch
from timm.layers.activations import QuickGELU
from timm.layers.mlp import Mlp
from timm.layers.patch_embed import PatchEmbed
from timm.models.vision_transformer import Block, VisionTransformer

_QUICK_GELU = 1.702
"""QuickGELU(x) is swish(1.702 x) / 1.702, and the kernel can apply swish as it writes."""
_MAX_TOKENS_UNFUSED = 64
"""With so few tokens, plain products are faster than the fused attention kernel."""


def cpu_has_bfloat16() -> bool:
    """oneDNN's own test also accepts CPUs that emulate it, where it is 8 times slower than float32."""
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)())


def can_pack() -> bool:
    return all(hasattr(torch.ops.mkldnn, name) for name in ("_reorder_linear_weight", "_linear_pointwise"))


class PackedLinear(torch.nn.Module):
    """Its weights are laid out once as the kernel reads them, and not again for every batch.

    It calls the operators that `torch.compile` would, which spares the user a C++ compiler and its minute.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, activation: str = "none") -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16())
        self._bias, self._activation = None if bias is None else bias.bfloat16(), activation

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            rows.bfloat16(), self._packed, self._bias, self._activation, [], ""
        )
        return product


class PackedPatches(torch.nn.Module):
    """A convolution whose windows do not overlap is a linear layer on each."""

    def __init__(self, layer: torch.nn.Conv2d) -> None:
        super().__init__()
        self._side, self._linear = layer.stride[0], PackedLinear(layer.weight.flatten(1), layer.bias)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        windows = pixels.bfloat16().unfold(2, self._side, self._side).unfold(3, self._side, self._side)
        features: torch.Tensor = self._linear(windows.permute(0, 2, 3, 1, 4, 5).flatten(3))
        return features.permute(0, 3, 1, 2)


def pack(network: torch.nn.Module) -> None:
    """Only a plain transformer is changed: other families read their layers' weights directly."""
    if type(network) is not VisionTransformer or not can_pack():
        return
    if type(network.patch_embed) is PatchEmbed:
        network.set_submodule("patch_embed.proj", PackedPatches(network.patch_embed.proj))
    for mlp in [layer for layer in network.modules() if type(layer) is Mlp and isinstance(layer.act, QuickGELU)]:
        bias = None if mlp.fc1.bias is None else _QUICK_GELU * mlp.fc1.bias
        mlp.set_submodule("fc1", PackedLinear(_QUICK_GELU * mlp.fc1.weight, bias, "swish"))
        mlp.set_submodule("act", torch.nn.Identity())
        mlp.set_submodule("fc2", PackedLinear(mlp.fc2.weight / _QUICK_GELU, mlp.fc2.bias))
    for block in [block for block in network.blocks if type(block) is Block]:
        block.attn.fused_attn = network.patch_embed.num_patches > _MAX_TOKENS_UNFUSED
        for name, layer in [*block.named_modules()]:
            if isinstance(layer, torch.nn.Linear):
                block.set_submodule(name, PackedLinear(layer.weight, layer.bias))
