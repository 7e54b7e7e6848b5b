"""Every layout and format of model, on tiny random weights."""

import json
import random
import shutil

import diffusers
import failing
import numpy as np
import pytest
import torch
from diffusers.models.autoencoders.vae import DiagonalGaussianDistribution
from making import MINIATURE
from safetensors.torch import load_file, save_file
from tiny_models import kohya, save_single_file, tiny
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import Whitespace
from transformers import PreTrainedTokenizerFast, logging

import likeness
from likeness.diffusion import sampling, training
from likeness.diffusion.lora import Lora, init_lora

# diffusers' Euler schedulers call np.array on a tensor, and torch's __array__ lacks NumPy 2's `copy` argument.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation doesn't accept a copy:DeprecationWarning")

ASKED = sampling.requests(["a cat", "a dog"], 2, 5)
PLAIN = {"steps": 3, "precision": "float32", "device": "cpu"}


def drawn(model, lora=None):
    return np.stack([*sampling.pictures(model, ASKED, "", lora)]).astype(int)


def drawn_by(pipe):
    noise = [torch.Generator().manual_seed(request.seed) for request in ASKED]
    return np.stack(pipe(["a cat", "a dog"], num_inference_steps=3, guidance_scale=7.5, generator=noise).images)


def random_lora(model):
    layers = init_lora(model.shapes(), 2, 0).layers
    return Lora({name: (down, torch.randn_like(up)) for name, (down, up) in layers.items()})


@pytest.fixture(scope="module", params=["1", "2", "xl"])
def saved(request, tmp_path_factory):
    pipe, folder = tiny(request.param), tmp_path_factory.mktemp("tiny")
    pipe.save_pretrained(folder)
    return request.param, pipe, folder


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(MINIATURE, tmp_path / "model")


def test_a_folder_draws_what_plain_diffusers_draws(saved):
    _, pipe, folder = saved
    assert np.abs(drawn(likeness.open_model(folder, **PLAIN)) - drawn_by(pipe)).max() <= 1


@pytest.mark.parametrize("layout", ["1", "2", "xl"])
def test_latent_statistics_and_guidance_embeddings_are_used_as_diffusers_uses_them(layout, tmp_path):
    pipe, calls = tiny(layout, time_cond_proj_dim=6), []
    pipe.vae.register_to_config(latents_mean=[-1.6, 1.9, 0.5, 2.6], latents_std=[8.5, 5.9, 6.5, 5.2])
    pipe.save_pretrained(tmp_path)
    model = likeness.open_model(tmp_path, **PLAIN)
    with pipe.unet.register_forward_hook(lambda _, inputs, output: calls.append((*inputs, output[0]))):
        plain = drawn_by(pipe)
    assert np.abs(drawn(model) - plain).max() <= 1
    latents, time, prediction = calls[0]
    assert torch.allclose(model.predict(latents, time, model.text(["a cat", "a dog"])), prediction, atol=1e-4)

    editor = diffusers.AutoPipelineForImage2Image.from_pipe(pipe)
    with pytest.MonkeyPatch.context() as patch:  # Leaves the encoding alone: its mean, with no noise added.
        patch.setattr(DiagonalGaussianDistribution, "sample", lambda self, generator: self.mean)
        patch.setattr(editor.scheduler, "add_noise", lambda latents, *_: latents)
        pixels = editor.image_processor.preprocess(plain.astype(np.float32) / 255)
        encoded = editor.prepare_latents(pixels, time, 2, 1, torch.float32, "cpu")
    assert torch.allclose(model.encode([*plain.astype(np.uint8)]), encoded, atol=1e-4)


def test_a_model_with_its_own_noise_process_draws_as_in_diffusers_and_is_not_trained(tmp_path):
    pipe = tiny("xl")
    pipe.scheduler = diffusers.EDMEulerScheduler()
    pipe.register_to_config(force_zeros_for_empty_prompt=False)
    pipe.save_pretrained(tmp_path)
    model = likeness.open_model(tmp_path, **PLAIN)
    assert np.abs(drawn(model) - drawn_by(pipe)).max() <= 1
    with pytest.raises(likeness.IntakeError, match="its own EDMEulerScheduler"):
        training.add_noise(model, torch.zeros(1, 4, 8, 8), random.Random(0))


def test_a_model_that_predicts_the_sample_is_trained_toward_it(copy):
    config = copy / "scheduler" / "scheduler_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"prediction_type": "sample"}))
    clean = torch.ones(2, 4, 8, 8)
    assert training.add_noise(likeness.open_model(copy, **PLAIN), clean, random.Random(0))[2].equal(clean)


def test_loading_leaves_the_libraries_logging_as_it_was():
    def state():
        return [(log.get_verbosity(), log.is_progress_bar_enabled()) for log in (diffusers.logging, logging)]

    before = state()
    likeness.open_model(MINIATURE).checkpoint.load()
    assert state() == before
    assert before[0][0] < logging.ERROR


def test_a_single_file_draws_what_its_folder_does(saved, tmp_path):
    layout, pipe, folder = saved
    save_single_file(pipe, layout, tmp_path / "one.safetensors")
    with failing.network() as attempts:
        single = drawn(likeness.open_model(tmp_path / "one.safetensors", config=folder, **PLAIN))
    assert attempts == []
    assert np.abs(single - drawn(likeness.open_model(folder, **PLAIN))).max() <= 1


