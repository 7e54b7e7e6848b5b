from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from making import METHOD, painting, write
from safetensors.torch import save_file

from likeness._support.cache import Cache
from likeness.errors import IntakeError, SetupError
from likeness.features import device, private_operators, views, weights
from likeness.features.device import choose_device
from likeness.features.extractors import Extractors, FeatureExtractor
from likeness.features.weights import find_weights
from likeness.method.features import DEFAULT_BACKBONE, ExtractorSpec

PICTURES = views.drawn([painting(seed) for seed in range(20)])


@pytest.fixture(scope="module")
def default():
    return find_weights(DEFAULT_BACKBONE)


def untrained(name, folder, **options):
    save_file(timm.create_model(name, **options).state_dict(), folder / "weights.safetensors")
    return find_weights(name, folder / "weights.safetensors")


@pytest.mark.parametrize(
    "kind",
    [
        "cpu",
        pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")),
        pytest.param("mps", marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="no Apple GPU")),
    ],
)
def test_features_ignore_the_batch_and_agree_with_float32(default, kind):
    extractor = FeatureExtractor(METHOD.main_extractor, default, choose_device(kind), Cache())
    together = extractor.embed(PICTURES)
    assert np.array_equal(extractor.embed(PICTURES[:2:-4]).vectors, together.vectors[:2:-4])
    exact = FeatureExtractor(METHOD.main_extractor, default, choose_device("cpu", "float32"), Cache()).embed(
        PICTURES[:4]
    )
    assert (exact.pooled * together.pooled[:4]).sum(axis=1).min() > 0.999


@pytest.mark.parametrize(("has", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_a_cpu_uses_bfloat16_only_if_it_has_the_instructions(monkeypatch, has, precision):
    monkeypatch.setattr(device, "cpu_has_bfloat16", lambda: has)
    assert choose_device("cpu").precision == precision


def test_an_absent_device_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SetupError, match="--device cpu"):
        choose_device("cuda")


@pytest.mark.parametrize(
    "name",
    [
        "resnet18.a1_in1k",
        "vit_small_patch14_dinov2.lvd142m",
        "convnext_atto",
        "swin_tiny_patch4_window7_224",
        "mobilenetv3_small_050",
        "densenet121",
    ],
)
def test_any_family_of_timm_model_loads_from_a_local_file(tmp_path, name):
    extractor = FeatureExtractor(METHOD.main_extractor, untrained(name, tmp_path), choose_device("cpu"), Cache())
    features = extractor.embed(PICTURES[:2])
    assert features.patches.shape == (2, 49, 128)
    assert features.vectors.shape == (2, sum(2 * tap.shape[1] for tap in extractor.maps(PICTURES[0])))
    assert not np.array_equal(*features.vectors)


def test_weights_for_another_model_are_refused(tmp_path):
    wrong = replace(untrained("mobilenetv3_small_050", tmp_path), backbone="resnet18")
    with pytest.raises(SetupError, match="does not hold weights for resnet18"):
        FeatureExtractor(METHOD.main_extractor, wrong, choose_device("cpu"), Cache()).embed(PICTURES[:1])


def test_a_misspelt_backbone_gets_a_suggestion():
    with pytest.raises(IntakeError, match=r"resnet18\.a1_in1k"):
        find_weights("resnet18.a1_in1kk")


def test_cached_weights_need_no_network_and_absent_ones_say_what_to_do(default, monkeypatch):
    def offline(*arguments):
        raise ConnectionError

    monkeypatch.setattr(weights, "hf_hub_download", offline)
    assert find_weights(DEFAULT_BACKBONE) == default
    monkeypatch.setattr(weights, "try_to_load_from_cache", lambda *arguments: None)
    with pytest.raises(SetupError, match="network connection"):
        find_weights(DEFAULT_BACKBONE)


def test_the_cache_is_used_for_the_same_weights_and_device_only(tmp_path):
    small, cache, cpu = untrained("mobilenetv3_small_050", tmp_path), Cache(tmp_path / "cache"), choose_device("cpu")

    def entries_after(*arguments):
        FeatureExtractor(METHOD.main_extractor, *arguments, cache).embed(PICTURES[:1])
        return len(list(cache.folder.rglob("*.npz")))

    assert entries_after(small, cpu) == 1
    assert entries_after(replace(small, file=tmp_path / "never-opened"), cpu) == 1
    assert entries_after(replace(small, sha256="other"), cpu) == 2
    assert entries_after(small, replace(cpu, hardware="other")) == 3


@pytest.mark.parametrize("damage", [lambda data: data[:40], lambda data: data[:300] + b"\xff" + data[301:]])
def test_a_corrupt_cache_entry_is_computed_again(tmp_path, damage):
    cache = Cache(tmp_path)
    cache.put(("key",), {"values": np.zeros(100)})
    (file,) = tmp_path.rglob("*.npz")
    file.write_bytes(damage(file.read_bytes()))
    assert cache.fetch(("key",), lambda: {"values": "fresh"}) == {"values": "fresh"}


def test_a_second_extractor_has_its_own_grid_and_its_own_hash_in_the_record(tmp_path, monkeypatch):
    files = {
        name: untrained(name, write(tmp_path / name, {"x": ""})) for name in ("mobilenetv3_small_050", "resnet10t")
    }
    monkeypatch.setattr("likeness.features.extractors.find_weights", lambda backbone, *_: files[backbone])
    specs = {
        "main": ExtractorSpec(backbone="resnet10t"),
        "character": ExtractorSpec(backbone="mobilenetv3_small_050", grid=14),
    }
    extractors = Extractors(specs, choose_device("cpu"), Cache())
    assert [one.name for one in extractors.records()] == ["main"]
    assert extractors["character"].embed(PICTURES[:1]).patches.shape == (1, 196, 128)
    assert {one.name: one.weights_sha256 for one in extractors.records()} == {
        name: files[spec.backbone].sha256 for name, spec in specs.items()
    }


def test_a_torch_without_the_private_operators_gives_the_same_features(default, monkeypatch):
    def pooled():
        return (
            FeatureExtractor(METHOD.main_extractor, default, choose_device("cpu"), Cache()).embed(PICTURES[:2]).pooled
        )

    packed = pooled()
    monkeypatch.setattr(torch.ops, "mkldnn", object())
    assert not private_operators.can_pack()
    assert (packed * pooled()).sum(axis=1).min() > 0.999
