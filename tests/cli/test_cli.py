import shutil
import subprocess
import sys

import pytest
from making import ROOT, painting, run, write

import likeness


def test_from_init_to_a_report(tmp_path, cache):
    case = tmp_path / "new"
    assert "own school" in run("case", "init", case).stderr
    empty = run("case", "build", case)
    assert empty.returncode == 2
    assert empty.stderr.count("error:") == 1
    write(
        case, {"plaintiff/a.png": painting(1), "defendant/b.png": painting(1, 300), "defendant/\x1b[2Jnotes.txt": "x"}
    )
    assert "not analysed: defendant/\\x1b[2Jnotes.txt" in run("case", "check", case).stderr
    result = run("case", "build", case, "--no-pdf", "--cache-dir", cache)
    assert (result.returncode, result.stdout) == (0, "")
    assert "1 of 1 images correspond" in result.stderr
    assert not (case / "report" / "report.pdf").exists()


@pytest.mark.parametrize("command", ["check", "build", "verify"])
def test_a_wrong_path_exits_2_and_creates_nothing(tmp_path, command):
    result = run("case", command, tmp_path / "nowhere")
    assert result.returncode == 2
    assert "nowhere is not a folder" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["--help"], ["case", "check", "."], ["case", "verify", "."]])
def test_the_other_side_needs_no_torch(built, arguments):
    result = run(*arguments, cwd=built, PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0
    assert " typer" in result.stderr
    assert " torch" not in result.stderr


def test_doctor_passes_its_known_answer_tests():
    result = run("doctor")
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("ok     Known answer") == 2


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("build_and_read.py", "defendant/thistle/18.png corresponds to plaintiff/01.png"),
        ("verify_received.py", "files: unchanged"),
    ],
)
def test_the_examples_run(copy_of_built, cache, script, line):
    shutil.copytree(cache, copy_of_built / ".likeness-cache", dirs_exist_ok=True)
    assert line in subprocess.check_output([sys.executable, ROOT / "examples" / script, copy_of_built], text=True)


def test_every_public_name_exists():
    assert all(callable(getattr(likeness, name)) for name in likeness.__all__)
