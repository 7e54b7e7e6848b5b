"""Screening, its decisions, its gallery and its cluster, on the bundled drawings."""

import csv
import datetime
import json
import os
import shutil

import draw_miniature_art as art
import numpy as np
import pypdfium2
import pytest
from distributed import LocalCluster
from making import BUNDLED, METHOD, MINIATURE, borrow, chromium, film, invoke, painting, sample, style, write
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

import likeness
from likeness._support.arrays import unit
from likeness.matching import index
from likeness.report.sandbox import render_page
from likeness.screening.manner import MannerClassifier
from likeness.workflows import screen as running

TODAY = datetime.date(2027, 1, 4)


def rows(out):
    with (out / "screening.csv").open(encoding="utf-8") as table:
        return {row["asset"]: row for row in csv.DictReader(table)}


@pytest.fixture(scope="module")
def firm(tmp_path_factory, cache):
    root = tmp_path_factory.mktemp("firm")
    borrow(
        root, {"library/bramble": "plaintiff", "assets/foxes": "defendant/thistle", "assets/robots": "defendant/gizmo"}
    )
    borrow(root, {f"library/{name}": f"context/{name}" for name in ("bear", "owl", "rabbit")})
    owl = Image.open(BUNDLED / "context" / "owl" / "03.png").convert("RGB")
    write(
        root / "assets",
        {"=cut.png": b"\x89PNG", "ad.mp4": film([painting(1, 256), ImageOps.mirror(owl)]), "x.json": ""},
    )
    likeness.screen_assets(
        root / "library", root / "assets", root / "out", ignore=["*.JSON"], date=TODAY, cache_dir=cache
    )
    return root


@pytest.fixture
def screen(firm, cache, tmp_path):
    def screen(**options):
        given = {"ignore": ["*.json"], "date": TODAY, "cache_dir": cache} | options
        return likeness.screen_assets(firm / "library", given.pop("assets", firm / "assets"), tmp_path / "out", **given)

    return screen


def test_a_character_in_a_new_pose_is_flagged_for_its_own_holder(firm):
    flagged = {asset: row["holder"] for asset, row in rows(firm / "out").items() if row["reason"] == "character"}
    assert {asset.partition("/")[0] for asset in flagged} == {"foxes"}
    assert [*flagged.values()].count("bramble") >= max(10, len(flagged) - 2)  # The bear has the same body and face.


def test_copies_come_first_and_an_unreadable_asset_does_not_stop_the_rest(firm):
    found = rows(firm / "out")
    assert [found[f"foxes/{n + 17}.png"]["work"] for n in (1, 2, 3)] == [f"bramble/0{n}.png" for n in (1, 2, 3)]
    assert (found["ad.mp4"]["work"], found["ad.mp4"]["locator"]) == ("owl/03.png", "00:00:01.300")
    assert {row["flagged"] for name, row in found.items() if name.startswith("robots")} == {"false"}
    assert (found["'=cut.png"]["flagged"], found["'=cut.png"]["status"][:10]) == ("", "unreadable")
    order = [row["reason"] or row["status"][:10] for row in found.values() if row["status"] != "ignored"]
    assert order == sorted(order, key=["corresponds", "character", "resembles", "unreadable", "screened"].index)


def test_the_record_and_the_pdf(firm):
    record = json.loads((firm / "out" / "screening.json").read_text())
    assert [(f["folder"], f["holder"]) for f in record["folders"] if f["finding"] == "resembles"] == [
        ("foxes", "bramble")
    ]
    assert sum(holder["share"] for holder in record["holders"]) == pytest.approx(1, abs=1e-3)
    document = pypdfium2.PdfDocument((firm / "out" / "screening.pdf").read_bytes())
    text = " ".join(page.get_textpage().get_text_range() for page in document)
    assert all(digest in text for digest in [*record["library"].values(), record["assets"][0]["sha256"]])
    assert "cleared" not in (text + (firm / "out" / "gallery.html").read_text()).lower()


