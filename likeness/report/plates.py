"""Pictures of the evidence, with what was found drawn on them. Every mark is outlined, to show on any ground."""

import textwrap
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from likeness._support.arrays import Array
from likeness.records.basis import Box, Grid, Point
from likeness.records.matches import Match
from likeness.records.resemblance import Explanation
from likeness.report.fonts import font, printable
from likeness.report.marked_pairs import MarkedPair

THUMBNAIL = 240
PANEL = 480
LARGE_PANEL = 720
GAP = 24
_MARK = "#ffd21f"


class Strip:
    """Pictures side by side, each as large as fits in a square."""

    def __init__(self, pictures: Sequence[Array], side: int = PANEL, slots: int | None = None) -> None:
        fitted = [_fit(picture, side) for picture in pictures]
        height = max(image.height for image in fitted)
        self.image = Image.new("RGB", ((slots or len(fitted)) * (side + GAP) - GAP, height), "white")
        self._pen = ImageDraw.Draw(self.image)
        self._frames = []
        for slot, image in enumerate(fitted):
            left, top = slot * (side + GAP) + (side - image.width) // 2, (height - image.height) // 2
            self.image.paste(image, (left, top))
            self._pen.rectangle((left, top, left + image.width - 1, top + image.height - 1), outline="#b5b9bd")
            self._frames.append((left, top, image.width, image.height))

    def _place(self, slot: int, point: Point, inset: int = 3) -> tuple[float, float]:
        left, top, width, height = self._frames[slot]
        x, y = (
            min(max(share * side, inset), side - inset - 1) for share, side in zip(point, (width, height), strict=True)
        )
        return left + x, top + y

    def outline(self, slot: int, polygon: Sequence[Point]) -> None:
        path = [self._place(slot, point) for point in (*polygon, *polygon[:2])]
        for colour, width in (("black", 6), (_MARK, 3)):
            self._pen.line(path, colour, width, joint="curve")

    def box(self, slot: int, box: Box) -> None:
        left, top, right, bottom = box
        self.outline(slot, [(left, top), (right, top), (right, bottom), (left, bottom)])

    def number(self, slot: int, point: Point, number: int) -> None:
        place = self._place(slot, point, inset=12)
        self._pen.circle(place, 11, "white", "black", 2)
        self._pen.text(place, str(number), "black", face(15), anchor="mm")


def _fit(picture: Array, side: int) -> Image.Image:
    height, width = picture.shape[:2]
    scale = side / max(height, width)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return Image.fromarray(picture).resize(size, Image.Resampling.LANCZOS).convert("RGB")


def thumbnail(picture: Array) -> Image.Image:
    return ImageOps.pad(_fit(picture, THUMBNAIL), (THUMBNAIL, THUMBNAIL), color="white")


def match_plate(match: Match, plaintiff: Array, accused: Array) -> Image.Image:
    strip = Strip([plaintiff, accused, _overlaid(match, plaintiff, accused)])
    strip.outline(0, match.plaintiff_region)
    strip.outline(1, match.defendant_region)
    for number, ends in enumerate(_well_spaced(match.links), start=1):
        for slot, point in enumerate(ends):
            strip.number(slot, point, number)
    return strip.image


def marked_plate(pair: MarkedPair, plaintiff: Array, accused: Array) -> Image.Image:
    strip = Strip([plaintiff, accused], side=LARGE_PANEL)
    marks = [(slot, mark) for slot, side in enumerate((pair.plaintiff, pair.accused)) for mark in side]
    for slot, mark in marks:
        strip.box(slot, mark.box)
    for slot, mark in marks:
        strip.number(slot, mark.box[:2], pair.number(mark))
    return strip.image


def jury_plate(*pictures: Array, names: Sequence[str], foot: str) -> Image.Image:
    """A pair as it is, with no mark and no score."""
    strip = Strip(pictures, side=LARGE_PANEL).image
    page = ImageOps.expand(strip, (GAP, GAP, GAP, 150), "white")
    centres = [GAP + LARGE_PANEL // 2 + slot * (LARGE_PANEL + GAP) for slot in range(2)]
    lines = [(x, 2 * GAP + strip.height, name, 70) for x, name in zip(centres, names, strict=True)]
    for x, y, text, width in [*lines, (page.width // 2, page.height - 52, foot, 130)]:
        wrapped = textwrap.fill(printable(text), width, max_lines=2, placeholder="…")
        ImageDraw.Draw(page).text((x, y - 14), wrapped, "black", face(20), anchor="ma", align="center")
    return page


def face(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font("SourceSans3-Semibold"), size, layout_engine=ImageFont.Layout.BASIC)


def _well_spaced(links: Sequence[tuple[Point, Point]]) -> list[tuple[Point, Point]]:
    kept: list[tuple[Point, Point]] = []
    for link in links:
        if all(np.linalg.norm(np.subtract(link, other), axis=1).min() > 0.09 for other in kept):
            kept.append(link)
    return kept[:9]


def _overlaid(match: Match, plaintiff: Array, accused: Array) -> Array:
    """The accused image, aligned to the plaintiff's work, in alternate squares of a chequerboard."""
    ground, other = np.asarray(_fit(plaintiff, PANEL)), np.asarray(_fit(accused, 2 * PANEL))
    size = ground.shape[1::-1]
    matrix = np.diag([*other.shape[1::-1], 1]) @ np.array(match.transform) @ np.diag([1 / size[0], 1 / size[1], 1])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpPerspective(other, matrix, size, flags=flags, borderValue=(255, 255, 255))
    rows, columns = np.indices(ground.shape[:2]) // (PANEL // 8)
    faded = (ground * 0.6 + 102).astype(np.uint8)
    return np.where(((rows + columns) % 2 == 1)[..., None], aligned, faded)


def saliency_plate(explanation: Explanation, picture: Array) -> Image.Image:
    """The image, its saliency, and its feature maps at the shallowest, middle and deepest taps."""
    maps = explanation.feature_maps
    grids = [explanation.saliency, maps[0], maps[len(maps) // 2], maps[-1]]
    return Strip([picture, *(_lit(picture, grid) for grid in grids)], side=288).image


def _lit(picture: Array, grid: Grid) -> Array:
    """Bright where the grid is high, and dark where it is zero or less."""
    grey = np.asarray(ImageOps.autocontrast(_fit(picture, 288).convert("L")), np.float32)
    values = np.array(grid, np.float32).clip(0)
    heat = cv2.resize(values / max(float(values.max()), 1e-9), grey.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    blended: Array = (0.62 * colours + 0.38 * grey[..., None]).astype(np.uint8)
    return blended
