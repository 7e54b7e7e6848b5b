"""Every picture in a file: a still image, the pages of a document, or a frame from each shot of a film."""

from collections.abc import Generator, Iterator
from contextlib import closing

from PIL import Image

from likeness.findings.basis import Region
from likeness.intake import films, pages
from likeness.intake.decode import Decoded, NotAnImageError, explaining_faults, open_image, prepared


def pictures_in(data: bytes, region: Region | None = None) -> Iterator[tuple[str | None, Decoded]]:
    """Each with its locator, which a still image lacks. The format is told by the content."""
    with explaining_faults(), closing(_images(data)) as images:
        for locator, image in images:
            yield locator, prepared(image, region)


def _images(data: bytes) -> Generator[tuple[str | None, Image.Image], None, None]:
    try:
        image = open_image(data)
    except NotAnImageError:
        yield from pages.pdf_pages(data) if pages.is_pdf(data) else films.sampled(films.film_frames(data))
        return
    # A phone's JPEG or HEIC may claim more frames, which are previews or depth maps.
    if image.format in ("MPO", "HEIF") or not getattr(image, "is_animated", False):
        yield None, image
    elif image.format == "TIFF":
        yield from pages.tiff_pages(data)
    else:
        yield from films.sampled(films.animation_frames(image))
