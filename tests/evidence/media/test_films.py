"""Films look as a player shows them."""

import io

import av
import numpy as np
import pytest
from making import encoded, painting
from media import in_hdr, linear_light, mean_error, strokes
from PIL import ImageOps

from likeness.evidence.media.decode import decode
from likeness.evidence.media.errors import UnreadableError
from likeness.evidence.media.pictures import pictures_in

PICTURE = painting(1).crop((0, 0, 96, 64))
OTHER = painting(2).crop((0, 0, 96, 64))


def frame_of(picture):
    return av.VideoFrame.from_ndarray(np.asarray(picture), format="rgba" if picture.mode == "RGBA" else "rgb24")


def muxed(frames, kind, codec, layout="yuv420p", options=None, prepare=None, **tags):
    with av.open(saved := io.BytesIO(), "w", kind) as container:
        stream = container.add_stream(codec, 25, options, width=frames[0].width, height=frames[0].height)
        for name, value in ({"pix_fmt": layout, "bit_rate": 2_000_000} | tags).items():
            setattr(stream.codec_context, name, value)
        if prepare:
            prepare(stream)
        for number, frame in enumerate(frames):
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return saved.getvalue()


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_every_rotation_and_mirroring(degrees, mirrored):
    def turn(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    upright = PICTURE.rotate(degrees, expand=True)
    data = muxed([frame_of(PICTURE)], "mov", "png", "rgb24", prepare=turn)
    assert mean_error(decode(data).pixels, ImageOps.mirror(upright) if mirrored else upright) == 0


@pytest.mark.parametrize(
    ("matrix", "tag", "levels", "lines"),
    [("ITU709", 1, 1, 64), ("ITU709", 1, 2, 64), ("ITU601", 6, 2, 64), ("ITU601", 6, 1, 720), ("ITU709", 2, 1, 720)],
)
def test_colour_matrix_and_range(matrix, tag, levels, lines):
    picture = PICTURE.resize((96, lines))
    frame = frame_of(picture).reformat(format="yuv444p", dst_colorspace=matrix, dst_color_range=levels)
    frame.colorspace = tag
    data = muxed([frame], "matroska", "ffv1", "yuv444p", colorspace=tag, color_range=levels)
    assert mean_error(decode(data, longest=720).pixels, picture) < 1


@pytest.mark.parametrize("transfer", [16, 18])
def test_high_dynamic_range(transfer):
    frame = av.VideoFrame.from_ndarray(in_hdr(linear_light(PICTURE), transfer), format="rgb48le")
    frame = frame.reformat(format="yuv444p10le", dst_colorspace=9, dst_color_range=1)
    tags = {"colorspace": 9, "color_range": 1, "color_primaries": 9, "color_trc": transfer}
    assert mean_error(decode(muxed([frame], "matroska", "ffv1", "yuv444p10le", **tags)).pixels, PICTURE) < 2


def test_an_interlaced_film_shows_no_combing():
    wide, frames = np.asarray(painting(1)), []
    for number in range(6):
        woven = wide[:64, 12 * number :][:, :96].copy()
        woven[1::2] = wide[1:64:2, 12 * number + 6 :][:, :96]
        frames.append(av.VideoFrame.from_ndarray(woven))
    data = muxed(frames, "mp4", "libx264", options={"x264-params": "tff=1", "qp": "4"})
    for _, shot in pictures_in(data):
        assert (
            np.abs(np.diff(shot.pixels.astype(int), 2, axis=0)).mean() < np.abs(np.diff(woven * 1.0, 2, 0)).mean() / 5
        )


@pytest.mark.parametrize("colour", ["white", "black"])
@pytest.mark.parametrize(
    "form", [("mov", "qtrle", "argb"), ("webm", "libvpx-vp9", "yuva420p"), "GIF", "PNG", "WEBP"], ids=str
)
def test_ink_on_transparency_shows_in_every_shot(form, colour):
    drawings = [strokes(colour, seed) for seed in range(2)]
    if isinstance(form, str):
        disposal = {"GIF": {"disposal": 2}}.get(form, {})
        data = encoded(drawings[0], form, save_all=True, append_images=drawings[1:], duration=500, **disposal)
    else:
        data = muxed([frame_of(drawing) for drawing in drawings], *form)
    for (_, shot), drawing in zip(pictures_in(data), drawings, strict=True):
        ink = np.asarray(drawing.getchannel("A"))
        assert mean_error(shot.pixels, ink if colour == "white" else ~ink) < 4


def capture(kind, codec, options):
    noise = np.random.RandomState(0).randint(0, 6, (60, 64, 96, 1))
    shots = [np.asarray(PICTURE)] * 36 + [np.asarray(OTHER)] * 24
    frames = [av.VideoFrame.from_ndarray(one) for one in (shots + noise).clip(0, 255).astype(np.uint8)]
    return muxed(frames, kind, codec, options={"g": "12", "bf": "2"} | options)


@pytest.mark.parametrize(
    "form",
    [
        ("mpegts", "libx264", {}),
        ("mpegts", "libx264", {"x264-params": "open-gop=1"}),
        ("mpegts", "libx265", {"x265-params": "log-level=none", "preset": "ultrafast"}),
        ("mpegts", "mpeg2video", {}),
        ("vob", "mpeg2video", {}),
    ],
    ids=str,
)
def test_a_capture_may_start_and_stop_at_any_byte(form):
    data = capture(*form)
    for start, stop in np.random.RandomState(0).uniform((0.02, 0.85), (0.25, 0.99), (4, 2)):
        shots = [shot.pixels for _, shot in pictures_in(data[int(start * len(data)) : int(stop * len(data))])]
        assert [mean_error(*pair) < 9 for pair in zip(shots, (PICTURE, OTHER), strict=True)] == [True, True]


def test_a_capture_whose_clock_resets_has_distinct_timecodes():
    timecodes = [timecode for timecode, _ in pictures_in(capture("vob", "mpeg2video", {}) * 2)]
    assert timecodes == sorted(set(timecodes))
    assert len(timecodes) == 4


@pytest.mark.parametrize("codec", ["mpeg2video", "libx264"])
def test_damage_in_the_middle_of_a_capture_is_refused(codec):
    data = capture("mpegts", codec, {})
    middle = len(data) // 376 * 188
    with pytest.raises(UnreadableError, match="damaged"):
        dict(pictures_in(data[:middle] + data[middle + 188 * 3 :]))
