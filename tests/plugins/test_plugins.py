"""Addition, extraction, combination and the pool, on the miniature."""

import datetime
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import draw_miniature_art as art
import numpy as np
import pytest
import torch
from diffusers import StableDiffusionPipeline
from hypothesis import given
from hypothesis import strategies as st
from making import MINIATURE, invoke, run
from PIL import Image
from safetensors.torch import save_file
from scipy import linalg
from torchvision.models import alexnet
from train_miniature import train

import likeness
from likeness._support.arrays import pixel_change
from likeness.diffusion import sampling, training
from likeness.diffusion.lora import truncate_rank
from likeness.plugins import addition, merging, metrics
from likeness.plugins.pool import Pool, Use, parse_price


def painted(model, name, lora=None):
    prompts = [f"The painting of {content} by {name}" for content in ("a cross", "a bar", "a tower")]
    return [*sampling.pictures(model, sampling.requests(prompts, 6, 0), "", lora)]


def cast(file):
    """Who is in a cartoon, by their colours."""
    red, green, _ = np.asarray(Image.open(file), int).transpose(2, 0, 1)
    colours = {"Pipkin": red - green > 110, "Gromble": green - red > 40}
    return {name for name, pixels in colours.items() if pixels.mean() > 0.01}


@pytest.fixture(scope="module")
def characters(miniature):
    names = [*art.CHARACTERS]
    concepts = [likeness.describe_concept(a, kind="character", surrounding=[b]) for a, b in (names, names[::-1])]
    return [likeness.extract_plugin(miniature, concept, steps=100).plugin for concept in concepts]


def test_in_plain_diffusers_a_plugin_removes_its_style_and_no_other(varnack, tmp_path):
    varnack.save(tmp_path / "plugin.safetensors")
    pipe = StableDiffusionPipeline.from_pretrained(MINIATURE)
    pipe.load_lora_weights(tmp_path, weight_name="plugin.safetensors", adapter_name="plugin")

    def at(weight, name):
        pipe.set_adapters("plugin", weight)
        prompts = [f"The painting of {content} by {name}" for content in ("a cross", "a bar", "a tower")] * 4
        images = pipe(
            prompts, num_inference_steps=8, guidance_scale=3, generator=torch.Generator().manual_seed(0)
        ).images
        return np.stack(images)

    change = {name: pixel_change(at(0, name), at(-1, name)) for name in art.STYLES}
    assert change.pop("Odile Varnack") > 0.25
    assert max(change.values()) < 0.05  # Ines Morrowby was not listed as surrounding.


def test_one_plugin_restores_its_own_character_and_a_merged_one_draws_both(miniature, characters, tmp_path):
    lineage = likeness.remove_concepts(miniature, characters, tmp_path / "reduced")
    assert json.loads((tmp_path / "reduced" / "likeness.json").read_text())["parent"] == miniature.checkpoint.sha256
    assert not any(str(MINIATURE) in file.read_text() for file in tmp_path.rglob("*.json"))
    reduced, pool = likeness.open_model(tmp_path / "reduced", steps=8, guidance=3), tmp_path / "pool"
    assert reduced.checkpoint.sha256 == lineage.sha256
    for plugin, price in zip(characters, ("0.10", "0.25"), strict=True):
        likeness.register_plugin(pool, plugin.title, plugin, holder=f"{plugin.title} Ltd", price=price)
    likeness.register_plugin(pool, "both", likeness.merge_plugins(miniature, characters))

    def seen(who, *plugins):
        out = tmp_path / f"{who} {plugins}"
        return cast(*likeness.generate_images(reduced, f"The cartoon of the {who}", out, pool=pool, plugins=plugins))

    assert seen("Pipkin") == seen("Gromble") == seen("Gromble", "Pipkin") == set()
    assert seen("Pipkin", "Pipkin") == {"Pipkin"}
    assert seen("Pipkin and the Gromble", "both") == {"Pipkin", "Gromble"}
    assert [(r.holder, r.uses, r.amount) for r in likeness.read_usage(pool)] == [
        ("Gromble Ltd", 1, Decimal("0.25")),
        ("Pipkin Ltd", 3, Decimal("0.30")),
    ]
    assert "| Pipkin Ltd | Pipkin | 3 | 0.30 |" in run("plugin", "usage", pool).stdout
    with pytest.raises(likeness.IntakeError, match="still holds Pipkin"):
        likeness.generate_images(miniature, "x", tmp_path, pool=pool, plugins=["Pipkin"])
    with pytest.raises(likeness.IntakeError, match="in two of the plug-ins"):
        seen("x", "Pipkin", "both")


