"""What differs between two reports: their inputs, their settings and their figures."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from likeness.findings.evidence import Exhibit
from likeness.findings.record import Findings, read_findings
from likeness.intake import layout
from likeness.intake.integrity import find_report

SET_TOLERANCE = 0.02
IMAGE_TOLERANCE = 0.05

Facts = Mapping[str, object]


@dataclass(frozen=True)
class Changes:
    """Each as a sentence."""

    inputs: list[str]
    settings: list[str]
    results: list[str]


def diff_reports(old: str | Path, new: str | Path) -> Changes:
    """Each is a `findings.json`, a report's folder or a case."""
    before, after = _read(Path(old)), _read(Path(new))
    files = [{item.path: item.sha256 for item in findings.inputs} for findings in (before, after)]
    verbs = {(False, True): "added", (True, False): "removed", (True, True): "changed"}
    inputs = [f"{verbs[bool(was), bool(now)]}: {path}" for path, was, now in _differing(*files)]
    both = files[0].keys() & files[1].keys()
    inputs += _sentences(*(_descriptions(findings, both) for findings in (before, after)))
    results = [{name: value for name, (value, _) in _figures(findings)} for findings in (before, after)]
    return Changes(inputs, _sentences(_settings(before), _settings(after)), _sentences(*results))


def beyond_tolerance(reported: Findings, again: Findings) -> Iterator[str]:
    """The figures that differ by more than two machines do."""
    before, after = dict(_figures(reported)), dict(_figures(again))
    for name, old, new in _differing(*({name: value for name, (value, _) in side.items()} for side in (before, after))):
        if not (isinstance(old, float) and isinstance(new, float) and abs(old - new) <= before[name][1]):
            yield f"{name} is {_shown(old)} in the report and {_shown(new)} here"


def _read(place: Path) -> Findings:
    return read_findings(find_report(place, place) / layout.FINDINGS if place.is_dir() else place)


def _differing(before: Facts, after: Facts) -> Iterator[tuple[str, object, object]]:
    names = {**before, **after}
    return ((name, before.get(name), after.get(name)) for name in names if before.get(name) != after.get(name))


def _sentences(before: Facts, after: Facts) -> list[str]:
    return [f"{name}: was {_shown(old)}, now {_shown(new)}" for name, old, new in _differing(before, after)]


def _shown(value: object) -> str:
    text = "absent" if value is None else " ".join(str(value).split())
    return text if len(text) <= 200 else f"{text[:200]}…"


def _descriptions(findings: Findings, paths: set[str]) -> Facts:
    fields = [*Exhibit.model_fields, "set", "reason"]
    return {f"the {name} of {i.path}": getattr(i, name) for i in findings.inputs if i.path in paths for name in fields}


def _settings(findings: Findings) -> Facts:
    groups = {
        "caption": findings.caption.model_dump(),
        "expert": findings.expert.model_dump(),
        "method": findings.method.model_dump(exclude={"settings", "software", "thresholds"}),
        "setting": findings.method.settings,
        "version": findings.method.software,
    }
    groups |= {f"set {works.name}": works.provenance.model_dump() for works in findings.sets}
    for audit in findings.audits:
        prompts = {f"prompts, {probe.name}": [one.prompt for one in probe.outputs] for probe in audit.probes}
        groups[f"audit {audit.name}"] = audit.model.model_dump(exclude={"files"}) | prompts
    return {f"{group}, {name}": value for group, values in groups.items() for name, value in values.items()}


def _figures(findings: Findings) -> Iterator[tuple[str, tuple[object, float]]]:
    """Each figure that a finding rests on, by name, with how far it may move."""
    yield "the hash of the weights", (findings.method.weights_sha256, 0)
    if validation := findings.validation:
        one_image = 1 / sum(map(sum, validation.confusion))
        yield "the validation accuracy", (validation.accuracy, SET_TOLERANCE + one_image)
    for defendant in findings.defendants:
        yield f"the finding on {defendant.name}", (defendant.finding, 0)
        measures = {"score": defendant.score, "trained-in score": defendant.trained_in_score}
        measures |= dict(zip(("lower limit", "upper limit"), defendant.interval or (), strict=False))
        if standing := defendant.standing:
            measures |= {"margin": standing.margin, "agreement": standing.agreement}
        for name, value in measures.items():
            yield f"the {name} of {defendant.name}", (value, SET_TOLERANCE)
        for image in defendant.images:
            yield f"the score of {image.ref}", (image.score, IMAGE_TOLERANCE)
    for audit in findings.audits:
        yield f"the hash of the model in the audit {audit.name}", (audit.model.sha256, 0)
        yield f"the finding of the audit {audit.name}", (audit.finding, 0)
    for match in findings.matches:
        if match.corresponds:
            state = "common to the prior art" if match.prior_art else "found"
            yield f"the correspondence of {match.accused} to {match.original}", (state, 0)
