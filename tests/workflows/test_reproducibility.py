import csv
import gc
import sys
import warnings

import numpy as np
import pytest
import torch
from making import BUNDLED, METHOD, borrow, contents, pages, painting, run, write
from matplotlib.font_manager import fontManager
from PIL import Image, ImageFile

import likeness
from likeness._support.hashing import hash_file
from likeness.custody.checksums import format_sums, parse_sums
from likeness.records.differences import beyond_tolerance
from likeness.report.pdf import load_weasyprint

PAIR = {"plaintiff/a.png": painting(1), "defendant/b.png": painting(1, 300)}


def test_a_cold_build_elsewhere_then_ten_more_images_gives_the_same_bytes(tmp_path, cache):
    folders = {
        "plaintiff": "plaintiff",
        "defendant": "defendant/thistle",
        "context/a": "context/owl",
        "context/b": "context/bear",
    }
    files = {
        f"{to}/{file.name}": file.read_bytes()
        for to, of in folders.items()
        for file in sorted((BUNDLED / of).iterdir())[-11:]
    }
    later = [name for name in files if name.startswith("defendant")][:10]
    here = write(tmp_path / "here", files)
    there = write(tmp_path / "ailleurs é" / "x", {name: data for name, data in files.items() if name not in later})
    likeness.build_case(here, cache_dir=cache)
    abroad = {"TZ": "Asia/Tokyo", "LC_ALL": "tr_TR.UTF-8", "PYTHONHASHSEED": "7"}
    assert run("case", "build", there, "--no-pdf", **abroad).returncode == 0
    earlier = (there / "report/findings.json").read_bytes()
    assert run("case", "build", ".", cwd=write(there, files), OMP_NUM_THREADS="1", **abroad).returncode == 0
    assert contents(there / "report") == contents(here / "report")
    assert [file.read_bytes() for file in there.glob("report-history/*/findings.json")] == [earlier]


def test_an_unchanged_rebuild_does_no_work_but_a_tampered_report_is_rebuilt(tmp_path, build):
    write(tmp_path, PAIR)
    first, stages = build(), set()
    before = contents(tmp_path / "report")
    with likeness.reporting_to(lambda stage, done, total: stages.add(stage)):
        assert build() == first
    assert stages == {"Reading the evidence"}
    write(tmp_path, {"report/tables/matches.csv": "edited", "report/my notes.txt": "keep me"})
    build()
    assert contents(tmp_path / "report") == before
    assert [file.read_text() for file in tmp_path.glob("report-history/*/my notes.txt")] == ["keep me"]


def test_with_out_the_case_is_not_touched(tmp_path, cache):
    case = write(tmp_path / "case", PAIR)
    before = sorted(case.rglob("*"))
    likeness.build_case(case, out=tmp_path / "out", cache_dir=cache)
    assert sorted(case.rglob("*")) == before
    assert likeness.verify_case(case, report=tmp_path / "out").ok
    assert likeness.verify_case(case, report=tmp_path / "out" / "report").ok
    assert tmp_path.name not in " ".join(pages(tmp_path / "out"))


@pytest.mark.parametrize("option", ["out", "cache_dir"])
def test_outputs_cannot_be_put_among_the_evidence(tmp_path, option):
    with pytest.raises(likeness.IntakeError, match="inside the case"):
        likeness.build_case(write(tmp_path, PAIR), **{option: tmp_path / "plaintiff" / "x"})


def doctor(case, files):
    """Writes the files, and mends the list of hashes to match."""
    sums = parse_sums((write(case, files) / "report/SHA256SUMS").read_bytes())
    write(case, {"report/SHA256SUMS": format_sums({path: hash_file(case / path) for path in sums})})
    assert likeness.verify_case(case).ok


def test_recomputing_catches_a_doctored_figure_sentence_or_table_whose_hashes_were_mended(tmp_path, build):
    write(tmp_path, PAIR)
    findings = build()
    assert likeness.recompute_case(tmp_path).ok
    stored = findings.model_dump_json()
    for files, expected in [
        (
            {"report/findings.json": findings.model_copy(update={"matches": []}).model_dump_json()},
            "correspondence of defendant/b.png to plaintiff/a.png is absent in the report",
        ),
        (
            {"report/findings.json": stored.replace("That is too few", "That is enough", 1)},
            "defendants[defendant].reason",
        ),
        ({"report/findings.json": stored, "report/tables/matches.csv": ""}, "matches.csv does not say"),
        ({"report/findings.json": stored.replace(METHOD.sha256, "0" * 64)}, "the method has changed"),
    ]:
        doctor(tmp_path, files)
        (difference,) = likeness.recompute_case(tmp_path).differences
        assert expected in str(difference)


def test_float32_reproduces_every_figure_within_its_tolerance(tmp_path, build, findings):
    if findings.method.precision == "float32":
        pytest.skip("this device has no other precision")
    borrow(tmp_path, {name: name for name in ("plaintiff", "defendant", "context")})
    write(tmp_path, {"case.toml": '[analysis]\nprecision = "float32"\n[[character]]\nname = "Bramble"'})
    again = build().model_copy(
        update={"inputs": findings.inputs, "caption": findings.caption, "missing": findings.missing}
    )
    assert again.defendants[0].images != findings.defendants[0].images
    assert beyond_tolerance(findings, again) == []


def test_a_build_leaves_its_host_process_as_it_found_it(tmp_path, cache):
    def state():
        return (
            gc.get_threshold(),
            sys.getswitchinterval(),
            csv.field_size_limit(),
            Image.MAX_IMAGE_PIXELS,
            ImageFile.LOAD_TRUNCATED_IMAGES,
            len(fontManager.ttflist),
            [*warnings.filters],
            torch.get_num_threads(),
            torch.get_rng_state().tolist(),
            np.random.get_state()[1].tolist(),
        )

    borrow(tmp_path, {"plaintiff": "plaintiff", "defendant": "defendant/gizmo", "context": "context/owl"})
    load_weasyprint()
    before, during = state(), set()
    with likeness.reporting_to(lambda *_: during.add(state()[:2])):
        likeness.build_case(tmp_path, cache_dir=cache)
    assert state() == before
    assert during == {before[:2]}
