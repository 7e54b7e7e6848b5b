"""A summary, for a person, of what changed between two records: their inputs, their settings and their results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from likeness.records.differences import shown
from likeness.records.evidence import Exhibit
from likeness.records.findings import Findings

Facts = Mapping[str, object]


@dataclass(frozen=True)
class Changes:
    """Each as a sentence."""

    inputs: list[str]
    settings: list[str]
    results: list[str]


def changes_between(before: Findings, after: Findings) -> Changes:
    files = [{item.path: item.sha256 for item in findings.inputs} for findings in (before, after)]
    verbs = {(False, True): "added", (True, False): "removed", (True, True): "changed"}
    inputs = [f"{verbs[bool(was), bool(now)]}: {path}" for path, was, now in _differing(*files)]
    both = files[0].keys() & files[1].keys()
    inputs += _sentences(*(_descriptions(findings, both) for findings in (before, after)))
    results = [dict(_results(findings)) for findings in (before, after)]
    return Changes(inputs, _sentences(_settings(before), _settings(after)), _sentences(*results))


def _differing(before: Facts, after: Facts) -> Iterator[tuple[str, object, object]]:
    names = {**before, **after}
    return ((name, before.get(name), after.get(name)) for name in names if before.get(name) != after.get(name))


def _sentences(before: Facts, after: Facts) -> list[str]:
    return [f"{name}: was {shown(old)}, now {shown(new)}" for name, old, new in _differing(before, after)]


def _descriptions(findings: Findings, paths: set[str]) -> Facts:
    fields = [*Exhibit.model_fields, "set", "reason"]
    return {f"the {name} of {i.path}": getattr(i, name) for i in findings.inputs if i.path in paths for name in fields}


def _settings(findings: Findings) -> Facts:
    groups = {
        "caption": findings.caption.model_dump(),
        "expert": findings.expert.model_dump(),
        "method": findings.method.model_dump(
            exclude={"settings", "software", "thresholds", "extractors", "features_sha256"}
        ),
        "setting": findings.method.settings,
        "version": findings.method.software,
    }
    groups |= {f"set {works.name}": works.provenance.model_dump() for works in findings.sets}
    groups |= {f"character {one.name}": {"works": one.works, "marks": one.marked} for one in findings.characters}
    for audit in findings.audits:
        prompts = {f"prompts, {probe.name}": [one.prompt for one in probe.outputs] for probe in audit.probes}
        groups[f"audit {audit.name}"] = audit.model.model_dump(exclude={"files"}) | prompts
    return {f"{group}, {name}": value for group, values in groups.items() for name, value in values.items()}


def _results(findings: Findings) -> Iterator[tuple[str, object]]:
    """Each finding, and each figure that one rests on, by name."""
    if validation := findings.validation:
        yield "the validation accuracy", validation.accuracy
    for defendant in findings.defendants:
        yield f"the finding on {defendant.name}", defendant.finding
        measures = {"score": defendant.score, "trained-in score": defendant.trained_in_score}
        measures |= dict(zip(("lower limit", "upper limit"), defendant.interval or (), strict=False))
        if metrics := defendant.standing:
            measures |= {"margin": metrics.margin, "agreement": metrics.agreement}
        yield from ((f"the {name} of {defendant.name}", value) for name, value in measures.items())
        yield from ((f"the score of {image.ref}", image.score) for image in defendant.images)
    for character in findings.characters:
        yield from ((f"the finding on {character.name} in {one.name}", one.finding) for one in character.sets)
        yield from ((f"whether {character.name} appears in {one.ref}", one.appears) for one in character.images)
    for audit in findings.audits:
        yield f"the finding of the audit {audit.name}", audit.finding
    for match in findings.matches:
        yield match.identity, "common to the prior art" if match.prior_art else "found"
