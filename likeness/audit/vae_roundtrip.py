"""Passes real works through the model's autoencoder, so that they differ from its outputs only in what they show.

An autoencoder blurs and tints in its own way. Unless the plaintiff's works bear the same marks, every output
looks like every other output, and unlike any real work. Nothing is trained.
"""

import hashlib
from dataclasses import replace
from pathlib import Path

import cv2

from likeness._support import software
from likeness._support.arrays import Array, pixel_change
from likeness._support.cache import Entry
from likeness._support.progress import track
from likeness.diffusion.model import Model
from likeness.evidence.works import Work
from likeness.features import views
from likeness.features.extractors import FeatureExtractor
from likeness.sets.embedded import EmbeddedSet


def round_tripped(real: EmbeddedSet, model: Model, extractor: FeatureExtractor) -> EmbeddedSet:
    works = [_round_trip(work, model) for work in track(real.works, "Passing works through the model", len(real))]
    features = extractor.embed([views.whole(work) for work in works])
    return replace(real, works=works, vectors=features.vectors, pooled=features.pooled, patches=features.patches)


def colour_change(real: EmbeddedSet, passed: EmbeddedSet, side: int) -> float:
    """The mean change of the works' pixels, from 0 to 1, once they are shrunk to `side`."""

    def coarse(works: EmbeddedSet) -> list[Array]:
        return [cv2.resize(work.pixels(), (side, side), interpolation=cv2.INTER_AREA) for work in works.works]

    return pixel_change(coarse(real), coarse(passed))


def _round_trip(work: Work, model: Model) -> Work:
    def compute() -> Entry:
        fitted = cv2.resize(work.pixels(), model.size[::-1], interpolation=cv2.INTER_AREA)
        return {"pixels": model.decode(model.encode([fitted]))[0]}

    key = (model.key, work.key, "round trip", software.digest(Path(__file__)))
    pixels = model.cache.fetch(key, compute)["pixels"]
    return replace(work, sha256=hashlib.sha256(pixels.tobytes()).hexdigest(), region=None, kept=pixels)
