"""`verify --recompute` compares every field of the record."""

import pytest

import likeness
from likeness.records.differences import beyond_tolerance, differing_wording
from likeness.report.wording import worded

NOT_COMPARED = {"map.x", "map.y"} | {
    f"method.{name}" for name in ("device", "precision", "features_sha256", "software", "release_sha256")
}


def leaves(value, path=()):
    """The path of every value, through the first and the last entry of each list."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*path, key))
    elif isinstance(value, list):
        for at in {0, len(value) - 1} if value else ():
            yield from leaves(value[at], (*path, at))
    elif value is not None:
        yield path


def changed(record, path, change):
    data = part = record.model_dump(mode="json")
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = change(part[path[-1]])
    return likeness.Findings.model_validate(data)


def other(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, str):
        return {"resembles": "inconclusive", "does_not_resemble": "resembles", "reproduces": "inconclusive"}.get(
            value, f"{value}x"
        )
    return value + 1 if isinstance(value, int) else value + 0.06


@pytest.mark.parametrize("case", ["built", "audited"])
def test_a_change_to_any_field_is_noticed(request, case):
    real = likeness.read_findings(request.getfixturevalue(case) / "report" / "findings.json")
    assert beyond_tolerance(real, real) == differing_wording(real, worded(real)) == []
    by_field = {
        ".".join(key for key in path if isinstance(key, str)): path for path in leaves(real.model_dump(mode="json"))
    }
    unnoticed = set()
    for field, path in by_field.items():
        try:
            doctored = changed(real, path, other)
        except ValueError:  # The record would not even open.
            continue
        if not (beyond_tolerance(doctored, real) or differing_wording(doctored, worded(doctored))):
            unnoticed.add(".".join(field.split(".")[:2]))
    assert len(by_field) > 200
    assert unnoticed <= NOT_COMPARED


@pytest.mark.parametrize("change", [lambda matches: matches[1:], lambda matches: [*matches, matches[0]]])
def test_an_audits_match_that_was_deleted_or_repeated_is_noticed(audited, change):
    real = likeness.read_findings(audited / "report" / "findings.json")
    (difference,) = beyond_tolerance(changed(real, ("audits", 0, "matches"), change), real)
    assert real.audits[0].matches[0].defendant in difference


@pytest.mark.parametrize(("shift", "count"), [(0.015, 0), (0.025, 1)])
def test_a_sets_score_may_differ_by_its_tolerance(findings, shift, count):
    assert len(beyond_tolerance(changed(findings, ("defendants", 0, "score"), lambda x: x + shift), findings)) == count


@pytest.mark.parametrize(("features", "flipped", "count"), [("", 1, 1), ("other", 1, 0), ("other", 10, 10)])
def test_a_few_borderline_values_may_differ_only_where_the_features_do(findings, features, flipped, count):
    def flip(images):
        return [image | {"resembles": not image["resembles"]} for image in images[:flipped]] + images[flipped:]

    elsewhere = changed(findings, ("method", "features_sha256"), lambda sha256: sha256 + features)
    assert len(beyond_tolerance(changed(elsewhere, ("defendants", 0, "images"), flip), findings)) == count
