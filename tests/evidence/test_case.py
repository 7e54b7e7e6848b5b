import hashlib

import pytest
from making import ROOT, encoded, painting, write

import likeness
from likeness.evidence.settings import parse_settings

SMALL = {"plaintiff/a.png": painting(1), "defendant/b.png": painting(2)}


def problems(folder):
    with pytest.raises(likeness.IntakeError) as raised:
        likeness.check_case(folder)
    return raised.value.problems


def test_folders_of_images_are_a_case(tmp_path):
    paths = ["Plaintiff/film/1.png", "Plaintiff/2.png", "defendants/3.png", "defendants/x/reel/4.png", "context/x/5"]
    case = likeness.check_case(write(tmp_path, {path: painting(0) for path in paths}))
    assert [(works.name, works.role, works.sources) for works in case.sets] == [
        ("plaintiff", "plaintiff", [None, "film"]),
        ("defendant", "defendant", [None]),
        ("x", "defendant", ["reel"]),
        ("context/x", "context", [None]),
    ]


def test_every_file_is_hashed_and_analysed_or_given_a_reason(tmp_path):
    others = {
        "plaintiff/notes.txt": "words",
        "stray.png": painting(3),
        "defendant/old/broken.jpg": b"\xff\xd8\xff",
        "case.toml": '[[exclude]]\npath = "Defendant\\\\old"\nreason = "Damaged when produced"',
    }
    case = likeness.check_case(write(tmp_path, SMALL | others | {"plaintiff/.DS_Store": "x", "report/x.png": "x"}))
    inputs = {item.path: item for item in case.inputs}
    assert inputs.keys() == {*SMALL, *others}
    for path, item in inputs.items():
        assert item.sha256 == hashlib.sha256((tmp_path / path).read_bytes()).hexdigest()
        assert item.analysed == (path in SMALL) == (item.reason is None)
    assert "Damaged when produced" in inputs["defendant/old/broken.jpg"].reason


def test_all_problems_come_at_once(tmp_path):
    files = {
        "plaintiff/cut.jpg": encoded(painting(1), "JPEG")[:2000],
        "plaintiff/empty.png": b"",
        "context/school/readme.txt": "no images",
        "case.toml": '[analysis]\nsead = 1\nprecision = "half"',
        "exhibits.csv": "path,region\nghost.png,\n",
    }
    found = problems(write(tmp_path, files))
    for subject in ["cut.jpg", "empty.png", "context/school/", "`analysis.seed`", "half", "ghost.png", "defendant/ "]:
        assert sum(subject in problem for problem in found) == 1, subject
    assert len(found) == 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("title = [", "not valid TOML"),
        ('title = "A v. B"', "`case.title`"),
        ("format = 2", "Upgrade"),
        ('[report]\ndate = "01/02/2027"', "year-month-day"),
        ("[report]\ndate = 86400", "year-month-day"),
        ('[analysis]\nweights = "model.pth"', "pickles"),
        ('[analysis]\nweights = "model.safetensors"', "do not exist"),
        ('[[exclude]]\npath = "plaintiff/z.png"\nreason = "r"', "not in the case"),
        ('[[exclude]]\npath = "plaintiff/a.png"', "exclude.reason"),
        ('[case]\ntitle = "é"'.encode("cp1252"), "UTF-8"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, settings, message):
    (problem,) = problems(write(tmp_path, SMALL | {"case.toml": settings}))
    assert "case.toml" in problem
    assert message in problem


def test_a_link_cannot_bring_in_a_file_from_outside(tmp_path):
    case = write(tmp_path / "case", SMALL)
    (case / "plaintiff" / "link.png").symlink_to(write(tmp_path, {"secret.png": painting(4)}) / "secret.png")
    (problem,) = problems(case)
    assert "plaintiff/link.png is a link" in problem


def test_a_file_that_changes_after_it_is_hashed_is_caught(tmp_path):
    case = likeness.check_case(write(tmp_path, SMALL))
    write(tmp_path, {"plaintiff/a.png": painting(9)})
    with pytest.raises(likeness.IntakeError, match="changed during the build"):
        case.works["plaintiff/a.png"].pixels()


def test_init_asks_for_the_school_and_never_overwrites(tmp_path):
    settings = (likeness.init_case(write(tmp_path, SMALL)) / "case.toml").read_text()
    assert "own school and forerunners" in settings
    assert len(likeness.check_case(tmp_path).works) == 2
    with pytest.raises(likeness.IntakeError, match="exists already"):
        likeness.init_case(tmp_path)


def test_every_commented_setting_is_valid(tmp_path):
    lines = (likeness.init_case(tmp_path) / "case.toml").read_text().splitlines()
    live = [line.removeprefix("# ") if " = " in line or line.startswith("# [") else line for line in lines]
    settings = parse_settings("\n".join(live).encode())
    assert settings.report.date.year == 2027
    assert len(settings.exclude) == 1


def test_the_skeleton_says_what_it_lacks():
    assert any("defendant/milton/" in problem for problem in problems(ROOT / "casefiles" / "mickey_v_milton"))
