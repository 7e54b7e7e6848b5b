"""Characters in whole cases, drawn by script so that the truth is known."""

import csv
import json

import numpy as np
import pytest
from making import BUNDLED, METHOD, borrow, film, invoke, pages, painting, write
from PIL import Image, ImageOps

import likeness
from likeness.characters.figures import overlap
from likeness.characters.locator import learn_locator
from likeness.characters.patches import Patches
from likeness.characters.shared_parts import regraded
from likeness.records.public.edition import public_edition

FOX = '[[character]]\nname = "Fox"\n'


def some(folder, count, start=1):
    return [Image.open(BUNDLED / folder / f"{n:02}.png").convert("RGB") for n in range(start, start + count)]


def numbered(folder, pictures):
    return {f"{folder}/{n}.png": picture for n, picture in enumerate(pictures)}


def said(character):
    return {one.name: (one.finding, one.reason_code) for one in character.sets}


def side_by_side(*pictures):
    page = Image.new("RGB", (256 * len(pictures), 256))
    for at, picture in enumerate(pictures):
        page.paste(picture, (256 * at, 0))
    return page


def test_the_lookalike_appears_in_new_poses_and_the_innocent_do_not(findings):
    (bramble,) = findings.characters
    assert {one.name: one.finding for one in bramble.sets} == {
        "thistle": "appears",
        "sorrel": "not_found",
        "gizmo": "not_found",
    }
    assert bramble.learned_from == 24
    assert next(one.appearances for one in bramble.sets if one.name == "thistle") >= 12
    assert any(part.common_to for part in bramble.parts)
    assert any(not part.common_to and part.in_sets["thistle"] for part in bramble.parts)
    copy = next(image for image in bramble.images if image.path == "defendant/thistle/18.png")
    assert (copy.appears, copy.nearest) == (True, "plaintiff/01.png")


def test_a_head_in_another_pose_is_no_correspondence(findings):
    graded = {
        grade: {m.defendant[-6:] for m in findings.matches if m.grade == grade}
        for grade in ("correspondence", "character_part")
    }
    assert graded["correspondence"] == {"18.png", "19.png", "20.png"}
    assert graded["character_part"]


def test_the_report_shows_the_character_and_its_chart(built):
    first, *rest = pages(built)
    assert "Bramble appears in “thistle”" in first
    assert "Bramble, and a figure from “thistle”" in first
    assert "What this does not mean" in first
    for words in ("What was learned", "Common to the genre", "What differs most", "Template matching"):
        assert words in " ".join(rest)
    with (built / "report/tables/characters.csv").open(encoding="utf-8-sig") as table:
        assert {row["name"]: row["finding"] for row in csv.DictReader(table)}["thistle"] == "appears"


def test_two_folders_a_film_and_single_pictures_are_enough(tmp_path, build):
    """The film has a title and another character too. The fox is small, grey and mirrored, or one of a crowd."""
    robots, fox = some("defendant/gizmo", 6), some("plaintiff", 1, 20)[0]
    page = Image.new("RGB", (900, 700), "white")
    page.paste(ImageOps.mirror(fox).convert("L"), (600, 400))
    files = {
        "case.toml": FOX,
        "plaintiff/film.mp4": film([painting(1, 256), *some("plaintiff", 7), *robots[:3]]),
        "defendant/page/a.png": page,
        "defendant/crowd/a.png": side_by_side(robots[3], fox, robots[4]),
        "defendant/robot/a.png": robots[5],
        "exhibits.csv": "path,region\ndefendant/page/a.png,300 200 600 500",
    }
    write(tmp_path, files)
    (character,) = build(pdf=True).characters
    assert (character.learned_from, len(character.set_aside)) == (7, 4)
    assert {name: finding for name, (finding, _) in said(character).items()} == {
        "page": "appears",
        "crowd": "appears",
        "robot": "not_found",
    }
    crowd, on_page, robot = character.images
    assert 256 < crowd.box[0] + crowd.box[2] / 2 < 512
    left, top, width, height = on_page.box
    assert overlap((left, top, left + width, top + height), (600, 400, 856, 656)) > 0.25
    assert (on_page.nearest, robot.appears, robot.box) == ("plaintiff/film.mp4", False, None)
    assert "films" in character.error_rates.outside_codes
    assert "outside those trials" in pages(tmp_path)[0]


