"""From the other side's production to a bundle that they can verify."""

import hashlib
import shutil
import zipfile

import bagit
import failing
import pytest
from making import contents, encoded, film, pages, painting, run, write

import likeness
from likeness.evidence import layout

HEADER = ["BEGBATES", "Custodian", "Confidentiality", "MD5 Hash", "NativePath", "DateCreated"]


def produce(folder, encoding="utf-8-sig", tamper=lambda rows: None):
    """A native picture with its stamped page, a document of two pages, and a film."""
    natives = {"ACME001.jpg": encoded(painting(1, 300), "JPEG"), "ACME004.mp4": film([painting(7), painting(2)])}
    md5 = [hashlib.md5(data).hexdigest().upper() for data in natives.values()]
    rows = [
        HEADER,
        ["ACME001", "=Müller®Ann", "Confidential", md5[0], ".\\VOL001\\NATIVES\\acme001.JPG", "01/25/1920"],
        ["ACME002", "Roe", "", "0" * 32, "", ""],
        ["ACME004", "Roe", "Highly Confidential", md5[1], "NATIVES\\ACME004.mp4", "03/04/2021"],
    ]
    tamper(rows)
    dat = "".join("\x14".join(f"þ{cell}þ" for cell in row) + "\r\n" for row in rows)
    opt = "".join(f"ACME00{n},VOL001,IMAGES\\ACME00{n}.tif,{'Y' * (n < 3)},,,\r\n" for n in (1, 2, 3))
    scans = {
        f"IMAGES/ACME00{n}.tif": encoded(painting(n + 10).convert("1"), "TIFF", compression="group4") for n in (1, 2, 3)
    }
    loads = {"DATA/VOL001.dat": dat.encode(encoding), "DATA/VOL001.opt": opt.encode(encoding)}
    write(folder / "VOL001", loads | scans | {f"NATIVES/{name}": data for name, data in natives.items()})
    return folder / "VOL001" / "DATA" / "VOL001.dat"


def test_from_import_to_a_bundle_that_verifies_elsewhere(tmp_path, cache):
    case, dat = tmp_path / "case", produce(tmp_path)
    write(case, {"plaintiff/a.png": painting(1), "plaintiff/b.pdf": encoded(painting(2), "PDF")})
    write(
        case, {"exhibits.csv": "File,Bates,Title,Date,Designation\na.png,P-1,Dawn,1928,\nACME001.jpg,,Poster,,Public"}
    )
    for _ in range(2):
        assert run("case", "import", case, dat, "--into", "defendant/acme", "--dates", "mdy").returncode == 0
    findings = likeness.build_case(case, cache_dir=cache)
    poster = next(item for item in findings.inputs if item.path == "defendant/acme/ACME001.jpg")
    assert (poster.bates, poster.title, poster.custodian) == ("ACME001", "Poster", "=Müller Ann")
    assert (poster.designation, poster.produced_hash) == ("CONFIDENTIAL", "matched")
    assert [(m.accused, m.original, m.predates) for m in findings.matches if m.corresponds] == [
        ("defendant/acme/ACME001.jpg", "plaintiff/a.png", True),
        ("defendant/acme/ACME004.mp4 @ 00:00:01.300", "plaintiff/b.pdf @ page 1", False),
    ]
    assert len(findings.defendants[0].images) == 5
    text = pages(case)
    assert all("HIGHLY CONFIDENTIAL" in page for page in text)
    assert "dated before the plaintiff" in text[0]
    assert "P-1, “Dawn”, 1928" in text[2]

    assert run("case", "bundle", case).returncode == 0
    again = likeness.bundle_case(case, tmp_path / "again" / "case.zip")
    assert again.read_bytes() == (tmp_path / "case.zip").read_bytes()
    zipfile.ZipFile(again).extractall(tmp_path / "received")
    shutil.rmtree(case)
    bagit.Bag(str(tmp_path / "received" / "case")).validate()
    assert likeness.recompute_case(tmp_path / "received" / "case" / "data").ok


def test_every_problem_is_named_and_nothing_is_copied(tmp_path):
    def tamper(rows):
        rows[1][3] = "f" * 32
        rows[2][4] = "..\\..\\outside\\secret.png"

    write(tmp_path, {"outside/secret.png": painting(1)})
    with pytest.raises(likeness.IntakeError) as caught:
        likeness.import_production(tmp_path / "case", produce(tmp_path / "in", tamper=tamper))
    outside, date, changed = caught.value.problems
    assert "secret.png, which is not in" in outside
    assert "could be 2021-03-04 or 2021-04-03" in date
    assert "ACME001.jpg does not have the produced hash" in changed
    assert not (tmp_path / "case").exists()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_can_be_given(tmp_path, encoding):
    dat = produce(tmp_path, encoding)
    with pytest.raises(likeness.IntakeError, match="--encoding"):
        likeness.import_production(tmp_path / "case", dat, dates="mdy")
    assert likeness.import_production(tmp_path / "case", dat, dates="mdy", encoding=encoding).hashes_checked == 2


