"""A bundle verifies on the other side's system, or is refused."""

import re
import shutil
import subprocess
import unicodedata
import zipfile
from pathlib import Path

import bagit
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import STORED, encoded, painting, write

import likeness
from likeness._support.hashing import hash_files
from likeness.custody.destination import Destination
from likeness.custody.portable_names import path_problems
from likeness.evidence import layout
from likeness.records.evidence import Input

RECORD = likeness.read_findings(STORED / "findings-1.json")
COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


def reported(case, names):
    """A case of text files, with a report that lists them and that no model made."""
    write(case, {name: ascii(name) for name in names})
    hashes = hash_files(layout.list_files(case).files)
    inputs = [Input(path=path, sha256=sha256, analysed=False) for path, sha256 in hashes.items()]
    with Destination.claim(case, None, None) as destination, destination.publishing(inputs, ()) as report:
        write(report, {layout.FINDINGS: RECORD.model_copy(update={"inputs": inputs}).model_dump_json()})
    return case


def unpacked(archive, folder, rename=str):
    with zipfile.ZipFile(archive) as opened:
        write(folder, {rename(name): opened.read(name) for name in opened.namelist()})
    (top,) = folder.iterdir()
    return top


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="no sha256sum")
@pytest.mark.parametrize(
    "name", ["100%.png", "a%20b%25/c.png", "-a #1 [x]; $y's.png", "猫.png", DECOMPOSED, "conman.png"]
)
def test_every_check_passes_on_an_awkward_name(tmp_path, name):
    archive = likeness.bundle_case(reported(tmp_path / "case", [f"plaintiff/{name}"]), tmp_path / "50%.zip")
    top = unpacked(archive, tmp_path / "received")
    command = re.search(r"sha256sum .*", (top / "README.txt").read_text())[0]
    assert subprocess.run(command.split(), cwd=top, capture_output=True).returncode == 0
    assert bagit.Bag(str(top)).validate()
    assert likeness.verify_case(top / "data").ok
    assert (top / "data" / "plaintiff" / name).is_file()


@pytest.mark.parametrize(
    "name",
    ["What?", "a:b", "a\\b", "a\nb", "a\u2028b", "dot.", "space ", " space", "CON", "nul.tar.gz", "Com1 .x", "a%0Ab"],
)
@pytest.mark.parametrize("path", ["plaintiff/{}", "defendant/{}/a.png"])
def test_a_name_that_would_change_is_refused(tmp_path, name, path):
    case = reported(tmp_path / "case", [path.format(name), "plaintiff/fine.png"])
    with pytest.raises(likeness.IntakeError, match="Rename it") as refusal:
        likeness.bundle_case(case, tmp_path / "case.zip")
    (problem,) = refusal.value.problems
    assert f"/{name if name.isprintable() else ascii(name)[1:-1]}”" in problem
    assert [*tmp_path.iterdir()] == [case]


@pytest.mark.parametrize(
    "paths",
    [["A.png", "a.png"], ["x/Art/1", "x/art/2"], [COMPOSED, DECOMPOSED], ["Report/a", "report/b"], ["a", "A/b"]],
)
def test_names_that_would_merge_are_named_together(paths):
    (problem,) = path_problems([*paths, "other/a.png"])
    assert problem.count("“") == 2


@pytest.mark.parametrize(("built", "form"), [(COMPOSED, "NFD"), (DECOMPOSED, "NFC")])
def test_accents_may_be_composed_or_decomposed_on_the_way(tmp_path, built, form):
    case = reported(tmp_path / "case", [f"defendant/{built}/{built}.png", "defendant/caff/a.png"])
    archive = likeness.bundle_case(case, tmp_path / "case.zip")
    data = unpacked(archive, tmp_path / "received", lambda name: unicodedata.normalize(form, name)) / "data"
    assert likeness.verify_case(data).ok
    assert likeness.bundle_case(data, tmp_path / "again" / "case.zip").read_bytes() == archive.read_bytes()
    write(data, {unicodedata.normalize(form, f"defendant/{built}/{built}.png"): "other"})
    assert [*map(str, likeness.verify_case(data).differences)] == [f"changed: defendant/{built}/{built}.png"]


def test_a_bundle_whose_accents_were_decomposed_recomputes(tmp_path, cache):
    files = {
        f"plaintiff/{COMPOSED}.png": painting(1),
        f"defendant/{COMPOSED}/{COMPOSED}.pdf": encoded(painting(1), "PDF"),
    }
    likeness.build_case(write(tmp_path / "case", files), cache_dir=cache, pdf=False)
    archive = likeness.bundle_case(tmp_path / "case", tmp_path / "case.zip")
    top = unpacked(archive, tmp_path / "received", lambda name: unicodedata.normalize("NFD", name))
    assert likeness.recompute_case(top / "data").differences == []


NAMES = st.sets(st.text("e\u00e9\u0301\u0323", min_size=1, max_size=3))


@given(NAMES, NAMES)
def test_respelling_loses_no_file_and_prefers_the_exact_name(present, recorded):
    files = layout.Listing({name: Path(name) for name in present}, [], []).spelled_as(recorded).files
    assert sorted(map(str, files.values())) == sorted(present)
    assert all(files[name] == Path(name) for name in present & recorded)


@pytest.mark.parametrize("name", ["Acme Inc..zip", "Who?.zip", "con.zip"])
def test_the_bundles_own_folder_has_a_name_that_windows_keeps(tmp_path, name):
    archive = likeness.bundle_case(reported(tmp_path / "case", ["plaintiff/a.png"]), tmp_path / name)
    assert unpacked(archive, tmp_path / "received").name == "bundle"