def test_an_unchanged_rerun_embeds_nothing_and_gives_the_same_bytes(firm, screen, tmp_path, monkeypatch):
    monkeypatch.setattr("likeness.features.extractors.Backbone", None)
    screen()
    assert (tmp_path / "out" / "screening.pdf").read_bytes() == (firm / "out" / "screening.pdf").read_bytes()


def test_decisions_from_the_gallery_open_the_gate_until_the_licence_ends(firm, screen, tmp_path, cache):
    assets = write(
        tmp_path / "assets", {f"<b>{n}.png": (firm / f"assets/foxes/{n}.png").read_bytes() for n in (18, 19)}
    )
    assert len(screen(assets=assets).open_assets) == 2
    with sync_playwright() as playwright:
        page = chromium(playwright).new_context(offline=True).new_page()
        page.goto((tmp_path / "out" / "gallery.html").as_uri())
        page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth > 0)")
        page.keyboard.press("l")
        assert "reviewer" in page.inner_text("#status")
        for field, text in {"#reviewer": "R", "#expires": "2027-06-30", "#reason": "A licence"}.items():
            page.fill(field, text)
        for key in ("Enter", "l", "d"):
            page.keyboard.press(key)
        with page.expect_download() as download:
            page.keyboard.press("s")
        download.value.save_as(tmp_path / "out" / "decisions.json")
        page.select_option("#show", "decided")
        assert page.inner_text("#title").startswith("<b>1")
    command = ("screen", firm / "library", assets, "--out", tmp_path / "out", "--cache-dir", cache)
    assert invoke(*command, "--date", "2027-06-30").exit_code == 0
    assert sorted(row["decision"] for row in rows(tmp_path / "out").values()) == ["different", "licensed"]
    assert len(screen(assets=assets, date=datetime.date(2027, 7, 1)).open_assets) == 1
    assert len(list((tmp_path / "out" / "history").iterdir())) == 2


def test_a_holders_works_can_be_marked_as_owned_and_a_hold_prevails(firm, screen, tmp_path):
    who = {"holder": "bramble", "reviewer": "R", "reason": "Ours"}
    held = {"asset_sha256": rows(firm / "out")["foxes/18.png"]["sha256"], "work": "bramble/01.png", "verdict": "hold"}
    write(tmp_path, {"out/decisions.json": json.dumps({"decisions": [who | held, who | {"verdict": "owned"}]})})
    screening = screen()
    still_open = {asset.path for asset in screening.assets for f in asset.flags if f.is_open and f.holder == "bramble"}
    assert still_open == {"foxes/18.png"}
    assert {"ad.mp4", "=cut.png"} <= {asset.path for asset in screening.open_assets}


def test_the_gallery_holds_ten_thousand_assets(firm, tmp_path):
    first = json.loads((firm / "out" / "screening.json").read_text())["assets"][0]
    many = [first | {"path": f"{n}.png"} for n in range(10_000)]
    html = render_page(
        "gallery.html", assets=many, pictures={"assets": {}, "works": {}}, decisions=[], date="2027-01-04"
    )
    with sync_playwright() as playwright:
        page = chromium(playwright).new_page()
        page.goto(write(tmp_path, {"gallery.html": html}).as_uri() + "/gallery.html")
        page.keyboard.press("j")
        assert page.inner_text("#count") == f"2 of {10_000 * len(first['flags'])}"
        assert page.locator("nav button").count() < 200
        page.fill("#search", "9999")
        assert page.inner_text("#title").startswith("9999.png")


def test_a_flagged_holder_becomes_a_case(screen, tmp_path):
    screen(case_for="bramble")
    plaintiff, foxes, *context = likeness.check_case(tmp_path / "out" / "cases" / "bramble").sets
    assert (len(plaintiff.works), foxes.name, len(foxes.works), len(context)) == (24, "foxes", 20, 3)
    assert "screening flagged" in foxes.provenance.selection


