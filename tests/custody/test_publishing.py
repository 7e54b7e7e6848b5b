"""Whatever a person changed or added among the outputs is kept, and every build has one line in the log."""

import json
from collections import Counter
from contextlib import suppress

import failing
import pytest
from making import contents, write

import likeness
from likeness._support import hashing
from likeness.custody.destination import Destination
from likeness.screening import outputs

SCREENING = {
    "screening.json": "{}",
    "screening.pdf": "pdf",
    "screening.csv": "csv",
    "gallery.html": "html",
    "gallery-pictures/a.jpg": "jpeg",
    "report/audits/holder-1/a.png": "png",
}


def screen(out, files=SCREENING):
    with outputs.publishing(out) as draft:
        write(draft, files)


def build(case, text="pdf"):
    with Destination.claim(case, None, None) as destination:
        with destination.logging(), destination.publishing([], (text,)) as draft:
            write(draft, {"report.pdf": text})
        with destination.publishing_in_public() as draft:
            write(draft, {"report.pdf": f"public {text}"})


def log_of(case):
    return [*map(json.loads, (case / "report-history" / "builds.jsonl").read_text().splitlines())]


@pytest.mark.parametrize("path", [*SCREENING, "gallery-pictures/my notes.txt", "report/audits/notes.txt"])
@pytest.mark.parametrize("rerun", [SCREENING, SCREENING | {"screening.json": "[]"}], ids=["the same", "another"])
def test_each_version_of_a_screenings_file_is_kept(tmp_path, path, rerun):
    for signature in ("by Ann", "by Bo", "by Bo"):
        screen(tmp_path)
        write(tmp_path, {path: signature})
        screen(tmp_path, rerun)
    kept = Counter(file.read_text() for file in tmp_path.glob(f"history/*/{path}"))
    assert (kept["by Ann"], kept["by Bo"]) == (1, 1)
    current = {name: data.decode() for name, data in contents(tmp_path).items() if not name.startswith("history")}
    assert current == rerun


def test_an_unchanged_rerun_adds_nothing_to_the_history(tmp_path):
    for _ in range(2):
        screen(tmp_path / "out")
        build(tmp_path)
    assert not (tmp_path / "out" / "history").exists()
    assert [file.name for file in (tmp_path / "report-history").iterdir()] == ["builds.jsonl"]


def test_a_signed_file_survives_a_kill_at_any_moment(tmp_path):
    def signed(name):
        screen(tmp_path / name)
        return write(tmp_path / name, {"screening.pdf": "signed"})

    later, undisturbed = SCREENING | {"screening.json": "[]", "screening.csv": "more"}, signed("undisturbed")
    with failing.disk() as changes:
        screen(undisturbed, later)
    for moment in (at for at, event in enumerate(changes) if event == "os.rename"):
        out = signed(str(moment))
        with failing.killed_at(moment):
            screen(out, later)
        screen(out, later)
        assert contents(out) == contents(undisturbed)


@pytest.mark.parametrize("folder", ["report", "report-public"])
def test_a_report_is_kept_even_if_its_copy_in_the_history_was_changed(tmp_path, folder):
    build(tmp_path, "first")
    original = (tmp_path / folder / "report.pdf").read_text()
    build(tmp_path, "second")
    (copy,) = [file for file in tmp_path.glob("report-history/*/report.pdf") if file.read_text() == original]
    copy.write_text("annotated")
    build(tmp_path, "first")
    build(tmp_path, "second")
    assert {original, "annotated"} <= {file.read_text() for file in tmp_path.glob("report-history/*/report.pdf")}


def test_a_link_among_the_outputs_is_kept_and_not_followed(tmp_path):
    for target in ("one", "two"):
        build(tmp_path)
        (tmp_path / "report" / "link").symlink_to(target)
    build(tmp_path)
    assert {str(file.readlink()) for file in tmp_path.glob("report-history/*/*") if file.is_symlink()} == {"one", "two"}


def test_a_history_that_is_a_link_is_refused(tmp_path):
    screen(tmp_path / "out")
    (tmp_path / "out" / "history").symlink_to(tmp_path)
    with pytest.raises(likeness.IntakeError, match="history is in the way"):
        screen(tmp_path / "out", {"screening.json": "[]"})
    assert (tmp_path / "out" / "screening.pdf").read_text() == "pdf"


def test_each_output_is_hashed_once(tmp_path, monkeypatch):
    hashed, real = [], hashing.hash_file
    monkeypatch.setattr(hashing, "hash_file", lambda file: hashed.append(file.read_text()) or real(file))
    build(tmp_path)
    assert hashed == ["pdf", "public pdf"]


def test_a_build_is_logged_from_its_start_and_keeps_one_line(tmp_path):
    build(tmp_path, "first")
    with Destination.claim(tmp_path, None, None) as destination, suppress(KeyboardInterrupt), destination.logging():
        assert [line["outcome"] for line in log_of(tmp_path)] == ["built", "unfinished"]
        raise KeyboardInterrupt
    log = tmp_path / "report-history" / "builds.jsonl"
    log.write_bytes(log.read_bytes().rstrip())  # As an editor may leave it.
    build(tmp_path, "second")
    first, failed, last = log_of(tmp_path)
    assert (first["outcome"], failed["outcome"], failed["report"], last["outcome"]) == (
        "built",
        "failed",
        None,
        "built",
    )
    assert (tmp_path / "report-history" / first["report"] / "report.pdf").read_text() == "first"
