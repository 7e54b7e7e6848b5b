"""Feature extractors. Each embeds pictures through the cache, and loads its network only when one is not there."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from likeness._support import software
from likeness._support.arrays import Array
from likeness._support.cache import Cache, Entry, Key
from likeness._support.defaults import DeviceName
from likeness._support.progress import track
from likeness.evidence.models import WEIGHTS_SETTINGS, weights_files
from likeness.evidence.settings import AnalysisTable
from likeness.features.backbone import Backbone
from likeness.features.device import Device, choose_device
from likeness.features.views import View
from likeness.features.weights import Weights, find_weights
from likeness.method.features import ExtractorSpec
from likeness.method.spec import MethodSpec
from likeness.records.method import ExtractorRecord

_MAX_WORKERS = 32


@dataclass(frozen=True)
class Features:
    """One row for each picture."""

    vectors: Array
    """At each depth, the mean patch and the class token (or, without one, the patches' deviation)."""
    pooled: Array
    """The network's own summary, at unit length."""
    patches: Array
    """The features of each square of the grid, at one depth."""

    def split(self, sizes: Sequence[int]) -> list[Features]:
        parts = (np.split(array, np.cumsum(sizes)[:-1]) for array in (self.vectors, self.pooled, self.patches))
        return [Features(*part) for part in zip(*parts, strict=True)]


@dataclass(frozen=True)
class Reduction:
    """What is kept of a picture's features, where all of them would be too large. `key` names what it depends on."""

    key: Key = ()
    apply: Callable[[Entry], Entry] = dict


class FeatureExtractor:
    def __init__(self, spec: ExtractorSpec, weights: Weights, device: Device, cache: Cache) -> None:
        self.spec = spec
        self.weights = weights
        self.device = device
        self.cache = cache
        self._cores = torch.get_num_threads()
        self._loading = threading.Lock()
        self._loaded: Backbone | None = None
        self.key: Key = (
            spec,
            weights.sha256,
            device,
            software.versions(*software.NETWORKS, *software.IMAGING),
            software.digest(Path(__file__).parent),
        )

    @property
    def _backbone(self) -> Backbone:
        with self._loading:  # Several threads may be the first to ask.
            self._loaded = self._loaded or Backbone(self.spec, self.weights, self.device)
        return self._loaded

    def embed(self, views: Sequence[View], stage: str = "") -> Features:
        """`stage` is the name under which progress is reported."""
        rows_of = defaultdict(list)
        for row, view in enumerate(views):
            rows_of[repr(view.key)].append(row)
        columns: dict[str, Array] = {}
        for view, entry in self._entries([views[rows[0]] for rows in rows_of.values()], Reduction(), stage):
            columns = columns or {name: np.empty((len(views), *one.shape), one.dtype) for name, one in entry.items()}
            for name, column in columns.items():
                column[rows_of[repr(view.key)]] = entry[name]
        return Features(columns["vector"], columns["pooled"], columns["patches"])

    def embed_reduced(self, views: Sequence[View], reduction: Reduction, stage: str = "") -> list[Entry]:
        """Each view's features after the reduction, which is all that the cache then holds of them."""
        distinct = {repr(view.key): view for view in views}
        entries = {repr(view.key): entry for view, entry in self._entries([*distinct.values()], reduction, stage)}
        return [entries[repr(view.key)] for view in views]

    def maps(self, view: View) -> list[Array]:
        """At each depth, the features of every square of the grid."""

        def compute() -> Entry:
            with self._single_threaded_workers() as pool:
                return pool.submit(self._backbone.maps, self._backbone.fit_to_input(view.pixels())).result()

        entry = self.cache.fetch((self.key, view.key, "maps"), compute)
        return [entry[name] for name in sorted(entry)]

    def _entries(self, views: list[View], reduction: Reduction, stage: str) -> Iterator[tuple[View, Entry]]:
        missing = []
        for view in views:
            if entry := self.cache.get((self.key, view.key, reduction.key)):
                yield view, entry
            else:
                missing.append(view)
        if missing:
            yield from track(self._computed(missing, reduction), stage, len(missing))

    def _computed(self, views: list[View], reduction: Reduction) -> Iterator[tuple[View, Entry]]:
        backbone, size = self._backbone, self.device.batch_size

        def compute(batch: list[View]) -> Iterable[tuple[View, Entry]]:
            pictures = [backbone.fit_to_input(view.pixels()) for view in batch]
            entries = [*map(reduction.apply, backbone.features(pictures))]
            for view, entry in zip(batch, entries, strict=True):
                self.cache.put((self.key, view.key, reduction.key), entry)
            return zip(batch, entries, strict=True)

        batches = [views[start : start + size] for start in range(0, len(views), size)]
        with self._single_threaded_workers() as pool:
            yield from chain.from_iterable(pool.map(compute, batches))

    @contextmanager
    def _single_threaded_workers(self) -> Iterator[ThreadPoolExecutor]:
        """Each core runs the whole network on a batch of its own, which is faster than sharing out each layer."""
        pool = ThreadPoolExecutor(min(self._cores, _MAX_WORKERS), initializer=_use_one_core)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(self._cores)


class Extractors:
    """The method's extractors, by name. One is opened when it is first asked for, so an unused one costs nothing."""

    def __init__(
        self, specs: Mapping[str, ExtractorSpec], device: Device, cache: Cache, files: Mapping[str, Path] | None = None
    ) -> None:
        """`files` gives an extractor local weights, in place of its published ones."""
        self.device, self.cache = device, cache
        self._specs, self._files = specs, files or {}
        self._opened: dict[str, FeatureExtractor] = {}
        self.main = self["main"]

    @classmethod
    def open(
        cls, method: MethodSpec, analysis: AnalysisTable, folder: Path, device: DeviceName, cache: Cache
    ) -> Extractors:
        """`folder` is the one from which `analysis` names its weights."""
        return cls(method.extractors, choose_device(device, analysis.precision), cache, weights_files(analysis, folder))

    def __getitem__(self, name: str) -> FeatureExtractor:
        if name not in self._opened:
            weights = find_weights(self._specs[name].backbone, self._files.get(name), WEIGHTS_SETTINGS[name])
            self._opened[name] = FeatureExtractor(self._specs[name], weights, self.device, self.cache)
        return self._opened[name]

    def __contains__(self, name: str) -> bool:
        """Whether it has been opened."""
        return name in self._opened

    @property
    def key(self) -> Key:
        """Names all that the opened extractors' features depend on."""
        return tuple(self._opened[name].key for name in sorted(self._opened))

    def records(self) -> list[ExtractorRecord]:
        """Each extractor that was opened, with the hash of its weights."""
        return [
            ExtractorRecord(name=name, backbone=spec.backbone, weights_sha256=self._opened[name].weights.sha256)
            for name, spec in self._specs.items()
            if name in self._opened
        ]


def _use_one_core() -> None:
    torch.get_num_threads()  # A thread's first call resets it to the process's number, so that must come first.
    torch.set_num_threads(1)
