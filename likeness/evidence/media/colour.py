"""Converts colour to 8-bit sRGB: from an ICC profile, from deeper samples, and from high dynamic range."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageCms

from likeness._support.arrays import Array
from likeness.method.media import MediaSpec

Primaries = tuple[float, ...]
"""The x and y of red, of green and of blue."""

SRGB_PRIMARIES: Primaries = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_P3: Primaries = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_D65 = (0.3127, 0.3290)
# The numbers are the code points of ITU-T H.273, which films, HEIF, AVIF and PNG share.
_WIDE_PRIMARIES: dict[int, Primaries] = {9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046), 11: _P3, 12: _P3}
_LINEAR, _SRGB, _PQ, _HLG = 8, 13, 16, 18
_PIXELS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Encoding:
    """How samples stand for light, in a file that says so without an ICC profile."""

    primaries: Primaries
    transfer: int = _SRGB
    gamma: float | None = None
    """An exponent that takes the place of `transfer`."""

    @classmethod
    def from_code_points(cls, primaries: int, transfer: int) -> Encoding | None:
        """None for ordinary colour, which viewers show as sRGB."""
        if primaries not in _WIDE_PRIMARIES and transfer not in (_LINEAR, _PQ, _HLG):
            return None
        return cls(_WIDE_PRIMARIES.get(primaries, SRGB_PRIMARIES), transfer)

    def light(self, signal: Array, spec: MediaSpec) -> Array:
        """Linear light in sRGB's primaries, with white at 1. The formulas of PQ and HLG are ITU-R BT.2100's."""
        to_xyz = _to_xyz(self.primaries)
        if self.gamma or self.transfer == _LINEAR:
            light = signal ** (self.gamma or 1)
        elif self.transfer == _PQ:
            power = signal ** (1 / 78.84375)
            nits = 10_000 * ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** (16384 / 2610)
            light = nits / spec.hdr_white_nits
        elif self.transfer == _HLG:
            bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
            scene = np.where(signal <= 0.5, signal**2 / 3, bright)
            light = 1000 * scene * _mixed(scene, to_xyz[1:2]) ** 0.2 / spec.hdr_white_nits
        else:
            light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
        return _mixed(light, np.linalg.solve(_to_xyz(SRGB_PRIMARIES), to_xyz)).clip(0)


def profiled_to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """RGB, or RGBA if the image has alpha."""
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    colour = image.convert(image.mode.removesuffix("A"))
    if profile:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        # Viewers ignore a profile made for other channels, such as an RGB profile left on a greyscale export.
        if source.profile.xcolor_space.strip() == {"L": "GRAY"}.get(colour.mode, colour.mode):
            srgb = ImageCms.createProfile("sRGB")
            colour = ImageCms.buildTransform(source, srgb, colour.mode, "RGB").apply(colour)
    colour = colour.convert("RGB")
    if alpha is not None:
        colour.putalpha(alpha)
    return colour


def encoded_to_srgb(samples: Array, encoding: Encoding, spec: MediaSpec) -> Image.Image:
    """`samples` are grey or RGB, with or without alpha, and span their integer type.

    FFmpeg's `tonemap` filter is not used, since it needs `zscale`, which PyAV's wheels lack.
    """
    samples, white = np.atleast_3d(samples), np.iinfo(samples.dtype).max
    channels = [0, 1, 2] if samples.shape[2] > 2 else [0, 0, 0]

    def light(part: Array) -> Array:
        return encoding.light(part[..., channels].astype(np.float32) / white, spec)

    peak = _peak(light(_subsample(samples)).max(axis=2), spec) if encoding.transfer in (_PQ, _HLG) else 1

    def shown(part: Array) -> Array:
        linear = _compress_highlights(light(part), peak, spec.hdr_knee)
        return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)

    image = Image.fromarray(in_bands(samples, shown))
    if samples.shape[2] in (2, 4):
        image.putalpha(Image.fromarray(to_eight_bits(samples[..., -1], white)))
    return image


def white_level(samples: Array, bits: int, spec: MediaSpec) -> float:
    """The value that is shown as white. Floating-point and 32-bit files do not state it, and use one of a few."""
    if samples.dtype.kind != "f" and bits <= 16:
        return float(2 ** (bits - (samples.dtype.kind == "i")) - 1)
    peak = _peak(np.nan_to_num(_subsample(samples).astype(np.float32), posinf=0, neginf=0), spec)
    usual = (1, 255, 65535) if samples.dtype.kind == "f" else (255, 65535, np.iinfo(samples.dtype).max)
    headroom = spec.float_headroom if samples.dtype.kind == "f" else 1
    return float(next((white for white in usual if peak <= white * headroom), peak))


def to_eight_bits(samples: Array, white: float) -> Array:
    if samples.dtype == np.uint8 and white == 255:
        return samples
    return in_bands(samples, lambda part: np.nan_to_num(part.astype(np.float32)) / white)


def in_bands(samples: Array, convert: Callable[[Array], Array]) -> Array:
    """`convert` gives values from 0 to 1, which become bytes. It gets a few rows at a time, to bound the memory."""
    rows = max(1, _PIXELS_AT_ONCE // samples.shape[1])
    bands = (convert(samples[top : top + rows]) for top in range(0, len(samples), rows))
    return np.concatenate([(band.clip(0, 1) * 255).round().astype(np.uint8) for band in bands])


def _subsample(samples: Array) -> Array:
    step = max(1, round((samples.shape[0] * samples.shape[1] / _PIXELS_AT_ONCE) ** 0.5))
    return samples[::step, ::step]


def _peak(values: Array, spec: MediaSpec) -> float:
    return float(np.percentile(values, spec.peak_percentile))


def _compress_highlights(light: Array, peak: float, knee: float) -> Array:
    """Leaves light below `knee` as it is, and bends the rest so that `peak` becomes white. Hues are kept."""
    if peak <= 1:
        return light
    brightest = light.max(axis=2, keepdims=True).clip(knee)
    excess = brightest - knee
    bend = 1 / (1 - knee) - 1 / (peak - knee)
    return np.asarray(light * (knee + excess / (1 + bend * excess)) / brightest)


def _to_xyz(primaries: Primaries) -> Array:
    x, y = np.array([*primaries, *_D65]).reshape(4, 2).T
    columns = np.stack([x, y, 1 - x - y])
    return np.asarray(columns[:, :3] * np.linalg.solve(columns[:, :3], columns[:, 3] / y[3]))


def _mixed(pixels: Array, matrix: Array) -> Array:
    """Multiplies each pixel by `matrix` without BLAS, whose rounding varies with the number of threads."""
    return np.stack([sum(pixels[..., at] * float(weight) for at, weight in enumerate(row)) for row in matrix], axis=-1)
