"""Decodes the frames of a film. Import it late: PyAV is slow to import, and most cases have no film."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, dropwhile, pairwise
from typing import Any

import av
from av.container import InputContainer

from likeness.evidence.media.errors import (
    MAX_PIXELS,
    NotAnalysedError,
    NotAnImageError,
    UnreadableError,
    damaged,
    require_few_pixels,
)
from likeness.evidence.media.film_display import as_shown, preview
from likeness.evidence.media.raster import Located
from likeness.evidence.media.shots import Frame, require_short, sampled
from likeness.method.media import MediaSpec
from likeness.records.codes import NotAnalysed

# Playlists and other formats that name further files or addresses are left out, so that nothing else is ever opened.
_NOTHING_ELSE = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,ogg,flv,asf,mxf", "protocol_whitelist": "none"}
_CAPTURES = ("mpeg", "mpegts")
"""Broadcast and DVD streams. They state no length, may start and stop at any byte, and may reset their clock."""
_CLOCK_RESET_SECONDS = 3600
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
"""FFmpeg's own decoders drop the transparency of WebM."""
_INTERLACED_FIELD_ORDERS = (2, 3, 4, 5)


def film_rasters(data: bytes, spec: MediaSpec) -> Iterator[Located]:
    try:
        container = av.open(io.BytesIO(data), "r", options=_NOTHING_ELSE)
    except (av.FFmpegError, OSError) as error:
        raise NotAnImageError from error
    with container:
        try:
            yield from sampled(_frames(container, _video_track(container), spec), spec)
        except av.FFmpegError as error:
            raise damaged(error.strerror) from error


def _video_track(container: InputContainer) -> av.VideoStream:
    streams = [one for one in container.streams.video if not one.disposition & av.stream.Disposition.attached_pic]
    if container.metadata.get("major_brand", "").strip() == "crx":
        raise NotAnalysedError(NotAnalysed.CR3_RAW)
    if not streams:
        raise NotAnImageError
    if len(streams) > 1:
        raise UnreadableError("has more than one video track", "Supply each as a file of its own")
    if streams[0].codec_context is None:
        raise UnreadableError("is in a video format that is not read", "Convert it to H.264 or FFV1")
    require_few_pixels(streams[0].codec_context.width, streams[0].codec_context.height)
    return streams[0]


def _frames(container: InputContainer, stream: av.VideoStream, spec: MediaSpec) -> Iterator[Frame]:
    is_capture = container.format.name in _CAPTURES
    frames = _captured_film(container, stream) if is_capture else _whole_film(container, stream)
    pixel_shape, interval = float(stream.sample_aspect_ratio or 1), 1 / float(stream.guessed_rate or 25)
    has_fields = stream.codec_context.field_order in _INTERLACED_FIELD_ORDERS
    start, seconds = (container.start_time or 0) / 1e6, -interval
    for before, frame, after in _with_neighbours(frames):
        stamp = seconds + interval if frame.pts is None else float(frame.pts * (stream.time_base or 0)) - start
        if is_capture and not -interval < stamp - seconds < _CLOCK_RESET_SECONDS:
            start, stamp = start + stamp - (seconds + interval), seconds + interval
        seconds = stamp
        neighbours = (before, after) if has_fields or frame.interlaced_frame else None
        raster = partial(as_shown, frame, neighbours, pixel_shape, spec)
        yield Frame(max(0.0, seconds), preview(frame, spec), raster, spec)


def _decoder(stream: av.VideoStream, *, strict: bool) -> av.VideoCodecContext:
    """Unless it is `strict`, it paints over damage, and marks the frame as corrupt."""
    decoder = stream.codec_context
    if decoder.name in _ALPHA_DECODERS and "alpha_mode" in map(str.lower, stream.metadata):
        decoder = av.Codec(_ALPHA_DECODERS[decoder.name], "r").create("video")
    decoder.options = {"max_pixels": str(MAX_PIXELS), "err_detect": "explode" if strict else "0"}
    return decoder


def _to_declared_end(container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet[Any]]:
    """The video's packets. A film that is shorter than its header says is refused."""
    declared, ending, count = (container.duration or 0) / 1e6, 0.0, 0
    require_short(declared)
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:  # The sound counts too, since it may outlast the picture.
            ending = max(ending, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream:
            count += bool(packet.size)
            yield packet
    if max(ending, count / float(stream.guessed_rate or 25)) < declared - max(1, 0.02 * declared):
        raise UnreadableError(f"ends early, after {ending:.0f} of its {declared:.0f} seconds")


def _whole_film(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    decoder = _decoder(stream, strict=True)
    for packet in _to_declared_end(container, stream):
        yield from decoder.decode(packet)


def _captured_film(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """The complete frames of a stream that may be cut at both ends. Damage between the ends is refused."""
    # When strict, the H.264 decoder fails on a sound frame that mentions one from before the capture began.
    decoder = _decoder(stream, strict=stream.codec_context.name != "h264")
    packets = dropwhile(lambda one: not one.is_keyframe, (one for one in container.demux(stream) if one.size))
    for packet, following in pairwise(chain(packets, [None])):
        if following is None:
            with suppress(av.InvalidDataError):
                yield from (frame for frame in decoder.decode(packet) if not frame.is_corrupt)
            yield from (frame for frame in decoder.decode(None) if not frame.is_corrupt)
            return
        for frame in decoder.decode(packet):
            if frame.is_corrupt:
                raise damaged("a frame is incomplete")
            yield frame


def _with_neighbours(frames: Iterator[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, av.VideoFrame, av.VideoFrame]]:
    """Each frame between the one before and the one after. At either end, it is its own neighbour."""
    before = frame = next(frames, None)
    for after in chain(frames, [None]):
        if before and frame:
            yield before, frame, after or frame
        before, frame = frame, after
