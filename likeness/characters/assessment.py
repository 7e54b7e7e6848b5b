"""One character against a case's sets: learned, calibrated on the context, decided, and made into its record."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from likeness.characters.character import Character
from likeness.characters.decision import Calibration, Measured, is_steady, least_part_fit
from likeness.characters.figures import overlap
from likeness.characters.finder import CharacterFinder, Sighting
from likeness.characters.parts import Placed
from likeness.characters.shared_parts import regraded
from likeness.evidence.characters import Asserted
from likeness.evidence.works import Work
from likeness.method.characters import CharacterPolicy
from likeness.records.basis import Box, Region
from likeness.records.characters import Appearance, CharacterInSet, CharacterRecord, Part, ShownFigure
from likeness.records.codes import CharacterReason, Role
from likeness.records.evidence import Mark
from likeness.records.matches import Match
from likeness.sets.embedded import EmbeddedSet, of_role

_SHOWN = 3


@dataclass(frozen=True)
class Calibrated:
    """A character that is ready to be looked for, or the reason why it cannot be."""

    character: Character | None
    context: Mapping[str, list[Sighting]]
    calibration: Calibration
    obstacle: CharacterReason | None


def calibrate(finder: CharacterFinder, asserted: Asserted, sets: Sequence[EmbeddedSet]) -> Calibrated:
    """`sets` begins with the plaintiff's. Its accused sets play no part."""
    policy = finder.spec.policy
    works = one_of_each_shot(sets[0], asserted.works, asserted.marked)
    if asserted.audited and len(works) < finder.spec.learning.min_pictures:
        # A mascot with one pose is counted by file. That only narrows what a model's outputs must come near.
        works = sorted({repr(work.key): work for work in asserted.works}.values(), key=lambda work: repr(work.key))
    character = finder.learn(works, asserted.marked)
    if character is None:
        return Calibrated(None, {}, Calibration(policy), CharacterReason.TOO_FEW_PICTURES)
    if not is_steady(character.steadiness, character.figure_evidence, policy):
        return Calibrated(character, {}, Calibration(policy), CharacterReason.NO_STEADY_FIGURE)
    others = {one.name: one_of_each_shot(one, one.works) for one in of_role(sets, Role.CONTEXT)}
    character = finder.apart_from(character, [*others.values()])
    context = _search(finder, character, others, "Calibrating on the context")
    calibration = Calibration.against({name: [s.measured for s in some] for name, some in context.items()}, policy)
    return Calibrated(character, context, calibration, CharacterReason.CONTEXT_FITS if calibration.is_crowded else None)


def assess(
    finder: CharacterFinder, asserted: Asserted, sets: Sequence[EmbeddedSet], matches: list[Match]
) -> tuple[CharacterRecord, list[Match]]:
    """The record, and the case's matches with any that cover only a part of the character graded so."""
    ready, accused = calibrate(finder, asserted, sets), of_role(sets, Role.DEFENDANT)
    character, calibration, policy = ready.character, ready.calibration, finder.spec.policy
    steady = character if ready.obstacle in (None, CharacterReason.CONTEXT_FITS) else None
    found = (
        _search(finder, steady, {one.name: one.works for one in accused}, "Looking for the character") if steady else {}
    )
    judged = {s.work: s for s in chain(*found.values()) if not ready.obstacle}
    boxes = {work.ref: one.box for work, one in judged.items() if calibration.appears(one.measured)}
    shots = dict(zip((work.ref for work in sets[0].works), sets[0].shots.tolist(), strict=True))
    matches = regraded(matches, boxes, shots, policy)
    copies = {match.accused for match in matches if match.corresponds}

    def sighted(one: Sighting) -> ShownFigure:
        return _shown(one.work, one.box, one.parts, _least_part_fit(one, policy), one.least_like)

    def order_shown(one: Sighting) -> tuple[bool, float]:
        shortfall = calibration.needed(one.measured) - one.measured.fit
        return shortfall > 0 or one.work.ref in copies, shortfall

    def in_set(one: EmbeddedSet) -> CharacterInSet:
        sightings = found.get(one.name, [])
        reason = ready.obstacle or calibration.decide_set(_by_shot(one, sightings))
        best = sorted(sightings, key=order_shown)[:_SHOWN]
        shown = [*map(sighted, best)]
        count = None if ready.obstacle else sum(calibration.appears(s.measured) for s in sightings)
        return CharacterInSet(
            name=one.name, finding=reason.finding, pictures=len(one), appearances=count, reason_code=reason, shown=shown
        )

    likest = sorted(chain(*ready.context.values()), key=lambda s: -s.measured.fit)[:1]
    figures, set_aside = (character.figures, character.set_aside) if character else ([], [])
    placed = steady.parts.in_own if steady else [[] for _ in figures]
    least = least_part_fit(1, character.traits.own_low if character else 0, policy)
    learned = [_shown(figure.work, figure.box, parts, least) for figure, parts in zip(figures, placed, strict=True)]
    record = CharacterRecord(
        name=asserted.name,
        works=asserted.folder,
        files=[*dict.fromkeys(work.path for work in asserted.works)],
        obstacle_code=ready.obstacle,
        sets=[*map(in_set, accused)],
        images=[_appearance(work, judged.get(work), calibration) for one in accused for work in one.works],
        examined=len(figures) + len(set_aside),
        learned_from=len(figures),
        learned=learned,
        set_aside=[_shown(one.work, one.box, [], least) for one in set_aside],
        marked=len(asserted.marked),
        steadiness=character.steadiness if character else None,
        figure_evidence=character.figure_evidence if character else None,
        rival=calibration.rival,
        rival_fit=calibration.rival_fit,
        nearest_in_context=[*map(sighted, likest)],
        parts=_parts(learned, found, ready, asserted.other_marks),
    )
    return record, matches


