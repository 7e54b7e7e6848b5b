"""Reads folders of works that are not a case: one holder's, or a subfolder for each artist."""

from collections import defaultdict
from pathlib import Path

from likeness._support.cache import Cache
from likeness._support.parallel import each
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.evidence.case import WorkSet
from likeness.evidence.models import model_problems
from likeness.evidence.not_analysed import describe
from likeness.evidence.settings import AnalysisTable
from likeness.evidence.works import PassedOver, Problem, Reader, Work, works_in
from likeness.method.media import DEFAULT_MEDIA, MediaSpec
from likeness.records.codes import NotAnalysed, Role


def read_folder(folder: Path, cache: Cache, spec: MediaSpec = DEFAULT_MEDIA) -> tuple[list[Work], dict[str, str]]:
    """The works, and the reason for each file that is not among them."""
    listing, reader = layout.list_files(folder, ignored={".git", layout.CACHE}), Reader(cache, spec)
    results = each(lambda path: reader.read(path, listing.files[path]), list(listing.files), "Reading the works")
    if problems := listing.problems + [f"{result}." for result in results if isinstance(result, Problem)]:
        raise IntakeError(*problems)
    passed = {path: one.reason for path, one in zip(listing.files, results, strict=True) if isinstance(one, PassedOver)}
    return works_in(results), passed


def read_artists(
    folder: Path, analysis: AnalysisTable, cache: Cache, spec: MediaSpec = DEFAULT_MEDIA
) -> tuple[list[WorkSet], dict[str, str]]:
    """Each artist's works, and the reason for each file that is not among them."""
    if problems := model_problems(analysis, Path()):
        raise IntakeError(*problems)
    found, not_used = read_folder(folder, cache, spec)
    by_artist = defaultdict(list)
    for work in found:
        if "/" in work.path:
            by_artist[work.path.split("/")[0]].append(work)
        else:
            not_used[work.path] = describe(NotAnalysed.OUTSIDE_THE_ARTISTS)
    return [WorkSet.loose(name, Role.CONTEXT, works) for name, works in by_artist.items()], not_used
