"""Embeds views through the cache. The network is loaded only when something is not there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from likeness import software
from likeness.cache import Array, Cache, Entry, Key
from likeness.defaults import DeviceName
from likeness.features.backbone import Backbone
from likeness.features.device import Device, choose_device
from likeness.features.views import View
from likeness.features.weights import Weights, find_weights
from likeness.intake.models import weights_file
from likeness.intake.settings import AnalysisTable
from likeness.progress import track

_MOST_WORKERS = 32


@dataclass(frozen=True)
class Features:
    """One row for each picture."""

    vectors: Array
    """At each depth, the mean patch and the class token (or, without one, the patches' deviation)."""
    pooled: Array
    """The network's own summary, at unit length."""
    patches: Array
    """The features of each square of a grid, at half depth."""

    def split(self, sizes: Sequence[int]) -> list["Features"]:
        parts = (np.split(array, np.cumsum(sizes)[:-1]) for array in (self.vectors, self.pooled, self.patches))
        return [Features(*part) for part in zip(*parts, strict=True)]


class Embedder:
    def __init__(self, weights: Weights, device: Device, cache: Cache) -> None:
        self.weights = weights
        self.device = device
        self.cache = cache
        self._cores = torch.get_num_threads()
        self.key: Key = (
            weights.backbone,
            weights.sha256,
            device,
            software.versions(*software.NETWORKS, *software.IMAGING),
            software.digest(Path(__file__).parent),
        )

    @classmethod
    def open(cls, analysis: AnalysisTable, folder: Path, device: DeviceName, cache: Cache) -> "Embedder":
        chosen = choose_device(device, analysis.precision)
        return cls(find_weights(analysis.backbone, weights_file(analysis, folder)), chosen, cache)

    @cached_property
    def _backbone(self) -> Backbone:
        return Backbone(self.weights, self.device)

    def embed(self, views: Sequence[View], stage: str) -> Features:
        rows_of = defaultdict(list)
        for row, view in enumerate(views):
            rows_of[repr(view.key)].append(row)
        columns: dict[str, Array] = {}
        for view, entry in self._entries([views[rows[0]] for rows in rows_of.values()], stage):
            columns = columns or {name: np.empty((len(views), *one.shape), one.dtype) for name, one in entry.items()}
            for name, column in columns.items():
                column[rows_of[repr(view.key)]] = entry[name]
        return Features(columns["vector"], columns["pooled"], columns["patches"])

    def maps(self, view: View) -> list[Array]:
        """At each depth, the features of every square of the grid."""

        def compute() -> Entry:
            with self._cores_apart() as pool:
                return pool.submit(self._backbone.maps, self._backbone.fit_to_input(view.pixels())).result()

        entry = self.cache.fetch((self.key, view.key, "maps"), compute)
        return [entry[name] for name in sorted(entry)]

    def _entries(self, views: list[View], stage: str) -> Iterator[tuple[View, Entry]]:
        missing = []
        for view in views:
            if entry := self.cache.get((self.key, view.key)):
                yield view, entry
            else:
                missing.append(view)
        if missing:
            yield from track(self._computed(missing), stage, len(missing))

    def _computed(self, views: list[View]) -> Iterator[tuple[View, Entry]]:
        backbone, size = self._backbone, self.device.batch_size

        def compute(batch: list[View]) -> Iterable[tuple[View, Entry]]:
            entries = backbone.features([backbone.fit_to_input(view.pixels()) for view in batch])
            for view, entry in zip(batch, entries, strict=True):
                self.cache.put((self.key, view.key), entry)
            return zip(batch, entries, strict=True)

        batches = [views[start : start + size] for start in range(0, len(views), size)]
        with self._cores_apart() as pool:
            yield from chain.from_iterable(pool.map(compute, batches))

    @contextmanager
    def _cores_apart(self) -> Iterator[ThreadPoolExecutor]:
        """Each core runs the whole network on a batch of its own, which is faster than sharing out each layer."""
        pool = ThreadPoolExecutor(min(self._cores, _MOST_WORKERS), initializer=_use_one_core)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(self._cores)


def _use_one_core() -> None:
    torch.get_num_threads()  # A thread's first question sets it to the process's number, which would undo this later.
    torch.set_num_threads(1)