def one_of_each_shot(embedded: EmbeddedSet, works: Sequence[Work], preferred: Container[Work] = ()) -> list[Work]:
    """Chosen and ordered by their content, so that no file's name bears on what is learned."""
    shot_of = dict(zip(embedded.works, embedded.shots.tolist(), strict=True))
    ordered = sorted(works, key=lambda work: (work in preferred, work.sha256, work.locator or ""))
    return [*{shot_of[work]: work for work in ordered}.values()]


def _by_shot(embedded: EmbeddedSet, sightings: Sequence[Sighting]) -> list[list[Measured]]:
    shots = defaultdict(list)
    for shot, sighting in zip(embedded.shots.tolist(), sightings, strict=True):
        shots[shot].append(sighting.measured)
    return [*shots.values()]


def _search(
    finder: CharacterFinder, character: Character, sets: Mapping[str, list[Work]], stage: str
) -> dict[str, list[Sighting]]:
    sightings = iter(finder.search(character, [*chain(*sets.values())], stage))
    return {name: [next(sightings) for _ in works] for name, works in sets.items()}


def _appearance(work: Work, sighting: Sighting | None, calibration: Calibration) -> Appearance:
    if sighting is None:
        return Appearance(path=work.path, locator=work.locator)
    measured, nearest = sighting.measured, sighting.nearest
    appears = calibration.appears(measured)
    return Appearance(
        path=work.path,
        locator=work.locator,
        appears=appears,
        box=_in_pixels(work, sighting.box) if appears else None,
        nearest=nearest.path if appears else None,
        nearest_locator=nearest.locator if appears else None,
        fit=measured.fit,
        needed=calibration.needed(measured),
        manner=measured.manner,
    )


def _least_part_fit(sighting: Sighting, policy: CharacterPolicy) -> float:
    return least_part_fit(sighting.measured.manner, sighting.measured.own_low, policy)


def _in_pixels(work: Work, box: Box) -> Region:
    """In the whole upright image, of which a region may be all that was analysed."""
    x, y, width, height = work.region or (0, 0, *work.size)
    left, top, right, bottom = np.round(np.array(box) * [width, height, width, height]).astype(int).tolist()
    return x + left, y + top, max(1, right - left), max(1, bottom - top)


def _shown(work: Work, outline: Box, parts: Placed, least_fit: float, least_like: Box | None = None) -> ShownFigure:
    return ShownFigure(
        path=work.path,
        locator=work.locator,
        outline=outline,
        part_fits=[fit for fit, _ in parts],
        part_boxes=[box for _, box in parts],
        parts_found=[fit >= least_fit for fit, _ in parts],
        least_like=least_like,
    )


def _parts(
    learned: list[ShownFigure], accused: Mapping[str, list[Sighting]], ready: Calibrated, marks: list[Mark]
) -> list[Part]:
    policy, named = ready.calibration.policy, _marks_on_parts(learned, marks)

    def part(at: int) -> Part:
        sets = {**accused, **ready.context}
        counts = {name: sum(s.parts[at][0] >= _least_part_fit(s, policy) for s in some) for name, some in sets.items()}
        return Part(
            number=at + 1,
            marks=named[at],
            in_plaintiff=sum(figure.parts_found[at] for figure in learned),
            in_sets=counts,
            common_to=[name for name in ready.context if counts[name] >= policy.common_share * len(sets[name])],
        )

    return [part(at) for at in range(len(learned[0].part_fits) if learned else 0)]


def _marks_on_parts(learned: list[ShownFigure], marks: list[Mark]) -> dict[int, list[Mark]]:
    """A mark names the part that was found most nearly in its box."""
    figures, named = {figure.ref: figure for figure in learned}, defaultdict(list)
    for mark in (mark for mark in marks if mark.ref in figures):
        places = zip(figures[mark.ref].part_boxes, figures[mark.ref].parts_found, strict=True)
        overlaps = [found * overlap(box, mark.box) for box, found in places]
        if max(overlaps, default=0) >= 0.2:
            named[int(np.argmax(overlaps))].append(mark)
    return named
