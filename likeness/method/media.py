"""The settings that decide which pixels of a file are analysed."""

from pydantic import BaseModel, Field


class MediaSpec(BaseModel, frozen=True):
    """How pictures, pages and films are read. Each field's title is written for the report's table of settings."""

    working_side: int = Field(640, title="Longest side of the working picture, pixels")
    page_side: int = Field(2000, title="Longest side of a PDF's page, pixels")
    thumbnail_side: int = Field(64, title="Side of the thumbnail by which duplicates are found, pixels")
    max_pixel_stretch: float = Field(4.0, title="Most that a picture is stretched to make its pixels square")

    cut: float = Field(0.3, title="Films: sudden change of detail that begins a shot")
    sudden_ratio: float = Field(2.0, title="Films: times the previous frame's change that is sudden")
    slide_seconds: float = Field(0.2, title="Films: seconds between frames after which any change is sudden")
    drift: float = Field(0.15, title="Films: gradual change of detail that begins a shot")
    drift_seconds: float = Field(3.0, title="Films: seconds before a gradual change can begin a shot")
    preview_side: int = Field(64, title="Films: side at which frames are compared, pixels")
    blur_radius: int = Field(2, title="Films: radius of the blur that separates detail from broad tones, pixels")
    grain_level: int = Field(2, title="Films: detail ignored as grain, levels of 255")
    strongest_edge: int = Field(12, title="Films: most that one edge counts, levels of 255")
    least_detail: float = Field(0.05, title="Films: detail added to each comparison to steady it, levels of 255")
    blank_level: int = Field(3, title="Films: greatest range of a blank frame, levels of 255")
    high_definition_lines: int = Field(720, title="Films: fewest lines at which unlabelled colour is read as BT.709")

    hdr_white_nits: float = Field(203.0, title="High dynamic range: brightness shown as white, nits")
    hdr_knee: float = Field(0.5, title="High dynamic range: share of white above which highlights are compressed")
    peak_percentile: float = Field(99.0, title="Percentile of a picture's values that is taken as its peak")
    float_headroom: float = Field(8.0, title="32-bit pictures: most times white that the peak may be")
    gamma_tolerance: float = Field(0.03, title="PNG: difference of gamma or primaries from sRGB that is ignored")

    ground_side: int = Field(256, title="Transparency: longest side at which the ground is chosen, pixels")
    ink_opacity: float = Field(0.1, title="Transparency: least opacity of ink, as a share of the greatest")
    hidden_contrast: float = Field(3.0, title="Transparency: times weaker on a ground that a hidden edge is")
    hidden_shape_share: float = Field(0.67, title="Transparency: share of a shape's edges hidden that hides the shape")
    hidden_ink_share: float = Field(0.2, title="Transparency: share of the ink hidden that rules out a ground")


DEFAULT_MEDIA = MediaSpec()
