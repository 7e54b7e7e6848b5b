"""The networks that a job needs, each found and hashed once. None is loaded until it is used."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from likeness._support import software
from likeness._support.cache import Cache, Key
from likeness._support.defaults import DeviceName
from likeness.evidence.case import Case
from likeness.evidence.settings import ModelSource
from likeness.features.extractors import Extractors
from likeness.method.spec import MethodSpec

if TYPE_CHECKING:
    from likeness.diffusion.checkpoint import Checkpoint


def find_suspect(source: ModelSource, base: Path) -> Checkpoint:
    with software.needing_extra("audit"):
        from likeness.diffusion.checkpoint import Checkpoint
    return Checkpoint(source, base)


@dataclass(frozen=True)
class Networks:
    extractors: Extractors
    suspects: list[Checkpoint]
    """The model of each audit."""

    @classmethod
    def open(cls, case: Case, method: MethodSpec, device: DeviceName, cache: Cache) -> Networks:
        suspects = [find_suspect(table, case.folder) for table in case.settings.audit]
        extractors = Extractors.open(method, case.settings.analysis, case.folder, device, cache)
        if case.characters:
            extractors["character"]  # Opened now, so that its weights are in the key.
        return cls(extractors, suspects)

    @property
    def key(self) -> Key:
        """A model may lie outside the case, and change while the case does not."""
        return self.extractors.key, [suspect.hashes for suspect in self.suspects]