def test_marks_say_which_of_two_figures_is_meant_and_name_a_part(tmp_path, build):
    pairs = [*map(side_by_side, some("plaintiff", 6), some("defendant/gizmo", 6), strict=True)]
    files = numbered("plaintiff", pairs) | {"case.toml": FOX + FOX.replace("Fox", "Robot")}
    files |= numbered("defendant/fox", some("plaintiff", 2, 20)) | numbered(
        "defendant/robot", some("defendant/gizmo", 2, 10)
    )
    write(tmp_path, files)
    with pytest.raises(likeness.IntakeError, match="nothing says which figure is meant"):
        likeness.check_case(tmp_path)
    (tmp_path / "case.toml").rename(tmp_path / "aside")
    hashes = {item.path: item.sha256 for item in likeness.check_case(tmp_path).inputs}
    (tmp_path / "aside").rename(tmp_path / "case.toml")

    def marking(*marks):
        saved = [{"path": path, "sha256": hashes[path], "label": label, "box": box} for path, label, box in marks]
        write(tmp_path, {"marks.json": json.dumps({"format": 1, "marks": saved})})
        return build().characters

    named = [("plaintiff/0.png", "fox", [0.05, 0.1, 0.45, 1]), ("plaintiff/0.png", "Robot", [0.55, 0.1, 0.95, 1])]
    fox, robot = marking(*named)
    appears_in = [[one.name for one in character.sets if one.finding == "appears"] for character in (fox, robot)]
    assert appears_in == [["fox"], ["robot"]]
    assert [part.label for part in fox.parts] == [None] * len(fox.parts)
    figure = max(fox.learned, key=lambda one: one.part_fits[0])
    box = [min(max(side, 0), 1) for side in figure.part_boxes[0]]
    assert marking(*named, (figure.path, "ear", box))[0].parts[0].label == "ear"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (lambda: numbered("plaintiff", some("plaintiff", 4) * 2), "too_few_pictures"),
        (lambda: numbered("plaintiff", map(painting, range(6))), "no_steady_figure"),
        (
            lambda: numbered("plaintiff", some("plaintiff", 7)) | numbered("context/twin", some("plaintiff", 3, 8)),
            "context_fits",
        ),
    ],
)
def test_where_it_cannot_be_judged_it_says_why(tmp_path, build, files, reason):
    write(tmp_path, files() | {"case.toml": FOX, "defendant/a.png": some("plaintiff", 1, 20)[0]})
    (character,) = build(pdf=True).characters
    assert [*said(character).values()] == [("inconclusive", reason)]
    assert [image.appears for image in character.images] == [None]
    assert character.sets[0].reason[:14] in pages(tmp_path)[0]


def test_a_finding_depends_on_neither_the_other_accused_sets_nor_the_seed(tmp_path, build, findings):
    borrow(tmp_path, {"plaintiff": "plaintiff", "context": "context", "defendant/sorrel": "defendant/sorrel"})
    write(tmp_path, {"case.toml": f"[analysis]\nseed = 7\n{FOX}"})
    among_others = [image for image in findings.characters[0].images if "sorrel" in image.path]
    assert build().characters[0].images == among_others


@pytest.mark.parametrize("works", ["plaintiff/Fox", "Plaintiff\\\\fox\\\\", "fox", "./plaintiffs/fox/"])
def test_the_folder_may_be_written_as_people_write_it(tmp_path, works):
    files = {
        "Plaintiffs/Fox/a.png": painting(1),
        "Plaintiffs/Foxglove/a.png": painting(2),
        "defendant/a.png": painting(3),
    }
    write(tmp_path, files | {"case.toml": f'{FOX}works = "{works}"'})
    assert [work.path for work in likeness.check_case(tmp_path).characters[0].works] == ["Plaintiffs/Fox/a.png"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (f'{FOX}works = "defendant"', "holds none of the plaintiff's pictures"),
        (FOX + FOX.upper().replace("CHARACTER", "character").replace("NAME", "name"), "two characters named fox"),
        ('[character]\nname = "Fox"', r"Write \[\[character\]\]"),
        ("[[character]]", "lacks `character.name`"),
    ],
)
def test_a_mistake_in_the_table_is_named(tmp_path, settings, message):
    write(tmp_path, {"plaintiff/a.png": painting(1), "defendant/a.png": painting(2), "case.toml": settings})
    with pytest.raises(likeness.IntakeError, match=message):
        likeness.check_case(tmp_path)


