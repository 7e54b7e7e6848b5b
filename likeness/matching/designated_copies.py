"""Finds the pictures that show a designated file, so that a public edition can leave them out.

The record's matches compare only accused works with the plaintiff's. This compares pictures of any role with every
designated file, analysed or not. It accepts weaker evidence than a match does, since a picture that is wrongly left out
harms nobody.
"""

import hashlib
import warnings
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import chain, compress, permutations
from pathlib import Path, PurePosixPath

import numpy as np

from likeness._support import software
from likeness._support.parallel import each
from likeness.errors import IntakeError, LikenessWarning
from likeness.evidence.case import Case
from likeness.evidence.works import Reader, Work, works_in
from likeness.features.extractors import Extractors
from likeness.features.views import whole
from likeness.matching import page_keypoints
from likeness.matching.alignment import alignments
from likeness.matching.correspondence import find_correspondence
from likeness.matching.keypoints import Keypoints
from likeness.matching.picture import Picture
from likeness.matching.retrieval import Shortlist
from likeness.matching.search import WorkSearch
from likeness.method.matching import MatchingSpec
from likeness.method.spec import MethodSpec
from likeness.records.codes import Grade
from likeness.records.evidence import Input

MIN_LINKED_KEYPOINTS = 10
"""So many keypoints that one transform explains are enough, whether or not the detail agrees."""
COMPARED_WITH_ALL = 100
"""With more designated pictures than this, each picture is compared with a shortlist of them."""

_NO_PICTURES = {".txt", ".md", ".csv", ".tsv", ".json", ".toml", ".dat", ".opt", ".lfp", ".mp3", ".wav"}
_WEIGHTS = ".safetensors"
_PRINTABLE = {".eml", ".msg", ".doc", ".docx", ".rtf", ".htm", ".html"}
"""A production's page images show what a native file of these kinds holds."""


class CopySearch:
    def __init__(self, case: Case, designated: list[Input], method: MethodSpec, extractors: Extractors) -> None:
        """Decodes the designated files. Warns of one that may hold a picture and cannot be decoded."""
        self._case, self._extractors, self._search = case, extractors, WorkSearch(method.matching, extractors)
        works, unread = _decoded(case, designated, Reader(extractors.cache, method.media, room=0))
        self._designated = [*{repr(work.key): work for work in works}.values()]
        self._blind = bool(unread)
        if unread:
            others = f" The same holds for {len(unread) - 1:,} more." if unread[1:] else ""
            warnings.warn(
                f"The public edition shows no picture, because {unread[0]} is designated and cannot be decoded, so "
                f"copies of it cannot be ruled out.{others} Put a PNG or PDF of it in its place, with its designation.",
                LikenessWarning,
                stacklevel=2,
            )
        keys = hashlib.sha256(ascii([work.key for work in self._designated]).encode()).hexdigest()
        self._key = (
            "shows a designated file",
            keys,
            extractors.key,
            method.sha256,
            software.digest(Path(__file__).parent),
        )
        self._works: dict[Picture, Work] = {}
        cache, spec, kept = extractors.cache, method.matching.keypoints, 2 * COMPARED_WITH_ALL
        self._page = lru_cache(kept)(lambda picture: page_keypoints.as_page(self._works[picture], spec, cache))
        self._design = lru_cache(kept)(lambda picture: page_keypoints.as_design(self._works[picture], spec, cache))

    def among(self, refs: Collection[str]) -> set[str]:
        """Those of the pictures that may show a designated file. If one was not decoded, every picture of the case."""
        if self._blind:
            return set(self._case.works)
        if not self._designated or not refs:
            return set()
        pictures = self._pictures([self._case.works[ref] for ref in sorted(refs)])
        originals, shortlist = self._originals

        def shows_any(picture: Picture) -> bool:
            rounds = shortlist.rounds(picture, self._keypoints(picture)) if shortlist else [range(len(originals))]
            return any(
                self._may_show(*pair) for at in chain(*rounds) for pair in permutations((picture, originals[at]))
            )

        def remembered(picture: Picture) -> bool:
            key = (self._key, picture.view.key)
            return bool(self._extractors.cache.fetch(key, lambda: {"found": np.array(shows_any(picture))})["found"])

        return {one.ref for one in compress(pictures, each(remembered, pictures, "Looking for designated pictures"))}

    @cached_property
    def _originals(self) -> tuple[list[Picture], Shortlist | None]:
        pictures = self._pictures(self._designated)
        if len(pictures) <= COMPARED_WITH_ALL:
            return pictures, None
        share = max(1, self._search.spec.retrieval.max_keypoints // len(pictures))
        strongest = each(lambda one: self._keypoints(one).descriptors[:share].copy(), pictures, "Finding keypoints")
        return pictures, Shortlist(pictures, strongest, self._search.spec.retrieval)

    def _pictures(self, works: list[Work]) -> list[Picture]:
        features = self._extractors.main.embed([*map(whole, works)], "Embedding")
        pictures = Picture.of(works, features.pooled, features.patches)
        self._works.update(zip(pictures, works, strict=True))
        return pictures

    def _may_show(self, copy: Picture, original: Picture) -> bool:
        """Whether `copy` may be a copy or a redrawing of `original`, or hold one."""
        ours, theirs = self._search.keypoints(original), self._search.keypoints(copy)
        if any(
            matcher.compare(original, copy)
            for matcher in self._search.matchers
            if matcher.grade != Grade.CORRESPONDENCE
        ):
            return True
        page, spec = self._page(copy), self._search.spec
        return _agree(ours, theirs, spec) or (page is not None and _agree(page, self._design(original), spec))

    def _keypoints(self, picture: Picture) -> Keypoints:
        """For the shortlist."""
        return self._page(picture) or self._search.keypoints(picture)


def _agree(first: Keypoints, second: Keypoints, spec: MatchingSpec) -> bool:
    """Whether they correspond, or enough of their keypoints line up."""
    links = [len(one.links) for side in (second, second.mirror) for one in alignments(first, side, spec.alignment)]
    return bool(links) and (max(links) >= MIN_LINKED_KEYPOINTS or find_correspondence(first, second, spec) is not None)


def _decoded(case: Case, designated: list[Input], reader: Reader) -> tuple[list[Work], list[str]]:
    """Every picture in the files, whole and as analysed; and the files that may hold one and could not be read."""
    again = [i for i in designated if (i.region or not i.analysed) and _suffix(i) != _WEIGHTS]
    results = each(lambda item: reader.read(item.path, case.folder / item.path), again, "Reading designated files")
    unread = [item for item, result in zip(again, results, strict=True) if not isinstance(result, list)]
    works = [*(case.works[ref] for item in designated for ref in item.refs), *works_in(results)]
    _require_unchanged(works, designated)
    read = {work.path for work in works}
    printed = {item.document for item in designated if item.document and item.path in read}

    def may_hold_a_picture(item: Input) -> bool:
        is_printed = item.document in printed and _suffix(item) in _PRINTABLE
        return not (item.supporting or is_printed or _suffix(item) in _NO_PICTURES)

    return works, [item.path for item in unread if may_hold_a_picture(item)]


def _suffix(item: Input) -> str:
    return PurePosixPath(item.path).suffix.lower()


def _require_unchanged(works: Iterable[Work], inputs: list[Input]) -> None:
    hashes = {item.path: item.sha256 for item in inputs}
    for work in works:
        if work.sha256 != hashes[work.path]:
            raise IntakeError(f"{work.path} changed during the build. Close whatever writes to it, and build again.")
