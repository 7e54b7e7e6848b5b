"""TIFFs, page by page, and the camera raw files that are TIFFs inside."""

import io
import math
import struct
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image, ImageOps, TiffImagePlugin

from likeness._support.arrays import Array
from likeness.evidence.media.colour import in_bands, profiled_to_srgb, to_eight_bits, white_level
from likeness.evidence.media.errors import (
    MAX_PAGES,
    NotAnalysedError,
    UnreadableError,
    damaged,
    require_few_pages,
    require_few_pixels,
)
from likeness.evidence.media.raster import SIDEWAYS, Located, Raster, pixel_shape_of
from likeness.method.media import MediaSpec
from likeness.records.codes import NotAnalysed

Page = Any
"""A `tifffile.TiffPage`. That library is imported only when a TIFF is met."""

MAX_CHANNELS = 16
_WHITE_IS_ZERO, _GREY, _RGB, _PALETTE, _CMYK, _YCBCR, _LAB, _ICC_LAB = 0, 1, 2, 3, 5, 6, 8, 9
_CHANNELS = {_WHITE_IS_ZERO: 1, _GREY: 1, _RGB: 3, _PALETTE: 1, _CMYK: 4, _YCBCR: 3, _LAB: 3, _ICC_LAB: 3}
_SENSOR_DATA = (32803, 34892)
_CANON_RAW_TAG = 50656
_JPEG = 7
_SRGB_CURVE = (2.4, 12.92)
_PREMULTIPLIED, _STRAIGHT = 1, 2
_CONVERT = "Export it as an 8-bit RGB TIFF or a PNG"


def is_tiff(data: bytes) -> bool:
    return data.startswith(tuple(TiffImagePlugin.PREFIXES))


def tiff_rasters(data: bytes, spec: MediaSpec) -> Iterator[Located]:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data), is_lsm=False, is_ndpi=False, is_scanimage=False) as document:
        pages: list[Page] = list(islice(document.pages, MAX_PAGES + 1))
        require_few_pages(len(pages))
        if any(map(_is_camera_raw, pages)):
            yield None, _developed(data)
            return
        _require_every_page(document, data)
        pictures = [page for page in pages if not page.is_reduced and not page.is_mask] or pages[:1]
        plain = Image.open(io.BytesIO(data), formats=["TIFF"]) if all(map(_is_plain, pages)) else None
        for page in pictures:
            require_few_pixels(page.imagewidth, page.imagelength)
            orientation, pixel_shape = int(page.tags.valueof("Orientation", 1)), _pixel_shape(page, spec)
            if plain is None:
                raster = Raster(_from_samples(page, spec), None, orientation, pixel_shape)
            else:  # Pillow has turned the page upright.
                upright_shape = 1 / pixel_shape if orientation in SIDEWAYS else pixel_shape
                raster = Raster(_loaded(plain, page.index), page.iccprofile, pixel_shape=upright_shape)
            yield f"page {page.index + 1}" if len(pages) > 1 else None, raster


def _require_every_page(document: Any, data: bytes) -> None:
    """tifffile ends its list of pages without an error where the file has been cut."""
    (following,) = struct.unpack_from(document.tiff.offsetformat, data, document.pages.next_page_offset)
    if not document.pages or following > len(data) - document.tiff.tagsize:
        raise damaged("a page is missing")


def _is_camera_raw(page: Page) -> bool:
    """LibRaw is not asked, since it takes some greyscale TIFFs from cameras for raw files."""
    if page.is_dng or _CANON_RAW_TAG in page.tags or (page.is_reduced and page.subifds):
        return True
    return any(one.photometric in _SENSOR_DATA for one in (page, *islice(page.pages or (), MAX_CHANNELS)))


def _developed(data: bytes) -> Raster:
    import rawpy

    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(data))
            require_few_pixels(raw.sizes.raw_width, raw.sizes.raw_height)
            if raw.num_colors > 1 and not raw.color_matrix.any() and not raw.rgb_xyz_matrix.any():
                raise NotAnalysedError(NotAnalysed.UNCALIBRATED_RAW)
            return Raster(Image.fromarray(raw.postprocess(use_camera_wb=True, gamma=_SRGB_CURVE).squeeze()))
    except rawpy.LibRawError as error:
        raise UnreadableError(
            "is a camera raw file that is damaged, or of a kind that is not read", _CONVERT
        ) from error


