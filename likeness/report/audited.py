"""The counts that the templates display for an audit."""

from collections.abc import Sequence
from dataclasses import dataclass

from likeness.findings.audits import Audit, Output, Probe
from likeness.findings.matches import Match
from likeness.findings.resemblance import ImageScore

SHOWN = 8


def count_resembling(images: Sequence[ImageScore | Output]) -> int | None:
    """None where they were not judged one by one."""
    flags = [image.resembles for image in images]
    return None if None in flags else sum(map(bool, flags))


@dataclass(frozen=True)
class Tally:
    probe: Probe
    corresponding: int

    @property
    def resembling(self) -> int | None:
        return count_resembling(self.probe.outputs)

    @property
    def shown(self) -> list[Output]:
        """The first seeds, so that nobody picks the illustrations and the rows of a sheet are matched."""
        return self.probe.outputs[:SHOWN]

    @property
    def prompts(self) -> list[str]:
        return list(dict.fromkeys(output.prompt for output in self.probe.outputs))


class Audited:
    def __init__(self, record: Audit, anchor: str) -> None:
        self.record, self.anchor = record, anchor
        self.matches: list[Match] = [match for match in record.matches if match.corresponds]
        copies = {match.defendant for match in self.matches}
        self.tallies = [Tally(probe, sum(one.path in copies for one in probe.outputs)) for probe in record.probes]
        self.named = self.tallies[0]
        self.outputs = sum(len(probe.outputs) for probe in record.probes)
        self.corresponding = len(copies)
        self.seeds = [output.seed for output in self.named.probe.outputs]
