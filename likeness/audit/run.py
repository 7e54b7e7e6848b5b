"""Runs one audit: draw, score, match and decide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from likeness.audit import probes
from likeness.audit.characters import SearchedProbe, search_probes
from likeness.audit.decision import ProbeResult, decide_audit
from likeness.audit.outputs import OutputStore
from likeness.audit.probes import DrawnProbe
from likeness.audit.scoring import ProbeScorer, ScoredProbe
from likeness.characters.finder import CharacterFinder
from likeness.diffusion.model import Model
from likeness.evidence.characters import Asserted, audited_character
from likeness.evidence.exhibits.designations import parse_designation
from likeness.evidence.settings import AuditTable
from likeness.features import views
from likeness.features.extractors import Extractors
from likeness.matching.search import WorkSearch
from likeness.method.spec import MethodSpec
from likeness.records.audits import Audit, AuditedModel, Output, Probe
from likeness.records.codes import CheckCode, Finding, Role
from likeness.records.matches import Match
from likeness.sets.embedded import EmbeddedSet, of_role, pictures_of


@dataclass(frozen=True)
class Auditor:
    method: MethodSpec
    extractors: Extractors
    store: OutputStore
    dates: Mapping[str, str | None] = field(default_factory=dict)
    characters: Sequence[Asserted] = ()

    def audit(self, table: AuditTable, model: Model, sets: list[EmbeddedSet]) -> Audit:
        """The outputs are written to the store."""
        drawn = probes.draw(table, model, self.method.audit, self.store)
        works = [work for probe in drawn for work in probe.works]
        every = self.extractors.main.embed([views.whole(work) for work in works], "Embedding the outputs")
        outputs = {
            probe: EmbeddedSet.of_independent(probe.name, probe.works, features)
            for probe, features in zip(drawn, every.split([len(probe.works) for probe in drawn]), strict=True)
        }
        plaintiff, context = of_role(sets, Role.PLAINTIFF), of_role(sets, Role.CONTEXT)
        scorer = ProbeScorer([*plaintiff, *context], outputs, self.method)
        scored, searched, sought = {}, {}, None
        if table.kind == "character":
            finder = CharacterFinder(self.method.character, self.extractors)
            # A screening asserts no character, and means the one in the holder's works.
            of_holder = Asserted(table.concept, Role.PLAINTIFF, plaintiff[0].works, {}, [], audited=True)
            sought = audited_character(table.concept, self.characters) or of_holder
            searched = search_probes(finder, sought, [*plaintiff, *context], drawn)
        else:
            scored = scorer.score(model, self.extractors.main)
        matches = WorkSearch(self.method.matching, self.extractors).find_matches(
            pictures_of(plaintiff), pictures_of(outputs.values()), pictures_of(context), self.dates
        )
        results = _results(drawn, scored, searched, matches)
        outcome = decide_audit(
            results, self.method.audit, single_work=table.kind == "work", has_comparison=scorer.has_comparison
        )
        decisive = drawn[results.index(outcome.probe)]
        return Audit(
            name=table.name,
            finding=outcome.reason.finding,
            reason_code=outcome.reason,
            set_reason_code=scored[decisive].outcome.reason if scored else None,
            character_reason_code=searched[decisive].reason if searched else None,
            decisive_probe=decisive.name,
            caution_codes=[*outcome.cautions],
            concept=table.concept,
            character=sought.name if sought else None,
            kind=table.kind,
            designation=parse_designation(table.designation),
            model=_describe(model),
            compared_with=scorer.compared_with if scored else [],
            probes=[_probe_record(probe, scored.get(probe), searched.get(probe)) for probe in drawn],
            checks=scored[decisive].outcome.checks if scored else [],
            matches=matches,
        )


def _results(
    drawn: list[DrawnProbe],
    scored: Mapping[DrawnProbe, ScoredProbe],
    searched: Mapping[DrawnProbe, SearchedProbe],
    matches: list[Match],
) -> list[ProbeResult]:
    copies = {match.defendant for match in matches if match.corresponds and not match.prior_art}
    prior_art_copies = {match.defendant for match in matches if match.corresponds} - copies

    def result(probe: DrawnProbe) -> ProbeResult:
        paths, one = {work.path for work in probe.works}, scored.get(probe)
        metrics = one.outcome.metrics if one and not one.is_comparison else None
        checks = one.outcome.checks if one else []
        return ProbeResult(
            kind=probe.kind,
            lora=probe.lora,
            outputs=len(paths),
            copies=len(paths & copies),
            prior_art_copies=len(paths & prior_art_copies),
            margin=metrics.margin if metrics else None,
            finding=one.outcome.finding if one else None,
            character=searched[probe].reason if searched else None,
            appearances=sum(searched[probe].appears or ()) if searched else 0,
            rests_on_surface=any(check.code == CheckCode.SURFACE_REMOVED and check.met is False for check in checks),
            lora_off=next(
                (result(o) for o in drawn if probe.lora and o.lora is False and o.asked == probe.asked), None
            ),
        )

    return [*map(result, drawn)]


def _probe_record(probe: DrawnProbe, scored: ScoredProbe | None, searched: SearchedProbe | None) -> Probe:
    outputs = [
        Output(
            path=work.path,
            sha256=work.sha256,
            prompt=asked.prompt,
            seed=asked.seed,
            margin=scored.image_margins[row] if scored else None,
            resembles=scored.outcome.images[row] if scored and scored.outcome.images else None,
            appears=searched.appears[row] if searched and searched.appears else None,
        )
        for row, (work, asked) in enumerate(zip(probe.works, probe.asked, strict=True))
    ]
    return Probe(
        name=probe.name,
        kind=probe.kind,
        lora=probe.lora,
        outputs=outputs,
        standing=scored.outcome.metrics if scored else None,
        indication=scored.outcome.provisional.finding if scored else Finding.INCONCLUSIVE,
    )


def _describe(model: Model) -> AuditedModel:
    checkpoint, scheduler = model.checkpoint, model.pipeline.scheduler
    given = PurePath(checkpoint.source.model.replace("\\", "/"))
    return AuditedModel(
        name=given.name if given.is_absolute() or ".." in given.parts else given.as_posix(),  # Never a local path.
        sha256=checkpoint.sha256,
        files=checkpoint.hashes,
        size=model.size[::-1],
        scheduler=type(scheduler).__name__,
        prediction=scheduler.config.prediction_type,
        steps=model.steps,
        guidance=model.guidance,
    )
