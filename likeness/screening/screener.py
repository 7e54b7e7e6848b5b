"""A library, made ready to screen assets against. One machine and a cluster's workers run this same code."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from likeness._support import software
from likeness._support.arrays import Array
from likeness._support.cache import Cache, Entry
from likeness._support.defaults import DeviceName
from likeness._support.parallel import each
from likeness.custody.checksums import format_sums
from likeness.errors import IntakeError
from likeness.evidence.artists import read_artists
from likeness.evidence.settings import AnalysisTable
from likeness.evidence.works import PassedOver, Problem, Reader, Work, hash_only, not_analysed_note, works_in
from likeness.features import views
from likeness.features.extractors import Extractors
from likeness.matching.picture import Picture
from likeness.matching.search import Gallery, WorkSearch
from likeness.method.spec import MethodSpec
from likeness.records.codes import Grade, NotAnalysed
from likeness.records.screening import SCREENED, Asset, Flag
from likeness.screening import manner
from likeness.screening.characters import LibraryCharacters

MAX_LIBRARY_WORKS = 200_000
_EMBEDDED_AT_ONCE = 1024


@dataclass(frozen=True)
class Job:
    """All that a worker needs to make the same screener."""

    library: Path
    assets: Path
    false_alarms: float
    cache: Cache
    device: DeviceName
    method: MethodSpec


class Screener:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.holders, self.not_used = read_artists(job.library, AnalysisTable(), job.cache, job.method.media)
        works = [work for holder in self.holders for work in holder.works]
        if not 0 < len(works) <= MAX_LIBRARY_WORKS:
            raise IntakeError(
                f"{job.library} has {len(works):,} works in holders' folders. Give each holder a subfolder, "
                f"with up to {MAX_LIBRARY_WORKS:,} works in all." + ("" if works else not_analysed_note(self.not_used))
            )
        self.extractors = Extractors.open(job.method, AnalysisTable(), Path(), job.device, job.cache)
        self.hashes = {work.path: work.sha256 for work in works}
        self._pictures, vectors = self._embed(works)
        spec = job.method.screening.manner
        self.judged = [holder for holder in self.holders if len(vectors[holder.name]) >= spec.min_works]
        self.manners = None
        if len(self.judged) >= spec.min_holders:
            self.manners = manner.MannerClassifier(
                [np.stack(vectors[holder.name]) for holder in self.judged], job.false_alarms, spec
            )
        self.characters = LibraryCharacters(self.holders, job.method, self.extractors)
        self.key = hashlib.sha256(format_sums(self.hashes)).hexdigest()

    def _embed(self, works: list[Work]) -> tuple[dict[str, list[Picture]], dict[str, list[Array]]]:
        """A manner is learned from different works, chosen by their hashes. The other vectors are not kept."""
        chosen = set()
        for holder in self.holders:
            distinct = {(work.sha256, work.locator or ""): work for work in holder.works}
            chosen |= {distinct[key] for key in sorted(distinct)[: self.job.method.screening.manner.max_works]}
        pictures: dict[str, list[Picture]] = defaultdict(list)
        vectors: dict[str, list[Array]] = defaultdict(list)
        for start in range(0, len(works), _EMBEDDED_AT_ONCE):
            some = works[start : start + _EMBEDDED_AT_ONCE]
            features = self.extractors.main.embed([views.whole(work) for work in some], "Embedding the library")
            for work, picture, vector in zip(
                some, Picture.of(some, features.pooled, features.patches), features.vectors, strict=True
            ):
                pictures[holder_of(work.path)].append(picture)
                vectors[holder_of(work.path)] += [vector.copy()] if work in chosen else []
        return pictures, vectors

    @cached_property
    def _gallery(self) -> Gallery:
        search = WorkSearch(self.job.method.matching, self.extractors)
        return Gallery([picture for pictures in self._pictures.values() for picture in pictures], search)

    def screen(self, paths: Sequence[str]) -> list[Asset]:
        """Each asset's result is independent of the other assets."""
        reader = Reader(self.job.cache, self.job.method.media)
        results = each(lambda path: reader.read(path, self.job.assets / path), paths, "")
        works = works_in(results)
        found = dict(zip(works, self._screen_pictures(works), strict=True)) if works else {}
        return [
            _screened(result, found) if isinstance(result, list) else self._unscreened(path, result)
            for path, result in zip(paths, results, strict=True)
        ]

    def read_again(self, asset: Asset) -> list[Work]:
        works = Reader(self.job.cache, self.job.method.media).read(asset.path, self.job.assets / asset.path)
        if not isinstance(works, list) or works[0].sha256 != asset.sha256:
            raise IntakeError(f"{asset.path} changed while it was screened. Screen it again.")
        return works

    def _unscreened(self, path: str, result: PassedOver | Problem) -> Asset:
        hashed = (
            result
            if isinstance(result, PassedOver)
            else hash_only(path, self.job.assets / path, NotAnalysed.NOT_A_PICTURE)
        )
        why = result.reason if isinstance(result, PassedOver) else f"It {result.cause}. {result.remedy}."
        return Asset(
            path=path, sha256=hashed.sha256 if isinstance(hashed, PassedOver) else None, status=f"unreadable: {why}"
        )

    def _screen_pictures(self, works: list[Work]) -> list[tuple[list[Flag], float | None]]:
        features = self.extractors.main.embed([views.whole(work) for work in works])
        pictures = Picture.of(works, features.pooled, features.patches)
        flags = self._copies(pictures)
        for found, characters in zip(flags, self.characters.flags(works), strict=True):
            found += [flag for flag in characters if flag.holder not in {copy.holder for copy in found}]
        if self.manners is None:
            return [(found, None) for found in flags]
        holders, scores = self.manners.best(features.vectors)
        for picture, found, holder, score in zip(pictures, flags, holders, scores, strict=True):
            name = self.judged[holder].name
            if score > 1 and name not in {flag.holder for flag in found}:
                nearest = max(self._pictures[name], key=lambda work: float(work.pooled @ picture.pooled))
                found.append(_flag("resembles", picture, nearest.path, nearest.locator, score))
        return [*zip(flags, scores.tolist(), strict=True)]

    def _copies(self, pictures: list[Picture]) -> list[list[Flag]]:
        """Each search is cached, so that an unchanged rerun compares nothing."""
        code = software.digest(software.PACKAGE / "matching")
        cache, library = self.job.cache, (self.key, self.extractors.main.key, self.job.method.sha256, code)
        keys = [(library, picture.view.key, "copies") for picture in pictures]
        entries = [cache.get(key) for key in keys]
        missing = [at for at, entry in enumerate(entries) if entry is None]
        gallery = self._gallery if missing else None

        def search(at: int) -> Entry:
            assert gallery
            found = gallery.originals_of(pictures[at], [Grade.CORRESPONDENCE])
            hits = [(work.path, work.locator or "", str(hit.strength)) for work, hit in found]
            cache.put(keys[at], entry := {"hits": np.array(hits, str)})
            return entry

        fresh = iter(each(search, missing, ""))
        rows = [(entry or next(fresh))["hits"].tolist() for entry in entries]
        return [
            [_flag("corresponds", picture, path, locator or None, float(strength)) for path, locator, strength in hits]
            for picture, hits in zip(pictures, rows, strict=True)
        ]


def holder_of(path: str) -> str:
    return path.partition("/")[0]


def _flag(reason: str, asset: Picture, work: str, work_locator: str | None, score: float) -> Flag:
    where = {"work": work, "work_locator": work_locator, "locator": asset.locator}
    return Flag.model_validate(where | {"reason": reason, "holder": holder_of(work), "score": score})


def _screened(works: list[Work], found: dict[Work, tuple[list[Flag], float | None]]) -> Asset:
    """Of a film's or a document's flags, the first for each work, and for each holder otherwise, is kept."""
    flags: dict[tuple[str, str | None], Flag] = {}
    for flag in sorted((flag for work in works for flag in found[work][0]), key=lambda one: one.reason == "resembles"):
        flags.setdefault((flag.holder, flag.subject), flag)
    scores = [score for work in works if (score := found[work][1]) is not None]
    return Asset(
        path=works[0].path,
        sha256=works[0].sha256,
        status=SCREENED,
        flags=[*flags.values()],
        manner=max(scores, default=None),
    )