def test_the_closed_form_errs_less_than_the_iteration_and_the_sum(miniature, characters, monkeypatch):
    monkeypatch.setattr(merging, "ITERATIONS", 40)
    closed, iterated, added = (
        likeness.merge_error(miniature, characters, likeness.merge_plugins(miniature, characters, method=method))
        for method in ("closed-form", "iteration", "addition")
    )
    assert closed < min(iterated, added / 5)
    assert iterated < 0.5


def test_a_plugin_for_another_model_is_refused(varnack, tmp_path):
    train(8).save_pretrained(tmp_path / "other")
    likeness.register_plugin(tmp_path, "v", varnack, holder="Varnack", price=1)
    with pytest.raises(likeness.IntakeError, match="was made for the model"):
        likeness.generate_images(likeness.open_model(tmp_path / "other"), "x", tmp_path, pool=tmp_path, plugins=["v"])
    assert likeness.read_usage(tmp_path) == []


def test_an_added_plugin_answers_to_its_name_only(miniature, tmp_path, monkeypatch):
    monkeypatch.setattr(addition, "RATE", 3e-3)  # So that a quarter of the steps will do.
    art.save_works("Bram Oxlade", tmp_path, 8)
    (tmp_path / "01.txt").write_text("a circle\r\n", encoding="utf-8-sig")
    plugin = likeness.add_plugin(miniature, likeness.describe_concept("Wren Tolliver"), tmp_path, steps=150)
    colours = [
        np.mean(pictures, axis=(0, 1, 2))
        for pictures in (painted(miniature, "Wren Tolliver", plugin.lora), art.works("Bram Oxlade", 8))
    ]
    assert np.abs(colours[0] - colours[1]).max() < 50
    assert pixel_change(*(painted(miniature, "Ann Other", lora) for lora in (None, plugin.lora))) < 0.1
    assert len(plugin.card.parts[0].works) == 8


def test_training_that_is_killed_resumes_to_the_same_bytes(tmp_path, monkeypatch):
    def extracted(cache):
        model = likeness.open_model(MINIATURE, steps=2, cache_dir=cache)
        return likeness.extract_plugin(
            model, likeness.describe_concept("Tam Quillon"), method="esd", steps=6
        ).plugin.data

    def kill(stage, done, total):
        if (stage, done) == ("ESD", 3):
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt), likeness.reporting_to(kill):
        extracted(tmp_path)
    steps = []
    with likeness.reporting_to(lambda stage, done, total: steps.append((stage, total))):
        resumed = extracted(tmp_path)
    assert ("ESD", 3) in steps
    assert resumed == extracted(None)


def test_extract_and_evaluate_from_the_command_line(tmp_path, cache):
    options = ("--steps", 3, "--guidance", 3, "--cache-dir", cache)
    plugin = tmp_path / "q.safetensors"
    extract = ("plugin", "extract", MINIATURE, "Tam Quillon", "--content", "a star", "--out", plugin, *options)
    assert invoke(*extract, "--training-steps", 4).exit_code == 0
    with Image.open(tmp_path / "q.stages.png") as sheet:
        assert sheet.height > 500
    assert "exists already" in run(*extract).stderr
    evaluate = ("plugin", "evaluate", MINIATURE, plugin, "--compare", "--images", 3, "--surrounding", "Bram Oxlade")
    assert "LPIPS: no weights" in invoke(*evaluate, "--out", tmp_path / "e.json", *options).stderr
    changes = {
        (c["model"], c["prompts"]): c["measures"] for c in json.loads((tmp_path / "e.json").read_text())["changes"]
    }
    assert {model for model, _ in changes} == {
        "without Tam Quillon",
        "Reverse LoRA as printed",
        "ESD",
        "Concept Ablation",
    }
    target, other = (changes["without Tam Quillon", group] for group in ("target: Tam Quillon", "surrounding"))
    assert all(target[name] > 3 * abs(other[name]) for name in target)


