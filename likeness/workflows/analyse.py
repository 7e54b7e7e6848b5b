"""The analysis of a case, in order: features, matches, validation, findings, characters, audits, and the record."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

from likeness._support import software
from likeness.characters.assessment import assess
from likeness.characters.finder import CharacterFinder
from likeness.evidence import marks
from likeness.evidence.case import Case
from likeness.evidence.works import Reader
from likeness.matching.search import WorkSearch
from likeness.method.spec import MethodSpec
from likeness.records.audits import Audit
from likeness.records.codes import Role
from likeness.records.findings import Findings
from likeness.resemblance.classifier import fitting
from likeness.resemblance.defendants import Assessor
from likeness.resemblance.tsne import draw_map
from likeness.resemblance.validation import Validator
from likeness.sets.duplicates import find_duplicates
from likeness.sets.embedded import EmbeddedSet, embed_sets, of_role, pictures_of
from likeness.study.published import error_rates, with_character_rates
from likeness.workflows.method_record import describe_method
from likeness.workflows.networks import Networks


def analyse(
    case: Case, method: MethodSpec, networks: Networks, report: Path, earlier_report: Path | None = None
) -> Findings:
    """The record, with codes and no sentences. An audit's outputs are written under `report`.

    `earlier_report` is the folder of a report that is being computed again.
    """
    extractors, seed = networks.extractors, case.settings.analysis.seed
    with fitting(), ThreadPoolExecutor(1) as aside:
        sets = embed_sets(case.sets, extractors.main, method)
        plaintiff, accused, context = (pictures_of(of_role(sets, role)) for role in Role)
        matches = WorkSearch(method.matching, extractors).find_matches(plaintiff, accused, context, case.dates)
        duplicates = find_duplicates([(one.name, one.works, one.shots) for one in sets], method, extractors.cache)
        copies = [group.paths for group in duplicates] + [[m.original, m.accused] for m in matches if m.corresponds]
        validator = Validator(copies, method.resemblance, seed)
        validating = aside.submit(copy_context().run, validator, sets)
        points = draw_map(sets, method.resemblance.map, seed)  # It can use only one core.
        validation = validating.result().record
        defendants = Assessor(sets, validator, duplicates, extractors.main, method).assess()
        characters = []
        for asserted in case.characters:
            character, matches = assess(CharacterFinder(method.character, extractors), asserted, sets, matches)
            characters.append(character)
        audits = _audit(case, method, networks, sets, report, earlier_report) if case.has_audits else []
    summaries, regions = [one.summary for one in sets], any(item.region for item in case.inputs)
    used = describe_method(method, extractors, sets, seed=seed, audits=case.has_audits)
    return Findings(
        caption=case.caption,
        inputs=case.inputs,
        sets=summaries,
        duplicates=duplicates,
        validation=validation,
        defendants=defendants,
        matches=matches,
        characters=[with_character_rates(one, method, used, regions=regions) for one in characters],
        map=points,
        error_rates=error_rates(summaries, defendants, used, regions=regions),
        method=used,
        audits=audits,
        expert=case.papers.expert,
        missing=case.papers.missing,
        marks=marks.current(case.papers.marks, case.works),
        overrides=sorted(case.papers.templates),
    )


def _audit(
    case: Case, method: MethodSpec, networks: Networks, sets: list[EmbeddedSet], report: Path, earlier: Path | None
) -> list[Audit]:
    with software.needing_extra("audit"):
        from likeness.audit.outputs import OutputStore
        from likeness.audit.run import Auditor
        from likeness.diffusion.model import Model
        from likeness.workflows.audit import run_audit

    extractors = networks.extractors
    store = OutputStore(report, Reader(extractors.cache, method.media), earlier)
    auditor = Auditor(method, extractors, store, case.dates, case.characters)
    return [
        run_audit(
            auditor, table, Model(suspect, extractors.device, extractors.cache), sets, case.settings.analysis.seed
        )
        for table, suspect in zip(case.settings.audit, networks.suspects, strict=True)
    ]
