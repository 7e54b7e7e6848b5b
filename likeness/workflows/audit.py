"""Runs an audit for a case or a screening, and then any extraction that it asks for. It needs the extra `audit`."""

from likeness.audit.probes import folder_of
from likeness.audit.run import Auditor
from likeness.diffusion.model import Model
from likeness.evidence.settings import AuditTable, Concept
from likeness.plugins.extraction import extract_plugin
from likeness.plugins.sheets import picture_stages
from likeness.records.audits import Audit, Extraction
from likeness.sets.embedded import EmbeddedSet


def run_audit(auditor: Auditor, table: AuditTable, model: Model, sets: list[EmbeddedSet], seed: int = 0) -> Audit:
    """The extraction comes last, and is given no work of the plaintiff's, so it cannot implant what the audit found.

    `seed` is for the extraction alone: the probes always use the same seeds.
    """
    audit = auditor.audit(table, model, sets)
    if not table.extract:
        return audit
    extracted = extract_plugin(model, Concept(**table.model_dump(include={*Concept.model_fields})), seed=seed)
    pictured, (part,) = picture_stages(model, extracted, seed), extracted.plugin.card.parts
    plugin, pictures = (f"{folder_of(table)}/{name}" for name in ("plugin.safetensors", "stages.png"))
    auditor.store.write(plugin, extracted.plugin.data)
    auditor.store.write(pictures, pictured.sheet)
    extraction = Extraction(
        method=part.method,
        settings=part.settings,
        pictures=pictures,
        target_change=pictured.target_change,
        other_change=pictured.other_change,
    )
    return audit.model_copy(update={"plugin": plugin, "extraction": extraction})