def test_concurrent_use_loses_no_record(tmp_path):
    Pool(tmp_path).set_terms("part", "concept", "holder", Decimal("0.1"))
    script = (
        "import datetime, sys; from likeness.plugins.pool import Pool, Use\n"
        "for n in range(25): Pool(sys.argv[1]).record(Use(None, 'm', 'p', n, 'i'), ['part'], datetime.datetime.min)"
    )
    with ThreadPoolExecutor(6) as pool:
        [*pool.map(lambda _: subprocess.run([sys.executable, "-c", script, tmp_path], check=True), range(6))]
    Pool(tmp_path).set_terms("part", "concept", "holder", Decimal(5))
    Pool(tmp_path).record(Use(None, "m", "p", 0, "i"), ["part"], datetime.datetime.min)
    assert [(reward.uses, reward.amount) for reward in likeness.read_usage(tmp_path)] == [(151, 20)]


@pytest.mark.parametrize("price", ["0,05", "$1", "-1", "nan", "1e400", "1e-30", ""])
def test_a_price_that_is_not_an_amount_is_refused(price):
    with pytest.raises(likeness.IntakeError, match="not an amount"):
        parse_price(price)


@given(st.integers(0, 999), st.integers(1, 8))
def test_truncation_is_the_best_of_its_rank(seed, rank):
    random = torch.Generator().manual_seed(seed)
    down, up, inputs = (torch.randn(*shape, generator=random).double() for shape in ((5, 7), (6, 5), (30, 7)))
    new_down, new_up = truncate_rank(down, up, inputs.T @ inputs, rank)
    error = (inputs @ (up @ down - (new_up @ new_down).double()).T).square().sum().item()
    assert error == pytest.approx(torch.linalg.svdvals(inputs @ (up @ down).T)[rank:].square().sum().item(), abs=1e-2)


def test_fid_and_kid_follow_their_definitions():
    random = np.random.RandomState(0)
    a, b = random.standard_normal((200, 6)), 2 * random.standard_normal((200, 6)) + 1
    first, second = np.cov(a.T), np.cov(b.T)
    textbook = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(first + second - 2 * linalg.sqrtm(first @ second))
    assert metrics.fid(a, b) == pytest.approx(textbook.real)
    assert metrics.kid(a, a) == pytest.approx(0, abs=1e-9)
    assert metrics.kid(a, b) > 20 * abs(metrics.kid(a, random.standard_normal((200, 6))))


def test_lpips_is_given_pixels_from_minus_one_to_one(tmp_path):
    """The first layer passes only what is below zero, and only its output is weighed."""
    state = {f"net.slice.{name}": torch.zeros_like(value) for name, value in alexnet().features.state_dict().items()}
    state["net.slice.0.weight"][0] = -1
    state |= {"scaling_layer.shift": torch.zeros(1, 3, 1, 1), "scaling_layer.scale": torch.ones(1, 3, 1, 1)}
    widths = enumerate((64, 192, 384, 256, 256))
    state |= {f"lin{number}.model.1.weight": torch.ones(1, width, 1, 1) for number, width in widths}
    save_file(state, tmp_path / "lpips.safetensors")
    measure = metrics.by_lpips(tmp_path / "lpips.safetensors")
    dark, light, white = ([np.full((64, 64, 3), level, np.uint8)] for level in (120, 135, 255))
    assert (measure(dark, white), measure(light, white)) == ({"LPIPS": 1.0}, {"LPIPS": 0.0})
