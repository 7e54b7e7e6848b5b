"""Decides whether two aligned pictures are one picture, or only share a background, a frame or a layout."""

import cv2
import numpy as np

from likeness._support.arrays import Array
from likeness.method.sets import SamePictureSpec


def same_picture(first: Array, second: Array, transform: Array, spec: SamePictureSpec) -> bool:
    """Whether two RGB pictures differ, where they overlap, by no more than a figure that has moved.

    `transform` takes positions in the first to the second, as fractions of their widths and heights.
    """
    first, second, inside = _aligned(first, second, transform, spec)
    covered = _squares(inside.astype(np.float32), spec) > 0.99
    if covered.sum() < 16:
        return False
    greys = [cv2.transform(picture, np.full((1, 3), 1 / 3)) for picture in (first, second)]
    (ax, ay), (bx, by) = (_slopes(grey, inside) for grey in greys)
    ours, theirs = _squares(ax * ax + ay * ay, spec), _squares(bx * bx + by * by, spec)
    # The sign is dropped, because recolouring may turn a light shape on dark into a dark one on light.
    correlation = _squares(np.abs(cv2.blur(ax * bx + ay * by, (5, 5))), spec) / np.sqrt((ours + 0.05) * (theirs + 0.05))
    strongest = np.maximum(ours, theirs)
    # A pale picture is judged by its own strongest edges.
    edged = strongest > min(spec.faintest_edge**2, np.quantile(strongest, 0.9) / 2 + 0.05)
    redrawn = edged & (correlation < spec.changed_below)
    if redrawn.sum() >= spec.most_changed * edged.sum():
        return False
    nearby = cv2.boxFilter(redrawn.astype(np.float32), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    background = covered & (nearby == 0)
    difference = _difference(first, second, background, spec)
    usual = np.quantile(difference[edged], 0.75)
    changed = (redrawn & (nearby >= spec.smallest_change)) | (
        covered & (difference > max(spec.least_recolouring, 8 * usual))
    )
    if not changed.any():
        return True
    # A template repeats its background exactly. Film exposes it anew for each frame, so there a pose may change too.
    filmed = (
        background.any()
        and (strongest[background] < spec.faintest_grain**2).mean() <= spec.most_blank
        and spec.flicker[0] <= np.median(difference[background]) <= spec.flicker[1]
        and (correlation[edged] >= spec.sharp_agreement).mean() >= spec.least_sharp
        and _same_colours(first, second, changed, spec)
    )
    return bool(filmed) or _only_moved(greys[0], greys[1], changed, spec)


def _difference(first: Array, second: Array, background: Array, spec: SamePictureSpec) -> Array:
    """For each square, how far the colours differ after the one change of colours that best fits the background."""
    means = _squares(first, spec)[background], _squares(second, spec)[background]

    def left_over(source: Array, target: Array, inputs: Array, outputs: Array) -> Array:
        fit = np.linalg.lstsq(np.column_stack([inputs, np.ones(len(inputs))]), outputs, rcond=1e-4)[0]
        return _squares(cv2.transform(cv2.absdiff(cv2.transform(source, fit.T), target), np.full((1, 3), 1 / 3)), spec)

    # Only one direction fits where one picture is a grey copy of the other.
    both = left_over(first, second, *means), left_over(second, first, *means[::-1])
    return min(both, key=lambda difference: float(difference.mean()))


def _same_colours(first: Array, second: Array, changed: Array, spec: SamePictureSpec) -> bool:
    pixels = changed.repeat(spec.square, axis=0).repeat(spec.square, axis=1)
    ours, theirs = (np.sort(cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)[pixels], axis=0) for picture in (first, second))
    return bool((np.abs(ours - theirs).mean(axis=0) <= spec.same_colours).all())


def _only_moved(first: Array, second: Array, changed: Array, spec: SamePictureSpec) -> bool:
    """Whether each changed area shows, in one of the grey pictures, something that the other has elsewhere."""
    ours, theirs = (np.dstack(_slopes(grey, np.ones_like(grey))) for grey in (first, second))
    widened = cv2.dilate(changed.astype(np.uint8), np.ones((3, 3), np.uint8))
    count, areas = cv2.connectedComponents(widened)
    depth = cv2.distanceTransform(widened, cv2.DIST_C, 3)
    for area in range(1, count):
        # Squares at the rim have background around them, which does not move with the figure.
        inner = (areas == area) & (depth >= min(3, depth[areas == area].max()))
        places = np.argwhere(inner) * spec.square
        tried = places[:: 1 + len(places) // spec.squares_tried].tolist()
        forward = [move for place in tried for move in _move(ours, theirs, place, spec)]
        backward = [-move for place in tried for move in _move(theirs, ours, place, spec)]
        # Parts that are found again by chance do not move together.
        moves = np.reshape(forward + backward, (-1, 2))
        together = (np.abs(moves[:, None] - moves).max(axis=2) <= spec.square / 2).sum(axis=1).max(initial=0)
        if together < max(spec.fewest_moved, spec.least_moved * len(tried)):
            return False
    return True


def _aligned(first: Array, second: Array, transform: Array, spec: SamePictureSpec) -> tuple[Array, Array, Array]:
    """Both pictures on one grid over the first, no finer than either, and a mask of where they overlap."""
    area = first[..., 0].size
    pixels = min(spec.side**2, area, second[..., 0].size * abs(np.linalg.det(transform / transform[2, 2])))
    height, width = (
        max(1, round(side * np.sqrt(pixels / area) / spec.square)) * spec.square for side in first.shape[:2]
    )
    zoom = np.linalg.norm(transform[:2, :2] / transform[2, 2], axis=1)
    size = np.maximum(1, np.round(np.array([width, height]) / zoom)).astype(int).tolist()
    first = cv2.resize(first, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    second = cv2.resize(second, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    matrix = np.linalg.inv(_to_fractions(*size)) @ transform @ _to_fractions(width, height)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    inside = cv2.warpPerspective(np.ones(second.shape[:2], np.uint8), matrix, (width, height), flags=flags)
    second = cv2.warpPerspective(second, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    first, second = (cv2.GaussianBlur(picture, (0, 0), 1.2) for picture in (first, second))
    return first, second, cv2.erode(inside, np.ones((9, 9), np.uint8))


def _to_fractions(width: int, height: int) -> Array:
    return np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])


def _slopes(picture: Array, inside: Array) -> list[Array]:
    return [cv2.Sobel(picture, cv2.CV_32F, across, 1 - across, scale=1 / 8) * inside for across in (1, 0)]


def _squares(values: Array, spec: SamePictureSpec) -> Array:
    return cv2.resize(values, None, fx=1 / spec.square, fy=1 / spec.square, interpolation=cv2.INTER_AREA)


def _move(source: Array, target: Array, place: list[int], spec: SamePictureSpec) -> list[Array]:
    """How far the square at this place, with those around it, has moved in the target. Empty if it is not found."""
    top, left = place
    window = np.s_[
        max(0, top - spec.square) : top + 2 * spec.square, max(0, left - spec.square) : left + 2 * spec.square
    ]
    patch = source[window]
    # A plain patch or a straight edge is found in any picture.
    if np.linalg.eigvalsh(np.cov(patch.reshape(-1, 2).T))[0] < 1:
        return []
    fits, start = cv2.matchTemplate(target, patch, cv2.TM_CCORR_NORMED), (window[0].start, window[1].start)
    if fits[start] >= spec.changed_below or fits.max() < spec.found_again:
        return []
    return [np.subtract(np.unravel_index(fits.argmax(), fits.shape), start)]
