"""`likeness case check`, and the opening of a case, with which every other job on a case begins. It needs no torch."""

from collections.abc import Iterable
from pathlib import Path

from likeness._support.cache import Cache
from likeness.diffusion.model_files import source_problems
from likeness.evidence.case import Case, read_case
from likeness.evidence.works import KEPT_BYTES, Reader
from likeness.method.spec import MethodSpec


def check_case(folder: str | Path) -> Case:
    """Hash and decode every file, loading no model and writing nothing.

    Args:
        folder: The case folder.

    Returns:
        The case. Its `inputs` lists every file as `findings.json` does, and its `sets` hold the works.

    Raises:
        IntakeError: With every problem that was found.
    """
    return open_case(Path(folder), Cache(), kept_bytes=0)[0]


def open_case(
    folder: Path, cache: Cache, *, kept_bytes: int = KEPT_BYTES, remarking: bool = False, recorded: Iterable[str] = ()
) -> tuple[Case, MethodSpec]:
    """The case, and the method by which it is to be analysed. `read_case` explains the last two arguments."""
    method = MethodSpec()
    reader = Reader(cache, method.media, kept_bytes)
    case = read_case(folder, reader, source_problems, remarking=remarking, recorded=recorded)
    return case, method.with_backbone(case.settings.analysis.backbone)
