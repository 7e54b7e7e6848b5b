"""The pictures that the backbone is shown: a work as it is, or altered to test what the result rests on."""

import hashlib
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageOps

from likeness._support.arrays import Array, cut_out
from likeness._support.cache import Key
from likeness.evidence.works import Work
from likeness.method.resemblance import SurfaceSpec
from likeness.records.basis import Box


@dataclass(frozen=True)
class View:
    """A picture that is made only when it is needed, and the key that names it in the cache."""

    key: Key
    pixels: Callable[[], Array]


def whole(work: Work) -> View:
    return View(work.key, work.pixels)


def window(work: Work, box: Box, *, mirrored: bool = False) -> View:
    """A part of the work, which may reach past its edges."""
    return View((work.key, box, mirrored), lambda: cut_out(work.pixels(), box)[:, :: -1 if mirrored else 1])


def without_surface(work: Work, spec: SurfaceSpec) -> View:
    """Without colour, contrast or margins, and at one small size and compression for all."""

    def pixels() -> Array:
        image = Image.fromarray(work.pixels()).convert("L")
        width, height = image.size
        inner = (spec.trim * width, spec.trim * height, (1 - spec.trim) * width, (1 - spec.trim) * height)
        small = image.resize((spec.side, spec.side), Image.Resampling.BICUBIC, box=inner)
        buffer = io.BytesIO()
        ImageOps.autocontrast(small, cutoff=1).save(buffer, "JPEG", quality=spec.quality)
        return np.asarray(Image.open(buffer).convert("RGB"))

    return View((work.key, spec), pixels)


def blurring(work: Work) -> Callable[[Array], View]:
    """Makes views of the work in which the cells that are False in a grid are blurred away."""

    @cache
    def layers() -> tuple[Array, Array]:
        sharp = work.pixels()
        coarse = cv2.resize(sharp, (4, 4), interpolation=cv2.INTER_AREA)
        return sharp, cv2.resize(coarse, sharp.shape[1::-1], interpolation=cv2.INTER_LINEAR)

    def view(shown: Array) -> View:
        def pixels() -> Array:
            sharp, blurred = layers()
            mask = cv2.resize(shown.astype(np.uint8), sharp.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            return np.where(mask[..., None] > 0, sharp, blurred)

        return View((work.key, "blurred", shown.shape, np.packbits(shown).tobytes()), pixels)

    return view


def drawn(pictures: Sequence[Image.Image | Array]) -> list[View]:
    """Views of pictures that come from no file, named by their pixels."""
    arrays = [np.asarray(each.convert("RGB")) if isinstance(each, Image.Image) else each for each in pictures]
    return [View((array.shape, hashlib.sha256(array.tobytes()).hexdigest()), array.copy) for array in arrays]
