"""Finds each accused image's originals among the plaintiff's works, and whether prior art explains them too."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, tee

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness.evidence.dates import is_before
from likeness.features.extractors import Extractors
from likeness.matching.alignment import project
from likeness.matching.correspondence import CorrespondenceMatcher
from likeness.matching.keypoints import Keypoints, find_keypoints
from likeness.matching.matcher import Hit, Matcher
from likeness.matching.picture import Picture
from likeness.matching.redrawing import RedrawingMatcher
from likeness.matching.retrieval import Shortlist
from likeness.method.matching import MatchingSpec
from likeness.records.basis import Point
from likeness.records.codes import Grade
from likeness.records.matches import Match

_MAX_STORED_LINKS = 16
_MAX_KEYPOINTS_IN_MEMORY = 2500

Found = list[tuple[Picture, Hit]]
"""An image's originals, the best first."""


class WorkSearch:
    """The matchers, and the keypoints that they share."""

    def __init__(self, spec: MatchingSpec, extractors: Extractors) -> None:
        self.spec = spec
        self.keypoints: Callable[[Picture], Keypoints] = lru_cache(_MAX_KEYPOINTS_IN_MEMORY)(
            lambda picture: find_keypoints(picture.view, spec.keypoints, extractors.cache)
        )
        self.matchers: list[Matcher] = [
            CorrespondenceMatcher(spec, self.keypoints),
            RedrawingMatcher(spec.redrawing, self.keypoints),
        ]
        """The strongest grade first. An image gets the first grade at which it has any original."""

    def find_matches(
        self,
        plaintiff: list[Picture],
        accused: list[Picture],
        context: list[Picture],
        dates: Mapping[str, str | None],
    ) -> list[Match]:
        """The record of every match. `dates` has the exhibit list's date for each path."""
        if not accused:
            return []
        found = each(Gallery(plaintiff, self).originals_of, accused, "Matching works")
        matched = {image: hits for image, hits in zip(accused, found, strict=True) if hits}
        in_context: list[Found] = [[] for _ in matched]
        if matched and context:
            in_context = each(Gallery(context, self).originals_of, [*matched], "Searching the prior art")
        return [
            _record(image, work, hit, self._prior_art(hit, dates.get(work.path), others, dates), dates)
            for (image, hits), others in zip(matched.items(), in_context, strict=True)
            for work, hit in hits
        ]

    def _prior_art(self, hit: Hit, created: str | None, others: Found, dates: Mapping[str, str | None]) -> str | None:
        """The first context work that explains the hit, and is not dated after the plaintiff's work."""
        earlier = ((work, other) for work, other in others if not is_before(created, dates.get(work.path)))
        return next((work.ref for work, other in earlier if self._explains(other, hit)), None)

    def _explains(self, other: Hit, hit: Hit) -> bool:
        """A stronger grade always explains a weaker one, and a weaker one never a stronger."""
        stronger = next(matcher for matcher in self.matchers if matcher.grade in (other.grade, hit.grade))
        if other.grade != hit.grade:
            return stronger.grade == other.grade
        return stronger.explains(other, hit, self.spec.prior_art_share)


class Gallery:
    """Works that are indexed, so that an image's originals can be looked for among them."""

    def __init__(self, works: Sequence[Picture], search: WorkSearch) -> None:
        self._works, self._search = works, search
        most = max(1, search.spec.retrieval.max_keypoints // len(works))
        strongest = each(lambda work: search.keypoints(work).descriptors[:most].copy(), works, "Finding keypoints")
        self._shortlist = Shortlist(works, strongest, search.spec.retrieval)

    def originals_of(self, image: Picture, grades: Container[Grade] = tuple(Grade)) -> Found:
        """The shortlisted works that match, at the strongest of `grades` at which any does."""
        matchers = [matcher for matcher in self._search.matchers if matcher.grade in grades]
        shortlists = tee(self._shortlist.rounds(image, self._search.keypoints(image)), len(matchers))
        for matcher, rounds in zip(matchers, shortlists, strict=True):
            found = self._matched(matcher, image, rounds if matcher.finds_several else islice(rounds, 1))
            if ranked := sorted(found, key=lambda pair: -matcher.rank(pair[1])):
                return ranked if matcher.finds_several else ranked[:1]
        return []

    def _matched(self, matcher: Matcher, image: Picture, rounds: Iterable[list[int]]) -> Iterator[tuple[Picture, Hit]]:
        """Goes on through the rounds of candidates until one gives nothing."""
        for candidates in rounds:
            works = (self._works[at] for at in candidates)
            if not (found := [(work, hit) for work in works if (hit := matcher.compare(work, image))]):
                return
            yield from found


def _record(image: Picture, work: Picture, hit: Hit, prior_art: str | None, dates: Mapping[str, str | None]) -> Match:
    links = hit.links[:: max(1, -(-len(hit.links) // _MAX_STORED_LINKS))]
    return Match(
        defendant=image.path,
        defendant_locator=image.locator,
        plaintiff=work.path,
        plaintiff_locator=work.locator,
        corresponds=hit.grade == Grade.CORRESPONDENCE,
        grade=hit.grade,
        strength=hit.strength,
        keypoints=len(hit.links),
        mirrored=hit.mirrored,
        transform=((hit.transform / hit.transform[2, 2]).round(6) + 0.0).tolist(),
        plaintiff_region=_points(hit.region),
        defendant_region=_points(project(hit.transform, hit.region)),
        links=list(zip(_points(links[:, :2]), _points(links[:, 2:]), strict=True)),
        prior_art=prior_art,
        predates=is_before(dates.get(image.path), dates.get(work.path)),
    )


def _points(array: Array) -> list[Point]:
    return [(x, y) for x, y in array.clip(0, 1).tolist()]
