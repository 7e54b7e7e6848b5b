"""The record of a public edition: nothing in it names, describes, hashes or pictures a designated exhibit."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel

from likeness.findings.audits import Audit
from likeness.findings.basis import reference
from likeness.findings.evidence import Input
from likeness.findings.matches import Match
from likeness.findings.record import Findings
from likeness.findings.resemblance import Defendant, Part

R = TypeVar("R", bound=BaseModel)

WITHHELD = "[withheld]"
_SHORTEST_STEM = 4


def public_edition(findings: Findings) -> Findings:
    """A designated file keeps its place in every count, under an alias."""
    hashes = {item.sha256 for item in findings.inputs if item.designation}
    secret = [item for item in findings.inputs if item.sha256 in hashes]  # The same file under another name, too.
    aliases = {item.path: f"withheld-{number:04}" for number, item in enumerate(secret, start=1)}
    unseen = _unpictured(findings, set(aliases))
    scrub = _scrubber(secret, [item for item in findings.inputs if item.path not in aliases])
    edition = _changed(
        findings,
        caption=_scrubbed(findings.caption, scrub, "notice").model_copy(update={"legend": None}),
        expert=_scrubbed(findings.expert, scrub, *type(findings.expert).model_fields),
        inputs=[
            _bare(item) if item.path in aliases else _scrubbed(item, scrub, "reason", "title")
            for item in findings.inputs
        ],
        sets=[
            _changed(s, provenance=_scrubbed(s.provenance, scrub, *type(s.provenance).model_fields))
            for s in findings.sets
        ],
        defendants=[_defendant(defendant, unseen, set(aliases)) for defendant in findings.defendants],
        matches=[_match(match, unseen) for match in findings.matches],
        marks=[_scrubbed(mark, scrub, "label") for mark in findings.marks if mark.ref not in unseen],
        audits=[_audit(audit, findings, hashes, scrub) for audit in findings.audits],
        withheld=sorted(
            {item.path for item in findings.inputs if item.path in aliases or unseen.intersection(item.refs)}
        ),
    )
    aliases |= {reference(i.path, at): reference(aliases[i.path], at) for i in secret for at in i.locators}
    return Findings.model_validate(_renamed(edition.model_dump(), aliases))


def _unpictured(findings: Findings, secret: set[str]) -> set[str]:
    """The designated pictures, and their duplicates and copies, and theirs in turn, which would show the same thing."""
    groups = [group.paths for group in findings.duplicates] + [item.refs for item in findings.inputs]
    groups += [[match.accused, match.original] for match in findings.matches if match.corresponds]
    near, before = {ref for item in findings.inputs if item.path in secret for ref in item.refs}, -1
    while before < len(near):
        before = len(near)
        near.update(*(refs for refs in groups if near.intersection(refs)))
    return near


def _bare(item: Input) -> Input:
    kept = item.model_dump(include={"path", "analysed", "set", "locators", "supporting"})
    return Input(**kept, sha256=WITHHELD, reason=item.reason and WITHHELD)


def _defendant(defendant: Defendant, unseen: set[str], secret: set[str]) -> Defendant:
    def source(number: int, part: Part) -> Part:
        hidden = any(image.path in secret for image in defendant.images if image.ref in part.paths)
        return _changed(part, name=f"source {number}") if hidden else part

    return _changed(
        defendant,
        sources=[source(number, part) for number, part in enumerate(defendant.sources, start=1)],
        explanations=[
            _changed(one, nearest=[fit for fit in one.nearest if fit.plaintiff not in unseen])
            for one in defendant.explanations
            if one.ref not in unseen
        ],
    )


def _match(match: Match, unseen: set[str]) -> Match:
    return _without_geometry(match) if unseen & {match.accused, match.original} else match


def _without_geometry(match: Match) -> Match:
    return _changed(match, transform=[], plaintiff_region=[], defendant_region=[], links=[])


def _audit(audit: Audit, findings: Findings, hashes: set[str], scrub: Callable[[str], str]) -> Audit:
    """A model's outputs may show a designated work or betray a designated model, so then none is pictured."""
    of_model = bool(audit.designation or hashes.intersection(audit.model.files.values()))
    audit = _changed(audit, plugin=None, extraction=None)
    if not of_model and not any(item.sha256 in hashes and item.analysed for item in findings.inputs):
        return audit
    model = _changed(audit.model, name=WITHHELD, sha256=WITHHELD, files={}) if of_model else audit.model
    probes = [
        _changed(
            probe,
            name=scrub(probe.name),
            standing=probe.standing and _scrubbed(probe.standing, scrub, "rival"),
            outputs=[_changed(o, sha256=WITHHELD, prompt=scrub(o.prompt)) for o in probe.outputs],
        )
        for probe in audit.probes
    ]
    matches = [*map(_without_geometry, audit.matches)]
    texts = {name: [*map(scrub, getattr(audit, name))] for name in ("cautions", "compared_with")}
    checks = [
        _changed(_scrubbed(check, scrub, "sentence"), trials=[_scrubbed(t, scrub, "condition") for t in check.trials])
        for check in audit.checks
    ]
    audit = _changed(audit, model=model, probes=probes, matches=matches, checks=checks, pictured=False, **texts)
    return _scrubbed(audit, scrub, "concept", "reason")


def _scrubber(secret: list[Input], others: list[Input]) -> Callable[[str], str]:
    """Takes the designated files' names, numbers and titles out of what people wrote."""

    def names(items: list[Input]) -> set[str]:
        files = [PurePosixPath(item.path) for item in items]
        stems = [file.stem for file in files if len(file.stem) >= _SHORTEST_STEM and not file.stem.isdecimal()]
        known = [name for i in items for name in (i.path, i.bates, i.title, i.registration, i.sha256) if name]
        return {*known, *stems, *(file.name for file in files)}

    own = names(secret) - names([item.model_copy(update={"title": None}) for item in others])
    # Whatever punctuation stands between the words and numbers, or none.
    words = (r"[\W_]*".join(re.findall(r"\d+|[^\W\d_]+", name)) for name in sorted(own, key=lambda n: (-len(n), n)))
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(filter(None, words)) or '(?!)'})(?!\w)", re.IGNORECASE)
    return lambda text: pattern.sub(WITHHELD, text)


def _changed(record: R, **values: object) -> R:
    return record.model_copy(update=values)


def _scrubbed(record: R, scrub: Callable[[str], str], *fields: str) -> R:
    return _changed(record, **{name: scrub(text) for name in fields if (text := getattr(record, name))})


def _renamed(value: Any, aliases: dict[str, str]) -> Any:
    """Everywhere, so that a field which is added to the record later cannot give a name away."""
    if isinstance(value, dict):
        return {key: _renamed(item, aliases) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_renamed(item, aliases) for item in value]
    return aliases.get(value, value) if isinstance(value, str) else value
