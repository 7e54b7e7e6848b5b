"""A designation in an exhibit list is read, or stops the case. An ordinary list does neither."""

import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import painting, write
from openpyxl.comments import Comment
from typer.testing import CliRunner

import likeness
from likeness._support.spreadsheet import as_csv
from likeness.cli.case import app
from likeness.evidence.exhibits.exhibit_list import PathIndex, parse_exhibits

A, B, C = "plaintiff/a.png", "plaintiff/drafts/b.png", "plaintiff/drafts/c.png"
PAIR = {A: painting(1), "defendant/d.png": painting(2)}


def read(data, meanings=None):
    """The legend of each designated file, and the problems."""
    name, data = ("exhibits.csv", data.encode()) if isinstance(data, str) else ("exhibits.xlsx", data)
    try:
        listed = parse_exhibits(name, data, PathIndex([A, B, C]), meanings)
    except likeness.IntakeError as error:
        return {}, list(error.problems)
    return {path: one.designation for path, one in listed.exhibits.items() if one.designation}, listed.problems


def one_cell(heading, cell):
    return as_csv(["File", heading], [["a.png", cell]]).decode()


def workbook(*rows, change=lambda book: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows or (["File", "Bates"], ["a.png", "P-1"]):
        book.active.append(row)
    change(book)
    book.save(saved)
    return saved.getvalue()


def with_part(data, name, change):
    source, saved = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    parts = {part: source.read(part) for part in source.namelist()}
    with zipfile.ZipFile(saved, "w") as archive:
        for part, content in (parts | {name: change(parts.get(name))}).items():
            archive.writestr(part, content)
    return saved.getvalue()


def second_sheet(title, *rows):
    def add(book):
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden"
        for row in rows:
            sheet.append(row)

    return workbook(change=add)


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        *((heading, "Level B", "LEVEL B") for heading in ["CONF_TIER", "ConfTier", "PODESIGNATION", "Desgination"]),
        *(("Confidential?", yes, "CONFIDENTIAL") for yes in ["Y", "1", "-1", "TRUE", "✓", "✔️", "x"]),
        *((heading, "No", "CONFIDENTIAL") for heading in ["Public?", "IsPublic", "OK to publish", "Non-Confidential"]),
        ("Sealed", "Yes", "SEALED"),
        ("is_privileged", "true", "PRIVILEGED"),
        ("Restricted (Y/N)", "Y", "RESTRICTED"),
        ("Protected", "Y", "PROTECTED"),
        ("P.O.", "Y", "CONFIDENTIAL"),
        ("Confidentail", "Y", "CONFIDENTIAL"),
        ("Tier", "HC", "HC"),
        ("Status", "Confidential - Trade Secret", "CONFIDENTIAL - TRADE SECRET"),
        ("Status", "Confidential - Filed Under Seal", "CONFIDENTIAL - FILED UNDER SEAL"),
        ("Status", "HIGHLY_CONFIDENTIAL", "HIGHLY_CONFIDENTIAL"),
        ("Status", "Highly Confidental", "HIGHLY CONFIDENTAL"),
        ("Status", "C O N F I D E N T I A L", "C O N F I D E N T I A L"),
        ("Status", "HIGHLYCONFIDENTIAL", "HIGHLYCONFIDENTIAL"),
        ("", "A.E.O.", "A.E.O."),
    ],
)
def test_a_designation_is_read(heading, cell, expected):
    assert read(one_cell(heading, cell)) == ({A: expected}, [])


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(("Confidential?", no) for no in ["N", "0", "FALSE", "no.", "—", "☐", "", "De-designated"]),
        ("Sealed", "N"),
        ("Public?", "Yes"),
        ("Not Confidential", "Y"),
        ("Public domain", "No"),
        ("Published", "No"),
        ("Confidence", "0.9"),
        ("Destination", "Paris"),
        ("Designer", "Roe"),
        ("PO Number", "4500123"),
        ("Price tier", "Gold"),
        ("Copyright protected", "Yes"),
        ("Classification", "Painting"),
        ("Sensitivity", "Normal"),
        ("Designation date", ""),
        ("Title", "L.A. Confidential"),
        ("Title", "Secret"),
        ("Notes", "A restricted palette, sealed with varnish by a confident hand"),
        ("Notes", "Not confidential, per the letter of 3 March"),
        ("Notes", "Not public domain"),
        ("Price", "#DIV/0!"),
    ],
)
def test_an_ordinary_cell_designates_nothing(heading, cell):
    assert read(one_cell(heading, cell)) == ({}, [])


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(("Designation", cell) for cell in ["TBD", "?", "No?", "✗", "#N/A", "=B1", "ditto", "2", "No, until May"]),
        ("Tier", "1"),
        ("CONF_TIER", "2"),
        ("Sealed", "In part"),
        ("Public?", "Ask"),
        ("Keep from the public", "Yes"),
        ("Not for publication", "Yes"),
        ("Confidentiality reviewed", "Yes"),
        ("Status", "Sealed"),
        ("Status", "Sealed by order of 3 May"),
        ("Access", "Limited"),
        ("Status", "#REF!"),
        ("Notes", "Produced as confidential on 3 March"),
        ("Notes", "Draft; do not publish"),
        ("Title", "Sketch (AEO)"),
        ("Title", "sketch_CONFIDENTIAL_v2"),
        ("Bates", "P-1 CONFIDENTIAL"),
    ],
)
def test_an_unclear_cell_is_named_and_can_be_settled(heading, cell):
    _, (problem,) = read(text := one_cell(heading, cell))
    assert f"exhibits.csv, row 2, has “{cell}” under “{heading}”" in problem
    assert "[columns]" in problem
    assert read(text, {heading: "ignore"}) == ({}, [])
    designated, problems = read(text, {heading.upper(): "designation"})
    assert ([*designated], problems) == ([A], [])


