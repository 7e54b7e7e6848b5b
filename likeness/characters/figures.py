"""A figure in a picture, and its close-up. Embedded again at full size, it no longer depends on its size or scene."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from likeness._support.arrays import Array
from likeness.characters.patches import Patches, PatchReader, smoothed
from likeness.evidence.works import Work
from likeness.features import views
from likeness.method.characters import LocatingSpec
from likeness.records.basis import WHOLE, Box


@dataclass(frozen=True, eq=False)
class Figure:
    work: Work
    box: Box
    window: Box
    """The square of the picture that the close-up shows. It may reach past the picture's edges."""
    patches: Patches
    """Of the close-up."""


def close_ups(
    places: Sequence[tuple[Work, Box]], reader: PatchReader, spec: LocatingSpec, stage: str = ""
) -> list[Figure]:
    windows = [_window(work, box, spec) for work, box in places]
    read = reader.read([views.window(work, window) for (work, _), window in zip(places, windows, strict=True)], stage)
    return [Figure(*place, window, patches) for place, window, patches in zip(places, windows, read, strict=True)]


def _window(work: Work, box: Box, spec: LocatingSpec) -> Box:
    size, corners = np.array(work.size), np.reshape(box, (2, 2))
    side = max(spec.margin * (np.ptp(corners, axis=0) * size).max(), spec.min_window * size.max())
    left, top, right, bottom = (corners.mean(axis=0) + np.outer([-0.5, 0.5], side / size)).round(4).ravel().tolist()
    return left, top, right, bottom


def within(window: Box, box: Box) -> Box:
    """A box of a close-up, as a box of the picture."""
    corners = np.reshape(window, (2, 2))
    left, top, right, bottom = (corners[0] + np.reshape(box, (2, 2)) * np.ptp(corners, axis=0)).ravel().tolist()
    return left, top, right, bottom


def inside(box: Box, window: Box, patches: Patches) -> Array:
    """For each patch of a view of `window`, whether it touches `box`."""
    grid = math.isqrt(len(patches.codes))
    across, down = (np.linspace(window[axis], window[axis + 2], grid + 1) for axis in (0, 1))
    return np.outer((down[1:] > box[1]) & (down[:-1] < box[3]), (across[1:] > box[0]) & (across[:-1] < box[2])).ravel()


def boxes_around(response: Array, spec: LocatingSpec) -> list[Box]:
    """A box around each region in which the patches respond, the strongest first."""
    heat = smoothed(response, 0.5)
    labels, count = ndimage.label(heat > spec.box_level * heat.max())
    if not count:
        return [WHOLE]
    strengths, side = ndimage.sum(heat, labels, range(1, count + 1)), len(heat)
    boxes = [(x.start / side, y.start / side, x.stop / side, y.stop / side) for y, x in ndimage.find_objects(labels)]
    order = np.argsort(-strengths, kind="stable")[: spec.max_figures]
    return [boxes[at] for at in order if strengths[at] >= spec.min_strength * strengths.max()]


def pieces_of_row(work: Work, box: Box, spec: LocatingSpec) -> list[Box]:
    """Overlapping squares along a wide box, and none along any other."""
    left, top, right, bottom = box
    side = (bottom - top) * work.size[1] / work.size[0]
    if right - left < spec.row_aspect * side:
        return []
    starts = np.linspace(left, right - side, min(2 * spec.max_figures, round(1.5 * (right - left) / side))).tolist()
    return [(start, top, start + side, bottom) for start in starts]


def refined(figure: Figure, response: Array, spec: LocatingSpec) -> Figure:
    """With the box drawn again from the close-up's own response, on its finer grid."""
    left, top, right, bottom = np.clip(within(figure.window, boxes_around(response, spec)[0]), 0, 1).tolist()
    return replace(figure, box=(left, top, right, bottom)) if right > left and bottom > top else figure


def is_fragment(figure: Figure, picture: Patches, spec: LocatingSpec) -> bool:
    """Whether it is a small piece of something larger, such as another character's eye, or a design on a shirt."""
    on_figure = picture.on_figure.reshape(math.isqrt(len(picture.codes)), -1)
    box = inside(figure.box, WHOLE, picture).reshape(on_figure.shape)
    around = ndimage.binary_dilation(box, np.ones((3, 3))) & ~box
    is_small = on_figure[box].sum() < spec.fragment_share * on_figure.sum()
    return bool(is_small and on_figure[around].mean() > spec.fragment_surround)


def needs_closer_look(figure: Figure, spec: LocatingSpec) -> bool:
    closer = _window(figure.work, figure.box, spec)
    return closer[2] - closer[0] < spec.margin * spec.zoom_below * (figure.window[2] - figure.window[0])


def overlap(first: Box, second: Box) -> float:
    """The area that two boxes share, over the area that either covers."""
    shared = shared_area(first, second)
    return shared / max(area(first) + area(second) - shared, 1e-12)


def shared_area(first: Sequence[float], second: Sequence[float]) -> float:
    return area([*np.maximum(first[:2], second[:2]), *np.minimum(first[2:], second[2:])])


def area(box: Sequence[float]) -> float:
    return float(max(0, box[2] - box[0]) * max(0, box[3] - box[1]))
