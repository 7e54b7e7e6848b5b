"""Lays a picture that has transparency on a ground against which its ink shows."""

import numpy as np
from PIL import Image

from likeness._support.arrays import Array
from likeness.method.media import MediaSpec


def on_ground(image: Image.Image, spec: MediaSpec) -> Image.Image:
    """An RGB image, from one in RGB or RGBA."""
    if image.mode == "RGB":
        return image
    return Image.composite(image.convert("RGB"), Image.new("RGB", image.size, _ground(image, spec)), image)


def _ground(image: Image.Image, spec: MediaSpec) -> str:
    """White, unless it would hide the ink. Then black, or grey if there is dark ink as well as light."""
    if image.getchannel("A").getextrema()[0] == 255:
        return "white"
    small = image.convert("LA").convert("La").reduce(-(-max(image.size) // spec.ground_side))
    over_black, alpha = (np.asarray(band, np.float32) for band in small.split())
    on_black, on_white = _edges(over_black), _edges(over_black + 255 - alpha)
    if not _is_hidden(on_white, on_black, alpha, spec):
        return "white"
    return "grey" if _is_hidden(on_black, on_white, alpha, spec) else "black"


def _edges(grey: Array) -> Array:
    across, down = np.diff(grey, axis=1, append=grey[:, -1:]), np.diff(grey, axis=0, append=grey[-1:])
    return np.asarray(np.abs(across) + np.abs(down))


def _is_hidden(edges: Array, on_opposite: Array, alpha: Array, spec: MediaSpec) -> bool:
    """Whether a ground hides much of the ink, given the picture's edges on it and on the opposite ground.

    Each connected shape is judged whole, so that a dark figure with a white border still counts as showing on white.
    """
    strength = np.maximum(edges, on_opposite)
    hidden = strength * (on_opposite > spec.hidden_contrast * edges)
    allowed = spec.hidden_ink_share * strength.sum()
    if hidden.sum() <= allowed:
        return False
    import cv2  # Slow to import, and dark ink never gets this far.

    ink = (alpha > spec.ink_opacity * alpha.max()).astype(np.uint8)
    shapes = cv2.connectedComponents(cv2.dilate(ink, np.ones((3, 3), np.uint8)))[1].ravel().astype(int)
    hidden_of_shape, all_of_shape = np.bincount(shapes, hidden.ravel()), np.bincount(shapes, strength.ravel())
    return bool(hidden_of_shape[hidden_of_shape > spec.hidden_shape_share * all_of_shape].sum() > allowed)
