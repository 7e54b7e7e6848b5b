"""Turns a picture as a file stores it into the one that is analysed: upright, reduced, in sRGB and opaque."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from likeness._support.arrays import Array
from likeness.evidence.media.colour import profiled_to_srgb, to_eight_bits
from likeness.evidence.media.errors import UnreadableError, require_few_pixels
from likeness.evidence.media.ground import on_ground
from likeness.method.media import MediaSpec
from likeness.records.basis import Region

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)
"""The EXIF orientations that exchange width and height."""


@dataclass(frozen=True)
class Raster:
    """A picture as its file stores it, with what the file says about showing it."""

    image: Image.Image
    profile: bytes | None = None
    orientation: int = 1
    """As EXIF numbers it."""
    pixel_shape: float = 1.0
    """The width of a stored pixel over its height."""


Located = tuple[str | None, Raster]
"""A raster with its place in the file, such as `page 2`. A file's only picture has none."""


@dataclass(frozen=True)
class Decoded:
    pixels: Array
    """8-bit RGB, cut to the region, and no larger than was asked."""
    size: tuple[int, int]
    """Width and height of the analysed part before it was reduced, in square pixels."""
    quantisation: float
    """The mean step of a JPEG's first table, which grows with its compression; 0 for other formats."""


def prepared(raster: Raster, region: Region | None, longest: int, spec: MediaSpec) -> Decoded:
    stored, pixel_shape = raster.image, raster.pixel_shape
    require_few_pixels(*stored.size)
    width, height = stored.size
    if region is None:  # A JPEG can then be decoded at a fraction of its size, several times faster.
        scale = min(1.0, longest / max(width, height))
        stored.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
    stored.load()
    image = stored.transpose(_TURNS[raster.orientation]) if raster.orientation in _TURNS else stored
    if raster.orientation in SIDEWAYS:
        width, height, pixel_shape = height, width, 1 / pixel_shape
    if region:
        image = _cut(image, region)
        width, height = image.size
    image = _eight_bit(image)
    target = _with_square_pixels(image.size, pixel_shape)
    if max(target) > longest:
        target = math.ceil(target[0] * longest / max(target)), math.ceil(target[1] * longest / max(target))
    if target != image.size:
        image = image.resize(target, Image.Resampling.LANCZOS, reducing_gap=3.0)
    tables = getattr(stored, "quantization", None) or {0: [0]}
    return Decoded(
        np.asarray(on_ground(profiled_to_srgb(image, raster.profile), spec)),
        _with_square_pixels((width, height), pixel_shape),
        float(np.mean(next(iter(tables.values())))),
    )


def pixel_shape_of(across: float, down: float, spec: MediaSpec) -> float:
    """From the pixels to a unit of length in each direction. Absurd values are ignored, as viewers ignore them."""
    shape = float(down / across) if across else 1.0
    plausible = 1 / spec.max_pixel_stretch <= shape <= spec.max_pixel_stretch
    return shape if plausible and round(shape, 2) != 1 else 1.0


def _with_square_pixels(size: tuple[int, int], pixel_shape: float) -> tuple[int, int]:
    return round(size[0] * max(1, pixel_shape)), round(size[1] / min(1, pixel_shape))


def _cut(image: Image.Image, region: Region) -> Image.Image:
    left, top, width, height = region
    if left + width > image.width or top + height > image.height:
        raise UnreadableError(
            f"is {image.width} by {image.height} pixels, and its region ({left} {top} {width} {height}: left, top, "
            "width, height) reaches outside it",
            "Correct the region in the exhibit list",
        )
    return image.crop((left, top, left + width, top + height))


def _eight_bit(image: Image.Image) -> Image.Image:
    """The image in L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey to white.
        return Image.fromarray(to_eight_bits(np.asarray(image), 65535))
    grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        return image.convert("LA" if grey else "RGBA")
    return image if image.mode in ("RGB", "CMYK") else image.convert("L" if grey else "RGB")
