"""Pairs the pictures that a person marked, for side-by-side plates."""

from collections import defaultdict
from dataclasses import dataclass

from likeness.records.evidence import Mark
from likeness.records.findings import Findings


@dataclass(frozen=True)
class MarkedPair:
    """The marks on a work of the plaintiff's and on an accused one."""

    plaintiff: list[Mark]
    accused: list[Mark]

    @property
    def labels(self) -> list[str]:
        """Each is numbered by its place here."""
        spellings = {_folded(mark): mark.label for mark in reversed([*self.plaintiff, *self.accused])}
        return [spellings[key] for key in dict.fromkeys(map(_folded, [*self.plaintiff, *self.accused]))]

    def number(self, mark: Mark) -> int:
        return [label.casefold() for label in self.labels].index(_folded(mark)) + 1


def marked_pairs(findings: Findings) -> list[MarkedPair]:
    """Each marked picture appears beside the one on the other side with which it shares most labels, if any."""
    own = {item.path for item in findings.inputs if item.set == findings.sets[0].name}
    sides: list[dict[str, list[Mark]]] = [defaultdict(list), defaultdict(list)]
    for mark in findings.marks:
        sides[mark.path not in own][mark.ref].append(mark)
    plaintiff, accused = sides

    def shared(pair: tuple[str, str]) -> int:
        return len({*map(_folded, plaintiff[pair[0]])} & {*map(_folded, accused[pair[1]])})

    if not plaintiff or not accused:
        return []
    pairs = [max(((ours, theirs) for ours in plaintiff), key=shared) for theirs in accused]
    alone = [ours for ours in plaintiff if ours not in {paired for paired, _ in pairs}]
    pairs += [max(((ours, theirs) for theirs in accused), key=shared) for ours in alone]
    return [MarkedPair(plaintiff[pair[0]], accused[pair[1]]) for pair in pairs if shared(pair)]


def _folded(mark: Mark) -> str:
    return mark.label.casefold()
