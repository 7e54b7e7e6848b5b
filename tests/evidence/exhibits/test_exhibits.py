import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likeness.errors import IntakeError
from likeness.evidence.dates import is_before, parse_date
from likeness.evidence.exhibits.designations import legend, parse_designation
from likeness.evidence.exhibits.exhibit_list import PathIndex, parse_exhibits
from likeness.records.evidence import Exhibit

PATHS = ["plaintiff/a.png", "plaintiff/b.png", "defendant/b.png"]
EXPECTED = {"plaintiff/a.png": Exhibit(bates="P-1", title="Dawn", region=(1, 2, 30, 40))}


def read(name, data):
    listed = parse_exhibits(name, data, PathIndex(PATHS))
    return listed.exhibits, listed.problems


@pytest.mark.parametrize(
    "text",
    [
        "path,bates,title,region\nplaintiff/a.png,P-1,Dawn,1 2 30 40\n",
        "\ufeffPath;Bates No.;Title;Region\r\nplaintiff\\a.png;P-1;Dawn;1,2,30,40\r\n",
        "File name\tREGION (pixels)\tTitle\tBates Number\tNotes\nA.PNG\t(1, 2, 30, 40)\tDawn\tP-1\tours\n",
        'Exhibits, batch 1\n\npath, bates, title, region\n,,,\n ./plaintiff/a.png , P-1, Dawn, "1,2,30,40"\n\n',
    ],
)
def test_a_list_as_people_save_it(text):
    assert read("exhibits.csv", text.encode()) == (EXPECTED, [])


def test_a_workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["Exhibits"], [], ["Path", "Bates", "Title", "Region"], ["a.png", "P-1", "Dawn", "1 2 30 40"]):
        book.active.append(row)
    book.save(saved)
    assert read("exhibits.xlsx", saved.getvalue()) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b.png,", "could be plaintiff/b.png or defendant/b.png"),
        ("c.png,", "not in the case"),
        (",1 2 30 40", "names no file"),
        ("a.png,0.1 0.1 0.5 0.5", "four whole numbers"),
        ("a.png,1,2,30,40", "more cells"),
        ("a.png,1 2 3 4", "at least 16"),
        ("a.png,1 2 30 40\na.png,1 2 30 41", "a second time"),
    ],
)
def test_a_doubtful_row_is_named_and_never_guessed(rows, message):
    _, (problem,) = read("exhibits.csv", f"path,region\n{rows}".encode())
    assert message in problem
    assert problem.startswith("exhibits.csv, row ")


def test_a_list_that_names_no_files_is_refused():
    with pytest.raises(IntakeError, match="no column headed"):
        read("exhibits.csv", b"bates,region\nP-1,1 2 30 40")


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), st.sampled_from(",;\t"))
def test_any_title_comes_back_as_written(title, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([["path", "title"], ["a.png", title]])
    exhibits, problems = read("exhibits.csv", saved.getvalue().encode())
    assert (exhibits["plaintiff/a.png"].title or "", problems) == (" ".join(title.split()), [])


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *(
            (text, "1928-11-18")
            for text in ["1928-11-18 00:00:00", "11/18/1928", "18.11.1928", "Nov. 18, 1928", "19281118"]
        ),
        *((text, "1928-03-04") for text in ["1928-03-04", "1928/3/4", "4 March 1928", "4-Mar-1928", "March 4th, 1928"]),
        ("5/5/1928", "1928-05-05"),
        ("November 1928", "1928-11"),
        ("1928", "1928"),
        ("1885-1887", "1885 to 1887"),
        ("c. 1890", "c. 1890"),
        ("n.d.", None),
        ("12/30/1899", None),
    ],
)
def test_a_date_as_people_write_it(text, date):
    assert parse_date(text) == date


@pytest.mark.parametrize(
    "text", ["03/04/1928", "11/18/28", "43891", "1928-13-01", "31/02/1928", "spring", "March 4", "1928-29"]
)
def test_a_doubtful_date_is_a_message(text):
    _, (problem,) = read("exhibits.csv", f"path,date\na.png,{text}".encode())
    assert f"row 2, gives the date “{text}”" in problem


@pytest.mark.parametrize(("hint", "date"), [("MM/DD/YYYY", "1928-03-04"), ("dd/mm/yyyy", "1928-04-03")])
def test_a_heading_can_settle_the_order(hint, date):
    exhibits, _ = read("exhibits.csv", f"path,Date ({hint})\na.png,03/04/1928".encode())
    assert exhibits["plaintiff/a.png"].date == date


@given(st.dates(), st.dates(), st.sampled_from([4, 7, 10]), st.sampled_from([4, 7, 10]))
def test_a_vague_date_is_never_wrongly_put_first(first, second, cut_first, cut_second):
    assert not is_before(first.isoformat()[:cut_first], second.isoformat()[:cut_second]) or first < second
    assert is_before(first.isoformat(), second.isoformat()) == (first < second)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["", "None", "Not Confidential", "public", "N/A", "-"], None),
        (
            ["confidential", "Highly Confidential - Attorneys' Eyes Only", "HIGHLY CONFIDENTIAL"],
            "HIGHLY CONFIDENTIAL - ATTORNEYS' EYES ONLY",
        ),
        (["Yes", "AEO", "Outside Counsel Only"], "OUTSIDE COUNSEL ONLY"),
        (["Confidential", "Under seal"], "CONFIDENTIAL; UNDER SEAL"),
    ],
)
def test_the_strictest_designation_gives_the_legend(cells, expected):
    assert legend(map(parse_designation, cells)) == expected


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("Confidential,Protective Order", "No,AEO", "AEO"),
        ("Status (Confidential?)", "Y", "CONFIDENTIAL"),
        ("AEO", "x", "AEO"),
        ("Stamp,Notes", "Highly Confidential,a confidential talk", "HIGHLY CONFIDENTIAL"),
        ("Notes", "not confidential", None),
    ],
)
def test_a_designation_counts_in_whatever_column(headings, cells, expected):
    exhibits, _ = read("exhibits.csv", f"path,{headings}\na.png,{cells}".encode())
    assert exhibits["plaintiff/a.png"].designation == expected


def test_a_workbook_is_read_as_it_is_shown():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    day = datetime.date(2019, 3, 1)
    for row in (["Path", "Designation", "Date"], ["a.png", "AEO", day], ["plaintiff/b.png", None, day]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.active["C3"].number_format = "mmm-yy"
    book.save(saved)
    exhibits, _ = read("exhibits.xlsx", saved.getvalue())
    assert [(one.designation, one.date) for one in exhibits.values()] == [("AEO", "2019-03-01"), ("AEO", "2019-03")]
