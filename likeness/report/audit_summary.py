"""The counts that the templates display for an audit."""

from collections.abc import Sequence
from dataclasses import dataclass

from likeness.records.audits import Audit, Output, Probe
from likeness.records.matches import Match
from likeness.records.resemblance import ImageScore

SHOWN = 8


def count_resembling(images: Sequence[ImageScore | Output]) -> int | None:
    """How many images resemble on their own, or None where single images were not judged."""
    flags = [image.resembles for image in images]
    return None if None in flags else sum(map(bool, flags))


@dataclass(frozen=True)
class ProbeCounts:
    """One probe, with how many of its outputs correspond or resemble."""

    probe: Probe
    corresponding: int

    @property
    def resembling(self) -> int | None:
        return count_resembling(self.probe.outputs)

    @property
    def with_character(self) -> int | None:
        flags = [output.appears for output in self.probe.outputs]
        return None if None in flags else sum(map(bool, flags))

    @property
    def shown(self) -> list[Output]:
        """The first seeds, so that nobody picks the illustrations and the rows of a sheet are matched."""
        return self.probe.outputs[:SHOWN]

    @property
    def prompts(self) -> list[str]:
        return list(dict.fromkeys(output.prompt for output in self.probe.outputs))


class AuditSummary:
    def __init__(self, record: Audit, anchor: str) -> None:
        self.record, self.anchor = record, anchor
        self.matches: list[Match] = [match for match in record.matches if match.corresponds]
        copies = {match.defendant for match in self.matches}
        self.tallies = [ProbeCounts(probe, sum(one.path in copies for one in probe.outputs)) for probe in record.probes]
        self.named = self.tallies[0]
        self.outputs = sum(len(probe.outputs) for probe in record.probes)
        self.corresponding = len(copies)
        self.seeds = [output.seed for output in self.named.probe.outputs]
