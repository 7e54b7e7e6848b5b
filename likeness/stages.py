"""The stages in order: features, matches, validation, findings, audits, and the record."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

from likeness import software
from likeness.analysis.classifier import fitting
from likeness.analysis.defendants import Assessor
from likeness.analysis.duplicates import find_duplicates
from likeness.analysis.error_rates import error_rates
from likeness.analysis.matching.search import find_matches, pictures_of
from likeness.analysis.overview import draw_map
from likeness.analysis.parameters import Parameters, describe_method
from likeness.analysis.samples import Embedded, embed_sets, of_role
from likeness.analysis.validation import Validator
from likeness.findings.audits import Audit
from likeness.findings.basis import Role
from likeness.findings.record import Findings
from likeness.intake import marks
from likeness.intake.case import Case
from likeness.networks import Networks


def analyse(case: Case, networks: Networks, report: Path) -> Findings:
    """The images that an audit draws are written under `report`."""
    embedder, seed = networks.embedder, case.settings.analysis.seed
    with fitting(), ThreadPoolExecutor(1) as aside:
        sets = embed_sets(case.sets, embedder)
        samples = [works.sample for works in sets]
        plaintiff, accused, context = (pictures_of(of_role(sets, role)) for role in Role)
        matches = find_matches(plaintiff, accused, context, embedder.cache, case_dates(case))
        duplicates = find_duplicates([(sample.name, sample.works, sample.shots) for sample in samples], embedder.cache)
        copies = [group.paths for group in duplicates] + [[m.original, m.accused] for m in matches if m.corresponds]
        validator = Validator(copies, seed)
        validating = aside.submit(copy_context().run, validator, samples)
        points = draw_map(samples, seed)  # It can use only one core.
        validated = validating.result()
        defendants = Assessor(sets, validator, duplicates, embedder).assess()
        audits, audit_settings = _audit(case, networks, sets, report) if case.has_audits else ([], {})
    records = [works.record for works in sets]
    regions = any(item.region for item in case.inputs)
    return Findings(
        caption=case.caption,
        inputs=case.inputs,
        sets=records,
        duplicates=duplicates,
        validation=validated.record,
        validation_reason=validated.reason,
        defendants=defendants,
        matches=matches,
        map=points,
        error_rates=error_rates(records, defendants, embedder.weights.sha256, regions=regions),
        method=describe_method(embedder, seed, audit_settings, audits=case.has_audits),
        audits=audits,
        expert=case.papers.expert,
        missing=case.papers.missing,
        marks=marks.current(case.papers.marks, case.works),
        overrides=sorted(case.papers.templates),
    )


def _audit(case: Case, networks: Networks, sets: list[Embedded], report: Path) -> tuple[list[Audit], Parameters]:
    with software.needing_extra("audit"):
        from likeness.audit.run import PARAMETERS, run_audit
        from likeness.plugins.model import Model

    embedder, seed = networks.embedder, case.settings.analysis.seed
    models = (Model(suspect, embedder.device, embedder.cache) for suspect in networks.suspects)
    pairs = zip(case.settings.audit, models, strict=True)
    return [
        run_audit(table, model, sets, embedder, seed, report, case_dates(case)) for table, model in pairs
    ], PARAMETERS


def case_dates(case: Case) -> dict[str, str | None]:
    return {item.path: item.date for item in case.inputs}