def test_a_build_with_no_settings_points_out_a_recurring_figure_and_init_asserts_it(tmp_path, cache):
    def built(name, plaintiff):
        write(tmp_path / name, numbered("plaintiff", plaintiff) | {"defendant/a.png": some("plaintiff", 1, 20)[0]})
        return invoke("case", "build", tmp_path / name, "--no-pdf", "--cache-dir", cache).output

    assert "--character" not in built("paintings", map(painting, range(6)))
    assert "--character NAME" in built("fox", some("plaintiff", 7))
    assert invoke("case", "init", tmp_path / "fox", "--character", 'The "Fox"').exit_code == 0
    assert 'The "Fox" in defendant: appears' in built("fox", [])


def test_init_gives_each_of_several_characters_a_folder(tmp_path):
    likeness.init_case(tmp_path, characters=["Fox", "Mr. Robot"])
    write(
        tmp_path,
        {
            f"{folder}/a.png": painting(n)
            for n, folder in enumerate(["plaintiff/fox", "plaintiff/mr-robot", "defendant"])
        },
    )
    assert [(one.name, len(one.works)) for one in likeness.check_case(tmp_path).characters] == [
        ("Fox", 1),
        ("Mr. Robot", 1),
    ]


def test_the_empty_headline_case_gets_one_message():
    with pytest.raises(likeness.IntakeError) as refusal:
        likeness.check_case(BUNDLED.with_name("mickey_v_milton"))
    (message,) = refusal.value.problems
    assert "protected works in plaintiff/plane-crazy/, plaintiff/steamboat-willie/" in message
    assert "accused works in defendant/foxy/, defendant/milton/" in message


def test_a_public_edition_shows_no_designated_figure_and_no_secret_character(findings):
    def edition(start):
        inputs = [
            i.model_copy(update={"designation": "Confidential"}) if i.path.startswith(start) else i
            for i in findings.inputs
        ]
        return public_edition(findings.model_copy(update={"inputs": inputs}))

    one = edition("plaintiff/01")
    assert "plaintiff/01" not in one.characters[0].model_dump_json()
    assert (len(one.characters[0].learned), one.characters[0].learned_from) == (23, 24)
    (secret,) = edition("plaintiff/").characters
    assert not secret.learned
    assert not secret.set_aside
    assert [image.box for image in secret.images] == [None] * len(secret.images)
    assert not next(one for one in secret.sets if one.name == "thistle").shown


def test_a_public_edition_with_a_character_is_laid_out(tmp_path, cache):
    """The file that is named after the designated one gets an alias, and so is not pictured."""
    foxes = some("plaintiff", 8)
    files = numbered("plaintiff", foxes[:6]) | {"plaintiff/zephyr.png": foxes[6], "plaintiff/zephyr b.png": foxes[7]}
    listed = "path,designation\nplaintiff/zephyr.png,Confidential"
    write(tmp_path, files | {"case.toml": FOX, "exhibits.csv": listed, "defendant/a.png": some("plaintiff", 1, 20)[0]})
    likeness.build_case(tmp_path, cache_dir=cache, public=True)
    text = " ".join(pages(tmp_path, "report-public"))
    assert "Fox appears in" in text
    assert "zephyr" not in text.lower()


@pytest.mark.parametrize(
    ("shots", "share_of_original", "grade"),
    [((0, 1), 0.2, "character_part"), ((0, 0), 0.2, "correspondence"), ((0, 1), 0.9, "correspondence")],
)
def test_a_copy_stays_one_if_its_originals_are_duplicates_or_it_takes_a_whole_work(
    findings, shots, share_of_original, grade
):
    def strip(height):
        return [(0, 0), (1, 0), (1, height), (0, height)]

    copy = next(match for match in findings.matches if match.corresponds)
    regions = {"defendant_region": strip(0.65), "plaintiff_region": strip(share_of_original)}
    matches = [copy.model_copy(update=regions | {"plaintiff": name}) for name in "ab"]
    graded = regraded(
        matches, {copy.accused: (0, 0, 1, 1)}, dict(zip("ab", shots, strict=True)), METHOD.character.policy
    )
    assert [match.grade for match in graded] == [grade] * 2


def test_marks_on_what_is_no_figure_do_not_stop_the_learning():
    random = np.random.RandomState(0)
    log_odds = np.where(np.arange(256) < 64, 8.0, -8.0)
    pictures = [Patches(random.randint(-20, 20, (256, 8)), log_odds, np.ones(1)) for _ in range(5)]
    locator = learn_locator(pictures, [(0.5, 0.5, 1, 1)] * 5, np.eye(9), METHOD.character)
    assert np.isfinite(locator.weights).all()
