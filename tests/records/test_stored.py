"""What users have stored must open whole in every later release. Never edit the files in stored/; add new ones."""

import datetime
import json
import shutil

import pytest
from making import STORED

import likeness
from likeness.evidence.marks import parse_marks
from likeness.evidence.settings import parse_settings
from likeness.records.decisions import Decisions


def contains(whole, part):
    if isinstance(part, dict):
        return all(contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(contains(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


@pytest.mark.parametrize("name", ["findings-1.json", "findings-1-audit.json"])
def test_findings_of_format_1_open_whole(name):
    file = STORED / name
    assert contains(likeness.read_findings(file).model_dump(mode="json"), json.loads(file.read_bytes()))


def test_settings_of_format_1_open_whole():
    settings = parse_settings((STORED / "case-1.toml").read_bytes())
    assert (settings.case.number, settings.report.paper, settings.analysis.seed) == ("1:27-cv-00001", "a4", 3)
    assert settings.exclude[0].reason == "Produced in a damaged state"
    assert (settings.audit[0].surrounding, settings.expert.name, settings.sets["plaintiff"].origin) == (
        ("Other",),
        "A. Fictional",
        "Drawn",
    )


def test_a_plugin_and_a_usage_record_of_format_1_open_whole(tmp_path):
    pool = shutil.copytree(STORED / "pool-1", tmp_path / "pool")
    plugin = likeness.read_plugin(pool / "pipkin.safetensors")
    assert (plugin.title, plugin.removes, plugin.lora.rank) == ("Pipkin", True, 2)
    assert [(r.holder, r.uses, str(r.amount)) for r in likeness.read_usage(pool)] == [("A fictional studio", 2, "0.10")]


def test_marks_and_decisions_of_format_1_open_whole():
    assert [mark.label for mark in parse_marks((STORED / "marks-1.json").read_bytes())] == ["ears"]
    decisions = Decisions(STORED / "decisions-1.json", datetime.date(2027, 1, 1))
    assert decisions.on("a" * 64, "bramble", "bramble/01.png").verdict == "licensed"


def test_findings_from_a_later_release_are_refused_with_the_remedy(tmp_path):
    (tmp_path / "findings.json").write_text('{"format": 2}')
    with pytest.raises(likeness.IntakeError, match="upgrade likeness"):
        likeness.read_findings(tmp_path / "findings.json")
