"""Still images and animations in the formats that Pillow opens, and HEIF."""

import io
import struct
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pi_heif
from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError

from likeness.evidence.media.colour import SRGB_PRIMARIES, Encoding, encoded_to_srgb, to_eight_bits
from likeness.evidence.media.errors import NotAnalysedError, UnreadableError, require_few_pages, require_few_pixels
from likeness.evidence.media.raster import Located, Raster, pixel_shape_of
from likeness.evidence.media.shots import Frame, preview_of, sampled
from likeness.method.media import MediaSpec
from likeness.records.codes import NotAnalysed

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF", "JPEG2000")
MAX_ANIMATED_PIXELS = 20 * 10**9
"""In all of an animation's frames together."""
_SRGB_GAMMA = 1 / 2.2
_MP_ENTRIES = 0xB002
_CODESTREAM, _DEPTH_AT = b"\xff\x4f\xff\x51", 42


def open_image(data: bytes) -> Image.Image | None:
    """Reads the header only. None if Pillow does not know the format."""
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        return None
    require_few_pixels(*image.size)
    return image


def image_rasters(image: Image.Image, data: bytes, spec: MediaSpec) -> Iterator[Located]:
    if image.format == "PNG":
        Image.open(io.BytesIO(data)).verify()  # Its checksums, which decoding passes over.
    if image.format == "MPO":
        yield from _views(image, data)
    elif getattr(image, "is_animated", False):
        yield from sampled(_animation_frames(image, spec), spec)
    elif image.format == "PNG":
        yield None, _png(image, data, spec)
    elif image.format == "AVIF":
        yield None, _avif(image, data, spec)
    elif image.format == "JPEG2000":
        yield None, _jpeg_2000(image, data)
    else:
        yield None, _as_tagged(image)


def is_heif(data: bytes) -> bool:
    """A HEIF sequence is left to be read as a film."""
    return pi_heif.get_file_mimetype(data) in ("image/heic", "image/heif")


def heif_rasters(data: bytes, spec: MediaSpec) -> Iterator[Located]:
    """Each of the file's pictures. The library turns them upright, and leaves out thumbnails and depth maps."""
    container = pi_heif.open_heif(io.BytesIO(data))
    require_few_pages(count := len(container))
    for number in range(1, count + 1):
        picture = container[0]
        del container[0]  # It would keep the decoded pixels.
        require_few_pixels(*picture.size)
        wide, high = picture.info.get("pixel_aspect_ratio", (1, 1))
        image = _with_code_points(picture.to_pillow(), picture.info, spec)
        raster = Raster(image, picture.info.get("icc_profile"), pixel_shape=pixel_shape_of(high, wide, spec))
        yield f"image {number}" if count > 1 else None, raster


def _as_tagged(image: Image.Image) -> Raster:
    return Raster(image, image.info.get("icc_profile"), _orientation(image))


