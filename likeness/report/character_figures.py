"""Names the figures of a character's pages, and queues their drawing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from likeness.records.characters import ShownFigure
from likeness.report import character_plates as plates
from likeness.report.character_summary import CLOSE_UPS, CharacterSummary, Pair

Queue = Callable[..., str]
"""Takes a kind of figure, a function that draws it, and the pictures that it needs. Returns the figure's path."""

_FOLDER = "figures/characters"


@dataclass
class Chart:
    """One accused set's column of the chart."""

    whole: str
    parts: list[str]
    least_like: str
    pairs: list[tuple[Pair, str]]


@dataclass
class CharacterFigures:
    outlined: dict[str, str] = field(default_factory=dict)
    """Each of the plaintiff's pictures that was examined, by its reference."""
    plaintiff_whole: str | None = None
    context_whole: str | None = None
    plaintiff_parts: list[str] = field(default_factory=list)
    context_parts: list[str] = field(default_factory=list)
    charts: dict[str, Chart] = field(default_factory=dict)


def queue_character(character: CharacterSummary, queue: Queue) -> CharacterFigures:
    record, figures, parts = character.record, CharacterFigures(), range(len(character.record.parts))

    def row(shown: Sequence[ShownFigure], part: int, slots: int = CLOSE_UPS) -> str:
        places = [(figure.part_boxes[part], figure.parts_found[part]) for figure in shown]
        return queue(f"{_FOLDER}/part", partial(plates.close_ups, places, slots), *(one.ref for one in shown))

    def whole(shown: Sequence[ShownFigure], slots: int = CLOSE_UPS) -> str:
        return queue(f"{_FOLDER}/whole", partial(plates.portraits, shown, slots), *(one.ref for one in shown))

    def plate(pair: Pair) -> tuple[Pair, str]:
        return pair, queue(f"{_FOLDER}/pair", partial(plates.pair_plate, pair), pair.plaintiff.ref, pair.accused.ref)

    for figure in (*record.learned, *record.set_aside):
        figures.outlined[figure.ref] = queue(f"{_FOLDER}/learned", partial(plates.outlined, figure), figure.ref)
    figures.plaintiff_whole = whole(character.typical) if character.charted else None
    figures.context_whole = whole(record.nearest_in_context, 1) if record.nearest_in_context else None
    figures.plaintiff_parts = [row(character.examples_of(part), part) for part in parts]
    figures.context_parts = [row(record.nearest_in_context, part, 1) for part in parts if record.nearest_in_context]
    for one in character.charted:
        unlike = partial(
            plates.close_ups, [(shown.least_like or shown.outline, True) for shown in one.shown], CLOSE_UPS
        )
        figures.charts[one.name] = Chart(
            whole=whole(one.shown),
            parts=[row(one.shown, part) for part in parts],
            least_like=queue(f"{_FOLDER}/unlike", unlike, *(shown.ref for shown in one.shown)),
            pairs=[*map(plate, character.pairs[one.name][:2])],
        )
    return figures


def queue_headline(pair: Pair, queue: Queue) -> tuple[Pair, str, str]:
    first, second = (
        queue(f"{_FOLDER}/figure", partial(plates.portrait, one), one.ref) for one in (pair.plaintiff, pair.accused)
    )
    return pair, first, second
