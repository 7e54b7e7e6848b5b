"""Every picture in a file: a still image, the pages of a document, or a frame from each shot of a film."""

import io
import tarfile
import zipfile
from collections.abc import Generator
from contextlib import closing, suppress

from likeness.evidence.media import pages, stills, tiffs
from likeness.evidence.media.errors import NotAnalysedError, explaining_faults
from likeness.evidence.media.pillow_settings import our_pillow_settings
from likeness.evidence.media.raster import Decoded, Located, prepared
from likeness.method.media import DEFAULT_MEDIA, MediaSpec
from likeness.records.basis import Region
from likeness.records.codes import NotAnalysed


def pictures_in(
    data: bytes, region: Region | None = None, spec: MediaSpec = DEFAULT_MEDIA, longest: int | None = None
) -> Generator[tuple[str | None, Decoded]]:
    """Decodes each picture as a viewer shows it. The format is told by the content.

    Args:
        data: The file's bytes.
        region: The part of each upright picture to keep.
        spec: The settings that decide which pixels are analysed.
        longest: The most pixels along a side. By default, the working side of `spec`.

    Yields:
        Each picture with its locator, such as `page 2`. A still image has none.

    Raises:
        NotAnImageError: The format is not one that is read.
        NotAnalysedError: The file holds pictures that cannot all be shown.
        UnreadableError: The file is damaged, locked or past a limit.
    """
    with closing(_rasters(data, spec)) as rasters:
        while True:
            with our_pillow_settings(), explaining_faults():  # Left before yielding to the caller's code.
                if (found := next(rasters, None)) is None:
                    return
                decoded = prepared(found[1], region, longest or spec.working_side, spec)
            yield found[0], decoded


def _rasters(data: bytes, spec: MediaSpec) -> Generator[Located]:
    if (image := stills.open_image(data)) is not None:
        yield from stills.image_rasters(image, data, spec)
    elif tiffs.is_tiff(data):
        yield from tiffs.tiff_rasters(data, spec)
    elif stills.is_heif(data):
        yield from stills.heif_rasters(data, spec)
    elif pages.is_pdf(data):
        yield from pages.pdf_rasters(data, spec)
    elif _is_archive(data):
        raise NotAnalysedError(NotAnalysed.ARCHIVE)
    else:
        from likeness.evidence.media.films import film_rasters

        yield from film_rasters(data, spec)


def _is_archive(data: bytes) -> bool:
    """FFmpeg would find a broadcast stream inside one, and read that alone."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return bool(archive.filelist)
    with suppress(tarfile.TarError), tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tape:
        return tape.next() is not None
    return False
