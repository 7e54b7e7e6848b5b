"""The models that `case.toml` names: where their files lie, and what is wrong with how they are named."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from likeness.evidence import layout
from likeness.evidence.settings import AnalysisTable, AuditTable, ModelSource

ModelCheck = Callable[[ModelSource, Path], Iterable[str]]
"""Gives the problems with a suspect model's files, which are named from that folder."""

WEIGHTS_SETTINGS = {"main": "weights", "character": "character_weights"}
"""For each feature extractor, the setting under `[analysis]` that names local weights."""


def weights_files(analysis: AnalysisTable, folder: Path) -> dict[str, Path]:
    """The local weights that `case.toml` names, by extractor."""
    named = {name: getattr(analysis, setting) for name, setting in WEIGHTS_SETTINGS.items()}
    return {name: layout.named_path(file, folder) for name, file in named.items() if file}


def model_problems(analysis: AnalysisTable, folder: Path) -> list[str]:
    problems = []
    if ":" in analysis.backbone or "/" in analysis.backbone:
        problems.append(
            f"case.toml gives the backbone as {analysis.backbone}. Give timm's bare name, such as resnet18.a1_in1k."
        )
    for name, file in weights_files(analysis, folder).items():
        given = getattr(analysis, WEIGHTS_SETTINGS[name])
        if file.suffix.lower() != ".safetensors":
            problems.append(
                f"case.toml names the weights {given}. Convert them to a .safetensors file: "
                "other formats are pickles, which can run code when loaded."
            )
        elif not file.is_file():
            problems.append(
                f"case.toml names the weights {given}, which do not exist. Give the path from the case folder."
            )
    return problems


def audit_problems(audits: Sequence[AuditTable], folder: Path, check_model: ModelCheck) -> list[str]:
    names = Counter(audit.name.casefold() for audit in audits)
    repeated = [f"case.toml has two audits named {name}. Give each its own name." for name in names if names[name] > 1]
    return repeated + [f"Audit {a.name}: {problem}" for a in audits for problem in check_model(a, folder)]


def audited_files(audit: AuditTable, folder: Path, paths: Iterable[str]) -> set[str]:
    """Those of the case's files that belong to the model under audit."""
    root = folder.resolve()
    places = [layout.named_path(name, root).resolve() for name in (audit.model, audit.lora, audit.config) if name]
    inside = tuple(f"{place.relative_to(root).as_posix()}/" for place in places if place.is_relative_to(root))
    return {path for path in paths if f"{path}/".startswith(inside) and layout.place_of(path) is None}
