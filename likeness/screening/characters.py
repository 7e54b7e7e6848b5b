"""The characters that recur in the library's folders, and the assets in which they appear."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from likeness._support import software
from likeness._support.progress import reporting_to, track
from likeness.characters.assessment import one_of_each_shot
from likeness.characters.character import Character
from likeness.characters.decision import least_fit, raised
from likeness.characters.figures import overlap
from likeness.characters.finder import CharacterFinder
from likeness.evidence.case import WorkSet
from likeness.evidence.works import Work
from likeness.features.extractors import Extractors
from likeness.method.spec import MethodSpec
from likeness.records.codes import Role
from likeness.records.screening import Flag
from likeness.sets.embedded import embed_sets


class LibraryCharacters:
    """A holder's folder, or a subfolder of it, is taken to show a character if one figure recurs in it."""

    def __init__(self, holders: Sequence[WorkSet], method: MethodSpec, extractors: Extractors) -> None:
        self._method, self._extractors = method, extractors
        self._distinct, self._learned = cache(self._find_distinct), cache(self._learn)
        self._works: dict[str, list[Work]] = defaultdict(list)
        for work in sorted((work for holder in holders for work in holder.works), key=lambda work: work.sha256):
            self._works[folder_of(work.path)].append(work)
        large = sorted(
            name for name, works in self._works.items() if len(works) >= method.character.learning.min_pictures
        )
        self.folders = [name for name in track(large, "Looking for characters", len(large)) if self._recurs(name)]

    def flags(self, assets: list[Work]) -> list[list[Flag]]:
        """Each asset's result is cached, so that an unchanged rerun learns no character."""
        if not self.folders:
            return [[] for _ in assets]
        store, library = self._extractors.cache, [*map(self._key, self.folders)]
        entries = {asset: store.get((library, asset.key)) for asset in assets}
        for asset, rows in self._search([asset for asset in assets if entries[asset] is None]).items():
            entries[asset] = entry = {"rows": np.array(rows, str)}
            store.put((library, asset.key), entry)
        return [[_flag(asset, *row) for row in (entries[asset] or {})["rows"].tolist()] for asset in assets]

    def _search(self, assets: list[Work]) -> dict[Work, list[tuple[str, str, float]]]:
        """For each character in an asset: the nearest work, its frame or page, and the fit over what is needed."""
        characters, spec = [*map(self._learned, self.folders)] if assets else [], self._method.screening
        policy, figures = self._method.character.policy, defaultdict(list)
        for character, likely in self._finder.shortlist(characters, assets, spec.characters_per_asset).items():
            for asset, figure in zip(likely, self._finder.locate(character, likely), strict=True):
                figures[asset].append(figure)

        def shown(asset: Work) -> Iterator[tuple[str, str, float]]:
            for measured, box, nearest in figures[asset]:
                # One figure is one character: the one that it fits best.
                best = max(other.fit for other, place, _ in figures[asset] if overlap(box, place) > 0.3)
                needed = raised(least_fit(measured, policy), spec.character_lead, policy)
                if measured.fit >= max(needed, best):
                    yield nearest.path, nearest.locator or "", measured.fit / needed

        return {asset: [*shown(asset)] for asset in assets}

    @cached_property
    def _finder(self) -> CharacterFinder:
        return CharacterFinder(self._method.character, self._extractors)

    def _key(self, folder: str) -> object:
        extractors, code = self._extractors, software.digest(software.PACKAGE / "characters", Path(__file__))
        works = [(work.ref, work.sha256) for work in self._works[folder]]
        return works, self._method, extractors.main.key, extractors["character"].key, code

    def _recurs(self, folder: str) -> bool:
        def test() -> dict[str, bool]:
            with reporting_to(None):  # Near-duplicates are sought only where there seems to be a figure at all.
                likely = self._finder.shows_figures(self._works[folder])
                return {"recurs": likely and self._finder.has_recurring_figure(self._distinct(folder))}

        return bool(self._extractors.cache.fetch((self._key(folder), "recurs"), test)["recurs"])

    def _find_distinct(self, folder: str) -> list[Work]:
        works = WorkSet.loose(folder, Role.PLAINTIFF, self._works[folder][: self._method.screening.max_works])
        return one_of_each_shot(embed_sets([works], self._extractors.main, self._method)[0], works.works)

    def _learn(self, folder: str) -> Character:
        with reporting_to(None):
            character = self._finder.learn(self._distinct(folder))
        assert character
        return character


def folder_of(path: str) -> str:
    """The holder's folder, or the subfolder of it, that a work of the library is in."""
    return "/".join(path.split("/")[:-1][:2])


def _flag(asset: Work, work: str, locator: str, score: str) -> Flag:
    holder = work.partition("/")[0]
    return Flag(
        reason="character",
        holder=holder,
        work=work,
        work_locator=locator or None,
        locator=asset.locator,
        score=float(score),
    )
