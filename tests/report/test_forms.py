"""Each certification covers just the files of which it can be true."""

import re

from making import STORED

import likeness
from likeness.records.evidence import Input
from likeness.report.sandbox import Sandbox


def listed(path, **more):
    return Input(**{"path": path, "sha256": "ab" * 32, "analysed": True} | more)


def forms(inputs, stored="findings-1.json", **more):
    findings = likeness.read_findings(STORED / stored).model_copy(update={"inputs": inputs} | more)
    return Sandbox({}).render("sections/forms.html", findings=findings)


def rows(html):
    return re.findall(r"<tr><td>(.*?)</td>", html)


def test_each_set_and_production_has_its_own_row_and_the_cases_own_files_have_none():
    produced = [listed(f"defendant/acme/{n}.jpg", bates=n, document=n) for n in ("AC-10", "AC-9", "ZED001")]
    inputs = [
        *(listed(path, supporting=True) for path in ("case.toml", "productions/v1/exhibits.csv", "plaintiff/cv.txt")),
        *map(listed, ("notes.txt", "context/<b>/1.png", "defendant/loose.png", "defendant/acme/found.png")),
        *map(listed, ("plaintiff/a.png", "plaintiff/reel/b.png", "productions/v1/pages/AC-9.tif")),
        *produced,
    ]
    assert rows(forms(inputs)) == [
        "2 files in plaintiff/",
        "1 file directly in defendant/",
        "2 files in defendant/acme/, produced as AC-9 to AC-10",
        "1 file in defendant/acme/, produced as ZED001",
        "1 other file in defendant/acme/",
        "1 file in context/&lt;b&gt;/",
        "1 file in productions/v1/",
    ]


def test_both_forms_tell_of_the_notice():
    _, *both = forms([listed("plaintiff/a.png")]).split("<h3>")
    assert ["notice of Rule 902(11)" in form and "28 U.S.C. § 1746" in form for form in both] == [True, True]


def test_a_public_edition_certifies_no_withheld_file():
    inputs = [listed("plaintiff/a.png"), listed("plaintiff/b.png", sha256="[withheld]"), listed("withheld-0001")]
    html = forms(inputs, withheld=["withheld-0001"])
    assert rows(html) == ["1 file in plaintiff/"]
    assert "No row covers a file whose name or hash" in html


def test_an_audited_model_has_a_row():
    (row,) = rows(forms([], "findings-1-audit.json"))
    assert "files of the model in the audit “miniature”" in row
