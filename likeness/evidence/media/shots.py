"""Divides a film or an animation into shots, and keeps one frame of each, cited by its timecode."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageFilter

from likeness._support.arrays import Array
from likeness.evidence.media.errors import UnreadableError
from likeness.evidence.media.ground import on_ground
from likeness.evidence.media.raster import Located, Raster
from likeness.method.media import MediaSpec

MAX_HOURS = 4
MAX_SHOTS = 6000
_SUPPLY_PARTS = "Supply the parts in dispute"


@dataclass(frozen=True)
class Frame:
    seconds: float
    preview: Array
    """A very small copy, in RGB."""
    raster: Callable[[], Raster]
    """Makes the full picture, which only a kept frame needs."""
    spec: MediaSpec

    @cached_property
    def detail(self) -> Array:
        """Without grain, broad tones or very strong edges, so that plain paper and black bars do not hide a change."""
        blur = ImageFilter.BoxBlur(self.spec.blur_radius)
        edges = self.preview - np.asarray(Image.fromarray(self.preview).filter(blur), np.float32)
        return np.asarray(np.sign(edges) * (np.abs(edges) - self.spec.grain_level).clip(0, self.spec.strongest_edge))

    def change(self, other: Frame) -> float:
        """From 0, for the same picture, to about 0.7 for an unrelated one."""
        whole = np.abs(self.detail).mean() + np.abs(other.detail).mean() + self.spec.least_detail
        return float(np.abs(self.detail - other.detail).mean() / whole)

    @property
    def timecode(self) -> str:
        minutes, milliseconds = divmod(round(1000 * self.seconds), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def preview_of(image: Image.Image, spec: MediaSpec) -> Array:
    return np.asarray(on_ground(image.resize((spec.preview_side,) * 2, Image.Resampling.BOX), spec))


def sampled(frames: Iterator[Frame], spec: MediaSpec) -> Iterator[Located]:
    """A frame from each shot. Blank ones, such as a leader, are left out unless the film has nothing else."""
    blank, count = None, 0
    for frame in _one_of_each_shot(frames, spec):
        if np.ptp(frame.preview, axis=(0, 1)).max() <= spec.blank_level:
            blank = blank or frame
        elif (count := count + 1) > MAX_SHOTS:
            raise UnreadableError(f"has more than {MAX_SHOTS:,} shots", _SUPPLY_PARTS)
        else:
            yield frame.timecode, frame.raster()
    if not count and not blank:
        raise UnreadableError("has no frames")
    if not count and blank:
        yield blank.timecode, blank.raster()


def require_short(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise UnreadableError(f"runs for more than {MAX_HOURS} hours", _SUPPLY_PARTS)


def _one_of_each_shot(frames: Iterator[Frame], spec: MediaSpec) -> Iterator[Frame]:
    """In one pass. The frame that is kept lies between a quarter and a half of the way through its shot."""
    if (first := next(frames, None)) is None:
        return
    kept = reserve = last = first
    length, motion = 1, 0.0
    for frame in frames:
        require_short(frame.seconds)
        drifted = frame.seconds - first.seconds >= spec.drift_seconds and first.change(frame) > spec.drift
        step = last.change(frame)
        # A fast pan changes as much as a cut does, but by a like amount at every frame.
        sudden = step > spec.sudden_ratio * motion or frame.seconds - last.seconds >= spec.slide_seconds
        motion = step
        if drifted or (step > spec.cut and sudden):
            yield kept
            first = kept = reserve = frame
            length, motion = 0, 0.0
        length, last = length + 1, frame
        if length.bit_count() == 1:
            kept, reserve = reserve, frame
    yield kept
