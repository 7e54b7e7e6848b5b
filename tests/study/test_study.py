import json
import re

import pytest
from making import BUNDLED, METHOD, ROOT, borrow, invoke, pages, painting, write

import likeness
from likeness.records.characters import CharacterStudy
from likeness.records.method import FullStudy
from likeness.report.study_tables import as_markdown
from likeness.study import recipe
from likeness.study.published import error_rates, published_character_study, published_study
from likeness.study.rates import rate


def test_errors_that_share_a_plaintiff_widen_the_interval():
    spread = rate((str(n % 10), n < 10) for n in range(200))
    bunched = rate((str(n // 20), n < 10) for n in range(200))
    assert spread.share == bunched.share == 0.05
    assert bunched.interval[1] > 1.5 * spread.interval[1]


def test_no_errors_is_not_a_rate_of_zero():
    assert rate((str(n), False) for n in range(20)).interval[1] > 0.1


def test_a_study_of_a_folder_of_artists(tmp_path, cache):
    borrow(tmp_path / "artists", {"bramble": "plaintiff", "gizmo": "defendant/gizmo", "owl": "context/owl"})
    options = ("--repeats", 1, "--no-recipe", "--cache-dir", cache, "--out", tmp_path / "out")
    result = invoke("study", tmp_path / "artists", *options)
    study = json.loads((tmp_path / "out" / "study.json").read_text())
    (row,) = study["findings"]
    assert (row["works"], row["context_sets"], row["missed"]["count"], row["false_findings"]["count"]) == (10, 1, 0, 0)
    assert study["matches"]["missed"]["count"] < 0.1 * study["matches"]["missed"]["total"]
    assert {entry["study"] for entry in study["paper"]} == {"Number of classes", "Distractor classes", "Regularisation"}
    assert result.stdout == (tmp_path / "out" / "study.md").read_text()


def test_too_few_artists_are_refused(tmp_path):
    borrow(tmp_path, {"owl": "context/owl"})
    with pytest.raises(likeness.IntakeError, match="three or more artists"):
        likeness.study_artists(tmp_path)


def test_the_published_recipe_learns(tmp_path):
    write(tmp_path, {f"plaintiff/{n}.png": painting(n, 64) for n in range(18)})
    borrow(tmp_path, {"defendant": "defendant/gizmo"})
    sets = [works.works for works in likeness.check_case(tmp_path).sets]
    assert recipe.train_recipe(sets, seed=0, epochs=8).accuracy > 0.7


def test_a_case_is_told_how_it_differs_from_the_study(findings):
    assert (findings.error_rates.nearest.context_sets, findings.error_rates.outside) == (3, [])
    method = findings.method.model_copy(update={"weights_sha256": "other"})
    assert error_rates(findings.sets, findings.defendants, method, regions=True).outside_codes == [
        "other_weights",
        "regions",
    ]


def test_the_published_studies_are_of_this_specification():
    """If this fails, a setting has changed: run the studies again, as docs/architecture.md says."""
    assert published_study().specification_sha256 == METHOD.sha256
    in_docs = re.findall(
        r"specification has the hash `(\w+)`", (ROOT / "docs/error-rates.md").read_text(encoding="utf-8")
    )
    assert in_docs == [METHOD.sha256] * 2


def test_the_published_study_of_characters_is_of_this_specification_and_in_the_report(built):
    study = published_character_study()
    assert study.specification_sha256 == METHOD.character_sha256
    assert as_markdown(study) in (ROOT / "docs/error-rates.md").read_text(encoding="utf-8")
    assert f"took {study.rates[-1].false_images.share:.1%} of other characters" in pages(built)[0]


def test_a_study_of_a_folder_of_characters(tmp_path, cache):
    for name, source in {"fox": "plaintiff", "robot": "defendant/gizmo"}.items():
        write(
            tmp_path / "cast", {f"{name}/{n}.png": (BUNDLED / source / f"0{n}.png").read_bytes() for n in range(1, 8)}
        )
    with pytest.raises(likeness.IntakeError, match="two or more characters"):
        likeness.study_characters(tmp_path / "cast" / "fox")
    result = invoke("study", tmp_path / "cast", "--characters", "--out", tmp_path / "out", "--cache-dir", cache)
    (rates,) = CharacterStudy.model_validate_json((tmp_path / "out/study.json").read_bytes()).rates
    assert (rates.pictures, rates.missed_images.total, rates.false_images.total) == (5, 4, 14)
    assert (rates.missed_images.count, rates.false_images.count, rates.false_sets.count) == (0, 0, 0)
    assert "Pictures of other characters taken for it | 0/14" in result.output


def test_a_report_prints_the_rates_that_the_docs_publish(built):
    manual = (ROOT / "docs/error-rates.md").read_text(encoding="utf-8")
    assert as_markdown(FullStudy.model_validate_json((ROOT / "likeness/study/study.json").read_bytes())) in manual
    wrong, trials = map(int, re.search(r"\| 15 \| 3 \| (\d+)/(\d+)", manual).groups())
    missed, planted = re.search(r"Planted copies not traced \| (\d+)/(\d+)", manual).groups()
    assert f"“resembles” of {wrong / trials:.1%} of independent artists" in pages(built)[0]
    assert f"{missed} of {planted} planted copies were missed" in pages(built)[0]


def test_no_error_rate_is_printed_under_another_specification(tmp_path, build, monkeypatch):
    changed = METHOD.model_copy(update={"finding": METHOD.finding.model_copy(update={"min_margin": 0.65})})
    monkeypatch.setattr("likeness.workflows.check.MethodSpec", lambda: changed)
    write(tmp_path, {"plaintiff/a.png": painting(1), "defendant/b.png": painting(2)})
    assert build(pdf=True).error_rates is None
    text = " ".join(pages(tmp_path))
    assert "No error rates have been measured" in text
    assert "planted copies" not in text.lower()
    assert "Resembles: least margin 0.65" in text