def test_an_unclear_note_on_a_designated_row_stops_only_if_it_may_be_stricter():
    assert read("File,Designation,Designated by,Notes\na.png,AEO,Acme,a confidential talk") == ({A: "AEO"}, [])
    assert "under “Notes”" in read("File,Designation,Notes\na.png,Confidential,raised to AEO in May")[1][0]


def test_notes_keep_their_bare_legends():
    assert read("File,Status\na.png,Sealed\nb.png,a confidential talk", {"Status": "notes"}) == ({A: "SEALED"}, [])


def test_a_blank_beside_files_that_are_marked_public_is_unclear():
    text = "File,Public?\na.png,Yes\nb.png"
    assert "row 3, has a blank" in read(text)[1][0]
    assert read(text, {"Public?": "public"}) == ({B: "CONFIDENTIAL"}, [])


def test_a_meaning_for_a_column_that_is_not_there_is_a_problem():
    assert "no column “Levl”" in read("File,Level\na.png,B", {"Levl": "designation"})[1][0]


def test_a_folder_designates_what_it_holds():
    assert read("File,Designation\ndrafts/,Confidential\nb.png,AEO") == ({B: "AEO", C: "CONFIDENTIAL"}, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('File,Designation,Notes\na.png,,"final\nb.png,AEO,\n', "row 2, has a quote"),
        ('File,Designation,Notes\na.png,,"final\nb.png,AEO,12"\n', "hides b.png"),
        ('Title,Sealed,File\n"Dawn,Y,a.png\nDusk",N,b.png\n', "hides a.png"),
        ("All CONFIDENTIAL\nFile,Title\na.png,Dawn", "row 1, says “All CONFIDENTIAL”"),
        ("File,Title\nHighly Confidential\na.png,Dawn", "row 2, says only"),
        ("File,Notes\n,The rows below are under seal\na.png,", "row 2, says only"),
        ("File,Notes\na.png,\n,,Sealed", "row 3, has more cells"),
        ("File,Designation,\na.png,,x", "under “column 3”"),
    ],
)
def test_a_list_that_could_hide_a_designation_is_refused(text, message):
    assert message in read(text)[1][0]


@given(st.lists(st.integers(0, 60), max_size=3))
def test_stray_quotes_never_lose_a_designation(quotes):
    text = "File,Designation,Notes\na.png,,one\nb.png,AEO,two\nc.png,,three\n"
    for at in quotes:
        text = text[:at] + '"' + text[at:]
    designated, problems = read(text)
    assert problems or B in designated


