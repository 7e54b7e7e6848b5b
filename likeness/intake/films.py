"""Films and animations: one frame for each shot, cited by its timecode."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageFilter

from likeness.cache import Array
from likeness.intake.decode import MAX_PIXELS, TOO_LARGE, NotAnImageError, UnreadableError, flattened

if TYPE_CHECKING:
    import av

MAX_HOURS = 4
MAX_SHOTS = 6000
MAX_ANIMATED_PIXELS = 20 * 10**9
"""In all of an animation's frames together."""
CUT = 0.3
"""The share of the detail that must change between two frames, and suddenly, to begin a new shot."""
DRIFT = 0.15
"""The same since the shot began, after `DRIFT_SECONDS`: a pan, a dissolve, or a figure that has moved."""
DRIFT_SECONDS = 3
_SLIDE_SECONDS = 0.2
_GLANCE = 64
_GRAIN, _STRONGEST_EDGE = 2, 12
_BLANK = 3
# Playlists and other formats that name further files or addresses are left out, so that nothing else is ever opened.
_NOTHING_ELSE = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,ogg,flv,asf,mxf", "protocol_whitelist": "none"}


@dataclass(frozen=True)
class Frame:
    seconds: float
    glance: Array
    """A very small copy."""
    image: Callable[[], Image.Image]

    @cached_property
    def detail(self) -> Array:
        """Without grain, broad tones or very strong edges, so that plain paper and black bars do not hide a change."""
        broad = np.asarray(Image.fromarray(self.glance).filter(ImageFilter.BoxBlur(2)), np.float32)
        edges = self.glance - broad
        return np.asarray(np.sign(edges) * (np.abs(edges) - _GRAIN).clip(0, _STRONGEST_EDGE))

    def change(self, other: "Frame") -> float:
        """From 0, for the same picture, to about 0.7 for an unrelated one."""
        whole = np.abs(self.detail).mean() + np.abs(other.detail).mean() + 0.05
        return float(np.abs(self.detail - other.detail).mean() / whole)

    @property
    def timecode(self) -> str:
        minutes, milliseconds = divmod(round(1000 * self.seconds), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def sampled(frames: Iterator[Frame]) -> Iterator[tuple[str, Image.Image]]:
    """A frame from each shot. Blank ones, such as a leader, are left out unless the film has nothing else."""
    blank, count = None, 0
    for frame in _one_of_each_shot(frames):
        if np.ptp(frame.glance, axis=(0, 1)).max() <= _BLANK:
            blank = blank or frame
        elif (count := count + 1) > MAX_SHOTS:
            raise UnreadableError(f"has more than {MAX_SHOTS:,} shots. Supply the parts in dispute")
        else:
            yield frame.timecode, frame.image()
    if not count and not blank:
        raise UnreadableError("has no frames. Replace it")
    if not count and blank:
        yield blank.timecode, blank.image()


def _one_of_each_shot(frames: Iterator[Frame]) -> Iterator[Frame]:
    """In one pass. The frame that is kept lies between a quarter and a half of the way through its shot."""
    if (first := next(frames, None)) is None:
        return
    kept = reserve = last = first
    length, motion = 1, 0.0
    for frame in frames:
        _require_short(frame.seconds)
        drifted = frame.seconds - first.seconds >= DRIFT_SECONDS and first.change(frame) > DRIFT
        step = last.change(frame)
        sudden = step > 2 * motion or frame.seconds - last.seconds >= _SLIDE_SECONDS  # Or it is a fast pan.
        motion = step
        if drifted or (step > CUT and sudden):
            yield kept
            first = kept = reserve = frame
            length, motion = 0, 0.0
        length, last = length + 1, frame
        if length.bit_count() == 1:
            kept, reserve = reserve, frame
    yield kept


def _require_short(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise UnreadableError(f"runs for more than {MAX_HOURS} hours. Supply the parts in dispute")


def animation_frames(animation: Image.Image) -> Iterator[Frame]:
    """Pillow reads these, since it lays each frame on the ones before, and keeps their transparency."""
    milliseconds, count = 0.0, getattr(animation, "n_frames", 1)
    if count * animation.width * animation.height > MAX_ANIMATED_PIXELS:
        raise UnreadableError("is too long an animation for its size. Supply the parts in dispute, or supply it as MP4")
    for number in range(count):
        animation.seek(number)
        image = animation.convert("RGBA")
        yield Frame(
            milliseconds / 1000,
            np.asarray(flattened(image.resize((_GLANCE, _GLANCE), Image.Resampling.BOX))),
            image.copy,
        )
        duration = animation.info.get("duration", 0)
        milliseconds += duration if duration > 10 else 100  # As browsers play it.


def film_frames(data: bytes) -> Iterator[Frame]:
    import av  # Slow to import, and most cases have no film.

    try:
        container = av.open(io.BytesIO(data), "r", options=_NOTHING_ELSE)
    except (av.FFmpegError, OSError) as error:
        raise NotAnImageError from error
    with container:
        streams = [one for one in container.streams.video if not one.disposition & av.stream.Disposition.attached_pic]
        if not streams:
            raise NotAnImageError
        if len(streams) > 1:
            raise UnreadableError("has more than one video track. Supply each as a file of its own")
        try:
            yield from _decoded(container, streams[0])
        except av.FFmpegError as error:
            raise UnreadableError(f"is damaged or ends early ({error.strerror}). Replace it") from error


def _decoded(container: "av.container.InputContainer", stream: "av.VideoStream") -> Iterator[Frame]:
    if stream.codec_context is None:
        raise UnreadableError("is in a video format that is not read. Convert it to H.264 or FFV1")
    if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
        raise UnreadableError(TOO_LARGE)
    declared = (container.duration or 0) / 1e6
    _require_short(declared)
    # Without the first, damage would be painted over, and analysed. A frame may be larger than its header says.
    stream.codec_context.options = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}
    start = (container.start_time or 0) / 1e6
    ending, rate, number = 0.0, float(stream.guessed_rate or 25), 0
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:  # The sound counts too, since it may outlast the picture.
            ending = max(ending, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        for frame in stream.decode(packet) if packet.stream is stream else ():
            seconds, number = number / rate if frame.time is None else frame.time - start, number + 1
            glance = frame.to_ndarray(width=_GLANCE, height=_GLANCE, format="rgb24", interpolation="AREA")
            yield Frame(max(0.0, seconds), glance, partial(_as_shown, frame, float(stream.sample_aspect_ratio or 1)))
    if max(ending, number / rate) < declared - max(1, 0.02 * declared):
        raise UnreadableError(f"ends early, after {ending:.0f} of its {declared:.0f} seconds. Replace it")


def _as_shown(frame: "av.VideoFrame", pixel_shape: float) -> Image.Image:
    has_alpha = any(component.is_alpha for component in frame.format.components)
    image = Image.fromarray(frame.to_ndarray(format="rgba" if has_alpha else "rgb24"))
    if 1 / 4 <= pixel_shape <= 4:
        image = image.resize((round(image.width * pixel_shape), image.height))
    return image.rotate(frame.rotation, expand=True)
