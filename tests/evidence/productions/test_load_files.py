"""What an import takes from a DAT's columns, and which form of each document it analyses."""

import pytest
from making import encoded, painting, write
from PIL import Image
from typer.testing import CliRunner

import likeness
from likeness.cli.case import app

JPEG = encoded(painting(1), "JPEG")


def produce(folder, columns, files=None, encoding="utf-8"):
    """One document, whose only page is blank."""
    rows = [["BEGBATES", *columns], ["A1", *columns.values()]]
    dat = "".join("\x14".join(f"þ{cell}þ" for cell in row) + "\r\n" for row in rows)
    loads = {"V.dat": dat.encode(encoding), "V.opt": "A1,V,IMAGES\\A1.png,Y,,,1\r\n"}
    write(folder / "in", loads | {"IMAGES/A1.png": Image.new("L", (99, 99), 255)} | (files or {}))
    return write(folder / "case", {"plaintiff/a.png": painting(2)}), folder / "in" / "V.dat"


def in_the_set(case):
    return [file.name for file in (case / "defendant" / "V").iterdir()]


@pytest.mark.parametrize(
    ("name", "content", "analysed"),
    [
        ("A1.jfif", JPEG, "A1.jfif"),
        ("A1.ai", encoded(painting(1), "PDF"), "A1.ai"),
        ("A1.doc", JPEG, "A1.doc"),
        ("A1.docx", b"words", "A1.png"),
    ],
    ids=["jfif", "ai", "misnamed", "document"],
)
def test_a_native_is_analysed_if_it_can_be_read(tmp_path, name, content, analysed):
    case, dat = produce(tmp_path, {"NATIVELINK": name}, {name: content})
    assert likeness.import_production(case, dat).not_analysed == []
    assert in_the_set(case) == [analysed]


def test_a_slip_sheet_does_not_stand_in_for_an_artwork(tmp_path):
    case, dat = produce(tmp_path, {"NATIVELINK": "A1.cdr"}, {"A1.cdr": b"curves"})
    assert likeness.import_production(case, dat).not_analysed == ["defendant/V/A1.cdr"]
    assert in_the_set(case) == ["A1.cdr"]
    likeness.import_production(tmp_path / "other", dat, analyse_pages=True)
    assert in_the_set(tmp_path / "other") == ["A1.png"]


def test_an_emails_hash_is_recorded_as_not_checked(tmp_path):
    case, dat = produce(tmp_path, {"NATIVELINK": "A1.MSG", "MD5": "ab" * 16}, {"A1.MSG": b"From: Roe"})
    assert likeness.import_production(case, dat).emails_not_checked == ["A1"]
    assert likeness.check_case(case).papers.exhibits["productions/V/natives/A1.MSG"].produced_hash == "not checked"


@pytest.mark.parametrize(("path", "analysed"), [("C:\\Users\\Roe\\art.jpg", "A1.png"), ("NATIVES\\A1.jpg", "A1.jpg")])
def test_filepath_is_the_native_only_if_it_leads_to_the_bates_number(tmp_path, path, analysed):
    case, dat = produce(tmp_path, {"FILEPATH": path}, {"NATIVES/A1.jpg": JPEG})
    likeness.import_production(case, dat)
    assert in_the_set(case) == [analysed]


def test_unclear_columns_stop_an_import_until_they_are_given_a_meaning(tmp_path):
    columns = {"FILEPATH": "Roe\\art.jpg", "PO_TIER": "2", "TITLE": "Dawn (AEO)", "SIZE": "9"}
    case, dat = produce(tmp_path, columns, {"Roe/art.jpg": JPEG})
    with pytest.raises(likeness.IntakeError, match=r"(?s)PO_TIER=MEANING.*TITLE=MEANING.*FILEPATH=native"):
        likeness.import_production(case, dat)
    options = ["--column", "filepath=native", "--column", "PO_TIER=designation", "--column", "TITLE=title"]
    said = CliRunner().invoke(app, ["import", str(case), str(dat), *options]).output
    assert "designates 2 files, from: PO_TIER.\n  Columns ignored: SIZE." in said
    exhibit = likeness.check_case(case).papers.exhibits["defendant/V/A1.jpg"]
    assert (exhibit.title, exhibit.designation) == ("Dawn (AEO)", "CONFIDENTIAL")


@pytest.mark.parametrize(("columns", "message"), [({"LNK": "native"}, "no column"), ({"LINK": "nativ"}, "cannot mean")])
def test_a_mistaken_meaning_is_refused(tmp_path, columns, message):
    with pytest.raises(likeness.IntakeError, match=message):
        likeness.import_production(*produce(tmp_path, {"LINK": ""}), columns=columns)


def test_a_dat_with_an_unclosed_quote_is_refused(tmp_path):
    case, dat = produce(tmp_path, {}, {"V.dat": "þBATESþ\x14þTITLEþ\r\nþA1þ\x14þDawn\r\nþA2þ\x14þDuskþ\r\n".encode()})
    with pytest.raises(likeness.IntakeError, match="row 2, has a quote"):
        likeness.import_production(case, dat)


def test_a_thorn_within_a_word_is_no_quote(tmp_path):
    assert "Alþingi" in likeness.import_production(*produce(tmp_path, {"TITLE": "Alþingi"})).exhibit_list.read_text(
        "utf-8"
    )


def test_an_opt_may_be_in_another_encoding_than_its_dat(tmp_path):
    case, dat = produce(tmp_path, {}, encoding="utf-16")
    assert likeness.import_production(case, dat, encoding="utf-16").files == 1
    dat.with_suffix(".opt").write_bytes("A1,Vé,IMAGES\\A1.png,Y,,,1".encode("cp1252"))
    with pytest.raises(likeness.IntakeError, match="--opt-encoding"):
        likeness.import_production(tmp_path / "other", dat, encoding="utf-16")
    assert likeness.import_production(tmp_path / "other", dat, encoding="utf-16", opt_encoding="cp1252").files == 1
