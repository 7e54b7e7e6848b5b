"""Makes each character in turn the plaintiff's, and counts where the finder is wrong about it and about the others."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps

from likeness._support.progress import reporting_to, track
from likeness.characters.assessment import one_of_each_shot
from likeness.characters.decision import Calibration, is_steady
from likeness.characters.finder import CharacterFinder
from likeness.evidence.works import Work
from likeness.records.characters import CharacterRates
from likeness.records.codes import CharacterFinding
from likeness.sets.embedded import EmbeddedSet
from likeness.study import edits
from likeness.study.rates import rate

PICTURES = (5, 10)
"""How many pictures of the character the plaintiff has."""
LARGEST_SET = 12


def character_rates(sets: list[EmbeddedSet], finder: CharacterFinder, seed: int) -> list[CharacterRates]:
    """Each set holds one character. One with too few pictures to be the plaintiff's is only accused."""
    random = np.random.RandomState(seed)
    distinct = {one.name: one_of_each_shot(one, one.works) for one in sets}
    shuffled = {name: [works[at] for at in random.permutation(len(works))] for name, works in distinct.items()}
    trials = [(count, name) for count in PICTURES for name, works in shuffled.items() if len(works) > count]
    outcomes: dict[int, dict[str, list[tuple[str, bool]]]] = defaultdict(lambda: defaultdict(list))
    for count, name in track(trials, "Trials of characters", len(trials)):
        own, others = shuffled[name], [works[:LARGEST_SET] for other, works in shuffled.items() if other != name]
        with reporting_to(None):
            for measure, happened in _trial(finder, own[:count], own[count:][:LARGEST_SET], others, random):
                outcomes[count][measure].append((name, happened))
    measures = [name for name in CharacterRates.model_fields if name != "pictures"]
    return [
        CharacterRates(pictures=count, **{measure: rate(found[measure]) for measure in measures})
        for count, found in outcomes.items()
    ]


def _trial(
    finder: CharacterFinder, known: list[Work], own: list[Work], others: list[list[Work]], random: np.random.RandomState
) -> Iterator[tuple[str, bool]]:
    character, calibration = finder.learn(known), Calibration(finder.spec.policy)
    assert character
    judged = is_steady(character.steadiness, character.figure_evidence, finder.spec.policy)

    def outcome(works: Sequence[Work]) -> tuple[list[bool], bool, float]:
        """Whether the character appears in each picture and in the set, and the set's middle fit."""
        measured = finder.measure(character, works)
        in_set = calibration.decide_set([[one] for one in measured]).finding == CharacterFinding.APPEARS
        fit = float(np.median([one.fit for one in measured]))
        return [judged and calibration.appears(one) for one in measured], judged and in_set, fit

    (images, in_set, _), strangers = outcome(own), [*map(outcome, others)]
    yield from (("not_judged", not judged), ("missed_sets", not in_set))
    yield from (("missed_images", not appears) for appears in images)
    yield from (("missed_changed_images", not found) for found in outcome([_changed(w, random) for w in own])[0])
    yield from (("false_sets", in_set) for _, in_set, _ in strangers)
    yield from (("false_images", appears) for images, _, _ in strangers for appears in images)
    yield from (("false_for_likest", appears) for appears in max(strangers, key=lambda one: one[2])[0])


def _changed(work: Work, random: np.random.RandomState) -> Work:
    """Mirrored and recoloured, on a plain page that is twice as wide and as high."""
    image = ImageOps.mirror(Image.fromarray(work.pixels()))
    image = ImageOps.contain(edits.recolour(image, image, random), (work.spec.working_side // 2,) * 2)
    page = Image.new("RGB", (2 * image.width, 2 * image.height), image.getpixel((0, 0)))
    page.paste(image, (int(random.randint(image.width)), int(random.randint(image.height))))
    return replace(work, sha256=hashlib.sha256(page.tobytes()).hexdigest(), size=page.size, kept=np.asarray(page))
