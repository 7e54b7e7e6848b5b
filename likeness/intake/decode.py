"""Turns a file's bytes into the picture that a viewer shows: upright, in sRGB, and on white."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageFile, UnidentifiedImageError

from likeness.cache import Array
from likeness.findings.basis import Region

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "AVIF", "HEIF", "JPEG2000")
MAX_PIXELS = 250_000_000
WORKING_SIDE = 640

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
TOO_LARGE = f"has more than {MAX_PIXELS // 10**6} million pixels. Supply a smaller copy"


class NotAnImageError(Exception):
    """The bytes are in none of the formats that are read."""


class UnreadableError(Exception):
    """The message completes a sentence that begins with the file's name."""


@dataclass(frozen=True)
class Decoded:
    pixels: Array
    """8-bit RGB, cut to the region, and no larger than was asked."""
    size: tuple[int, int]
    """Width and height of the analysed part, in the file's own pixels."""
    quantisation: float
    """The mean step of a JPEG's first table, which grows with its compression; 0 for other formats."""


def decode(data: bytes, region: Region | None = None, longest: int = WORKING_SIDE) -> Decoded:
    """A still image."""
    with explaining_faults():
        return prepared(open_image(data), region, longest)


@contextmanager
def explaining_faults() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise UnreadableError(TOO_LARGE) from error
    except ImageCms.PyCMSError as error:
        raise UnreadableError(f"has a damaged colour profile ({error}). Replace it") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, IndexError, struct.error) as error:
        raise UnreadableError(f"is damaged or ends early ({str(error).strip()}). Replace it") from error


def open_image(data: bytes) -> Image.Image:
    # Importing WeasyPrint sets this for the whole process, and a truncated exhibit would then decode as partly black.
    ImageFile.LOAD_TRUNCATED_IMAGES = False
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError as error:
        raise NotAnImageError from error
    _require_few_pixels(image)
    if image.format == "PNG":
        Image.open(io.BytesIO(data)).verify()  # Its checksums, which decoding passes over.
    return image


def _require_few_pixels(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise UnreadableError(TOO_LARGE)


def prepared(stored: Image.Image, region: Region | None, longest: int = WORKING_SIDE) -> Decoded:
    _require_few_pixels(stored)
    width, height = stored.size
    if region is None:  # A JPEG can then be decoded at a fraction of its size, several times faster.
        scale = min(1.0, longest / max(width, height))
        stored.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
    stored.load()
    image = _upright(stored)
    if region:
        image = _cut(image, region)
        width, height = image.size
    elif image.size != stored.size:
        width, height = height, width
    image = _eight_bit(image)
    if max(image.size) > longest:
        across, down = (math.ceil(side * longest / max(image.size)) for side in image.size)
        image = image.resize((across, down), Image.Resampling.LANCZOS, reducing_gap=3.0)
    tables = getattr(stored, "quantization", None) or {0: [0]}
    pixels = np.asarray(flattened(image, stored.info.get("icc_profile")))
    return Decoded(pixels, (width, height), float(np.mean(next(iter(tables.values())))))


def _upright(image: Image.Image) -> Image.Image:
    # ImageOps.exif_transpose also rewrites the EXIF block, and raises on malformed tags that viewers ignore.
    try:
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, struct.error):
        return image
    return image if turn is None else image.transpose(turn)


def _cut(image: Image.Image, region: Region) -> Image.Image:
    left, top, width, height = region
    if left + width > image.width or top + height > image.height:
        raise UnreadableError(
            f"is {image.width} by {image.height} pixels, and its region ({left} {top} {width} {height}: left, top, "
            "width, height) reaches outside it. Correct the region in the exhibit list"
        )
    return image.crop((left, top, left + width, top + height))


def _eight_bit(image: Image.Image) -> Image.Image:
    """The image in L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith("I") or image.mode == "F":  # Pillow's own conversion clips these to white.
        values = np.asarray(image, dtype=np.float32)
        white = 65535 if image.mode != "F" else 1 if values.max() <= 1 else 255
        if values.max() > white:
            white = values.max()
        return Image.fromarray((values.clip(0) * (255 / white)).round().astype(np.uint8))
    grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        return image.convert("LA" if grey else "RGBA")
    return image if image.mode in ("RGB", "CMYK") else image.convert("L" if grey else "RGB")


def flattened(image: Image.Image, profile: bytes | None = None) -> Image.Image:
    """In sRGB, and on white."""
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    colour = image.convert(image.mode.removesuffix("A"))
    if profile:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        # Viewers ignore a profile made for other channels, such as an RGB profile left on a greyscale export.
        if source.profile.xcolor_space.strip() == {"L": "GRAY"}.get(colour.mode, colour.mode):
            srgb = ImageCms.createProfile("sRGB")
            colour = ImageCms.buildTransform(source, srgb, colour.mode, "RGB").apply(colour)
    colour = colour.convert("RGB")
    return colour if alpha is None else Image.composite(colour, Image.new("RGB", image.size, "white"), alpha)
