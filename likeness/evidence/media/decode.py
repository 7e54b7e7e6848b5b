"""Decodes a file that holds one picture."""

from contextlib import closing

from likeness.evidence.media.pictures import pictures_in
from likeness.evidence.media.raster import Decoded
from likeness.method.media import DEFAULT_MEDIA, MediaSpec
from likeness.records.basis import Region


def decode(
    data: bytes, region: Region | None = None, longest: int | None = None, spec: MediaSpec = DEFAULT_MEDIA
) -> Decoded:
    """The file's first picture. The arguments and errors are those of `pictures_in`."""
    with closing(pictures_in(data, region, spec, longest)) as pictures:
        return next(pictures)[1]
