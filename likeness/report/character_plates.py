"""Pictures of a character: its figures, its parts, and where each was found."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from likeness._support.arrays import Array, cut_out
from likeness.records.basis import WHOLE, Box
from likeness.records.characters import ShownFigure
from likeness.report.character_summary import Pair
from likeness.report.plates import THUMBNAIL, Strip, face

CLOSE_UP = 200
_PORTRAIT = 320
_GAP = 8


def outlined(figure: ShownFigure, picture: Array) -> Image.Image:
    strip = Strip([picture], side=THUMBNAIL)
    strip.box(0, figure.outline)
    return ImageOps.pad(strip.image, (THUMBNAIL, THUMBNAIL), color="white")


def portrait(figure: ShownFigure, picture: Array) -> Image.Image:
    """The figure with a little of its surroundings, and no mark."""
    shown = Image.fromarray(cut_out(picture, _around(figure, picture)))
    return ImageOps.pad(shown, (_PORTRAIT, _PORTRAIT), Image.Resampling.LANCZOS, "white")


def portraits(figures: Sequence[ShownFigure], slots: int, *pictures: Array) -> Image.Image:
    """The chart's first row."""
    return close_ups(
        [(WHOLE, True)] * len(figures), slots, *map(np.asarray, map(portrait, figures, pictures, strict=True))
    )


def pair_plate(pair: Pair, *pictures: Array) -> Image.Image:
    """The two figures, with the number of each part that was found in both."""
    figures = (pair.plaintiff, pair.accused)
    windows = [*map(_around, figures, pictures, strict=True)]
    strip = Strip([*map(cut_out, pictures, windows, strict=True)], side=THUMBNAIL)
    for slot, (figure, window) in enumerate(zip(figures, windows, strict=True)):
        corners = np.reshape(window, (2, 2))
        for at in pair.shared_parts:
            x, y = (np.reshape(figure.part_boxes[at], (2, 2)).mean(axis=0) - corners[0]) / np.ptp(corners, axis=0)
            strip.number(slot, (x, y), at + 1)
    return strip.image


def _around(figure: ShownFigure, picture: Array) -> list[float]:
    corners, size = np.reshape(figure.outline, (2, 2)), np.array(picture.shape[1::-1])
    reach = 0.6 * (np.ptp(corners, axis=0) * size).max() / size
    box: list[float] = (corners.mean(axis=0) + np.outer([-1, 1], reach)).clip(0, 1).ravel().tolist()
    return box


def close_ups(places: Sequence[tuple[Box, bool]], slots: int, *pictures: Array) -> Image.Image:
    """A row of the chart. Each place comes with whether the part was found there, and is pale if it was not."""
    row = Image.new("RGB", (slots * (CLOSE_UP + _GAP) - _GAP, CLOSE_UP), "white")
    for slot, ((box, found), picture) in enumerate(zip(places, pictures, strict=True)):
        cell = Image.fromarray(cut_out(picture, box)).resize((CLOSE_UP, CLOSE_UP), Image.Resampling.LANCZOS)
        if not found:
            cell = Image.blend(cell, Image.new("RGB", cell.size, "white"), 0.5)
            ImageDraw.Draw(cell).rectangle((0, CLOSE_UP - 40, CLOSE_UP, CLOSE_UP), "white")
            ImageDraw.Draw(cell).text((CLOSE_UP / 2, CLOSE_UP - 21), "not found", "black", face(30), anchor="mm")
        ImageDraw.Draw(cell).rectangle((0, 0, CLOSE_UP - 1, CLOSE_UP - 1), outline="#b5b9bd")
        row.paste(cell, (slot * (CLOSE_UP + _GAP), 0))
    return row
