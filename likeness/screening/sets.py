"""What is said of whole sets: each folder of assets, and a model's outputs. Near holders are the context."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from likeness.analysis import rule
from likeness.analysis.judgement import judge
from likeness.analysis.samples import Embedded, Sample, embed_sets, stripper, usable
from likeness.analysis.stability import Bench
from likeness.findings.audits import Audit
from likeness.findings.basis import Finding, Role
from likeness.intake.case import WorkSet
from likeness.intake.settings import AuditTable, checked
from likeness.intake.works import works_in
from likeness.progress import reporting_to, track
from likeness.screening.record import SCREENED, Asset, FolderFinding
from likeness.screening.screener import Screener

if TYPE_CHECKING:
    from likeness.plugins.checkpoint import Checkpoint

HOLDERS_PER_FOLDER = 2
CONTEXT_SETS = 5
MOST_WORKS = 60


class Sets:
    def __init__(self, screener: Screener) -> None:
        self._screener = screener
        self._holder = cache(self._embedded)
        self._bench = cache(self._make_bench)

    def context_of(self, holder: WorkSet) -> list[WorkSet]:
        judged, manners = self._screener.judged, self._screener.manners
        if manners and holder in judged:
            return [judged[at] for at in manners.nearest_to(judged.index(holder), CONTEXT_SETS)]
        return [other for other in judged if other is not holder][:CONTEXT_SETS]

    def findings(self, assets: list[Asset]) -> list[FolderFinding]:
        """For each folder that has enough assets, against the holders who are nearest to it."""
        folders, manners = defaultdict(list), self._screener.manners
        for asset in sorted(assets, key=lambda asset: asset.sha256 or ""):
            if asset.status == SCREENED:
                folders[asset.folder].append(asset)
        large = {name: held for name, held in sorted(folders.items()) if manners and len(held) >= rule.MIN_WORKS}
        return [
            found for name in track(large, "Judging folders", len(large)) for found in self._judge(name, large[name])
        ]

    def _judge(self, folder: str, assets: list[Asset]) -> list[FolderFinding]:
        screener = self._screener
        assert screener.manners
        works = works_in(map(screener.read_again, assets[:MOST_WORKS]))
        sample = self._embedded(WorkSet.loose(folder, Role.DEFENDANT, works)).sample
        found = []
        for holder in (screener.judged[at] for at in screener.manners.ranked(sample.vectors)[:HOLDERS_PER_FOLDER]):
            bench = self._bench(holder)
            reason = _reason(sample, bench) if bench else rule.Reason.TOO_FEW_PLAINTIFF
            found.append(
                FolderFinding(
                    folder=folder,
                    works=len(sample),
                    holder=holder.name,
                    finding=reason.finding,
                    reason_code=reason.name.lower(),
                    compared_with=[other.name for other in bench.yardstick.context] if bench else [],
                )
            )
        return found

    def _make_bench(self, holder: WorkSet) -> Bench | None:
        own, context = self._holder(holder).sample, [self._holder(other).sample for other in self.context_of(holder)]
        if not usable([own]) or not usable(context):
            return None
        return Bench(own, usable(context), stripper(self._screener.embedder))

    def _embedded(self, works: WorkSet) -> Embedded:
        chosen = sorted(range(len(works.works)), key=lambda at: works.works[at].sha256)[:MOST_WORKS]
        some = replace(works, works=[works.works[at] for at in chosen], sources=[works.sources[at] for at in chosen])
        with reporting_to(None):
            return embed_sets([some], self._screener.embedder)[0]

    def audits(self, options: Mapping[str, object], suspect: "Checkpoint", report: Path) -> dict[str, Audit]:
        """Each holder is asked for by the name of its folder."""
        from likeness.audit.run import run_audit
        from likeness.plugins.model import Model

        audits, embedder = {}, self._screener.embedder
        model = Model(suspect, embedder.device, embedder.cache)
        for number, holder in enumerate(self._screener.holders, start=1):
            concept = holder.name.replace("_", " ").replace("-", " ")
            table = checked(AuditTable, **options, name=f"holder-{number}", concept=concept)
            sets = [self._embedded(replace(holder, role=Role.PLAINTIFF)), *map(self._holder, self.context_of(holder))]
            audits[holder.name] = run_audit(table, model, sets, embedder, 0, report, {})
        return audits


def _reason(sample: Sample, bench: Bench) -> rule.Reason:
    """The checks embed the folder again, so they are run only on a resemblance."""
    ruled = rule.decide(sample, bench.yardstick.measure(sample).standing, bench.yardstick)
    return judge(sample, bench).reason if ruled.finding == Finding.RESEMBLES else ruled
