import pytest
from making import BUNDLED, borrow, contents, pages, painting, run, write

import likeness
from likeness.comparison import beyond_tolerance
from likeness.intake.sums import format_sums, hash_file, parse_sums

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


def test_recomputing_catches_a_doctored_figure_whose_hashes_were_mended(tmp_path, build):
    write(tmp_path, PAIR)
    findings = build()
    assert likeness.recompute_case(tmp_path).ok
    write(tmp_path, {"report/findings.json": findings.model_copy(update={"matches": []}).model_dump_json()})
    sums = parse_sums((tmp_path / "report/SHA256SUMS").read_bytes())
    write(tmp_path, {"report/SHA256SUMS": format_sums({path: hash_file(tmp_path / path) for path in sums})})
    assert likeness.verify_case(tmp_path).ok
    (difference,) = likeness.recompute_case(tmp_path).differences
    assert "correspondence of defendant/b.png to plaintiff/a.png is absent in the report" in str(difference)


def test_float32_reproduces_the_figures_within_the_tolerance(tmp_path, build, findings):
    borrow(tmp_path, {name: name for name in ("plaintiff", "defendant/thistle", "context")})
    write(tmp_path, {"case.toml": '[analysis]\nprecision = "float32"'})
    assert [text for text in beyond_tolerance(findings, build()) if "thistle" in text] == []


@pytest.mark.parametrize(("shift", "count"), [(0.015, 0), (0.025, 1)])
def test_the_tolerance(findings, shift, count):
    first, *others = findings.defendants
    moved = findings.model_copy(
        update={"defendants": [first.model_copy(update={"score": first.score + shift}), *others]}
    )
    assert len(list(beyond_tolerance(findings, moved))) == count
