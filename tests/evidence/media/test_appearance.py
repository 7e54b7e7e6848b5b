"""Unusual stills look as a viewer shows them."""

import io
import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from making import STORED, encoded, painting
from media import in_hdr, linear_light, mean_error, strokes
from PIL import Image, ImageCms, ImageDraw, ImageFile, ImageOps, PngImagePlugin

from likeness._support.cache import Cache
from likeness.evidence import works
from likeness.evidence.media import pillow_settings
from likeness.evidence.media.decode import decode
from likeness.evidence.media.errors import NotAnalysedError, UnreadableError
from likeness.evidence.media.pictures import pictures_in
from likeness.method.media import MediaSpec

PICTURE = painting(1).crop((0, 0, 96, 64))
RGB, GREY = np.asarray(PICTURE), np.asarray(PICTURE.convert("L"))
DEEP = RGB.astype(np.uint16) * 257
HALF = np.full((64, 96), 128, np.uint8)
FADED = Image.blend(PICTURE, Image.new("RGB", PICTURE.size, "white"), 0.5)


def tiff(*pages, **options):
    with tifffile.TiffWriter(saved := io.BytesIO()) as writer:
        for page in pages:
            writer.write(page, metadata=None, **options)
    return saved.getvalue()


def lab():
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    return np.asarray(ImageCms.buildTransform(*profiles, "RGB", "LAB").apply(PICTURE))


def with_chunk(png, name, body):
    return png[:33] + struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body)) + png[33:]


