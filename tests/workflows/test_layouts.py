"""Whole builds of cases of each shape."""

import draw_fictional_case as drawing
import numpy as np
import pytest
from making import BUNDLED, STORED, borrow, encoded, film, pages, painting, write
from PIL import Image, ImageDraw, ImageOps

from likeness.study import edits

CONTEXT = {f"context/{name}": f"context/{name}" for name in ("bear", "owl", "rabbit")}
PLAINTIFF = {"plaintiff": "plaintiff"}


def named(findings):
    return {defendant.name: defendant for defendant in findings.defendants}


def bundled(folder):
    return [Image.open(file).convert("RGB") for file in sorted((BUNDLED / folder).iterdir())]


def test_the_bundled_case(findings):
    thistle, gizmo = named(findings)["thistle"], named(findings)["gizmo"]
    assert (thistle.finding, gizmo.finding) == ("resembles", "does_not_resemble")
    assert thistle.score == pytest.approx(np.mean([image.score for image in thistle.images]), abs=1e-3)
    assert thistle.trained_in_score < thistle.interval[0] <= thistle.score <= thistle.interval[1]
    assert all(check.passed is not False for check in thistle.checks)
    traced = {(m.defendant[-14:], m.plaintiff[-6:]) for m in findings.matches if m.corresponds}
    assert traced >= {("thistle/18.png", "01.png"), ("thistle/19.png", "02.png"), ("thistle/20.png", "03.png")}
    assert not findings.matches_of(gizmo)
    confusion = np.array(findings.validation.confusion)
    assert confusion.sum() == sum(item.analysed for item in findings.inputs)
    assert confusion.sum() - confusion.trace() == len(findings.validation.misclassified)


def test_the_heat_maps_point_at_something_that_the_head_relies_on(findings):
    for explanation in named(findings)["thistle"].explanations:
        assert explanation.fall_without_salient > 1.5 * max(explanation.fall_without_random, 0)
        assert explanation.random_head_correlation < 0.6


def test_with_context_one_accused_set_never_affects_another(tmp_path, build, findings):
    borrow(tmp_path, PLAINTIFF | CONTEXT | {"defendant/thistle": "defendant/thistle"})
    assert named(build())["thistle"] == named(findings)["thistle"]


def test_without_context_accused_sets_are_not_each_others_controls(tmp_path, build):
    borrow(tmp_path, PLAINTIFF | {f"defendant/{name}": f"context/{name}" for name in ("bear", "owl", "rabbit")})
    borrow(tmp_path, {"defendant/thistle": "defendant/thistle"})
    assert {(d.finding, d.reason_code, d.score) for d in build().defendants} == {
        ("inconclusive", "no_comparison", None)
    }


def test_the_seed_moves_nothing_that_a_finding_rests_on(tmp_path, build, findings):
    borrow(tmp_path, PLAINTIFF | CONTEXT | {"defendant/thistle": "defendant/thistle"})
    write(tmp_path, {"case.toml": "[analysis]\nseed = 7"})
    by_folds = {"trained_in_score": True, "images": {"__all__": {"trained_in_score"}}}
    first, second = (named(one)["thistle"].model_dump(exclude=by_folds) for one in (findings, build()))
    assert first == second


def test_a_context_work_dated_after_the_plaintiffs_is_not_prior_art(tmp_path, build):
    write(tmp_path, {"plaintiff/a.png": painting(1), "context/c.png": painting(1, 240), "defendant/b.png": painting(1)})
    for year, prior_art in ((1990, "context/c.png"), (2000, "context/c.png"), (2010, None)):
        write(tmp_path, {"exhibits.csv": f"file,date\na.png,2000-06-01\nc.png,{year}"})
        assert [match.prior_art for match in build().matches] == [prior_art]


def test_two_sets_give_validation_but_no_held_out_score(tmp_path, build):
    borrow(tmp_path, PLAINTIFF | {"defendant": "defendant/gizmo"})
    findings = build(pdf=True)
    (accused,) = findings.defendants
    assert (accused.finding, accused.score, accused.interval) == ("inconclusive", None, None)
    assert accused.trained_in_score < 0.1
    assert findings.validation.accuracy > 0.9
    assert "under context/" in pages(tmp_path)[0]


