"""Seeded properties of the parsers that are our own."""

import csv
import datetime
import io
from contextlib import suppress

from hypothesis import example, given
from hypothesis import strategies as st

from likeness._support.spreadsheet import as_csv, unguarded
from likeness.errors import IntakeError
from likeness.evidence.dates import parse_date
from likeness.evidence.exhibits.designations import legend, parse_designation
from likeness.evidence.exhibits.exhibit_list import PathIndex, parse_exhibits
from likeness.evidence.productions.load_files import read_dat, read_opt
from likeness.evidence.settings import parse_settings

CELLS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="þ®\0\x14"), max_size=20)
BATES = st.from_regex(r"[A-Z]{1,4}-[0-9]{3,6}", fullmatch=True)
FORMS = ["%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%Y/%m/%d", "%Y-%m-%d 00:00:00"]
LEGENDS = st.sampled_from(["Confidential", "highly confidential", "Attorneys' Eyes Only", "AEO", "None", ""])


@given(st.lists(st.tuples(BATES, CELLS), min_size=1, max_size=5), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_dat_gives_back_its_documents(tmp_path_factory, rows, ending, swapped):
    lines = ("\x14".join(f"þ{cell}þ" for cell in row[:: 1 - 2 * swapped]) for row in [("BegBates", "TITLE"), *rows])
    (file := tmp_path_factory.mktemp("dat") / "a.dat").write_bytes(ending.join(lines).encode())
    assert [(d.bates, d.title) for d in read_dat(file, "utf-8").documents] == [
        (n, " ".join(text.split())) for n, text in rows
    ]


@given(st.dictionaries(BATES, st.integers(1, 4), max_size=5))
def test_an_opt_gives_each_document_its_pages(tmp_path_factory, counts):
    rows = [
        f"{bates}{'.' * page},VOL,{bates}-{page}.tif,{'Y' * (not page)},,,{count if not page else ''}\r\n"
        for bates, count in counts.items()
        for page in range(count)
    ]
    (file := tmp_path_factory.mktemp("opt") / "a.opt").write_text("".join(rows))
    found = read_opt(file, "utf-8")
    assert {bates: (pages.declared, len(pages.rows)) for bates, pages in found.items()} == {
        bates: (count, count) for bates, count in counts.items()
    }


@given(st.dates(datetime.date(1500, 1, 1), datetime.date(2099, 12, 31)), st.sampled_from(FORMS))
def test_a_date_that_is_not_ambiguous_is_read_as_itself(date, form):
    assert parse_date(date.strftime(form), None) == date.isoformat()


@given(st.dates(datetime.date(1500, 1, 1), datetime.date(2099, 12, 31)), st.sampled_from("/.-"))
def test_a_date_in_figures_is_right_or_refused_unless_its_order_is_given(date, mark):
    for order, parts in (("mdy", (date.month, date.day)), ("dmy", (date.day, date.month))):
        text = mark.join(map(str, (*parts, date.year)))
        assert parse_date(text, order) == date.isoformat()
        with suppress(ValueError):
            assert parse_date(text, None) == date.isoformat()


@given(st.lists(LEGENDS).flatmap(lambda cells: st.tuples(st.just(cells), st.permutations(cells))))
def test_the_legend_owes_nothing_to_the_order_and_is_never_lost(orders):
    first, second = ([*map(parse_designation, cells)] for cells in orders)
    assert legend(first) == legend(second)
    assert bool(legend(first)) == any(first)


@given(CELLS.filter(lambda text: not text.startswith("'")))
@example("=cmd|' /C calc'!A0")
@example(" @SUM(1)")
def test_no_text_becomes_a_formula_and_all_of_it_comes_back(text):
    _, (cell,) = csv.reader(io.StringIO(as_csv(["name"], [[text]]).decode("utf-8-sig"), newline=""))
    assert not cell.lstrip(" ").startswith((*"=+-@\t\r",))
    assert unguarded(cell) == text


@given(st.lists(st.sampled_from([*'",;\t\n\r-/ 019é\0', "a.png", "2020", "c."]), max_size=25).map("".join))
def test_any_exhibit_list_gives_exhibits_or_problems_that_name_it(text):
    try:
        listed = parse_exhibits("exhibits.csv", f"file,date,region\n{text}".encode(), PathIndex(["plaintiff/a.png"]))
        exhibits, problems = listed.exhibits, listed.problems
    except IntakeError as error:
        exhibits, problems = {}, error.problems
    assert set(exhibits) <= {"plaintiff/a.png"}
    assert all("exhibits.csv" in problem for problem in problems)


@given(
    st.sampled_from(["", "[case]", "[report]", "[analysis]", "[[audit]]", "[audit]", "[[exclude]]", "[sets.a]"]),
    st.sampled_from(["format", "title", "date", "seed", "name", "contents", "volume_mb", "case", "bates", "path"]),
    st.sampled_from(["1", "-1", "nan", "true", '""', '"x"', "[]", "[[1]]", "{}", "2027-01-01", "10:00:00", "'"]),
)
def test_any_setting_is_read_or_gets_a_message_that_names_the_file(table, key, value):
    try:
        assert parse_settings(f"{table}\n{key} = {value}".encode()).format == 1
    except IntakeError as error:
        assert all(problem.startswith("case.toml") for problem in error.problems)
