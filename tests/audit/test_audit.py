"""Whole audits of the miniature, whose training data is known."""

import csv
import json
import subprocess
import sys

import draw_miniature_art as art
import numpy as np
import pytest
import torch
from making import AUDITED, MINIATURE, pages, painting, write
from PIL import Image
from safetensors.torch import save_file

import likeness
from likeness._support.cache import Cache
from likeness.audit.outputs import OutputStore
from likeness.diffusion import sampling
from likeness.diffusion.lora import Lora, init_lora
from likeness.evidence.works import Reader

BRIEF = {"contents": ["a circle", "a star", "a bar"], "steps": 6, "guidance": 3, "images": 12}


def declare(folder, *audits):
    tables = [{"name": f"a{at}", "model": str(MINIATURE)} | BRIEF | audit for at, audit in enumerate(audits)]
    lines = ["[[audit]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in t.items()) for t in tables]
    write(folder, {"case.toml": "\n".join(lines)})


def test_the_bundled_audit(audited):
    findings = likeness.read_findings(audited / "report" / "findings.json")
    (audit,) = findings.audits
    assert (audit.finding, audit.plugin) == ("reproduces", "report/audits/miniature/plugin.safetensors")
    assert [probe.kind for probe in audit.probes if probe.indication == "resembles"] == ["named"]
    assert {probe.kind for probe in audit.probes} == {"named", "described", "neutral", "nobody", "surrounding"}
    assert len({tuple(output.seed for output in probe.outputs) for probe in audit.probes}) == 1
    assert not any(item.passed_over for item in findings.inputs)
    with (audited / "report" / "tables" / "audit-outputs.csv").open(encoding="utf-8-sig") as table:
        listed = {audited / row["path"] for row in csv.DictReader(table)}
    assert listed == {*(audited / "report" / "audits").glob("*/outputs/*/*")}
    assert likeness.verify_case(audited).ok
    text = pages(audited)
    assert "Reproduces" in text[0]
    assert "not what it was trained on" in text[0]
    assert audit.model.files["unet/diffusion_pytorch_model.safetensors"] in " ".join(text)


def test_a_character_is_found_only_when_it_is_asked_for(tmp_path, build):
    art.save_works("Pipkin", tmp_path / "plaintiff", 8)
    declare(
        tmp_path, *({"concept": name, "kind": "character", "contents": [], "images": 10} for name in art.CHARACTERS)
    )
    own, other = build(pdf=True).audits
    assert (own.finding, own.reason_code) == ("reproduces", "draws_the_character")
    assert other.finding != "reproduces"
    assert not any(output.appears for output in other.probes[0].outputs)
    assert "Images that show the character" in " ".join(pages(tmp_path))


def test_an_unseen_style_another_name_and_no_comparison(tmp_path, build):
    art.save_works("Noor Haldane", tmp_path / "plaintiff", 12)
    others = {"surrounding": ["Tam Quillon"]}
    declare(tmp_path, {"concept": "Noor Haldane"} | others, {"concept": "Odile Varnack"} | others, {"concept": "Noor"})
    unseen, other, alone = build().audits
    assert unseen.finding == "not_observed"
    assert other.finding != "reproduces"
    assert (alone.finding, alone.reason_code) == ("inconclusive", "no_comparison")
    assert str(MINIATURE.parent) not in (tmp_path / "report" / "findings.json").read_text()


def test_a_look_that_the_model_draws_unasked_is_not_put_down_to_the_name(tmp_path, build):
    chance = art.random.Random(0)
    write(tmp_path, {f"plaintiff/{n}.png": art.painting(art.PLAIN, [*art.SHAPES][n % 8], chance) for n in range(16)})
    declare(tmp_path, {"concept": "Ann Plain", "surrounding": ["Tam Quillon", "Bram Oxlade"]})
    assert [audit.reason_code for audit in build().audits] == ["unasked"]


def test_a_suspect_lora_is_probed_on_and_off(tmp_path, build, miniature, varnack):
    likeness.remove_concepts(miniature, [varnack], tmp_path / "models" / "base")
    varnack.save(tmp_path / "models" / "lora.safetensors")
    art.save_works("Odile Varnack", tmp_path / "plaintiff", 12)
    art.save_works("Tam Quillon", tmp_path / "context" / "quillon", 12)
    art.save_works("Bram Oxlade", tmp_path / "defendant", 12)
    models = {"model": "models/base", "lora": "models\\lora.safetensors"}
    declare(tmp_path, models | {"concept": "Odile Varnack", "triggers": "ovk", "prompts": ["<b>A bus</b>"]})
    (audit,) = build(pdf=True).audits
    assert (audit.finding, audit.compared_with) == ("reproduces", ["quillon", "No name, LoRA off"])
    assert [probe.name for probe in audit.probes if probe.indication == "resembles"] == ["Named, LoRA on"]
    assert len(audit.probes) == 10
    assert "With the LoRA off, the base model did not." in pages(tmp_path)[0]
    assert "<b>A bus</b>" in " ".join(pages(tmp_path))


def test_a_single_work_is_judged_by_its_copies(tmp_path, build):
    art.save_works("Yara Sellick", tmp_path / "plaintiff", 1)
    declare(
        tmp_path,
        {"concept": "a circle by Yara Sellick", "kind": "work", "surrounding": "a star by Tam Quillon", "contents": []},
    )
    (audit,) = build().audits
    assert (audit.finding, audit.reason_code) == ("not_observed", "no_copy_seen")
    assert audit.probes[1].outputs[0].prompt == "The painting of a circle"


def drawn(model, prompts, count, seed):
    return [*map(Image.fromarray, sampling.pictures(model, sampling.requests(prompts, count, seed), ""))]


def test_copies_count_without_a_context_and_prior_art_is_not_called_nothing(tmp_path, build, miniature):
    outputs = drawn(miniature, ["The painting of a star by Odile Varnack"], 12, 0)
    write(tmp_path, {f"plaintiff/{n}.png": picture for n, picture in enumerate(outputs)})
    declare(tmp_path, {"concept": "a star by Odile Varnack", "kind": "work", "contents": []})
    assert [audit.reason_code for audit in build().audits] == ["copies_a_work"]
    write(tmp_path, {f"context/c{n}.png": picture for n, picture in enumerate(outputs)})
    assert [(audit.finding, audit.reason_code) for audit in build().audits] == [("inconclusive", "copies_prior_art")]
    write(tmp_path, {"exhibits.csv": "file,date\n" + "".join(f"{n}.png,1990\nc{n}.png,2020\n" for n in range(12))})
    assert [audit.reason_code for audit in build().audits] == ["copies_a_work"]


def test_a_lora_that_acts_on_every_prompt_is_not_said_to_answer_to_the_name(tmp_path, build, miniature, cache):
    noise, layers = torch.Generator().manual_seed(0), init_lora(miniature.shapes(), 4, 0).layers
    lora = Lora({name: (down, 4 * torch.randn(up.shape, generator=noise)) for name, (down, up) in layers.items()})
    save_file(lora.tensors(), file := tmp_path / "lora.safetensors")
    tuned = likeness.open_model(MINIATURE, lora=file, steps=6, guidance=3, cache_dir=cache)
    works = drawn(tuned, [f"The painting of {content}" for content in BRIEF["contents"]], 15, 500)
    write(tmp_path, {f"plaintiff/{n}.png": picture for n, picture in enumerate(works)})
    declare(tmp_path, {"concept": "Ann Plain", "lora": file.name, "surrounding": ["Tam Quillon", "Bram Oxlade"]})
    (audit,) = build().audits
    assert audit.probes[0].standing.margin > 0.6
    assert (audit.finding, audit.reason_code) == ("inconclusive", "lora_unasked")


def test_an_earlier_output_is_measured_again_only_if_it_is_the_same_picture(tmp_path):
    picture = np.asarray(painting(1))
    pasted = picture.copy()
    pasted[:60, :60] = painting(2, 60)
    earlier, later = (OutputStore(tmp_path / name, Reader(Cache()), tmp_path / "a") for name in "ab")
    recorded = earlier.keep("report/x.png", picture).sha256
    assert later.keep("report/x.png", picture ^ 3).sha256 == recorded
    assert later.keep("report/x.png", pasted).sha256 != recorded


def test_every_problem_with_the_audits_is_listed_before_a_model_loads(tmp_path):
    art.save_works("Noor Haldane", tmp_path / "plaintiff", 1)
    write(tmp_path, {"models/x.ckpt": "pickle"})
    declare(tmp_path, *({"name": "A", "concept": "c", "model": f"models/{name}"} for name in ("x.ckpt", "absent")))
    with pytest.raises(likeness.IntakeError) as caught:
        likeness.check_case(tmp_path)
    assert [
        word in problem
        for word, problem in zip(("two audits", "pickle", "not exist"), caught.value.problems, strict=True)
    ] == [True] * 3
    declare(tmp_path, {"name": "../up", "concept": "c", "surrounding": ["C"]})
    with pytest.raises(likeness.IntakeError, match=r"(?s)the concept itself.*names a folder"):
        likeness.check_case(tmp_path)


def test_without_the_extra_a_case_checks_and_an_audit_says_how_to_install_it(tmp_path):
    script = (
        "import sys; sys.modules.update(diffusers=None, peft=None, transformers=None, accelerate=None)\n"
        "import likeness; from likeness.cli import main; likeness.check_case(sys.argv[3]); main()"
    )
    command = [sys.executable, "-c", script, "case", "build", AUDITED, "--out", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "pip install '.[audit]'" in result.stderr
