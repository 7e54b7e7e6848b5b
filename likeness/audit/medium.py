"""Puts real works into the model's medium, so that they differ from its outputs only in what they show.

A model's autoencoder blurs and tints in its own way. Unless the plaintiff's works bear the same marks, every output
looks like every other output, and unlike any real work. Nothing is trained: the works pass through and come back.
"""

import hashlib
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from likeness import software
from likeness.analysis import rule
from likeness.analysis.samples import Sample, numbered_by_content
from likeness.cache import Array, Entry
from likeness.features import views
from likeness.features.embedder import Embedder
from likeness.findings.resemblance import Check
from likeness.intake.works import Work
from likeness.plugins.metrics import pixel_change
from likeness.plugins.model import Model
from likeness.progress import track

MOST_WORKS = 60
MOST_DISTORTION = 0.08
_COARSE = (16, 16)


def reference(sample: Sample) -> Sample:
    """The works that stand for a set. One whose works nearly all look alike, as patterns do, is counted by file.

    The outputs are independent by their seeds. Works that are alike only narrow what the outputs must come near.
    """
    if sample.distinct < rule.MIN_WORKS:
        files = np.unique([repr(work.key) for work in sample.works], return_inverse=True)[1]
        sample = replace(sample, shots=files, groups=numbered_by_content(files, sample.works))
    return sample.spread(MOST_WORKS)


def in_medium(sample: Sample, model: Model, embedder: Embedder) -> Sample:
    works = [_round_trip(work, model) for work in track(sample.works, "Passing works through the model", len(sample))]
    features = embedder.embed([views.whole(work) for work in works], "")
    return replace(sample, works=works, vectors=features.vectors, pooled=features.pooled)


def _round_trip(work: Work, model: Model) -> Work:
    def compute() -> Entry:
        fitted = cv2.resize(work.pixels(), model.size[::-1], interpolation=cv2.INTER_AREA)
        return {"pixels": model.decode(model.encode([fitted]))[0]}

    key = (model.key, work.key, "round trip", software.digest(Path(__file__)))
    pixels = model.cache.fetch(key, compute)["pixels"]
    return replace(work, sha256=hashlib.sha256(pixels.tobytes()).hexdigest(), region=None, kept=pixels)


def fidelity_check(original: Sample, passed: Sample) -> Check:
    """An autoencoder that repaints the plaintiff's works could make them look like anything that the model draws."""

    def coarse(sample: Sample) -> list[Array]:
        return [cv2.resize(work.pixels(), _COARSE, interpolation=cv2.INTER_AREA) for work in sample.works]

    change = pixel_change(coarse(original), coarse(passed))
    return Check(
        name="Works kept by the autoencoder",
        passed=change <= MOST_DISTORTION,
        sentence=f"Passing through the model's autoencoder changes the colours of the plaintiff's works by "
        f"{change:.2f} on a scale of 0 to 1. A finding that the model reproduces them allows {MOST_DISTORTION}.",
    )
