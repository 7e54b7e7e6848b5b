"""Runs one audit: draw, score, match, decide and, if asked, extract."""

from pathlib import Path, PurePath

from likeness.analysis.matching.retrieval import Picture
from likeness.analysis.matching.search import find_matches, pictures_of
from likeness.analysis.parameters import Parameters
from likeness.analysis.samples import Embedded, of_role
from likeness.audit import medium, probes, verdict
from likeness.audit.probes import Drawn
from likeness.audit.scoring import ProbeScorer, as_sample, rests_on_the_surface
from likeness.audit.verdict import Ground, Measures
from likeness.features import views
from likeness.features.embedder import Embedder, Features
from likeness.findings.audits import Audit, AuditedModel, Extraction
from likeness.findings.basis import Role
from likeness.findings.matches import Match
from likeness.intake.designations import parse_designation
from likeness.intake.settings import AuditTable, Concept
from likeness.plugins.extraction import extract_plugin
from likeness.plugins.model import Model
from likeness.plugins.sheets import picture_stages

PARAMETERS: Parameters = {
    "Audits: significance of the excess of copies": verdict.SIGNIFICANCE,
    "Audits: most distortion by the autoencoder": medium.MOST_DISTORTION,
    "Audits: most works of a reference set": medium.MOST_WORKS,
}


def run_audit(
    table: AuditTable, model: Model, sets: list[Embedded], embedder: Embedder, seed: int, report: Path
) -> Audit:
    """The outputs and any plug-in are written under `report`."""
    drawn = probes.draw(table, model, seed, report)
    every = embedder.embed([views.whole(work) for probe in drawn for work in probe.works], "Embedding the outputs")
    features = dict(zip(drawn, every.split([len(probe.works) for probe in drawn]), strict=True))
    real = [*of_role(sets, Role.PLAINTIFF), *of_role(sets, Role.CONTEXT)]
    outputs = {probe: as_sample(probe, features[probe]) for probe in drawn}
    scorer = ProbeScorer([works.sample for works in real], outputs, model, embedder, seed)
    records = {probe: scorer.record(probe) for probe in drawn}
    matches = find_matches(pictures_of(real[:1]), _pictures(features), pictures_of(real[1:]), embedder.cache)
    measures = Measures(_copies(drawn, matches), scorer.has_comparison)
    if scorer.comparison:
        measures.indications = {probe: record.indication for probe, record in records.items()}
        measures.judgements = {probe: scorer.judge(probe) for probe in drawn if probe.asks_for_it}
    ground, decisive = verdict.decide(measures, table.kind)
    audit = Audit(
        name=table.name,
        finding=ground.finding,
        reason=verdict.explanation(ground, decisive, measures, table.kind),
        reason_code=ground.name.lower(),
        cautions=_cautions(ground, decisive, measures),
        concept=table.concept,
        kind=table.kind,
        designation=parse_designation(table.designation),
        model=_describe(model),
        compared_with=[sample.name for sample in scorer.comparison],
        probes=[*records.values()],
        checks=measures.judgements[decisive].checks if measures.judgements else [],
        matches=matches,
    )
    return _with_plugin(audit, table, model, seed, report) if table.extract else audit


def _pictures(features: dict[Drawn, Features]) -> list[Picture]:
    return [picture for probe, rows in features.items() for picture in Picture.of(probe.works, rows)]


def _copies(drawn: list[Drawn], matches: list[Match]) -> dict[Drawn, int]:
    copied = {match.defendant for match in matches if match.corresponds and not match.prior_art}
    return {probe: sum(work.path in copied for work in probe.works) for probe in drawn}


def _cautions(ground: Ground, decisive: Drawn, measures: Measures) -> list[str]:
    if ground.finding != "reproduces":
        return []
    off = [probe for probe in measures.copies if probe.lora is False and probe.asked == decisive.asked]
    in_base = any(measures.resembles(probe) or measures.copies[probe] for probe in off)
    judgement = measures.judgements.get(decisive)
    cautions = {
        f"The finding rests on the probe “{decisive.name}”, not on the concept's name.": decisive.kind != "named",
        "The base model drew such images with the LoRA off too, so the LoRA is not shown to be the cause.": in_base,
        "With the LoRA off, the base model did not.": off and not in_base,
        "The resemblance does not survive the removal of colour, contrast and edges.": ground == Ground.ON_REQUEST
        and judgement
        and rests_on_the_surface(judgement.checks),
    }
    return [sentence for sentence, holds in cautions.items() if holds]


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
