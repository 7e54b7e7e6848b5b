"""Makes a film's frame look as a player shows it: deinterlaced, in sRGB, with square pixels and upright."""

import math
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from av.sidedata.sidedata import Type
from av.video.reformatter import Colorspace
from PIL import Image, ImageOps

from likeness._support.arrays import Array
from likeness.evidence.media.colour import Encoding, encoded_to_srgb
from likeness.evidence.media.ground import on_ground
from likeness.evidence.media.raster import Raster, pixel_shape_of
from likeness.method.media import MediaSpec

_UNSPECIFIED = 2


def preview(frame: av.VideoFrame, spec: MediaSpec) -> Array:
    side, layout = spec.preview_side, "rgba" if _has_alpha(frame) else "rgb24"
    small = frame.to_ndarray(width=side, height=side, format=layout, interpolation="AREA")
    return small if layout == "rgb24" else np.asarray(on_ground(Image.fromarray(small), spec))


def as_shown(
    frame: av.VideoFrame, neighbours: tuple[av.VideoFrame, av.VideoFrame] | None, pixel_shape: float, spec: MediaSpec
) -> Raster:
    """An interlaced frame comes with its `neighbours`, the frames before and after it."""
    image = _in_srgb(_deinterlaced(frame, *neighbours) if neighbours else frame, spec)
    image = image.resize((max(1, round(image.width * pixel_shape_of(1, pixel_shape, spec))), image.height))
    matrix = frame.side_data.get(Type.DISPLAYMATRIX)
    return Raster(image if matrix is None else _upright(image, np.frombuffer(bytes(matrix), np.int32)))


def _has_alpha(frame: av.VideoFrame) -> bool:
    return frame.format.has_palette or any(component.is_alpha for component in frame.format.components)


def _deinterlaced(frame: av.VideoFrame, before: av.VideoFrame, after: av.VideoFrame) -> av.VideoFrame:
    graph = Graph()
    graph.threads = 1
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 25))
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    for one in (before, frame, after):
        alike = (one.width, one.height, one.format.name) == (frame.width, frame.height, frame.format.name)
        graph.vpush(one if alike else frame)
    graph.vpull()
    progressive: av.VideoFrame = graph.vpull()
    return progressive


def _in_srgb(frame: av.VideoFrame, spec: MediaSpec) -> Image.Image:
    encoding = Encoding.from_code_points(frame.color_primaries, frame.color_trc)
    layout = (("rgb24", "rgba"), ("rgb48le", "rgba64le"))[encoding is not None][_has_alpha(frame)]
    is_unlabelled_hd = frame.colorspace == _UNSPECIFIED and frame.height >= spec.high_definition_lines
    samples = frame.to_ndarray(format=layout, src_colorspace=Colorspace.ITU709 if is_unlabelled_hd else None)
    return encoded_to_srgb(samples, encoding, spec) if encoding else Image.fromarray(samples)


def _upright(image: Image.Image, matrix: Array) -> Image.Image:
    """The display matrix takes the point (x, y) to (ax + cy, bx + dy)."""
    a, b, _, c, d = matrix[:5].tolist()
    if a * d < b * c:
        image, a, b = ImageOps.mirror(image), -a, -b
    return image.rotate(-round(math.degrees(math.atan2(b, a))), Image.Resampling.BICUBIC, expand=True)
