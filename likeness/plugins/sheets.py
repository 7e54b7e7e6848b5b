"""The labelled sheet that shows what each stage of an extraction did."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from likeness._support import software
from likeness._support.arrays import Array, pixel_change
from likeness.diffusion import sampling
from likeness.diffusion.model import Model
from likeness.diffusion.prompts import Wording
from likeness.plugins.extraction import Extracted

_SHOWN = 8
_CELL = 192
_GAP = 6


def _sheet(rows: dict[str, Sequence[Array]]) -> bytes:
    """A PNG with a row of pictures after each label."""
    step, columns = _CELL + _GAP, max(map(len, rows.values()))
    page = Image.new("RGB", (step * (columns + 1), step * len(rows)), "white")
    font = ImageFont.truetype(software.templates() / "fonts" / "SourceSans3-Regular.ttf", 26)
    for row, (label, pictures) in enumerate(rows.items()):
        lines = textwrap.fill(label, 14, max_lines=5, placeholder="…")
        ImageDraw.Draw(page).text((_GAP, (row + 0.5) * step), lines, "black", font, anchor="lm")
        for column, picture in enumerate(pictures, start=1):
            page.paste(Image.fromarray(picture).resize((_CELL, _CELL)), (column * step, row * step))
    return sampling.png(page)


@dataclass(frozen=True)
class StageSheet:
    sheet: bytes
    """A PNG: the concept's prompts and then others, before and after each stage."""
    target_change: float
    other_change: float


def picture_stages(model: Model, extracted: Extracted, seed: int = 0) -> StageSheet:
    """Draw the concept's prompts and other prompts, before an extraction and after each of its stages.

    Args:
        model: The model that the concept was extracted from.
        extracted: The result of `extract_plugin`.
        seed: The seed of the first image.

    Returns:
        A labelled PNG sheet, and the mean pixel change of the concept's images and the others after the last stage.

    Raises:
        IntakeError: The plug-in's layers are not the model's, a prompt is too long, or an image is blank.
        SetupError: The device ran out of memory.
    """
    (part,) = extracted.plugin.card.parts
    wording, half = Wording(part.concept), _SHOWN // 2
    names = [*part.concept.surrounding[: half - 1], None]
    others = [
        wording.prompt(wording.contents[at % len(wording.contents)], names[at % len(names)]) for at in range(half)
    ]
    asked = [*sampling.requests(wording.named, half, seed), *sampling.requests(others, half, seed)]
    stages = {"Untouched": None} | {f"After {name}": lora for name, lora in extracted.stages.items()}
    rows: dict[str, Sequence[Array]] = {
        label: [*sampling.pictures(model, asked, "Drawing the stages", lora)] for label, lora in stages.items()
    }
    before, *_, after = rows.values()
    target, other = (pixel_change(before[side], after[side]) for side in (slice(half), slice(half, None)))
    return StageSheet(_sheet(rows), target, other)