def test_a_long_cell_is_read_and_the_csv_module_is_left_as_it_was():
    before = csv.field_size_limit()
    assert read(f"File,Notes,Sealed\na.png,{'blue ' * before},Y") == ({A: "SEALED"}, [])
    assert csv.field_size_limit() == before


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (b"><f>F</f><v />", None),
        (b"><f>F</f><v>0</v>", None),
        (b' t="str"><f>F</f><v></v>', {}),
        (b' t="str"><f>F</f><v>AEO</v>', {A: "AEO"}),
    ],
)
def test_a_formula_counts_only_by_its_stored_value(stored, expected):
    def store(xml):
        start, end = xml.index(b"><f>"), xml.index(b"</c>", xml.index(b"<f>"))
        return xml[:start] + stored.replace(b"F", b'IF(C2,"AEO","")') + xml[end:]

    data = with_part(workbook(["File", "Status"], ["a.png", "=C2"]), "xl/worksheets/sheet1.xml", store)
    designated, problems = read(data)
    assert designated == (expected or {})
    assert ["a formula with no stored value" in problem for problem in problems] == [True] * (expected is None)


@pytest.mark.parametrize(
    ("make", "message", "key"),
    [
        (lambda: second_sheet("More", ["Bates", "Tier"], ["P-1", 2]), "sheet “More”, row 1", "More"),
        (lambda: second_sheet("Sealed", ["P-1"]), "its name", "Sealed"),
        (lambda: second_sheet("Old", ["File"], ["b.png"]), "more than one sheet", "Old"),
        (lambda: workbook(change=lambda book: setattr(book.active, "title", "AEO")), "the sheet's name", "AEO"),
        (lambda: workbook(change=lambda b: setattr(b.active["A2"], "comment", Comment("AEO", "J"))), "on A2", "AEO"),
        (lambda: workbook(change=lambda b: setattr(b.active.oddFooter.left, "text", "&BAEO")), "footer", "AEO"),
        (lambda: with_part(workbook(), "xl/drawings/d.xml", lambda _: "<a><p>AEO</p></a>"), "a text box", "AEO"),
    ],
)
def test_a_designation_elsewhere_in_a_workbook_stops_the_case_until_it_is_settled(make, message, key):
    assert message in read(make())[1][0]
    assert read(make(), {key: "ignore"}) == ({}, [])


def test_a_sheet_of_choices_or_of_prices_is_no_obstacle():
    assert read(second_sheet("Lists", ["Designation"], ["None"], ["Confidential"], ["AEO"])) == ({}, [])
    assert read(second_sheet("Sales", ["Bates", "Price"], ["P-1", 20])) == ({}, [])


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("exhibits (2).csv", "File\na.png"),
        ("plaintiff/Exhibit_List.xls", "binary"),
        ("from counsel.csv", "Number;Sealed\nP-1;Y"),
        ("notes/list.xlsx", workbook(["a.png", "AEO"])),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_second_list_is_never_passed_over_in_silence(tmp_path, path, content):
    write(tmp_path, PAIR | {"exhibits.csv": "File,Bates\na.png,P-1", "exhibitions.csv": "a.png,Paris", path: content})
    with pytest.raises(likeness.IntakeError) as caught:
        likeness.check_case(tmp_path)
    assert [problem.partition(" would not be read")[0] for problem in caught.value.problems] == [path]
    write(tmp_path, {"case.toml": f'[[exclude]]\npath = "{path}"\nreason = "Superseded"'})
    assert len(likeness.check_case(tmp_path).works) == 2


def test_check_says_what_was_designated_and_what_was_ignored(tmp_path):
    listed = "Image,Begin Bates,Sealed,Level,Price\na.png,P-1,Y,,3\nd.png,D-1,N,,4"
    write(tmp_path, PAIR | {"exhibits.csv": listed, "case.toml": '[columns]\nimage = "path"\nLevel = "Designation"'})
    case = likeness.check_case(tmp_path)
    assert (case.papers.exhibits[A].bates, case.papers.tables[0].designated) == ("P-1", 1)
    said = CliRunner().invoke(app, ["check", str(tmp_path)]).output
    assert "exhibits.csv designates 1 file, from: Sealed.\n  Columns ignored: Price.\nDesignated: 1 of 4" in said