@pytest.mark.parametrize(
    ("samples", "options", "expected"),
    [
        (GREY.astype(np.uint16) * 16, {"bitspersample": 12}, GREY),
        (~DEEP[..., 0], {"photometric": "miniswhite"}, RGB[..., 0]),
        (~GREY, {"photometric": "miniswhite"}, GREY),
        (DEEP, {"photometric": "rgb", "byteorder": ">"}, RGB),
        (np.moveaxis(DEEP, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}, RGB),
        (np.moveaxis(RGB, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}, RGB),
        (np.rot90(DEEP), {"photometric": "rgb", "extratags": [(274, "H", 1, 6)]}, RGB),
        (RGB.astype(np.float16) / 255, {"photometric": "rgb"}, RGB),
        (RGB.astype(np.float32) / 253, {"photometric": "rgb"}, RGB),
        (GREY.astype(np.float64), {}, GREY),
        (GREY.astype(np.uint32) << 24, {}, GREY),
        (GREY.astype(np.int16) << 7, {}, GREY),
        (lab(), {"photometric": "cielab"}, RGB),
        (lab().astype(np.uint16) << 8, {"photometric": "cielab"}, RGB),
        (np.dstack([PICTURE.convert("CMYK"), HALF]), {"photometric": "separated", "extrasamples": [2]}, FADED),
        (np.dstack([RGB // 2, HALF]), {"photometric": "rgb", "extrasamples": [1]}, FADED),
        (np.dstack([RGB, HALF]), {"photometric": "rgb", "extrasamples": [0]}, RGB),
    ],
)
def test_a_tiff_in_any_colour_model(samples, options, expected):
    tifffile.imwrite(saved := io.BytesIO(), samples, **options)
    assert mean_error(decode(saved.getvalue()).pixels, expected) < 2


def test_a_tiff_that_is_not_read_is_refused_with_that_cause():
    with pytest.raises(UnreadableError, match="colour model"):
        decode(tiff(DEEP, photometric="ycbcr", subsampling=(1, 1)))


def test_a_tiff_that_has_lost_its_last_page_is_refused():
    data = tiff(DEEP, DEEP, photometric="rgb")
    with pytest.raises(UnreadableError, match="ends early"):
        dict(pictures_in(data[: tifffile.TiffFile(io.BytesIO(data)).pages[1].offset]))


def test_a_tiff_with_fewer_rows_than_it_declares_is_refused():
    with tifffile.TiffFile(saved := io.BytesIO(tiff(DEEP, photometric="rgb", compression="zlib"))) as document:
        document.pages[0].tags["ImageLength"].overwrite(640)
    with pytest.raises(UnreadableError, match="missing"):
        decode(saved.getvalue())


def test_a_tiffs_preview_is_not_analysed_even_when_it_comes_first():
    with tifffile.TiffWriter(saved := io.BytesIO()) as writer:
        writer.write(RGB[::4, ::4], subfiletype=1)
        writer.write(RGB)
    assert [(locator, page.size) for locator, page in pictures_in(saved.getvalue())] == [("page 2", (96, 64))]


@pytest.mark.parametrize("kind", ["TIFF", "PNG"])
@pytest.mark.parametrize("sideways", [False, True])
def test_pixels_are_made_square(kind, sideways):
    squashed, exif = PICTURE.resize((96, 32)), Image.Exif()
    exif[274] = 6 if sideways else 1
    stored = squashed.transpose(Image.Transpose.ROTATE_90) if sideways else squashed
    decoded = decode(encoded(stored, kind, dpi=(100, 200) if sideways else (200, 100), exif=exif))
    assert decoded.size == (96, 64)
    assert mean_error(decoded.pixels, RGB) < 3


def camera_raw(tags, **options):
    """A Bayer mosaic of the picture, behind a black thumbnail."""
    light = (linear_light(RGB) * 65535).astype(np.uint16)
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    with tifffile.TiffWriter(saved := io.BytesIO()) as writer:
        writer.write(np.zeros((16, 24, 3), np.uint8), subifds=1, extratags=tags, metadata=None, **options)
        writer.write(mosaic, photometric="cfa", extratags=[(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))])
    return saved.getvalue()


DNG = [(50706, "B", 4, (1, 4, 0, 0)), (50708, "s", 0, "Camera"), (50728, "2I", 3, (1, 1) * 3)]


def test_a_camera_raw_is_developed():
    xyz_to_srgb = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
    matrix = (50721, "2i", 9, [part for entry in xyz_to_srgb for part in (entry, 10_000)])
    decoded = decode(data := camera_raw([*DNG, matrix], subfiletype=1))
    assert decoded.size == PICTURE.size
    assert mean_error(decoded.pixels, RGB) < 5
    with pytest.raises(UnreadableError, match="damaged"):
        decode(data[:-4000])


@pytest.mark.parametrize("tags", [DNG, [(271, "s", 0, "NIKON"), (272, "s", 0, "Unknown")], []])
def test_a_raw_file_from_an_unknown_camera_never_gives_its_thumbnail(tags):
    with pytest.raises((NotAnalysedError, UnreadableError), match="camera raw"):
        decode(camera_raw(tags))


@pytest.mark.parametrize("bits", [8, 12, 16])
def test_a_deep_jpeg_2000_keeps_its_highlights(bits):
    bright = RGB.copy()
    bright[:20] = 255
    samples = bright if bits == 8 else (bright.astype(np.uint16) * 257) >> (16 - bits)
    assert mean_error(decode(imagecodecs.jpeg2k_encode(samples, bitspersample=bits)).pixels, bright) < 0.5


def test_a_linear_png_keeps_its_shadows():
    png = imagecodecs.png_encode((linear_light(RGB // 8) * 65535).round().astype(np.uint16))
    assert mean_error(decode(with_chunk(png, b"gAMA", struct.pack(">I", 100_000))).pixels, RGB // 8) < 0.1


def test_the_usual_gamma_changes_nothing():
    assert mean_error(decode(with_chunk(encoded(PICTURE), b"gAMA", struct.pack(">I", 45455))).pixels, RGB) == 0


@pytest.mark.parametrize("transfer", [16, 18])
@pytest.mark.parametrize("kind", ["PNG", "AVIF"])
def test_a_still_in_high_dynamic_range(kind, transfer):
    samples = in_hdr(linear_light(RGB), transfer)
    if kind == "PNG":
        data = with_chunk(imagecodecs.png_encode(samples), b"cICP", bytes([9, transfer, 0, 1]))
    else:
        data = imagecodecs.avif_encode(samples >> 6, 95, speed=10, bitspersample=10, primaries=9, transfer=transfer)
    assert mean_error(decode(data).pixels, RGB) < 5


def test_highlights_above_white_keep_their_detail():
    steps = np.repeat([0.2, 1, 2, 4], 3).reshape(1, 4, 3)
    png = with_chunk(imagecodecs.png_encode(in_hdr(steps, 16)), b"cICP", bytes([9, 16, 0, 1]))
    shown = decode(png).pixels[0, :, 0].astype(int)
    assert shown[0] == 124
    assert (np.diff(shown) > 5).all()


def test_a_png_may_hold_megabytes_of_text_up_to_a_limit(monkeypatch):
    data = with_chunk(encoded(PICTURE), b"zTXt", b"XML:com.adobe.xmp\0\0" + zlib.compress(b" " * 2**21))
    assert mean_error(decode(data).pixels, RGB) == 0
    monkeypatch.setitem(pillow_settings._OURS, (PngImagePlugin, "MAX_TEXT_CHUNK"), 2**20)
    with pytest.raises(UnreadableError, match="too much embedded text"):
        decode(data)


def test_each_view_of_a_stereo_jpeg_is_analysed():
    data = encoded(PICTURE, "MPO", save_all=True, append_images=[ImageOps.mirror(PICTURE)])
    entry = data.index(struct.pack("<LL", 0x030000, data.index(b"\xff\xd8", 2))) + 16
    views = dict(pictures_in(data[:entry] + struct.pack("<L", 0x020002) + data[entry + 4 :]))
    assert list(views) == ["image 1", "image 2"]
    assert mean_error(views["image 2"].pixels, RGB[:, ::-1]) < 6


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_ink_of_any_colour_stands_out_from_its_ground(colour):
    grey = np.asarray(Image.fromarray(decode(encoded(strokes(colour))).pixels).convert("L"))
    assert np.ptp(grey) >= 60
    if max(colour) < 190:
        assert grey[0, 0] == 255


def test_light_and_dark_ink_together_lie_on_grey():
    logo = Image.new("RGBA", (128, 64))
    logo.paste(strokes("white"))
    logo.paste(strokes("black"), (64, 0))
    assert set(decode(encoded(logo)).pixels.ravel()) == {0, 128, 255}


@pytest.mark.parametrize(("fill", "outline"), [("white", "black"), ("black", "white")])
def test_an_outlined_figure_stays_on_white(fill, outline):
    figure = Image.new("RGBA", (100, 100))
    ImageDraw.Draw(figure).ellipse((10, 10, 90, 90), fill, outline, 3)
    assert decode(encoded(figure)).pixels[0, 0].tolist() == [255] * 3


def test_the_hosts_settings_of_pillow_are_kept_and_do_not_apply(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    for _ in pictures_in(tiff(RGB, RGB)):
        assert (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES) == (10, True)
    with pytest.raises(UnreadableError, match="ends early"):
        decode(encoded(PICTURE, "JPEG")[:-300])
    assert (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES) == (10, True)


def test_each_picture_of_a_heic_is_read_without_registering_an_opener():
    """The file is stored because pi-heif has no encoder. It also holds thumbnails."""
    found = dict(pictures_in((STORED / "two-pictures.heic").read_bytes()))
    for seed in (1, 2):
        wash = Image.fromarray(np.random.RandomState(seed).randint(0, 256, (3, 4, 3), np.uint8)).resize((96, 64))
        assert mean_error(found.pop(f"image {seed}").pixels, wash) < 3
    assert not found
    assert "HEIF" not in Image.OPEN


def test_the_settings_reach_the_pixels_and_the_cache_key(tmp_path):
    (file := tmp_path / "a.pdf").write_bytes(encoded(PICTURE, "PDF"))
    specs = MediaSpec(), MediaSpec(working_side=48, page_side=96, thumbnail_side=8)
    (usual,), (small,) = (works.Reader(Cache(tmp_path / "cache"), spec).read("a.pdf", file) for spec in specs)
    assert (small.size, small.pixels().shape, small.thumbnail.shape) == ((96, 64), (32, 48, 3), (8, 8, 3))
    assert usual.key != small.key


def test_the_cache_key_covers_all_the_decoding_code(monkeypatch):
    covered = []
    monkeypatch.setattr("likeness._support.software.digest", lambda *places: covered.extend(places))
    works._key("hash", None, MediaSpec())
    assert all(any(map(file.is_relative_to, covered)) for file in Path(works.__file__).parent.glob("media/*.py"))
