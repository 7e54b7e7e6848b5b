"""Whatever goes wrong round a job, it ends in the right result or a clear message."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import failing
import huggingface_hub.constants
import pytest
import torch
from making import AUDITED, MINIATURE, contents, invoke, painting, run, write

import likeness
from likeness.cli import main
from likeness.custody.destination import Destination
from likeness.features import backbone, weights
from likeness.method.features import DEFAULT_BACKBONE

PAIR = {"plaintiff/a.png": painting(1), "defendant/b.png": painting(1, 300)}
MORE = {"defendant/c.png": painting(2)}


@pytest.fixture
def outdated(tmp_path, cache):
    """A case with a report, to which an image has since been added; and what building it again leaves."""
    case = write(tmp_path / "case", PAIR)
    likeness.build_case(case, cache_dir=cache, pdf=False)
    write(case, MORE)
    likeness.build_case(shutil.copytree(case, tmp_path / "undisturbed"), cache_dir=cache, pdf=False)
    return case, contents(tmp_path / "undisturbed")


@pytest.mark.parametrize("fault", [failing.killed_at, failing.full_from])
def test_a_build_that_is_stopped_anywhere_leaves_no_half_report_and_can_be_run_again(outdated, cache, fault):
    case, undisturbed = outdated
    whole = [contents(case / "report"), contents(case.with_name("undisturbed") / "report")]
    trial = shutil.copytree(case, case.with_name("counted"))
    with failing.disk() as changes:
        likeness.build_case(trial, cache_dir=cache, pdf=False)
    for moment in failing.moments(changes):
        if fault is failing.full_from and "open" not in changes[moment:]:
            continue  # Nothing more needs any space.
        trial = shutil.copytree(case, case.with_name(f"stopped-{moment}"))
        with fault(moment):
            likeness.build_case(trial, cache_dir=cache, pdf=False)
        kept = [contents(folder) for folder in trial.glob("report-history/*/")]
        assert contents(trial / "report") in whole or (not (trial / "report").exists() and kept == whole[:1])
        likeness.build_case(trial, cache_dir=cache, pdf=False)
        assert contents(trial) == undisturbed


def test_a_build_that_is_really_killed_leaves_no_lock(outdated):
    case, undisturbed = outdated
    command = [sys.executable, "-m", "likeness", "case", "build", case, "--no-pdf"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("Embedding") for line in process.stderr)
        process.kill()
    likeness.build_case(case, pdf=False)
    assert contents(case) == undisturbed
    log = (case / "report-history" / "builds.jsonl").read_text().splitlines()
    assert [json.loads(line)["outcome"] for line in log] == ["built", "unfinished", "built"]


def test_an_init_that_is_stopped_can_be_run_again(tmp_path, monkeypatch):
    def full(file, data):
        file.touch()
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        with pytest.raises(OSError, match="No space"):
            likeness.init_case(tmp_path / "full")
    with failing.disk() as changes:
        whole = contents(likeness.init_case(tmp_path / "undisturbed"))
    with failing.killed_at(changes.index("os.rename")):
        likeness.init_case(tmp_path / "killed")
    for case in (tmp_path / "full", tmp_path / "killed"):
        assert contents(likeness.init_case(case)) == whole
        assert {entry.name for entry in case.iterdir()} == {"case.toml", "plaintiff", "defendant", "context"}


def test_a_screening_that_is_killed_anywhere_can_be_run_again(tmp_path, cache):
    write(tmp_path, {"library/doe/a.png": painting(1), "assets/b.png": painting(2)})

    def screen(out):
        likeness.screen_assets(tmp_path / "library", tmp_path / "assets", tmp_path / out, cache_dir=cache)

    screen("earlier")
    write(tmp_path, {"assets/c.png": painting(1, 300)})
    for out in ("undisturbed", "counted"):
        shutil.copytree(tmp_path / "earlier", tmp_path / out)
        with failing.disk() as changes:
            screen(out)
    renames = [at for at, event in enumerate(changes) if event == "os.rename"]
    for moment in {renames[0] - 3, *renames[1::3], renames[-1]}:
        shutil.copytree(tmp_path / "earlier", tmp_path / str(moment))
        with failing.killed_at(moment):
            screen(str(moment))
        screen(str(moment))
        assert contents(tmp_path / str(moment)) == contents(tmp_path / "undisturbed")


def test_an_interrupt_while_a_screening_is_published_puts_the_last_one_back(tmp_path, cache):
    folders = [write(tmp_path, {"library/doe/a.png": painting(1)}) / "library"] * 2

    def interrupt(number, event, path):
        if event == "os.rename" and path.endswith("draft/gallery.html"):
            raise KeyboardInterrupt

    likeness.screen_assets(*folders, tmp_path / "out", cache_dir=cache)
    before = contents(write(tmp_path / "out", {"screening.pdf": "signed"}))
    with pytest.raises(KeyboardInterrupt), failing.disk(interrupt):
        likeness.screen_assets(*folders, tmp_path / "out", cache_dir=cache)
    assert contents(tmp_path / "out") == before


def test_an_extraction_that_is_killed_anywhere_can_be_run_again(tmp_path):
    def extract(name):
        options = ("--steps", 1, "--training-steps", 2, "--method", "esd", "--content", "a star")
        places = ("--out", tmp_path / name / "out.safetensors", "--cache-dir", tmp_path / name / ".likeness-cache")
        assert invoke("plugin", "extract", MINIATURE, "Tam Quillon", *options, *places).exit_code == 0
        return contents(tmp_path / name)

    undisturbed = extract("undisturbed")
    with failing.disk() as changes:
        extract("counted")
    renames = [at for at, event in enumerate(changes) if event == "os.rename"]
    for moment in (renames[1], renames[-1]):
        with failing.killed_at(moment):
            extract(str(moment))
        assert extract(str(moment)) == undisturbed


def test_a_full_disk_is_a_message_and_is_not_left_full(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["likeness", "case", "build", str(write(tmp_path, PAIR))])
    monkeypatch.setattr("warnings.showwarning", None)

    def fault(number, event, path):
        if path.endswith("report.pdf"):
            raise OSError(28, "No space left on device", path)

    with pytest.raises(SystemExit, match="2"), failing.disk(fault):
        main()
    assert "No space left on device. Check its space" in capsys.readouterr().err
    assert not [*tmp_path.rglob("*.jpg"), *tmp_path.rglob("*.part")]


def test_a_read_only_case_needs_only_another_place_for_the_report(tmp_path, cache):
    case = write(tmp_path / "case", PAIR)
    with failing.read_only(case):
        with pytest.raises(likeness.IntakeError, match=r"Read-only.*--out"):
            likeness.build_case(case)
        likeness.build_case(case, out=tmp_path / "out", cache_dir=cache, pdf=False)
        assert likeness.verify_case(case, report=tmp_path / "out").ok


def test_a_corrupt_cache_changes_nothing(tmp_path):
    likeness.build_case(write(tmp_path, PAIR | MORE), pdf=False)
    before, chance = contents(tmp_path), random.Random(0)
    shutil.rmtree(tmp_path / "report")
    for file in sorted(tmp_path.rglob("*.npz")):
        data = bytearray(file.read_bytes())
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        file.write_bytes(chance.choice([data, data, data[: len(data) // 2], b""]))
    likeness.build_case(tmp_path, pdf=False)
    assert contents(tmp_path) == before


def test_two_builds_cannot_write_to_one_place(tmp_path):
    with Destination.claim(write(tmp_path, PAIR), None, None):
        second = run("case", "build", tmp_path)
    assert second.returncode == 2
    assert "Another run is writing" in second.stderr


@pytest.mark.parametrize("surveyed", [False, True], ids=["its pixels were kept", "they are read again"])
def test_a_file_that_changes_during_the_build_is_never_analysed_under_its_old_hash(tmp_path, cache, surveyed):
    case = write(tmp_path / "case", PAIR)
    likeness.build_case(case, out=tmp_path / "undisturbed", cache_dir=cache)

    def change(stage, done, total):
        if stage == "Reading the evidence" and done == total:
            write(case, {"defendant/b.png": painting(5)})

    with likeness.reporting_to(change):
        if surveyed:
            with pytest.raises(likeness.IntakeError, match=r"defendant/b\.png changed during the build"):
                likeness.build_case(case, cache_dir=cache)
            return
        likeness.build_case(case)
    assert contents(case / "report") == contents(tmp_path / "undisturbed" / "report")
    assert [*map(str, likeness.verify_case(case).differences)] == ["changed: defendant/b.png"]


def test_a_model_that_changes_after_it_is_hashed_is_caught(tmp_path):
    model = likeness.open_model(shutil.copytree(MINIATURE, tmp_path / "model"))
    with (tmp_path / "model" / "unet" / "config.json").open("a") as config:
        config.write("\n")
    with pytest.raises(likeness.IntakeError, match=r"config\.json changed while it was in use"):
        likeness.generate_images(model, "a star", tmp_path / "out")


def test_with_no_network_and_no_weights_the_message_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # Between the client's attempts.
    with failing.network() as attempts, pytest.raises(likeness.SetupError, match="Run once with a network connection"):
        weights.find_weights(DEFAULT_BACKBONE)
    assert attempts


def test_once_the_weights_are_cached_a_build_makes_no_network_call(tmp_path):
    audit = (AUDITED / "case.toml").read_text().replace("steps = 12", "steps = 1\nimages = 10")
    write(tmp_path, PAIR | {"case.toml": audit.replace("extract = true", "")})
    shutil.copytree(MINIATURE, tmp_path / "models" / "miniature")
    with failing.network() as attempts:
        assert likeness.build_case(tmp_path, public=True).audits
    assert attempts == []


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")])
@pytest.mark.parametrize(("owner", "step"), [(torch.nn.Module, "to"), (backbone.Backbone, "_taps")])
def test_a_gpu_that_runs_out_of_memory_is_a_message(tmp_path, monkeypatch, error, owner, step):
    real = getattr(owner, step)

    def exhausted(self, target):
        if isinstance(target, torch.dtype):
            return real(self, target)
        raise error

    monkeypatch.setattr(owner, step, exhausted)
    with pytest.raises(likeness.SetupError, match=r"ran out of memory.*--device cpu"):
        likeness.build_case(write(tmp_path, PAIR), pdf=False)


def test_without_pango_the_message_comes_before_the_work(tmp_path, monkeypatch):
    write(tmp_path, {"weasyprint.py": "raise OSError('cannot load library libpango')"})
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    stages = set()
    with likeness.reporting_to(lambda stage, *_: stages.add(stage)), pytest.raises(likeness.SetupError, match="Pango"):
        likeness.build_case(write(tmp_path / "case", PAIR))
    assert stages == {"Reading the evidence"}