def test_a_single_file_that_is_marked_v_prediction_is_not_run_as_epsilon(tmp_path):
    tiny("1").save_pretrained(tmp_path / "folder")
    save_single_file(tiny("1"), "1", tmp_path / "v.safetensors", v_pred=torch.zeros(1))
    model = likeness.open_model(tmp_path / "v.safetensors", config=tmp_path / "folder")
    assert model.schedule.config.prediction_type == "v_prediction"


@pytest.mark.parametrize("convert", [Lora.tensors, lambda lora: kohya(lora, 0.5)], ids=["diffusers", "kohya"])
def test_a_suspect_lora_is_on_and_can_be_off(saved, tmp_path, convert):
    base = likeness.open_model(saved[2], **PLAIN)
    lora = random_lora(base)
    save_file(convert(lora), tmp_path / "lora.safetensors")
    model = likeness.open_model(saved[2], lora=tmp_path / "lora.safetensors", **PLAIN)
    with model.without_suspect():
        assert (drawn(model) == drawn(base)).all()
    assert np.abs(drawn(model) - drawn(base, lora)).max() <= 1 < np.abs(drawn(model) - drawn(base)).mean()
    assert np.abs(drawn(model, -lora) - drawn(base)).max() <= 2


def test_each_layout_trains_and_merges(saved):
    model = likeness.open_model(saved[2], steps=2)
    concepts = [likeness.describe_concept(name, contents=["a cat"]) for name in ("Ann", "Bo")]
    plugins = [likeness.extract_plugin(model, concepts[0], steps=2, rank=2).plugin]
    plugins.append(likeness.extract_plugin(model, concepts[1], steps=2, rank=2, method="ablation").plugin)
    errors = [
        likeness.merge_error(model, plugins, likeness.merge_plugins(model, plugins, method=m))
        for m in ("closed-form", "addition")
    ]
    assert errors[0] < errors[1]


@pytest.mark.parametrize("fault", ["other names", "zeros", "other shapes", "not a LoRA"])
def test_a_lora_that_changes_nothing_is_an_error(miniature, tmp_path, fault):
    good = random_lora(miniature)
    tensors = {
        "other names": {key.replace("attn", "other"): value for key, value in good.tensors().items()},
        "zeros": (good * 0).tensors(),
        "other shapes": {key: value.repeat(1, 2) for key, value in good.tensors().items()},
        "not a LoRA": {"weight": torch.ones(1)},
    }[fault]
    save_file(tensors, tmp_path / "bad.safetensors")
    with pytest.raises(likeness.IntakeError, match=r"bad\.safetensors"):
        drawn(likeness.open_model(MINIATURE, lora=tmp_path / "bad.safetensors"))


def test_a_tokenizer_is_of_the_class_that_the_model_names(copy):
    words = Tokenizer(WordLevel({"?": 0, "cat": 1, "a": 2}, "?"))
    words.pre_tokenizer = Whitespace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="?", model_max_length=9)
    tokenizer.save_pretrained(copy / "tokenizer")
    index = json.loads((copy / "model_index.json").read_text()) | {
        "tokenizer": ["transformers", type(tokenizer).__name__]
    }
    (copy / "model_index.json").write_text(json.dumps(index))
    assert likeness.open_model(copy).pipeline.tokenizer("a cat").input_ids == [2, 1]


def test_pickles_are_refused(copy):
    weights = copy / "unet" / "diffusion_pytorch_model.safetensors"
    for place in (copy, weights.rename(weights.with_suffix(".bin"))):
        with pytest.raises(likeness.IntakeError, match="is a pickle"):
            likeness.open_model(place)


def test_nothing_in_a_models_folder_is_run(copy, tmp_path, miniature):
    for name in ("pipeline.py", "unet/diffusers.py", "unet/custom.py"):
        (copy / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    index = json.loads((copy / "model_index.json").read_text()) | {"unet": ["custom", "Network"]}
    (copy / "model_index.json").write_text(json.dumps(index))
    assert (drawn(likeness.open_model(copy, steps=6, guidance=3)) == drawn(miniature)).all()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("part", ["unet", "text_encoder"])
@pytest.mark.parametrize("damage", ["cut short", "a tensor missing"])
def test_damaged_weights_are_named(copy, part, damage):
    (file,) = (copy / part).glob("*.safetensors")
    if damage == "cut short":
        file.write_bytes(file.read_bytes()[:5000])
    else:
        save_file({key: value.clone() for key, value in [*load_file(file).items()][1:]}, file)
    with pytest.raises(likeness.IntakeError, match=f"The {part} of .* cannot be loaded"):
        drawn(likeness.open_model(copy))


def test_a_truncated_prompt_and_a_blank_image_are_errors(miniature):
    with pytest.raises(likeness.IntakeError, match="longer than the model reads"):
        next(sampling.pictures(miniature, [sampling.Request("word " * 30, 0)], ""))
    broken = likeness.open_model(MINIATURE, steps=1)
    broken.pipeline.vae.decoder.conv_out.bias.fill_(torch.nan)
    with pytest.raises(likeness.IntakeError, match="blank image"):
        drawn(broken)


def test_a_hub_model_in_the_cache_needs_no_network(tmp_path, monkeypatch, miniature):
    repository, commit = tmp_path / "models--someone--miniature", "a" * 40
    shutil.copytree(MINIATURE, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert likeness.open_model("someone/miniature").checkpoint.sha256 == miniature.checkpoint.sha256
    with pytest.raises(likeness.SetupError, match="could not be downloaded"):
        likeness.open_model("someone/absent")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda_draws_what_the_cpu_does():
    on_cuda, on_cpu = (drawn(likeness.open_model(MINIATURE, steps=6, device=device)) for device in ("cuda", "cpu"))
    assert np.abs(on_cuda - on_cpu).mean() < 5