def _is_plain(page: Page) -> bool:
    """Whether Pillow shows the page rightly. It alone reads the older compressions of scanners."""
    return (
        page.photometric in (_WHITE_IS_ZERO, _GREY, _RGB, _PALETTE, _CMYK, _YCBCR)
        and page.samplesperpixel == _CHANNELS[page.photometric]
        and page.bitspersample in ((1, 2, 4, 8) if page.samplesperpixel == 1 else (8,))
        and page.sampleformat == 1
        and page.imagedepth == 1
        and page.compression in TiffImagePlugin.COMPRESSION_INFO
    )


def _loaded(document: Image.Image, index: int) -> Image.Image:
    if index:
        document.info.clear()  # Pillow would carry one page's details and palette over to the next.
        document.palette = None
        document.seek(index)
    document.load()
    return document


def _pixel_shape(page: Page, spec: MediaSpec) -> float:
    across, down = (page.tags.valueof(name) for name in ("XResolution", "YResolution"))
    if not isinstance(across, tuple) or not isinstance(down, tuple):
        return 1.0
    return pixel_shape_of(across[0] * down[1], down[0] * across[1], spec)


def _from_samples(page: Page, spec: MediaSpec) -> Image.Image:
    """The page in sRGB, with its alpha."""
    samples = _samples(page)
    white, count = white_level(samples, page.bitspersample, spec), _CHANNELS[page.photometric]
    # An extra channel that is marked as unspecified is a saved selection or a spot colour.
    extras = page.extrasamples or (_STRAIGHT,) * (samples.shape[2] - count)
    alpha_at = next((count + at for at, kind in enumerate(extras) if kind in (_PREMULTIPLIED, _STRAIGHT)), None)
    if page.photometric == _PALETTE:
        palette = to_eight_bits(page.colormap.T, 65535 if page.colormap.max() > 255 else 255)
        levels = palette[samples[..., 0].astype(np.uint16)]
    elif page.photometric in (_LAB, _ICC_LAB):
        levels = to_eight_bits(samples[..., :3], 256 * 255 if page.bitspersample == 16 else white)
    elif alpha_at and _PREMULTIPLIED in extras:
        levels = in_bands(samples, lambda part: part[..., :count] / np.maximum(part[..., [alpha_at]], white / 1e6))
    else:
        levels = to_eight_bits(samples[..., :count], white)
    mode = "LAB" if page.photometric in (_LAB, _ICC_LAB) else {1: "L", 3: "RGB", 4: "CMYK"}[levels.shape[2]]
    image = Image.merge(mode, [Image.fromarray(levels[..., at]) for at in range(levels.shape[2])])
    if page.photometric == _WHITE_IS_ZERO:
        image = ImageOps.invert(image)
    image = profiled_to_srgb(image, page.iccprofile)
    if alpha_at is not None:
        image.putalpha(Image.fromarray(to_eight_bits(samples[..., alpha_at], white)))
    return image


def _samples(page: Page) -> Array:
    """Rows, columns and channels."""
    import tifffile

    if (
        page.photometric not in _CHANNELS
        or (page.photometric == _YCBCR and page.compression != _JPEG)
        or (page.photometric in (_LAB, _ICC_LAB) and page.sampleformat != 1)
        or not _CHANNELS[page.photometric] <= page.samplesperpixel <= MAX_CHANNELS
        or page.compression not in tifffile.TIFF.DECOMPRESSORS
        or not isinstance(page.bitspersample, int)
        or page.imagedepth != 1
    ):
        raise UnreadableError("is a TIFF whose colour model or compression is not read", _CONVERT)
    require_few_pixels(page.tilewidth, page.tilelength)
    if len(page.dataoffsets) < math.prod(page.chunked):  # tifffile would show the missing part as black.
        raise damaged("part of a page is missing")
    planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples: Array = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    if page.photometric == _LAB:  # Its a and b are signed, and Pillow's are offset by half their range.
        samples[..., 1:3] ^= 1 << (page.bitspersample - 1)
    return samples
