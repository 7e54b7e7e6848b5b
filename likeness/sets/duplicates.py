"""Finds the works that show one picture or one shot, and those that only share a background or a layout.

The first kind are reported as duplicates and count once. The second are only kept in one fold and one resampling group.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress

import cv2
import numpy as np

from likeness._support.arrays import Array
from likeness._support.cache import Cache
from likeness._support.parallel import each
from likeness.evidence.works import Work
from likeness.features import views
from likeness.matching.alignment import project
from likeness.matching.correspondence import areas, find_correspondence
from likeness.matching.keypoints import find_keypoints
from likeness.method.spec import MethodSpec
from likeness.records.evidence import Duplicates
from likeness.sets.groups import Link, components, same_label
from likeness.sets.same_picture import same_picture

_ROWS_AT_ONCE = 1024
_MIRROR = np.array([[-1.0, 0, 1], [0, 1, 0], [0, 0, 1]])
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


def shots_and_layouts(works: Sequence[Work], pooled: Array, method: MethodSpec, cache: Cache) -> tuple[Array, Array]:
    """Two numbers for each work: one shared by its duplicates, and one also by works with its background or layout."""
    grouping = _Grouping(works, method, cache, [])
    grouping.check_thumbnails(np.arange(len(works)))
    grouping.check(_nearest_outside(pooled, grouping.layouts(), method.duplicates.similar_features))
    grouping.check(_nearest_outside(pooled, grouping.shots(), method.duplicates.similar_features))
    return grouping.shots(), grouping.layouts()


def find_duplicates(
    sets: Sequence[tuple[str, Sequence[Work], Array]], method: MethodSpec, cache: Cache
) -> list[Duplicates]:
    """The groups that show one picture or one shot, within and across sets. Each set is its name, works and shots."""
    names = [name for name, works, _ in sets for _ in works]
    works = [work for _, members, _ in sets for work in members]
    grouping = _Grouping(
        works, method, cache, same_label([(name, shot) for name, _, shots in sets for shot in shots.tolist()])
    )
    grouping.check_thumbnails(np.unique(names, return_inverse=True)[1])
    groups = defaultdict(list)
    for name, work, group in zip(names, works, grouping.shots().tolist(), strict=True):
        groups[group].append((name, work.ref))
    return [
        Duplicates(paths=[path for _, path in members], sets=list(dict.fromkeys(name for name, _ in members)))
        for members in groups.values()
        if len(members) > 1
    ]


class _Grouping:
    """The links found so far among some works. Each work is compared in full with only a few others."""

    def __init__(self, works: Sequence[Work], method: MethodSpec, cache: Cache, known: list[Link]) -> None:
        self._works, self._cache, self._spec, self._matching = works, cache, method.duplicates, method.matching
        self._details = np.stack([_detail(work.thumbnail) for work in works])
        self._same = known + same_label([repr(work.key) for work in works])
        self._related: list[Link] = []
        self._overlaps: dict[Link, float] = {}

    def shots(self) -> Array:
        """A group takes only its largest crop, so that a collage does not join the different pictures in it."""
        whole = components(len(self._works), self._same).tolist()
        links, taken = list(self._same), set[int]()
        for pair, overlap in sorted(self._overlaps.items(), key=lambda item: -item[1]):
            ends = {whole[at] for at in pair}
            if overlap >= self._spec.smallest_crop and len(ends) == 2 and not ends & taken:
                links.append(pair)
                taken |= ends
        return components(len(self._works), links)

    def layouts(self) -> Array:
        return components(len(self._works), self._same + self._related)

    def check_thumbnails(self, labels: Array) -> None:
        """Compare each work with the most similar before it, then after it, among those with another label."""
        count = len(self._works)
        plain, mirrored = self._details.reshape(count, -1), self._details[..., ::-1].reshape(count, -1)

        def block(start: int) -> tuple[list[Link], list[Link], list[Link]]:
            rows = slice(start, start + _ROWS_AT_ONCE)
            similarity = np.maximum(plain[rows] @ plain.T, plain[rows] @ mirrored.T)
            similarity[labels[rows, None] == labels] = -1
            # A thousand copies of one picture are linked by a thousand links, and not by half a million.
            similar = np.argwhere(similarity >= self._spec.similar_thumbnails) + np.array([start, 0])
            before, after = np.tril(similarity, start), np.triu(similarity, start)
            return (
                same_label(components(count, similar).tolist()),
                list(_best_of_rows(before, start, self._spec.similar_thumbnails)),
                list(_best_of_rows(after, start, self._spec.similar_thumbnails)),
            )

        related, earlier, later = zip(*each(block, range(0, count, _ROWS_AT_ONCE), ""), strict=True)
        self._related += [link for link in chain(*related) if link[0] != link[1]]
        self.check(chain(*earlier))
        self.check(chain(*later))

    def check(self, candidates: Iterable[Link]) -> None:
        """Compare in full the pairs that are neither joined nor compared already."""
        joined = components(len(self._works), self._same)
        pairs = sorted({pair for pair in candidates if joined[pair[0]] != joined[pair[1]]} - self._overlaps.keys())
        results = each(self._compare, pairs, "Looking for duplicates")
        self._related += compress(pairs, [related for related, _ in results])
        self._same += compress(pairs, [overlap > self._spec.most_of_a_picture for _, overlap in results])
        self._overlaps |= {pair: overlap for pair, (_, overlap) in zip(pairs, results, strict=True)}

    def _compare(self, pair: Link) -> tuple[bool, float]:
        """Whether the works share a layout and, if they are one picture, the share of the wider that both show."""
        first, second = (self._works[at] for at in pair)
        pixels = first.pixels(), second.pixels()
        if np.array_equal(*pixels):
            return True, 1.0
        ours, theirs = self._details[list(pair)]
        for transform, detail in ((np.eye(3), theirs), (_MIRROR, theirs[:, ::-1])):
            if np.vdot(ours, detail) >= self._spec.similar_thumbnails and same_picture(
                *pixels, transform, self._spec.same_picture
            ):
                return True, 1.0
        original, copy = (
            find_keypoints(views.whole(w), self._matching.keypoints, self._cache) for w in (first, second)
        )
        found = find_correspondence(original, copy, self._matching)
        if found is None or max(areas(found.transform, found.region)) < self._spec.shared_coverage:
            return False, 0.0
        overlap = min(_share_covered(found.transform), _share_covered(np.linalg.inv(found.transform)))
        same = overlap >= self._spec.smallest_crop and same_picture(*pixels, found.transform, self._spec.same_picture)
        return True, overlap if same else 0.0


def _share_covered(transform: Array) -> float:
    """The share of one picture on which the transform lays the other."""
    return float(cv2.intersectConvexConvex(project(transform, _CORNERS).astype(np.float32), _CORNERS)[0])


def _nearest_outside(pooled: Array, groups: Array, least: float) -> Iterator[Link]:
    """Each work with the most similar outside its group, where they are similar enough to be compared."""
    for start in range(0, len(pooled), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        similarity = np.where(groups[rows, None] == groups, -1, pooled[rows] @ pooled.T)
        yield from _best_of_rows(similarity, start, least)


def _best_of_rows(similarity: Array, start: int, least: float) -> Iterator[Link]:
    for at in np.flatnonzero(similarity.max(axis=1) >= least).tolist():
        pair = start + at, int(similarity[at].argmax())
        yield min(pair), max(pair)


def _detail(thumbnail: Array) -> Array:
    """The thumbnail without its border or its broad tones, which every landscape with a sky shares."""
    grey = thumbnail.astype(np.float32).mean(axis=2)
    detail = (cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2.0))[6:-6, 6:-6]
    detail = cv2.resize(np.sign(detail) * np.sqrt(np.abs(detail)), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(detail / max(float(np.linalg.norm(detail)), 1.0))