def _orientation(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except SyntaxError, struct.error:  # Viewers ignore a malformed EXIF block.
        return 1
    return orientation if isinstance(orientation, int) else 1


def _views(image: Any, data: bytes) -> Iterator[Located]:
    """A stereo or multi-angle JPEG gives each view. A phone's further frames are previews or depth maps."""
    kinds = [entry["Attribute"]["MPType"] for entry in image.mpinfo[_MP_ENTRIES]]
    views = [at for at, kind in enumerate(kinds) if not at or kind.startswith("Multi-Frame")]
    for at in views:
        view = Image.open(io.BytesIO(data)) if at else image
        view.seek(at)
        yield f"image {at + 1}" if len(views) > 1 else None, _as_tagged(view)


def _png(image: Image.Image, data: bytes, spec: MediaSpec) -> Raster:
    image.load()
    orientation, profile, pixel_shape = _orientation(image), image.info.get("icc_profile"), _png_shape(image, spec)
    encoding = _png_encoding(image.info, data, spec)
    if encoding or (image.mode == "I;16" and image.has_transparency_data):
        import imagecodecs  # It keeps all 16 bits, without which the shadows of a linear picture are lost.

        samples = imagecodecs.png_decode(data)
        if encoding:
            image, profile = encoded_to_srgb(samples, encoding, spec), None
        else:
            image = Image.fromarray(to_eight_bits(samples, 65535))
    return Raster(image, profile, orientation, pixel_shape)


def _png_shape(image: Image.Image, spec: MediaSpec) -> float:
    density = image.info.get("dpi") or image.info.get("aspect")
    return pixel_shape_of(density[0], density[1], spec) if isinstance(density, tuple) else 1.0


def _png_encoding(info: dict[Any, Any], data: bytes, spec: MediaSpec) -> Encoding | None:
    """The standard ranks cICP first, then an ICC profile or sRGB, and last gAMA and cHRM."""
    file = io.BytesIO(data)
    file.seek(8)
    chunks = PngImagePlugin.ChunkStream(file)
    while (chunk := chunks.read())[0] not in (b"IDAT", b"IEND"):
        if chunk[0] == b"cICP":
            return Encoding.from_code_points(*file.read(2))
        file.seek(chunk[2] + 4, io.SEEK_CUR)
    gamma, points = info.get("gamma"), info.get("chromaticity", ())
    if info.get("icc_profile") or "srgb" in info or not isinstance(gamma, float) or not gamma:
        return None
    primaries = points[2:] if isinstance(points, tuple) and len(points) == 8 and any(points) else SRGB_PRIMARIES
    if np.allclose((gamma, *primaries), (_SRGB_GAMMA, *SRGB_PRIMARIES), atol=spec.gamma_tolerance):
        return None
    return Encoding(primaries, gamma=1 / gamma)


def _avif(image: Image.Image, data: bytes, spec: MediaSpec) -> Raster:
    """Pillow decodes the main picture. It does not report the colour code points or other pictures, as libheif does."""
    container = pi_heif.open_heif(io.BytesIO(data))
    if len(container) > 1:
        raise NotAnalysedError(NotAnalysed.AVIF_COLLECTION)
    return Raster(_with_code_points(image, container.info, spec), image.info.get("icc_profile"), _orientation(image))


def _with_code_points(image: Image.Image, info: dict[str, Any], spec: MediaSpec) -> Image.Image:
    codes = info.get("nclx_profile")
    encoding = codes and Encoding.from_code_points(codes["color_primaries"], codes["transfer_characteristics"])
    return encoded_to_srgb(np.asarray(image), encoding, spec) if encoding else image


def _jpeg_2000(image: Image.Image, data: bytes) -> Raster:
    """Pillow turns the brightest values of a file deeper than 8 bits to black. Neither library reports the depth."""
    is_signed, depth = divmod(data[data.index(_CODESTREAM) + _DEPTH_AT], 128)
    if (bits := depth + 1) <= 8:
        return _as_tagged(image)
    import imagecodecs

    samples = imagecodecs.jpeg2k_decode(data, planar=False)
    levels = to_eight_bits(samples.astype(np.int32) + 2**depth if is_signed else samples, 2**bits - 1)
    if image.mode == "CMYK":
        return Raster(Image.frombytes("CMYK", image.size, levels.tobytes()))
    return Raster(Image.fromarray(levels))


def _animation_frames(animation: Image.Image, spec: MediaSpec) -> Iterator[Frame]:
    """Pillow lays each frame on the ones before, and keeps their transparency."""
    milliseconds, count = 0.0, getattr(animation, "n_frames", 1)
    if count * animation.width * animation.height > MAX_ANIMATED_PIXELS:
        raise UnreadableError(
            "is too long an animation for its size", "Supply the parts in dispute, or supply it as MP4"
        )
    for number in range(count):
        animation.seek(number)
        image = animation.convert("RGBA")
        yield Frame(milliseconds / 1000, preview_of(image, spec), partial(_as_tagged, image), spec)
        duration = animation.info.get("duration", 0)
        milliseconds += duration if duration > 10 else 100  # As browsers play it.
