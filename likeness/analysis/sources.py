"""Works out which works are independent of each other. Two frames of one shot are one piece of evidence."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from likeness.analysis.matching.correspondence import compare
from likeness.analysis.matching.sketch import sketch_of
from likeness.cache import Array, Cache
from likeness.features import views
from likeness.intake.works import Work
from likeness.progress import each

SAME_SHOT = 0.7
SAME_PICTURE = 0.5
MIN_SOURCES = 5
_WORTH_COMPARING = 0.9
_ROWS_AT_ONCE = 1024

Link = tuple[int, int]


def lookalikes(works: Sequence[Work]) -> list[Link]:
    """Pairs whose thumbnails have the same detail in the same places, mirrored or not."""
    details = np.stack([_detail(work.thumbnail) for work in works])
    plain, mirrored = details.reshape(len(works), -1), details[..., ::-1].reshape(len(works), -1)

    def with_later(start: int) -> list[Link]:
        rows = plain[start : start + _ROWS_AT_ONCE]
        alike = np.maximum(rows @ plain[start:].T, rows @ mirrored[start:].T) >= SAME_SHOT
        # A thousand copies of one picture are linked by a thousand links, and not by half a million.
        rows_at, columns_at = np.nonzero(np.triu(alike, 1))
        groups = components(len(works) - start, np.column_stack([rows_at, columns_at]))
        return [(start + first, start + at) for first, at in same_label(groups.tolist()) if first != at]

    blocks = each(with_later, range(0, len(works), _ROWS_AT_ONCE), "")
    return [*same_label([work.thumbnail.tobytes() for work in works]), *chain(*blocks)]


def shots(works: Sequence[Work], pooled: Array, cache: Cache) -> Array:
    """A number for each work, shared by its near-duplicates, its crops and its neighbouring frames."""
    links = lookalikes(works)
    known = components(len(works), links)
    pairs = sorted({(min(pair), max(pair)) for pair in _likest_strangers(pooled, known)})

    def correspond(pair: Link) -> bool:
        found = compare(*(sketch_of(views.whole(works[at]), cache) for at in pair))
        return found is not None and found.coverage >= SAME_PICTURE

    verified = each(correspond, pairs, "Looking for duplicates")
    return components(len(works), [*links, *compress(pairs, verified)])


def _likest_strangers(pooled: Array, groups: Array) -> Iterator[Link]:
    """Each work with the likest outside its group, where they are alike enough to be compared."""
    for start in range(0, len(pooled), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        likeness = np.where(groups[rows, None] == groups, -1, pooled[rows] @ pooled.T)
        for at in np.flatnonzero(likeness.max(axis=1) >= _WORTH_COMPARING).tolist():
            yield start + at, int(likeness[at].argmax())


def independent_groups(shot: Array, sources: Sequence[str | None]) -> tuple[Array, bool]:
    """The units that folds and resampling keep whole, and whether those are sources. Too few give way to shots."""
    named = [source or at for at, source in enumerate(sources)]
    by_source = components(len(shot), same_label(shot.tolist()) + same_label(named))
    if by_source.max() + 1 >= MIN_SOURCES or not any(sources):
        return by_source, True
    return shot, False


def same_label(labels: Sequence[object]) -> list[Link]:
    first_with: dict[object, int] = {}
    return [(first_with.setdefault(label, at), at) for at, label in enumerate(labels)]


def components(count: int, links: Sequence[Link] | Array) -> Array:
    ends = np.array(links, dtype=int).reshape(-1, 2).T
    labels: Array
    _, labels = connected_components(coo_array((np.ones(len(links)), tuple(ends)), (count, count)), directed=False)
    return labels


def _detail(thumbnail: Array) -> Array:
    """The thumbnail less its broad tones, which every landscape with a sky shares, and less any border."""
    grey = thumbnail.astype(np.float32).mean(axis=2)
    detail = (cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2.0))[6:-6, 6:-6]
    detail = cv2.resize(np.sign(detail) * np.sqrt(np.abs(detail)), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(detail / max(float(np.linalg.norm(detail)), 1.0))
