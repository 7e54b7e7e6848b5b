"""Runs one audit: draw, score, match, decide and, if asked, extract."""

from collections.abc import Mapping
from pathlib import Path, PurePath

from likeness.analysis.matching.retrieval import Picture
from likeness.analysis.matching.search import find_matches, pictures_of
from likeness.analysis.parameters import Parameters
from likeness.analysis.samples import Embedded, of_role
from likeness.audit import decision, medium, probes
from likeness.audit.decision import ProbeResult, decide_audit
from likeness.audit.probes import Drawn
from likeness.audit.scoring import ProbeScorer, as_sample, rests_on_the_surface
from likeness.audit.wording import AUDIT_REASONS, CAUTIONS
from likeness.features import views
from likeness.features.embedder import Embedder, Features
from likeness.findings.audits import Audit, AuditedModel, AuditReason, Caution, Extraction
from likeness.findings.basis import Role
from likeness.intake.designations import parse_designation
from likeness.intake.settings import AuditTable, Concept
from likeness.plugins.extraction import extract_plugin
from likeness.plugins.model import Model
from likeness.plugins.sheets import picture_stages

PARAMETERS: Parameters = {
    "Audits: significance of the excess of copies": decision.SIGNIFICANCE,
    "Audits: least lead of the named outputs' margin over a control's": decision.MIN_LEAD,
    "Audits: most distortion by the autoencoder": medium.MOST_DISTORTION,
    "Audits: most works of a reference set": medium.MOST_WORKS,
}


def run_audit(
    table: AuditTable,
    model: Model,
    sets: list[Embedded],
    embedder: Embedder,
    seed: int,
    report: Path,
    dates: Mapping[str, str | None],
) -> Audit:
    """The outputs and any plug-in are written under `report`. `seed` is for the extraction alone."""
    drawn = probes.draw(table, model, report)
    every = embedder.embed([views.whole(work) for probe in drawn for work in probe.works], "Embedding the outputs")
    features = dict(zip(drawn, every.split([len(probe.works) for probe in drawn]), strict=True))
    real = [*of_role(sets, Role.PLAINTIFF), *of_role(sets, Role.CONTEXT)]
    outputs = {probe: as_sample(probe, features[probe]) for probe in drawn}
    scorer = ProbeScorer([works.sample for works in real], outputs, model, embedder)
    records = {probe: scorer.record(probe) for probe in drawn}
    matches = find_matches(pictures_of(real[:1]), _pictures(features), pictures_of(real[1:]), embedder.cache, dates)
    judgements = {probe: scorer.judge(probe) for probe in drawn if scorer.comparison and probe.asks_for_it}
    copied = {match.defendant for match in matches if match.corresponds}
    original = {match.defendant for match in matches if match.corresponds and not match.prior_art}
    results: dict[Drawn, ProbeResult] = {}
    for probe in reversed(drawn):
        record, paths = records[probe], {work.path for work in probe.works}
        off = (results[one] for one in results if probe.lora and one.lora is False and one.asked == probe.asked)
        results[probe] = ProbeResult(
            probe.kind,
            probe.lora,
            len(paths),
            len(paths & original),
            len(paths & copied - original),
            record.standing.margin if record.standing and outputs[probe] not in scorer.comparison else None,
            judgements[probe].reason.finding if probe in judgements else record.indication if record.standing else None,
            next(off, None),
        )
    outcome = decide_audit(
        [results[probe] for probe in drawn], single_work=table.kind == "work", has_comparison=scorer.has_comparison
    )
    decisive = next(probe for probe in drawn if results[probe] is outcome.probe)
    judgement, reason, cautions = judgements.get(decisive), [AUDIT_REASONS[outcome.reason]], outcome.cautions
    if judgement and outcome.reason == AuditReason.UNDECIDED:
        reason += [judgement.reason.sentence, *(check.sentence for check in judgement.failed)]
    if judgement and outcome.reason == AuditReason.ON_REQUEST and rests_on_the_surface(judgement.checks):
        cautions = [*cautions, Caution.RESTS_ON_SURFACE]
    audit = Audit(
        name=table.name,
        finding=outcome.reason.finding,
        reason=" ".join(reason),
        reason_code=outcome.reason,
        cautions=[CAUTIONS[caution].format(probe=decisive.name) for caution in cautions],
        concept=table.concept,
        kind=table.kind,
        designation=parse_designation(table.designation),
        model=_describe(model),
        compared_with=[sample.name for sample in scorer.comparison],
        probes=[*records.values()],
        checks=judgement.checks if judgement else [],
        matches=matches,
    )
    return _with_plugin(audit, table, model, seed, report) if table.extract else audit


def _pictures(features: dict[Drawn, Features]) -> list[Picture]:
    return [picture for probe, rows in features.items() for picture in Picture.of(probe.works, rows)]


def _describe(model: Model) -> AuditedModel:
    checkpoint, scheduler = model.checkpoint, model.pipeline.scheduler
    given = PurePath(checkpoint.source.model.replace("\\", "/"))
    return AuditedModel(
        name=given.name if given.is_absolute() or ".." in given.parts else given.as_posix(),  # Never where it lay.
        sha256=checkpoint.sha256,
        files=checkpoint.hashes,
        size=model.size[::-1],
        scheduler=type(scheduler).__name__,
        prediction=scheduler.config.prediction_type,
        steps=model.steps,
        guidance=model.guidance,
    )


def _with_plugin(audit: Audit, table: AuditTable, model: Model, seed: int, report: Path) -> Audit:
    """It comes last, and is given no work of the plaintiff's, so that it cannot implant what the audit found."""
    concept = Concept(**table.model_dump(include={*Concept.model_fields}))
    extracted = extract_plugin(model, concept, seed=seed)
    pictured, (part,) = picture_stages(model, extracted, seed), extracted.plugin.card.parts
    plugin, pictures = (f"{probes.folder_of(table)}/{name}" for name in ("plugin.safetensors", "stages.png"))
    probes.store(extracted.plugin.data, plugin, report)
    probes.store(pictured.sheet, pictures, report)
    extraction = Extraction(
        method=part.method,
        settings=part.settings,
        pictures=pictures,
        target_change=pictured.target_change,
        other_change=pictured.other_change,
    )
    return audit.model_copy(update={"plugin": plugin, "extraction": extraction})