def test_a_cluster_gives_the_same_rows_even_when_a_worker_is_killed(firm, screen, tmp_path, cache, monkeypatch):
    monkeypatch.setattr(running, "CLUSTER_BATCH", 2)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        killed = []

        def kill_one(stage, done, total):
            if (stage, done) == ("Screening", 1):
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], 9)

        with likeness.reporting_to(kill_one):
            screen(scheduler=cluster.scheduler_address)
    assert killed
    assert (tmp_path / "out" / "screening.csv").read_bytes() == (firm / "out" / "screening.csv").read_bytes()


def test_a_model_is_audited_for_each_holder(tmp_path, cache):
    for name in ("Odile Varnack", "Noor Haldane"):
        art.save_works(name, tmp_path / "library" / name.replace(" ", "_"), 12)
    (tmp_path / "assets").mkdir()
    audit = {
        "model": str(MINIATURE),
        "contents": ["a circle", "a star", "a bar"],
        "steps": 6,
        "guidance": 3,
        "images": 12,
    }
    result = likeness.screen_assets(
        tmp_path / "library", tmp_path / "assets", tmp_path / "out", audit=audit, cache_dir=cache
    )
    assert {name: one.finding == "reproduces" for name, one in result.audits.items()} == {
        "Noor_Haldane": False,
        "Odile_Varnack": True,
    }
    assert result.needs_attention
    assert result.calibration is None


def test_other_peoples_files_in_the_output_folder_are_left_alone(screen, tmp_path):
    shutil.copytree(BUNDLED / "plaintiff", tmp_path / "out" / "gallery-pictures")
    with pytest.raises(likeness.IntakeError, match="not from a screening"):
        screen()


def test_false_alarms_stay_near_the_rate_asked_for_however_many_holders():
    for count in (4, 24):
        manners = MannerClassifier(
            [sample(f"holder {n}", style(n)).vectors for n in range(count)], 0.01, METHOD.screening.manner
        )
        outsiders = np.concatenate(
            [sample(f"outsider {n}", 0.5 * style(n) + style(100 + n)).vectors for n in range(20)]
        )
        named, scores = manners.best(sample("more", style(0), 400).vectors)
        assert (manners.best(outsiders)[1] > 1).mean() <= 0.01 < (scores > 1).mean()
        assert set(named) == {0}


def test_the_large_index_finds_what_brute_force_does():
    vectors = unit(np.concatenate([sample(f"holder {n}", style(n), 100).vectors for n in range(30)]))
    exact = index.Index(vectors.__getitem__, len(vectors), METHOD.matching.retrieval)
    fast = index.Index(
        vectors.__getitem__, len(vectors), METHOD.matching.retrieval.model_copy(update={"exact_up_to": 0})
    )
    assert all(fast.nearest(query, 1) == exact.nearest(query, 1) for query in vectors[::100] + 0.02)


def test_folders_whose_names_would_clash_stay_apart_in_a_case(tmp_path, cache):
    copies = {
        f"assets/{folder}x.png": painting(1, 300 + n) for n, folder in enumerate(["", "assets/", "a/b/", "a - b/"])
    }
    write(tmp_path, copies | {"library/doe/a.png": painting(1)})
    likeness.screen_assets(tmp_path / "library", tmp_path / "assets", tmp_path / "out", case_for="doe", cache_dir=cache)
    assert [len(works.works) for works in likeness.check_case(tmp_path / "out/cases/doe").sets] == [1] * 5


@pytest.mark.parametrize("mistake", [{"case_for": "nobody"}, {"audit": {"model": "absent.safetensors"}}])
def test_a_mistake_in_the_call_is_named_before_any_work(firm, tmp_path, mistake):
    with pytest.raises(likeness.IntakeError, match=r"nobody|absent"):
        likeness.screen_assets(firm / "library", firm / "assets", tmp_path / "out", **mistake)
    assert not (tmp_path / "out").exists()
