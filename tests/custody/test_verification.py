import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from making import run, write

import likeness
from likeness._support.hashing import hash_file
from likeness.custody.checksums import format_sums, parse_sums

needs_sha256sum = pytest.mark.skipif(not shutil.which("sha256sum"), reason="no sha256sum")


@given(st.dictionaries(st.text(min_size=1), st.just("ab" * 32), min_size=1))
def test_any_name_survives_the_list_of_hashes(hashes):
    assert parse_sums(format_sums(hashes)) == hashes


@needs_sha256sum
def test_sha256sum_accepts_the_report(built):
    assert subprocess.run(["sha256sum", "--quiet", "--strict", "-c", "report/SHA256SUMS"], cwd=built).returncode == 0


@needs_sha256sum
def test_sha256sum_reads_awkward_names(tmp_path):
    names = ["back\\slash", "new\nline", " two  spaces", "猫"]
    write(tmp_path, dict.fromkeys(names, "x"))
    sums = format_sums({name: hash_file(tmp_path / name) for name in names})
    assert subprocess.run(["sha256sum", "--quiet", "--strict", "-c"], input=sums, cwd=tmp_path).returncode == 0


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.data())
def test_any_flipped_bit_is_named(copy_of_built, data):
    path = data.draw(st.sampled_from(sorted(parse_sums((copy_of_built / "report/SHA256SUMS").read_bytes()))))
    original = (copy_of_built / path).read_bytes()
    altered = bytearray(original)
    altered[data.draw(st.integers(0, len(original) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    write(copy_of_built, {path: altered})
    differences = likeness.verify_case(copy_of_built).differences
    write(copy_of_built, {path: original})
    assert list(map(str, differences)) == [f"changed: {path}"]


def test_the_command_names_each_difference_and_exits_1(copy_of_built):
    write(copy_of_built, {"plaintiff/.DS_Store": "litter"})
    assert run("case", "verify", copy_of_built).returncode == 0
    write(copy_of_built, {"plaintiff/01.png": "other", "context/owl/new.png": "new", "report/extra.txt": "new"})
    (copy_of_built / "plaintiff/02.png").unlink()
    result = run("case", "verify", copy_of_built)
    assert result.returncode == 1
    for line in ["changed: plaintiff/01.png", "missing: plaintiff/02.png", "added: context/owl/new.png"]:
        assert line in result.stderr
    assert "added: report/extra.txt" in result.stderr


def test_editing_the_list_of_hashes_to_match_does_not_hide_a_change(copy_of_built):
    sums = parse_sums((copy_of_built / "report/SHA256SUMS").read_bytes())
    write(copy_of_built, {"plaintiff/01.png": "other"})
    sums["plaintiff/01.png"] = hash_file(copy_of_built / "plaintiff/01.png")
    write(copy_of_built, {"report/SHA256SUMS": format_sums(sums)})
    assert list(map(str, likeness.verify_case(copy_of_built).differences)) == ["changed: plaintiff/01.png"]
