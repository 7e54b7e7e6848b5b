"""Films, animations and documents."""

import numpy as np
import pikepdf
import pytest
from making import BUNDLED, encoded, film, painting
from PIL import Image, ImageOps

from likeness.evidence.media import shots
from likeness.evidence.media.errors import NotAnImageError, UnreadableError
from likeness.evidence.media.pictures import pictures_in

SHOTS = [painting(seed) for seed in range(3)]


def shows(data, expected, within=8):
    """The locators, after checking that the pictures are the ones expected."""
    found = dict(pictures_in(data))
    for decoded, picture in zip(found.values(), expected, strict=True):
        shown = Image.fromarray(decoded.pixels).resize(picture.size)
        assert np.abs(np.asarray(shown, int) - picture.convert("RGB")).mean() < within
    return list(found)


@pytest.mark.parametrize(
    ("kind", "codec"), [("mp4", "libx264"), ("matroska", "ffv1"), ("avi", "mpeg4"), ("webm", "libvpx")]
)
def test_a_film_gives_a_frame_for_each_shot_and_none_for_its_leader(kind, codec):
    data = film([Image.new("RGB", (224, 224)), *SHOTS], kind, codec)
    assert shows(data, SHOTS) == ["00:00:01.300", "00:00:02.300", "00:00:03.300"]


@pytest.mark.parametrize("form", ["line drawings", "between black bars"])
def test_shots_that_are_mostly_the_same_ground_are_told_apart(form):
    pictures = [Image.open(file).convert("RGB") for file in sorted((BUNDLED / "plaintiff").iterdir())[:6]]
    if form == "line drawings":
        drawn = [picture.convert("L").point(lambda level: 255 * (level > 70)).convert("RGB") for picture in pictures]
    else:
        drawn = [ImageOps.pad(picture, (640, 256)) for picture in pictures]
    assert len(shows(film(drawn), drawn)) == 6


def test_a_slow_pan_is_sampled_along_its_way():
    wide = painting(1, 448)
    assert len(dict(pictures_in(film([wide.crop((x, 0, x + 224, 224)) for x in range(0, 24, 3)])))) >= 3


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
def test_an_animation(kind):
    data = encoded(SHOTS[0], kind, save_all=True, append_images=SHOTS[1:], duration=500)
    assert shows(data, SHOTS) == ["00:00:00.000", "00:00:00.500", "00:00:01.000"]


def test_the_pages_of_a_tiff_may_differ_in_mode_and_size():
    sheets = [SHOTS[0].quantize(), SHOTS[1].convert("L").resize((100, 150)), SHOTS[2], SHOTS[0].convert("1")]
    data = encoded(sheets[0], "TIFF", save_all=True, append_images=sheets[1:])
    assert shows(data, sheets, within=1) == ["page 1", "page 2", "page 3", "page 4"]


def test_the_pages_of_a_pdf():
    assert shows(encoded(SHOTS[0], "PDF", save_all=True, append_images=SHOTS[1:]), SHOTS) == [
        "page 1",
        "page 2",
        "page 3",
    ]


def test_a_locked_pdf_is_named(tmp_path):
    with pikepdf.new() as document:
        document.add_blank_page()
        document.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="secret", owner="secret"))
    with pytest.raises(UnreadableError, match="needs a password"):
        dict(pictures_in((tmp_path / "locked.pdf").read_bytes()))


@pytest.mark.parametrize(("kind", "codec"), [("matroska", "ffv1"), ("matroska", "libx264"), ("avi", "mpeg4")])
def test_a_film_that_ends_early_is_refused(kind, codec):
    data = film(SHOTS, kind, codec, seconds=2)
    with pytest.raises(UnreadableError, match="ends early"):
        dict(pictures_in(data[: len(data) // 2]))


def test_a_playlist_cannot_bring_in_another_file(tmp_path):
    (tmp_path / "private.mp4").write_bytes(film(SHOTS))
    for playlist in (
        f"ffconcat version 1.0\nfile {tmp_path}/private.mp4\n",
        f"#EXTM3U\n#EXTINF:1,\n{tmp_path}/private.mp4\n",
    ):
        with pytest.raises(NotAnImageError):
            dict(pictures_in(playlist.encode()))


def test_a_film_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(shots, "MAX_HOURS", 1 / 3600)
    with pytest.raises(UnreadableError, match="runs for more than"):
        dict(pictures_in(film(SHOTS)))
