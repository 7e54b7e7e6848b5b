"""Plants copies of each artist's works among other artists', and counts what the matcher traces."""

from collections import defaultdict

import numpy as np
from PIL import Image

from likeness._support.progress import reporting_to, track
from likeness.features import views
from likeness.features.extractors import Extractors
from likeness.matching.picture import Picture
from likeness.matching.search import WorkSearch
from likeness.method.matching import MatchingSpec
from likeness.records.codes import Grade
from likeness.records.method import MatchRates
from likeness.sets.embedded import EmbeddedSet, pictures_of
from likeness.study import edits
from likeness.study.rates import rate

WORKS = 60
INDEPENDENT_WORKS = 60
PLANTED = (*edits.COPIES, *edits.COPIES, *[edits.redraw] * 6)


def match_rates(artists: list[EmbeddedSet], extractors: Extractors, spec: MatchingSpec, seed: int) -> MatchRates:
    outcomes: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    for at, artist in enumerate(track(artists, "Trials of matching", len(artists))):
        with reporting_to(None):
            random = np.random.RandomState([seed, at])
            others = pictures_of([other for other in artists if other is not artist])
            for measure, happened in _trial(pictures_of([artist]), others, extractors, spec, random):
                outcomes[measure].append((artist.name, happened))
    return MatchRates(**{measure: rate(outcomes[measure]) for measure in MatchRates.model_fields})


def _trial(
    own: list[Picture], others: list[Picture], extractors: Extractors, spec: MatchingSpec, random: np.random.RandomState
) -> list[tuple[str, bool]]:
    works = [own[at] for at in random.permutation(len(own))[:WORKS]]
    independent = [others[at] for at in random.permutation(len(others))[:INDEPENDENT_WORKS]]
    originals = [works[at % len(works)] for at in range(len(PLANTED))]
    ground = Image.fromarray(independent[0].view.pixels())
    drawn = views.drawn(
        [
            edit(Image.fromarray(work.view.pixels()), ground, random)
            for edit, work in zip(PLANTED, originals, strict=True)
        ]
    )
    features = extractors.main.embed(drawn)
    planted = [Picture(str(at), view, features.pooled[at], features.patches[at]) for at, view in enumerate(drawn)]
    matches = WorkSearch(spec, extractors).find_matches(works, [*planted, *independent], [], {})
    pairs = {(match.accused, match.original): match.corresponds for match in matches}
    flagged = {(match.accused, match.grade) for match in matches}
    results = []
    for edit, copy, original in zip(PLANTED, planted, originals, strict=True):
        found = pairs.get((copy.ref, original.ref))
        results.append(("redrawings_found", found is not None) if edit is edits.redraw else ("missed", not found))
    for image in independent:
        results += [
            ("false_matches", (image.ref, Grade.CORRESPONDENCE) in flagged),
            ("false_redrawings", (image.ref, Grade.POSSIBLE_REDRAWING) in flagged),
        ]
    return results