def test_a_few_works_lead_with_the_pairs_and_train_nothing(tmp_path, build):
    work = painting(1)
    accused = {"crop": work.crop((20, 30, 170, 190)), "mirror": ImageOps.mirror(work), "other": painting(2)}
    write(tmp_path, {"plaintiff/work.png": work} | {f"defendant/{name}.png": image for name, image in accused.items()})
    findings = build(pdf=True)
    assert {match.defendant for match in findings.matches} == {"defendant/crop.png", "defendant/mirror.png"}
    assert findings.validation is None
    assert findings.validation_reason
    assert not findings.defendants[0].explanations
    assert "2 of the 3 accused images correspond" in pages(tmp_path)[0]
    assert pages(tmp_path)[2].startswith("1 Work-by-work matches")


def test_small_sets_are_left_out_by_name_and_sources_get_their_own_figures(tmp_path, build):
    borrow(tmp_path, PLAINTIFF | CONTEXT | {"defendant/mixed/old": "defendant/gizmo"})
    borrow(tmp_path, {"defendant/mixed/new": "defendant/thistle"})
    write(tmp_path, {"defendant/tiny/1.png": painting(1), "context/lone/1.png": painting(2)})
    findings = build(pdf=True)
    mixed, tiny = findings.defendants
    assert findings.validation.left_out == ["tiny", "lone"]
    assert (tiny.finding, tiny.interval, tiny.trained_in_score) == ("inconclusive", None, None)
    assert tiny.score_reason
    assert tiny.trained_in_reason
    assert [(part.name, part.indication) for part in mixed.sources] == [
        ("new", "resembles"),
        ("old", "does_not_resemble"),
    ]
    assert [len(part.paths) for part in mixed.clusters] == [20, 16]
    assert mixed.finding == "inconclusive"
    assert "splits into two clusters" in pages(tmp_path)[0]


def test_a_downgraded_finding_is_on_page_one(tmp_path, build):
    borrow(tmp_path, PLAINTIFF | CONTEXT | {"defendant/mixed/old": "defendant/gizmo"})
    write(tmp_path, {f"defendant/mixed/old/b{n}.png": p for n, p in enumerate(drawing.draw_set(drawing.BEAR, "b", 40))})
    write(tmp_path, {f"defendant/mixed/new/{n}.png": p for n, p in enumerate(bundled("defendant/thistle")[:12])})
    (mixed,) = build(pdf=True).defendants
    assert (mixed.finding, mixed.downgraded_from) == ("inconclusive", "does_not_resemble")
    assert "downgraded from “does not resemble”" in pages(tmp_path)[0]


def test_a_shared_medium_is_named_and_does_not_make_a_resemblance(tmp_path, build):
    def old_film(picture):
        picture = picture.convert("L")
        ImageDraw.Draw(picture).text((8, 232), "ARCHIVE PRINT 1928", 0, font_size=18)
        return picture

    borrow(tmp_path, CONTEXT)
    for folder in ("plaintiff", "defendant/gizmo"):
        write(tmp_path, {f"{folder}/{n}.png": old_film(picture) for n, picture in enumerate(bundled(folder))})
    (gizmo,) = build(pdf=True).defendants
    assert gizmo.finding != "resembles"
    assert {"colour", "stamps"} <= {cue.name for cue in gizmo.cues if cue.shared}
    assert gizmo.finding == "does_not_resemble" or "shared medium" in pages(tmp_path)[0]


def test_copies_and_neighbouring_frames_count_once(tmp_path, build):
    frames = [painting(1) for _ in range(3)]
    for step, frame in enumerate(frames):
        frame.paste(painting(9, 50), (30 + 40 * step, 120))
    write(tmp_path, {f"plaintiff/frame{n}.png": frame for n, frame in enumerate(frames)})
    write(tmp_path, {"plaintiff/b.png": painting(2), "plaintiff/b.jpg": encoded(painting(2, 400), "JPEG")})
    write(tmp_path, {"plaintiff/c.png": painting(3), "defendant/c.png": painting(3)})
    findings = build()
    assert (findings.sets[0].works, findings.sets[0].distinct) == (6, 3)
    assert [group.sets for group in findings.duplicates if "plaintiff/c.png" in group.paths] == [
        ["plaintiff", "defendant"]
    ]


def test_a_region_limits_what_can_match(tmp_path, build):
    page = Image.new("RGB", (448, 224))
    page.paste(painting(1))
    page.paste(painting(2), (224, 0))
    write(tmp_path, {"plaintiff/page.png": page, "defendant/left.png": painting(1), "defendant/right.png": painting(2)})
    assert len(build().matches) == 2
    write(tmp_path, {"exhibits.csv": "path,region\npage.png,224 0 224 224"})
    assert [match.defendant for match in build().matches] == ["defendant/right.png"]


