"""Pictures that owe nothing to any artist. They answer the question: what does a teapot score?"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from likeness.features import views
from likeness.features.extractors import FeatureExtractor
from likeness.method.resemblance import ResemblanceSpec
from likeness.sets.embedded import EmbeddedSet

_CANVAS = 224
"""The side, in pixels, for which the drawings' coordinates are written."""


def unrelated_controls(extractor: FeatureExtractor, spec: ResemblanceSpec) -> EmbeddedSet:
    random, painters = np.random.RandomState(0), (teapot, teapot, _stripes, noise)
    pictures = [painters[index % len(painters)](random) for index in range(spec.unrelated_pictures)]
    return drawn_set("unrelated controls", pictures, extractor)


def drawn_set(name: str, pictures: list[Image.Image], extractor: FeatureExtractor) -> EmbeddedSet:
    return EmbeddedSet.of_independent(name, [], extractor.embed(views.drawn(pictures)))


def teapot(random: np.random.RandomState) -> Image.Image:
    image = Image.new("RGB", (_CANVAS, _CANVAS), _colour(random, 170, 256))
    pen, glaze = ImageDraw.Draw(image), _colour(random, 0, 170)
    x, y, wide, tall = (int(value) for value in random.randint((100, 110, 42, 34), (124, 140, 60, 52)))
    pen.rectangle((0, y + tall - 8, _CANVAS, _CANVAS), _colour(random, 90, 220))
    pen.ellipse((x + wide - 22, y - 30, x + wide + 34, y + 24), outline=glaze, width=9)
    pen.polygon([(x - wide + 12, y + 24), (x - wide - 38, y - 34), (x - wide - 24, y - 34), (x, y)], glaze)
    pen.ellipse((x - wide, y - tall, x + wide, y + tall), glaze)
    pen.ellipse((x - 26, y - tall - 6, x + 26, y - tall + 12), glaze, "white", 2)
    pen.ellipse((x - 7, y - tall - 18, x + 7, y - tall - 4), glaze)
    return image


def noise(random: np.random.RandomState) -> Image.Image:
    grains = Image.fromarray(random.randint(0, 256, (_CANVAS, _CANVAS, 3)).astype(np.uint8))
    return grains.filter(ImageFilter.BoxBlur(int(random.randint(3))))


def _stripes(random: np.random.RandomState) -> Image.Image:
    across, down = random.uniform(-0.3, 0.3, 2)
    bands = np.sin(across * np.arange(_CANVAS) + down * np.arange(_CANVAS)[:, None]) > 0
    return Image.fromarray(
        np.where(bands[..., None], _colour(random, 0, 128), _colour(random, 128, 256)).astype(np.uint8)
    )


def _colour(random: np.random.RandomState, low: int, high: int) -> tuple[int, ...]:
    return tuple(random.randint(low, high, 3).tolist())
