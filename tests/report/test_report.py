import csv
import re

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import METHOD, pages, painting, write

import likeness
from likeness.evidence.not_analysed import describe
from likeness.records.codes import AuditReason, Caution, Departure, NotAnalysed, Reason
from likeness.report import phrases
from likeness.report.wording.audits import AUDIT_REASONS, CAUTIONS
from likeness.report.wording.error_rates import DEPARTURES
from likeness.report.wording.findings import REASONS
from likeness.report.wording.settings import StatedSettings


def test_page_one_says_what_was_compared_found_and_not_shown(built):
    first, second, *_ = pages(built)
    for text in [
        "51 accused images with 24 images",
        "“bear”, “owl” and “rabbit”",
        "3 of the 51 accused images correspond",
        "DRAFT. Missing:",
        "images) Resembles",
        "gizmo Not found Does not resemble",
        "thresholds were chosen on the same artists",
        "not legal conclusions",
    ]:
        assert text in first
    assert second.startswith("Contents")


def test_every_hash_setting_and_version_is_printed(built, findings):
    text = " ".join(pages(built))
    assert all(f"{item.sha256} {item.path}" in text for item in findings.inputs)
    assert findings.method.weights_sha256 in text
    assert all(version in text for version in findings.method.software.values())
    used = [one for one in METHOD.settings() if not one.key.startswith(("audit.", "screening."))]
    assert {one.key: one.value for one in used} == findings.method.settings
    squeezed = text.replace("\ufffe", "-").replace(" ", "")  # A cell may wrap, also at a hyphen.
    printed = {one.key: (one.title, round(one.value, 6) if isinstance(one.value, float) else one.value) for one in used}
    assert [key for key, (title, value) in printed.items() if f"{title}{value}".replace(" ", "") not in squeezed] == []


def test_pages_and_figures_are_numbered_and_the_contents_are_right(built):
    every = pages(built)
    assert all(f"Page {number} of {len(every)}" in page for number, page in enumerate(every, start=1))
    numbers = [int(number) for number in re.findall(r"Figure (\d+)\.", " ".join(every))]
    assert numbers == list(range(1, len(numbers) + 1))
    listed = int(re.search(r"Error rates ?\.+ ?(\d+)", every[1])[1])
    assert "The rates come from trials" in every[listed - 1]


def test_the_report_draws_no_legal_conclusion(built):
    assert not re.search(
        r"infring|admissible|cleared|% similar|likelihood ratio", " ".join(pages(built)), re.IGNORECASE
    )


def test_users_text_stays_text(tmp_path, build):
    name, title = "=1+1 <b>$x^$ {{ 7*7 }}", '</title><img src="file:///etc/passwd"> 猫'
    write(tmp_path, {f"plaintiff/{n}.png": painting(n, 64) for n in range(10)})
    write(tmp_path, {f"defendant/{name}/{n}.png": painting(n + 10, 64) for n in range(10)})
    write(tmp_path, {"case.toml": f"[case]\ntitle = '{title}'\n[report]\npaper = 'A4'"})
    with pytest.warns(likeness.LikenessWarning, match=r"U\+732B"):
        build(pdf=True)
    assert name in pages(tmp_path)[0]
    assert '<img src="file:///etc/passwd"> [U+732B]' in pages(tmp_path)[0]
    assert pypdfium2.PdfDocument((tmp_path / "report/report.pdf").read_bytes())[0].get_width() == pytest.approx(
        595, abs=1
    )
    with (tmp_path / "report/tables/scores.csv").open(encoding="utf-8-sig") as table:
        assert {row["set"] for row in csv.DictReader(table)} == {f"'{name}"}


@pytest.mark.parametrize(
    ("write_as", "value", "text"),
    [
        (phrases.score, 0.9999, ">0.99"),
        (phrases.score, 0.0001, "<0.01"),
        (phrases.decimal, -0.001, "0.00"),
        (phrases.percent, 0.004, "0.4%"),
        (phrases.percent, 0.996, "99.6%"),
        (phrases.listed, ["a", "b", "c"], "a, b and c"),
    ],
)
def test_rounding_never_overstates(write_as, value, text):
    assert write_as(value) == text


@given(st.floats(-1, 2).map(lambda value: round(value, 4)) | st.integers(-60, 60).map(lambda n: 0.6 + n / 10_000))
def test_a_printed_figure_lies_on_the_same_side_of_every_cut_off_as_the_figure(findings, value):
    stated, value = StatedSettings(findings.method), round(value, 4)
    printed = (
        float(stated.measure(value).replace("\N{MINUS SIGN}", "-")),
        round(float(stated.share(value)[:-1]) / 100, 6),
    )
    for cut_off in (0.05, 0.2, 0.3, 0.6, 0.7, 0.8, 0.9):
        assert {(one < cut_off, one > cut_off) for one in printed} == {(value < cut_off, value > cut_off)}


def test_every_code_has_its_sentence(findings):
    stated = StatedSettings(findings.method)
    assert (set(REASONS), set(AUDIT_REASONS), set(CAUTIONS)) == (set(Reason), set(AuditReason), set(Caution))
    assert set(DEPARTURES) == set(Departure)
    assert all(describe(code) for code in NotAnalysed)
    assert not any("<" in stated.fill(sentence) for sentence in REASONS.values())
