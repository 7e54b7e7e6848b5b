"""How a pretrained network turns a picture into features."""

from pydantic import BaseModel, Field

DEFAULT_BACKBONE = "vit_base_patch32_clip_quickgelu_224.openai"


class ExtractorSpec(BaseModel, frozen=True):
    """One feature extractor. The defaults describe `MethodSpec.main_extractor`."""

    backbone: str = Field(DEFAULT_BACKBONE, title="Network")
    depths: tuple[float, ...] = Field((2 / 6, 3 / 6, 4 / 6, 5 / 6, 1.0), title="Depths read, as shares of the network")
    largest_native_side: int = Field(448, title="Largest input at which a network runs at its own size, pixels")
    reduced_side: int = Field(224, title="Input size for a network whose own is larger, pixels")
    grid: int = Field(7, title="Squares along each side of the patch grid")
    """The main extractor's grid serves the feature maps, the shortlist and the redrawing matcher alike."""
    patch_depth: int = Field(1, title="Which depth gives the patches, counted from 0")
    patch_width: int | None = Field(128, title="Numbers kept for each patch")
    """With None they are all kept, as the network's own last normalisation leaves them."""
