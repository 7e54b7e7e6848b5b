"""Decides whether two aligned pictures are one picture, or only share a background, a frame or a layout."""

import cv2
import numpy as np

from likeness.cache import Array

SIDE = 256
"""The side, in pixels, of a square with the area at which the pictures are compared."""
SQUARE = 8
"""The side, in pixels, of the squares that are compared one by one."""
FAINTEST_EDGE = 3.0
"""The slope, in grey levels for each pixel, below which a square counts as plain."""
CHANGED_BELOW = 0.5
"""A square has changed if the correlation of its edges in the two pictures is below this."""
SMALLEST_CHANGE = 4
"""The fewest changed squares, in a block of nine, that are not put down to noise."""
LEAST_RECOLOURING = 10.0
"""The difference of colour, in levels of 255, that changes a square of two pictures that otherwise agree closely."""
MOST_CHANGED = 0.5
"""The largest share of the squares with edges that a moving figure may change."""
FOUND_AGAIN = 0.75
"""The correlation at which the surroundings of a changed square count as found in the other picture."""
LEAST_MOVED = 0.3
"""The least share of the squares of each changed area that must move together for the change to be a movement."""
FEWEST_MOVED = 4
"""The fewest squares that must move together, however small the changed area."""
FLICKER = (2.0, 12.0)
"""The range of the median difference, in levels of 255, between two exposures of one background."""
FAINTEST_GRAIN, MOST_BLANK = 0.15, 0.1
"""A filmed background has less than this slope in at most this share of its squares."""
SHARP_AGREEMENT, LEAST_SHARP = 0.9, 0.3
"""Two exposures of one background have this correlation in at least this share of the squares with edges."""
SAME_COLOURS = (30.0, 5.0, 5.0)
"""The most that a figure's mix of colours differs between two poses: in luma, and in each channel of chroma."""
_SQUARES_TRIED = 16


def same_picture(first: Array, second: Array, transform: Array) -> bool:
    """Whether two RGB pictures differ, where they overlap, by no more than a figure that has moved.

    `transform` takes positions in the first to the second, as fractions of their widths and heights.
    """
    first, second, inside = _aligned(first, second, transform)
    covered = _squares(inside.astype(np.float32)) > 0.99
    if covered.sum() < 16:
        return False
    greys = [cv2.transform(picture, np.full((1, 3), 1 / 3)) for picture in (first, second)]
    (ax, ay), (bx, by) = (_slopes(grey, inside) for grey in greys)
    ours, theirs = _squares(ax * ax + ay * ay), _squares(bx * bx + by * by)
    # The sign is dropped, because recolouring may turn a light shape on dark into a dark one on light.
    correlation = _squares(np.abs(cv2.blur(ax * bx + ay * by, (5, 5)))) / np.sqrt((ours + 0.05) * (theirs + 0.05))
    strongest = np.maximum(ours, theirs)
    # A pale picture is judged by its own strongest edges.
    edged = strongest > min(FAINTEST_EDGE**2, np.quantile(strongest, 0.9) / 2 + 0.05)
    redrawn = edged & (correlation < CHANGED_BELOW)
    if redrawn.sum() >= MOST_CHANGED * edged.sum():
        return False
    nearby = cv2.boxFilter(redrawn.astype(np.float32), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    background = covered & (nearby == 0)
    difference = _difference(first, second, background)
    usual = np.quantile(difference[edged], 0.75)
    changed = (redrawn & (nearby >= SMALLEST_CHANGE)) | (covered & (difference > max(LEAST_RECOLOURING, 8 * usual)))
    if not changed.any():
        return True
    # A template repeats its background exactly. Film exposes it anew for each frame, so there a pose may change too.
    filmed = (
        background.any()
        and (strongest[background] < FAINTEST_GRAIN**2).mean() <= MOST_BLANK
        and FLICKER[0] <= np.median(difference[background]) <= FLICKER[1]
        and (correlation[edged] >= SHARP_AGREEMENT).mean() >= LEAST_SHARP
        and _same_colours(first, second, changed)
    )
    return bool(filmed) or _only_moved(greys[0], greys[1], changed)


def _difference(first: Array, second: Array, background: Array) -> Array:
    """For each square, how far the colours differ after the one change of colours that best fits the background."""
    means = _squares(first)[background], _squares(second)[background]

    def left_over(source: Array, target: Array, inputs: Array, outputs: Array) -> Array:
        fit = np.linalg.lstsq(np.column_stack([inputs, np.ones(len(inputs))]), outputs, rcond=1e-4)[0]
        return _squares(cv2.transform(cv2.absdiff(cv2.transform(source, fit.T), target), np.full((1, 3), 1 / 3)))

    # Only one direction fits where one picture is a grey copy of the other.
    both = left_over(first, second, *means), left_over(second, first, *means[::-1])
    return min(both, key=lambda difference: float(difference.mean()))


def _same_colours(first: Array, second: Array, changed: Array) -> bool:
    pixels = changed.repeat(SQUARE, axis=0).repeat(SQUARE, axis=1)
    ours, theirs = (np.sort(cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb)[pixels], axis=0) for picture in (first, second))
    return bool((np.abs(ours - theirs).mean(axis=0) <= SAME_COLOURS).all())


