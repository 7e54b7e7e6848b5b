"""Tells someone who asserted no character that the plaintiff's pictures seem to show one."""

from contextlib import suppress

from likeness.characters.finder import CharacterFinder
from likeness.errors import SetupError
from likeness.evidence.case import Case
from likeness.features.extractors import Extractors
from likeness.method.spec import MethodSpec
from likeness.records.findings import Findings
from likeness.resemblance.classifier import fitting


def suggestion(case: Case, findings: Findings, method: MethodSpec, extractors: Extractors) -> str | None:
    """It is only advice, so a machine that cannot fetch the second network goes without it."""
    copy_of = {ref: group.paths[0] for group in findings.duplicates for ref in group.paths}
    works = [*{copy_of.get(work.ref, work.ref): work for work in case.sets[0].works}.values()]
    if len(works) >= method.character.learning.min_pictures:
        with suppress(SetupError), fitting():
            if CharacterFinder(method.character, extractors).has_recurring_figure(works):
                return (
                    "One figure recurs in the plaintiff's pictures. To look for it in the accused works, in any pose, "
                    f'run `likeness case init "{case.folder}" --character NAME`, and build again.'
                )
    return None
