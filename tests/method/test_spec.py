import ast

from making import METHOD, ROOT

from likeness.method.features import ExtractorSpec
from likeness.method.spec import MethodSpec

MEASURING = ("features", "matching", "sets", "resemblance", "characters", "audit", "screening")
NO_BEARING_ON_A_FINDING = {
    "_MAX_WORKERS _ROWS_AT_ONCE _EMBEDDED_AT_ONCE _MAX_KEYPOINTS_IN_MEMORY _MAX_BYTES_FOR_HEADS": "memory and threads",
    "_QUICK_GELU _MAX_TOKENS_UNFUSED _KD_TREES _CANVAS": "facts about a library, a network or a drawing",
    "MAX_LIBRARY_WORKS _CONNECT_SECONDS MOST_PAIRS _MAX_STORED_LINKS _SHOWN": "limits on input and on what is shown",
    "MAX_REDRAWN_CHANGE": "a tolerance of --recompute",
    "MIN_LINKED_KEYPOINTS COMPARED_WITH_ALL SMALLEST_PAGE PAGE_SIDE CELL_SIDE KEYPOINTS_PER_CELL": "the public edition",
}


def test_no_number_that_bears_on_a_finding_is_a_constant_outside_the_specification():
    def is_numeric(node):
        return all(
            isinstance(part.value, int | float)
            if isinstance(part, ast.Constant)
            else not isinstance(part, ast.Call | ast.Name)
            for part in ast.walk(node)
        )

    constants = {
        name.id
        for package in MEASURING
        for file in (ROOT / "likeness" / package).rglob("*.py")
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.Assign) and is_numeric(node.value)
        for name in ast.walk(node.targets[0])
        if isinstance(name, ast.Name)
    }
    assert constants == {name for names in NO_BEARING_ON_A_FINDING for name in names.split()}


def test_every_setting_has_a_title_for_the_report():
    assert [one.key for one in METHOD.settings() if " " not in one.title and not one.title.istitle()] == []


def test_every_studied_setting_changes_the_hash():
    def changed(key):
        data = part = METHOD.model_dump()
        *path, name = key.split(".")
        for step in path:
            part = part[step]
        part[name] = part[name][::-1] if isinstance(part[name], tuple) else part[name] + type(part[name])(1)
        if key == "character_extractor.depths":
            part[name] = (1.0,)
        return MethodSpec.model_validate(data)

    same = {one.key for one in METHOD.settings() if changed(one.key).sha256 == METHOD.sha256}
    assert {key for key in same if not key.startswith(("audit.", "screening.", "character"))} == {
        "main_extractor.backbone"
    }
    of_characters = [one.key for one in METHOD.settings() if one.key.startswith("character")]
    assert [key for key in of_characters if changed(key).character_sha256 == METHOD.character_sha256] == []


def test_a_new_field_names_a_new_extractor():
    class Later(MethodSpec, frozen=True):
        dense_extractor: ExtractorSpec = ExtractorSpec(grid=16)

    assert {name: spec.grid for name, spec in Later().extractors.items()} == {"main": 7, "character": 16, "dense": 16}
