"""Makes and compares pictures for the tests of decoding."""

import numpy as np
from PIL import Image, ImageDraw

BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def mean_error(pixels, expected):
    return np.abs(np.asarray(pixels, int) - np.atleast_3d(expected)).mean()


def linear_light(pixels):
    signal = np.asarray(pixels) / 255
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def in_hdr(light, transfer):
    """16-bit PQ (16) or HLG (18) in BT.2020's primaries, with white at 203 nits, as BT.2408 advises."""
    nits = 203 * light @ BT709_TO_BT2020.T
    if transfer == 16:
        power = (nits / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        luminance = (nits / 1000) @ [0.2627, 0.6780, 0.0593]
        scene = nits / 1000 * luminance.clip(1e-9)[..., None] ** (-1 / 6)
        bright = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    return (signal * 65535).round().astype(np.uint16)


def strokes(colour, seed=0):
    """Lines of one colour on transparency. The hidden pixels have that colour too, so only alpha holds the drawing."""
    mask = Image.new("L", (64, 64))
    ImageDraw.Draw(mask).line(np.random.RandomState(seed).randint(8, 56, 16).tolist(), 255, 3)
    image = Image.new("RGBA", mask.size, colour)
    image.putalpha(mask)
    return image