def _only_moved(first: Array, second: Array, changed: Array) -> bool:
    """Whether each changed area shows, in one of the grey pictures, something that the other has elsewhere."""
    ours, theirs = (np.dstack(_slopes(grey, np.ones_like(grey))) for grey in (first, second))
    widened = cv2.dilate(changed.astype(np.uint8), np.ones((3, 3), np.uint8))
    count, areas = cv2.connectedComponents(widened)
    depth = cv2.distanceTransform(widened, cv2.DIST_C, 3)
    for area in range(1, count):
        # Squares at the rim have background around them, which does not move with the figure.
        inner = (areas == area) & (depth >= min(3, depth[areas == area].max()))
        places = np.argwhere(inner) * SQUARE
        tried = places[:: 1 + len(places) // _SQUARES_TRIED].tolist()
        forward = [move for place in tried for move in _move(ours, theirs, *place)]
        backward = [-move for place in tried for move in _move(theirs, ours, *place)]
        # Parts that are found again by chance do not move together.
        moves = np.reshape(forward + backward, (-1, 2))
        together = (np.abs(moves[:, None] - moves).max(axis=2) <= SQUARE / 2).sum(axis=1).max(initial=0)
        if together < max(FEWEST_MOVED, LEAST_MOVED * len(tried)):
            return False
    return True


def _aligned(first: Array, second: Array, transform: Array) -> tuple[Array, Array, Array]:
    """Both pictures on one grid over the first, no finer than either, and a mask of where they overlap."""
    area = first[..., 0].size
    pixels = min(SIDE**2, area, second[..., 0].size * abs(np.linalg.det(transform / transform[2, 2])))
    height, width = (max(1, round(side * np.sqrt(pixels / area) / SQUARE)) * SQUARE for side in first.shape[:2])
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


def _squares(values: Array) -> Array:
    return cv2.resize(values, None, fx=1 / SQUARE, fy=1 / SQUARE, interpolation=cv2.INTER_AREA)


def _move(source: Array, target: Array, top: int, left: int) -> list[Array]:
    """How far the square at this place, with those around it, has moved in the target. Empty if it is not found."""
    window = np.s_[max(0, top - SQUARE) : top + 2 * SQUARE, max(0, left - SQUARE) : left + 2 * SQUARE]
    patch = source[window]
    # A plain patch or a straight edge is found in any picture.
    if np.linalg.eigvalsh(np.cov(patch.reshape(-1, 2).T))[0] < 1:
        return []
    fits, start = cv2.matchTemplate(target, patch, cv2.TM_CCORR_NORMED), (window[0].start, window[1].start)
    if fits[start] >= CHANGED_BELOW or fits.max() < FOUND_AGAIN:
        return []
    return [np.subtract(np.unravel_index(fits.argmax(), fits.shape), start)]
