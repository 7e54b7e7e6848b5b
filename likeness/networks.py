"""The networks that a case needs, each found and hashed once. None is loaded until it is used."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from likeness import software
from likeness.cache import Cache, Key
from likeness.defaults import DeviceName
from likeness.features.embedder import Embedder
from likeness.intake.case import Case
from likeness.intake.settings import ModelSource

if TYPE_CHECKING:
    from likeness.plugins.checkpoint import Checkpoint


def find_suspect(source: ModelSource, base: Path) -> "Checkpoint":
    with software.needing_extra("audit"):
        from likeness.plugins.checkpoint import Checkpoint
    return Checkpoint(source, base)


@dataclass(frozen=True)
class Networks:
    embedder: Embedder
    suspects: list["Checkpoint"]
    """One for each audit."""

    @classmethod
    def open(cls, case: Case, device: DeviceName, cache: Cache) -> "Networks":
        suspects = [find_suspect(table, case.folder) for table in case.settings.audit]
        return cls(Embedder.open(case.settings.analysis, case.folder, device, cache), suspects)

    @property
    def key(self) -> Key:
        """A model may lie outside the case, and change while the case does not."""
        return self.embedder.key, [suspect.hashes for suspect in self.suspects]
