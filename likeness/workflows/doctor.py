"""`likeness doctor`: checks the installation, and runs a test whose answer is known."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from likeness._support import software
from likeness._support.cache import Cache
from likeness._support.defaults import DeviceName
from likeness.errors import LikenessError, SetupError
from likeness.features import views
from likeness.features.device import choose_device
from likeness.features.extractors import FeatureExtractor
from likeness.features.weights import find_weights
from likeness.matching.correspondence import find_correspondence
from likeness.matching.keypoints import find_keypoints
from likeness.method.features import DEFAULT_BACKBONE
from likeness.method.spec import MethodSpec
from likeness.records.characters import CharacterStudy
from likeness.records.method import Study
from likeness.report.pdf import lay_out
from likeness.resemblance import unrelated
from likeness.study.published import published_character_study, published_study

# The default backbone's cosines, in float32, from the first test picture to each of the others.
KNOWN_COSINES = (0.9475, 0.3968, 0.4287)
TOLERANCE = 0.01


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    ok: bool
    detail: str


def diagnose(device: DeviceName = "auto") -> Iterator[Diagnosis]:
    tests: dict[str, Callable[[], str]] = {
        "Software": _software,
        "PDF": _pdf,
        "Device": lambda: f"{choose_device(device)}, {choose_device(device).precision}",
        "Weights": lambda: _weights(published_study()),
        "Weights, for characters": lambda: _weights(published_character_study()),
        "Known answer, features": lambda: _features(device),
        "Known answer, matching": _matching,
    }
    for subject, test in tests.items():
        try:
            yield Diagnosis(subject, True, test())
        except LikenessError as error:
            yield Diagnosis(subject, False, str(error))


def _software() -> str:
    versions = software.versions(software.DISTRIBUTION, *software.NETWORKS, "scikit-learn", "weasyprint")
    return ", ".join(
        [f"python {platform.python_version()}", *(f"{name} {number}" for name, number in versions.items())]
    )


def _pdf() -> str:
    lay_out('<link rel="stylesheet" href="report.css"><p>likeness</p>', [], Path())
    return "a test page was laid out with the shipped fonts"


def _weights(study: Study | CharacterStudy) -> str:
    weights = find_weights(study.backbone)
    if weights.sha256 != study.weights_sha256:
        raise SetupError(f"{weights.file} is not the file that was studied. Delete it, so that it is fetched again.")
    return f"{weights.backbone}, SHA-256 {weights.sha256}"


def _features(device: DeviceName) -> str:
    random = np.random.RandomState(1)
    pictures = [unrelated.teapot(random), unrelated.teapot(random), unrelated.noise(random), Image.radial_gradient("L")]
    extractor = FeatureExtractor(
        MethodSpec().main_extractor, find_weights(DEFAULT_BACKBONE), choose_device(device), Cache()
    )
    first, *others = extractor.embed(views.drawn(pictures)).pooled
    cosines = np.array(others) @ first
    if (error := np.abs(cosines - KNOWN_COSINES).max()) > TOLERANCE:
        raise SetupError(
            f"The backbone gave {cosines.round(4)}, not {KNOWN_COSINES}. Try --device cpu, or reinstall torch."
        )
    return f"within {error:.4f} of the reference values ({TOLERANCE} is allowed)"


def _matching() -> str:
    random = np.random.RandomState(1)
    work, other = (
        Image.fromarray(random.randint(0, 256, (28, 28, 3)).astype(np.uint8)).resize((280, 280)) for _ in "ab"
    )
    copy = ImageOps.mirror(work.rotate(20, Image.Resampling.BICUBIC).crop((40, 40, 240, 240)))
    spec = MethodSpec().matching
    original, *accused = (find_keypoints(view, spec.keypoints, Cache()) for view in views.drawn([work, copy, other]))
    traced, stray = (find_correspondence(original, one, spec) for one in accused)
    if not (traced and traced.mirrored) or stray:
        raise SetupError("The matcher gave the wrong answer on a planted copy. Reinstall opencv-python-headless.")
    return "a turned, cropped and mirrored copy was traced, and an unrelated picture was not"
