"""A cached result is not reused after a change to the code or the weights that made it."""

import inspect
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from making import MINIATURE, painting, write

import likeness
from likeness._support import software
from likeness._support.cache import Cache
from likeness.audit import vae_roundtrip
from likeness.evidence.artists import read_folder
from likeness.evidence.media import decode
from likeness.features import device
from likeness.features.weights import Weights
from likeness.plugins import addition, metrics


@pytest.fixture
def edit(monkeypatch):
    """Makes every digest that covers a module's file differ, as an edit to the file would."""

    def edited(module):
        file, real = Path(inspect.getfile(module)), software.digest
        monkeypatch.setattr(
            software, "digest", lambda *places: real(*places) + "!" * any(map(file.is_relative_to, places))
        )

    return edited


def entries(folder):
    return len([*folder.rglob("*.npz")])


def test_a_round_trip_depends_on_the_code_that_resizes_and_runs_the_model(tmp_path, edit):
    model = likeness.open_model(MINIATURE, cache_dir=tmp_path / "cache")
    (work,), _ = read_folder(write(tmp_path / "works", {"a.png": painting(1)}), Cache())
    counts = []
    for module in (None, None, vae_roundtrip, device):
        if module:
            edit(module)
        vae_roundtrip._round_trip(work, model)
        counts.append(entries(tmp_path / "cache"))
    assert counts == [1, 1, 2, 3]


def test_inception_features_depend_on_the_weights_and_the_code_that_resizes(tmp_path, monkeypatch, edit):
    network = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten())
    monkeypatch.setattr(metrics, "load_network", lambda weights, spec: network)
    extractor = SimpleNamespace(spec=None, key=(), cache=Cache(tmp_path), device=device.choose_device("cpu", "float32"))
    pictures = [np.full((8, 8, 3), level, np.uint8) for level in (0, 200)]

    def entries_after_measuring(sha256):
        monkeypatch.setattr(metrics, "find_weights", lambda name: Weights(name, Path(), sha256))
        metrics.by_inception(extractor)(pictures, pictures)
        return entries(tmp_path)

    assert [*map(entries_after_measuring, "aab")] == [1, 1, 2]
    edit(metrics)
    assert entries_after_measuring("b") == 3


def test_an_added_plugin_depends_on_the_code_that_decodes_its_works_and_trains_it(
    tmp_path, miniature, monkeypatch, edit
):
    keys = []
    monkeypatch.setattr(addition.preservation_prompts, "NAMES", 2)
    monkeypatch.setattr(addition, "IMAGES", 1)
    monkeypatch.setattr(addition, "train", lambda model, start, *rest: keys.append(ascii(rest[-1])) or start)
    works, concept = write(tmp_path, {"a.png": painting(1)}), likeness.describe_concept("Wren Tolliver")
    likeness.add_plugin(miniature, concept, works)
    edit(decode)
    likeness.add_plugin(miniature, concept, works)
    edit(metrics)
    likeness.add_plugin(miniature, concept, works)
    assert len(set(keys)) == 3