def test_a_designation_covers_every_file_of_its_document(tmp_path):
    case = write(tmp_path / "case", {"plaintiff/a.png": painting(1), "exhibits.csv": "file,legend\nACME002.tif,AEO"})
    write(tmp_path, {"VOL001/NATIVES/stray.png": painting(1)})
    done = likeness.import_production(case, produce(tmp_path), dates="mdy")
    assert [file.name for file in done.not_named] == ["stray.png"]
    assert [item.bates for item in likeness.check_case(case).inputs if item.designation == "AEO"] == [
        "ACME002",
        "ACME003",
    ]


def test_an_import_replaces_nothing(tmp_path):
    write(tmp_path / "case", {"defendant/VOL001/ACME001.jpg": "ours"})
    with pytest.raises(likeness.IntakeError, match="exists, and differs"):
        likeness.import_production(tmp_path / "case", produce(tmp_path), dates="mdy")
    assert [file.name for file in (tmp_path / "case").rglob("*.*")] == ["ACME001.jpg"]


def test_a_case_that_has_changed_is_not_bundled(copy_of_built, tmp_path):
    (copy_of_built / "plaintiff" / "01.png").unlink()
    with pytest.raises(likeness.IntakeError, match=r"missing: plaintiff/01\.png"):
        likeness.bundle_case(copy_of_built, tmp_path / "out.zip")


def test_an_import_that_is_killed_leaves_nothing_among_the_evidence(tmp_path):
    dat = produce(tmp_path)
    with failing.disk() as changes:
        likeness.import_production(tmp_path / "undisturbed", dat, dates="mdy")
    whole = contents(tmp_path / "undisturbed")
    for moment in failing.moments(changes):
        with failing.killed_at(moment):
            likeness.import_production(case := tmp_path / str(moment), dat, dates="mdy")
        assert not case.exists() or set(layout.list_files(case).files) <= set(whole)
        likeness.import_production(case, dat, dates="mdy")
        assert contents(case) == whole
        assert not [*case.rglob("*.part/*/*")]


@pytest.mark.parametrize("path", ["..\\secret.jpg", "{}/secret.jpg", "NATIVES\\link.jpg", "NATIVES/../../secret.jpg"])
def test_a_load_file_cannot_reach_outside_its_production(tmp_path, path):
    def point(rows):
        rows[1][3:5] = "", path.format(tmp_path)

    dat = produce(write(tmp_path, {"secret.jpg": painting(1)}), tamper=point)
    (tmp_path / "VOL001" / "NATIVES" / "link.jpg").symlink_to(tmp_path / "secret.jpg")
    with pytest.raises(likeness.IntakeError, match="which is not in"):
        likeness.import_production(tmp_path / "case", dat, dates="mdy")


def test_a_link_cannot_lead_an_import_outside_the_case(tmp_path):
    (tmp_path / "outside").mkdir()
    (write(tmp_path / "case", {"case.toml": ""}) / "defendant").symlink_to(tmp_path / "outside")
    with pytest.raises(likeness.IntakeError, match="leads out of the case"):
        likeness.import_production(tmp_path / "case", produce(tmp_path), dates="mdy")
    assert not [*(tmp_path / "outside").iterdir()]


@pytest.mark.parametrize("written", [lambda digest: digest.hex(":"), lambda digest: f"MD5: {digest.hex(' ', 2)}"])
def test_a_hash_is_checked_however_it_is_punctuated(tmp_path, written):
    def right(rows):
        rows[1][3] = written(bytes.fromhex(rows[1][3]))

    def wrong(rows):
        rows[1][3], rows[3][3] = written(bytes(range(16))), "1B2M2Y8AsgTpgAmY7PhCfg=="

    assert likeness.import_production(tmp_path / "a", produce(tmp_path, tamper=right), dates="mdy").hashes_checked == 2
    with pytest.raises(likeness.IntakeError, match=r"ACME001.*has changed.*\n.*ACME004.*not an MD5"):
        likeness.import_production(tmp_path / "b", produce(tmp_path, tamper=wrong), dates="mdy")


def test_a_cell_that_holds_no_hash_is_not_taken_for_tampering(tmp_path):
    def blank(rows):
        rows[1][3] = "N/A"

    done = likeness.import_production(tmp_path / "case", produce(tmp_path, tamper=blank), dates="mdy")
    assert done.hashes_checked == 1
    assert done.exhibit_list.read_text().splitlines()[1].endswith('"not checked"')
