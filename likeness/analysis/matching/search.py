"""Finds, for each accused image, the plaintiff's works that correspond, and whether the context explains them too."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from likeness.analysis.matching.alignment import project
from likeness.analysis.matching.correspondence import Correspondence, compare
from likeness.analysis.matching.redrawing import Patches, Redrawing, compare_patches
from likeness.analysis.matching.retrieval import MOST_KEYPOINTS, Picture, Shortlist
from likeness.analysis.matching.sketch import sketch_of
from likeness.analysis.samples import Embedded
from likeness.cache import Array, Cache
from likeness.findings.basis import Point
from likeness.findings.matches import Match
from likeness.intake.dates import is_before
from likeness.progress import each

EQUALLY_WELL = 0.9
_LINKS_KEPT = 16
_SKETCHES_KEPT = 2500


def pictures_of(sets: list[Embedded]) -> list[Picture]:
    return [picture for works in sets for picture in Picture.of(works.sample.works, works.features)]


class Gallery:
    """Works among which an image's originals are looked for."""

    def __init__(self, works: list[Picture], cache: Cache) -> None:
        self._works = works
        self._sketch = lru_cache(_SKETCHES_KEPT)(lambda picture: sketch_of(picture.view, cache))
        share = max(1, MOST_KEYPOINTS // len(works))
        strongest = each(lambda work: self._sketch(work).descriptors[:share].copy(), works, "Finding keypoints")
        self._shortlist = Shortlist(works, strongest)

    def copies(self, image: Picture) -> list[tuple[Picture, Correspondence]]:
        """Every shortlisted work that corresponds, the best first."""
        return self._verified(image, self._shortlist.rounds(image, self._sketch(image)))

    def _verified(self, image: Picture, rounds: Iterable[list[int]]) -> list[tuple[Picture, Correspondence]]:
        sketch, copies = self._sketch(image), []
        for chosen in rounds:
            fresh = [self._works[at] for at in chosen]
            hits = [(work, found) for work in fresh if (found := compare(self._sketch(work), sketch))]
            if not hits:
                break
            copies += hits
        return sorted(copies, key=lambda pair: -pair[1].strength * len(pair[1].agreeing))

    def search(self, image: Picture) -> list[tuple[Picture, Correspondence | Redrawing]]:
        """The copies or, failing any, the likeliest redrawing."""
        sketch = self._sketch(image)
        rounds = self._shortlist.rounds(image, sketch)
        first = next(rounds)
        if copies := self._verified(image, chain([first], rounds)):
            return [*copies]
        candidates = [self._works[at] for at in first]
        patches = Patches.of(image.patches, sketch.grey)
        redrawings = [
            (work, redrawing)
            for work in candidates
            if (redrawing := compare_patches(Patches.of(work.patches, self._sketch(work).grey), patches))
        ]
        return [max(redrawings, key=lambda pair: pair[1].share)] if redrawings else []


def find_matches(
    plaintiff: list[Picture],
    accused: list[Picture],
    context: list[Picture],
    cache: Cache,
    dates: Mapping[str, str | None] = {},
) -> list[Match]:
    """`dates` has the date of each file that the exhibit list dates."""
    if not accused:
        return []
    found = each(Gallery(plaintiff, cache).search, accused, "Matching works")
    matched = [image for image, hits in zip(accused, found, strict=True) if hits]
    earlier = {}
    if matched and context:
        searches = each(Gallery(context, cache).search, matched, "Searching the prior art")
        earlier = dict(zip(matched, searches, strict=True))
    return [
        _record(image, work, hit, earlier.get(image, []), dates)
        for image, hits in zip(accused, found, strict=True)
        for work, hit in hits
    ]


def _explains(other: Correspondence | Redrawing, hit: Correspondence | Redrawing) -> bool:
    """Whether `other` accounts for nearly all that `hit` does in the accused image."""
    if isinstance(hit, Redrawing):
        return isinstance(other, Correspondence) or other.share >= EQUALLY_WELL * hit.share
    if isinstance(other, Redrawing):
        return False
    reach = max(_spacing(hit.agreeing), _spacing(other.agreeing))
    return bool((cdist(hit.agreeing, other.agreeing).min(axis=1) <= reach).mean() >= EQUALLY_WELL)


def _spacing(squares: Array) -> float:
    return float(0.75 * np.median(np.sort(cdist(squares, squares), axis=1)[:, 1]))


def _record(
    defendant: Picture,
    plaintiff: Picture,
    hit: Correspondence | Redrawing,
    earlier: list[tuple[Picture, Correspondence | Redrawing]],
    dates: Mapping[str, str | None],
) -> Match:
    if isinstance(hit, Correspondence):
        region, strength, mirrored, keypoints = hit.region, hit.strength, hit.mirrored, len(hit.links)
    else:
        region = cv2.convexHull(np.ascontiguousarray(hit.links[:, :2])).reshape(-1, 2)
        strength, mirrored, keypoints = hit.share, bool(np.linalg.det(hit.transform) < 0), 0
    # A redrawing pairs whole squares of a grid, so it has no points to show.
    links = hit.links[:: max(1, -(-len(hit.links) // _LINKS_KEPT))] if keypoints else hit.links[:0]
    created = dates.get(plaintiff.path)
    not_later = [(work, other) for work, other in earlier if not is_before(created, dates.get(work.path))]
    return Match(
        defendant=defendant.path,
        defendant_locator=defendant.locator,
        plaintiff=plaintiff.path,
        plaintiff_locator=plaintiff.locator,
        corresponds=isinstance(hit, Correspondence),
        grade="correspondence" if isinstance(hit, Correspondence) else "possible_redrawing",
        strength=strength,
        keypoints=keypoints,
        mirrored=mirrored,
        transform=((hit.transform / hit.transform[2, 2]).round(6) + 0.0).tolist(),
        plaintiff_region=_points(region),
        defendant_region=_points(project(hit.transform, region)),
        links=list(zip(_points(links[:, :2]), _points(links[:, 2:]), strict=True)),
        prior_art=next((work.ref for work, other in not_later if _explains(other, hit)), None),
        predates=is_before(dates.get(defendant.path), created),
    )


def _points(array: Array) -> list[Point]:
    return [(x, y) for x, y in array.clip(0, 1).tolist()]
