import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import encoded, painting
from PIL import Image, ImageCms, ImageOps, TiffImagePlugin

from likeness.evidence.media.decode import decode
from likeness.evidence.media.errors import NotAnImageError, UnreadableError
from likeness.evidence.media.pictures import pictures_in
from likeness.report.pdf import load_weasyprint

PICTURE = painting(1).crop((0, 0, 200, 120))
GREY = PICTURE.convert("L")


def error(data, expected, region=None):
    return np.abs(decode(data, region).pixels.astype(int) - np.asarray(expected.convert("RGB"))).mean()


def oriented(number):
    exif = Image.Exif()
    exif[0x0112] = number
    return exif


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "AVIF", "GIF", "JPEG2000"])
def test_every_format_gives_the_picture(kind):
    assert error(encoded(PICTURE, kind), PICTURE) < 9


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(kind, orientation):
    tagged = PICTURE.copy()
    tagged.info["exif"] = oriented(orientation).tobytes()
    upright = ImageOps.exif_transpose(tagged)
    data = encoded(PICTURE, kind, exif=oriented(orientation))
    assert error(data, upright) < 6
    assert decode(data).size == upright.size


def test_malformed_exif_is_ignored_as_a_viewer_ignores_it():
    assert error(encoded(PICTURE, "JPEG", exif=b"Exif\0\0MM\0*\xff\xff\xff\xffjunk"), PICTURE) < 6


@pytest.mark.parametrize(("kind", "order"), [("PNG", "<"), ("TIFF", "<"), ("TIFF", ">")])
def test_sixteen_bit_grey_is_scaled_not_clipped(kind, order):
    deep = Image.fromarray((np.asarray(GREY, np.uint16) * 257).astype(f"{order}u2"))
    assert error(encoded(deep, kind), GREY) == 0


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_ink_on_transparency_lies_on_white(mode):
    ink = GREY.point(lambda level: 255 * (level > 128))
    image = Image.new("RGBA", ink.size, "black")
    image.putalpha(ink)
    assert error(encoded(image.convert(mode)), ImageOps.invert(ink)) == 0


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    assert error(encoded(PICTURE.convert("CMYK"), kind), PICTURE) < 6


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
EXCHANGED = Image.merge("RGB", PICTURE.split()[::-1])
EXCHANGED.info["icc_profile"] = SRGB.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")


def test_the_colour_profile_is_applied():
    assert error(encoded(EXCHANGED), PICTURE) < 1
    assert error(encoded(GREY, icc_profile=SRGB), GREY) == 0


def test_each_page_of_a_tiff_has_its_own_profile_and_orientation():
    turned = PICTURE.transpose(Image.Transpose.ROTATE_90)
    with TiffImagePlugin.AppendingTiffWriter(saved := io.BytesIO()) as document:
        for page, tags in [(EXCHANGED, {}), (PICTURE, {}), (turned, {274: 6}), (EXCHANGED, {}), (PICTURE, {})]:
            page.save(document, "TIFF", tiffinfo=tags)
            document.newFrame()
        found = dict(pictures_in(saved.getvalue()))
    assert [np.abs(page.pixels - np.asarray(PICTURE, int)).mean() < 1 for page in found.values()] == [True] * 5


def test_a_region_is_cut_from_the_upright_image():
    data = encoded(PICTURE.transpose(Image.Transpose.ROTATE_90), exif=oriented(6))
    assert error(data, PICTURE.crop((150, 10, 200, 50)), (150, 10, 50, 40)) == 0
    with pytest.raises(UnreadableError, match="200 by 120"):
        decode(data, (150, 10, 51, 40))


def test_a_large_picture_is_reduced_and_keeps_its_recorded_size():
    decoded = decode(encoded(PICTURE.resize((3000, 1800)), "JPEG"))
    assert decoded.pixels.shape == (384, 640, 3)
    assert decoded.size == (3000, 1800)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP"])
def test_a_truncated_file_is_refused_even_once_weasyprint_is_loaded(kind):
    load_weasyprint()
    data = encoded(PICTURE, kind)
    with pytest.raises(UnreadableError, match="ends early"):
        decode(data[: len(data) * 2 // 3])


def test_too_many_pixels_are_refused_from_the_header():
    data = encoded(PICTURE)
    header = b"IHDR" + struct.pack(">II", 20000, 15000) + data[24:29]
    with pytest.raises(UnreadableError, match="250 million"):
        decode(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_a_phone_jpegs_extra_frame_is_passed_over():
    ((locator, decoded),) = pictures_in(encoded(PICTURE, "MPO", save_all=True, append_images=[painting(2)]))
    assert locator is None
    assert np.abs(decoded.pixels - np.asarray(PICTURE, int)).mean() < 6


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP", "GIF"]), st.integers(0, 200), st.integers(1, 255))
def test_a_damaged_header_gives_a_picture_or_one_of_our_errors(kind, place, flip):
    data = bytearray(encoded(PICTURE, kind))
    data[place] ^= flip
    try:
        pixels = next(pictures_in(bytes(data)))[1].pixels
    except NotAnImageError, UnreadableError:
        return
    assert pixels.shape[2:] == (3,)