def test_only_what_the_context_explains_is_common_to_the_prior_art(tmp_path, build):
    derived = painting(1, 320)
    derived.paste(painting(2, 200), (10, 10))
    files = {"plaintiff/derived.png": derived, "context/old/source.png": painting(2, 200)}
    write(
        tmp_path, files | {"defendant/source.png": painting(2, 240), "defendant/whole.png": derived.resize((280, 280))}
    )
    assert {match.defendant: match.prior_art for match in build(pdf=True).matches} == {
        "defendant/source.png": "context/old/source.png",
        "defendant/whole.png": None,
    }
    assert "(1 common to the prior art)" in pages(tmp_path)[0]


def test_a_redrawing_gets_the_weaker_grade_and_does_not_correspond(tmp_path, build):
    borrow(tmp_path, PLAINTIFF)
    random = np.random.RandomState(0)
    write(
        tmp_path,
        {f"defendant/{n + 1:02}.png": edits.redraw(p, p, random) for n, p in enumerate(bundled("plaintiff")[:4])},
    )
    redrawn = [match for match in build(pdf=True).matches if match.grade == "possible_redrawing"]
    assert len(redrawn) >= 2
    assert all(not match.corresponds and match.defendant[-6:] == match.plaintiff[-6:] for match in redrawn)
    assert not any(match.links for match in redrawn)
    assert "Detail Layout Grade" in " ".join(pages(tmp_path))


def test_every_work_in_a_collage_is_found(tmp_path, build):
    collage = Image.new("RGB", (672, 672))
    for n in range(9):
        collage.paste(painting(n), (224 * (n % 3), 224 * (n // 3)))
    write(tmp_path, {f"plaintiff/{n}.png": painting(n) for n in range(14)} | {"defendant/collage.png": collage})
    assert {match.plaintiff for match in build().matches} == {f"plaintiff/{n}.png" for n in range(9)}


def test_slivers_and_blanks_build(tmp_path, build):
    sizes = [(700, 1), (2, 3000), (1, 1)]
    write(tmp_path, {f"{side}/{s}.png": Image.new("RGB", s) for side in ("plaintiff", "defendant") for s in sizes})
    findings = build(pdf=True)
    assert (findings.matches, findings.defendants[0].finding) == ([], "inconclusive")


def test_one_picture_in_every_form_scores_alike_and_matches_its_source(tmp_path, build):
    picture = bundled("plaintiff")[4]
    grey, turned = picture.convert("L"), Image.Exif()
    turned[0x0112] = 6
    deep = np.asarray(grey, np.uint16) * 257
    ink = Image.merge("LA", [Image.new("L", grey.size), ImageOps.invert(grey)])
    colour = {
        f"x.{kind}": encoded(picture, kind, quality=95) for kind in ("jpeg", "webp", "bmp", "gif", "avif", "pdf")
    } | {
        "rotated.jpg": encoded(picture.rotate(90), "JPEG", exif=turned, quality=95),
        "cmyk.jpg": encoded(picture.convert("CMYK"), "JPEG", quality=95),
        "pages.tif": encoded(picture, "TIFF", save_all=True, append_images=[picture]),
        "图画.heic": (STORED / "bramble-05.heic").read_bytes(),
        "film.dat": film([picture]),
    }
    greys = {
        f"{mode}.tif": encoded(Image.frombytes(mode, grey.size, deep.astype(order).tobytes()), "TIFF")
        for mode, order in (("I;16", "<u2"), ("I;16B", ">u2"))
    }
    borrow(tmp_path, PLAINTIFF | CONTEXT)
    write(tmp_path / "defendant" / "colour", {"0.png": picture} | colour)
    write(tmp_path / "defendant" / "grey", {"0.png": grey, "ink.png": ink} | greys)
    findings = build()
    traced = {match.accused for match in findings.matches if match.corresponds and match.plaintiff.endswith("05.png")}
    assert [len(defendant.images) for defendant in findings.defendants] == [13, 4]
    for clean, *others in (defendant.images for defendant in findings.defendants):
        assert {
            image.ref for image in others if abs(image.score - clean.score) > 0.05 or image.ref not in traced
        } == set()
