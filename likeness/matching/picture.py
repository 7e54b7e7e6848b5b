"""A picture as the search sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likeness._support.arrays import Array, unit
from likeness.evidence.works import Work
from likeness.features.views import View, whole
from likeness.records.basis import reference


@dataclass(frozen=True, eq=False)
class Picture:
    """Its pixels, and its row of the main extractor's `Features`."""

    path: str
    view: View
    pooled: Array
    patches: Array
    locator: str | None = None

    @classmethod
    def of(cls, works: Sequence[Work], pooled: Array, patches: Array) -> list[Picture]:
        rows = zip(works, pooled, patches, strict=True)
        return [cls(work.path, whole(work), summary, squares, work.locator) for work, summary, squares in rows]

    @property
    def ref(self) -> str:
        return reference(self.path, self.locator)

    @property
    def arrangement(self) -> Array:
        """The patch features less their mean, as one vector of unit length. It describes what lies where."""
        patches = self.patches.astype(np.float32)
        return unit((patches - patches.mean(axis=0)).ravel())
