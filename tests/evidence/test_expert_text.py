import json

import pytest
from making import write

from likeness.evidence import layout
from likeness.evidence.papers import Papers


def papers(folder, value):
    files = {"Expert/My Opinions.txt": "They match.", "Expert/cv.odt": "", "plaintiff/a.png": ""}
    write(folder, files | {"case.toml": f"[expert]\nopinions = {json.dumps(value)}"})
    return Papers(layout.list_files(folder).files)


@pytest.mark.parametrize("value", ["expert/my opinions.TXT", ".\\Expert\\My Opinions.txt", '"Expert/My Opinions.txt"'])
def test_a_path_stands_for_its_file(tmp_path, value):
    assert papers(tmp_path, value).expert.opinions == "They match."


@pytest.mark.parametrize(
    "value",
    [
        *("expert/my views.txt", "My views.DOCX", "expert\\views", "expert/My Opinions", "Expert/cv.odt", "a.png"),
        *("C:\\Users\\Jo Roe\\views", "~/views", "drafts/final views.gdoc", "expert\notes.txt", "expert\basis.txt"),
    ],
)
def test_a_path_is_never_printed_as_the_opinion(tmp_path, value):
    (problem,) = papers(tmp_path, value).problems
    assert "`expert.opinions`" in problem


@pytest.mark.parametrize(
    "value",
    [
        *("N/A", "$500/hour", "Jo Roe, Ph.D", "None.", "https://example.org/cv.html", "I read the file notes.txt."),
        *("plaintiff/a.png is the earlier work.", "The complaint\nThe file notes.txt", "Plaintiff/defendant briefs"),
    ],
)
def test_the_experts_own_words_are_kept(tmp_path, value):
    read = papers(tmp_path, value)
    assert (read.expert.opinions, read.problems) == (value, [])
