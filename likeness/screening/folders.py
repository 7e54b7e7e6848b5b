"""The finding on each folder of assets, as a set. A holder is the plaintiff, and the nearest others the context."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

from likeness._support.progress import reporting_to, track
from likeness.evidence.case import WorkSet
from likeness.evidence.works import works_in
from likeness.records.codes import Role
from likeness.records.screening import SCREENED, Asset, FolderFinding
from likeness.resemblance.decision import decide
from likeness.resemblance.measurements import Measurements, ReferenceMetrics
from likeness.resemblance.robustness import RobustnessChecks, surface_remover
from likeness.screening.screener import Screener
from likeness.sets.embedded import EmbeddedSet, embed_sets, large_enough


class FolderJudge:
    """Measures folders of assets against holders, and has each decided under the screening's policy."""

    def __init__(self, screener: Screener) -> None:
        self._screener, self._method = screener, screener.job.method
        self._holder = cache(self._embedded)
        self._checks = cache(self._fit)

    def context_of(self, holder: WorkSet) -> list[WorkSet]:
        judged, manners, count = self._screener.judged, self._screener.manners, self._method.screening.context_sets
        if manners and holder in judged:
            return [judged[at] for at in manners.nearest_to(judged.index(holder), count)]
        return [other for other in judged if other is not holder][:count]

    def as_case(self, holder: WorkSet) -> list[EmbeddedSet]:
        """The holder's works as the plaintiff's, and then its context."""
        return [replace(self._holder(holder), role=Role.PLAINTIFF), *map(self._holder, self.context_of(holder))]

    def findings(self, assets: list[Asset]) -> list[FolderFinding]:
        """For each folder that has enough assets, against the holders who are nearest to it."""
        folders = defaultdict(list)
        for asset in sorted(assets, key=lambda asset: asset.sha256 or ""):
            if asset.status == SCREENED and self._screener.manners:
                folders[asset.folder].append(asset)
        large = [name for name in sorted(folders) if len(folders[name]) >= self._method.finding.min_works]
        return [one for name in track(large, "Judging folders", len(large)) for one in self._judge(name, folders[name])]

    def _judge(self, folder: str, assets: list[Asset]) -> list[FolderFinding]:
        screener, spec, policy = self._screener, self._method.screening, self._method.screening_policy
        assert screener.manners
        works = works_in(map(screener.read_again, assets[: spec.max_works]))
        accused, found = self._embedded(WorkSet.loose(folder, Role.DEFENDANT, works)), []
        for holder in (
            screener.judged[at] for at in screener.manners.ranked(accused.vectors)[: spec.holders_per_folder]
        ):
            checks, own = self._checks(holder), self._holder(holder)
            alone = ReferenceMetrics(own.distinct, own.group_count >= self._method.resemblance.sampling.folds)
            outcome = decide(checks.measure(accused, policy) if checks else Measurements(alone), policy)
            found.append(
                FolderFinding(
                    folder=folder,
                    works=len(accused),
                    holder=holder.name,
                    finding=outcome.finding,
                    reason_code=outcome.reason,
                    compared_with=[other.name for other in checks.model.context] if checks else [],
                )
            )
        return found

    def _fit(self, holder: WorkSet) -> RobustnessChecks | None:
        spec, (own, *context) = self._method.resemblance, self.as_case(holder)
        context = large_enough(context, spec.sampling.folds)
        if not (context and large_enough([own], spec.sampling.folds)):
            return None
        return RobustnessChecks(own, context, surface_remover(self._screener.extractors.main, spec.surface), spec)

    def _embedded(self, works: WorkSet) -> EmbeddedSet:
        """The works as a set. Past the limit, their hashes choose which are used."""
        chosen = sorted(range(len(works.works)), key=lambda at: works.works[at].sha256)[
            : self._method.screening.max_works
        ]
        some = replace(works, works=[works.works[at] for at in chosen], sources=[works.sources[at] for at in chosen])
        with reporting_to(None):
            return embed_sets([some], self._screener.extractors.main, self._method)[0]
