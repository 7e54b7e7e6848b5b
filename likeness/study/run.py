"""Runs every study on a folder that holds one subfolder of works for each artist."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from likeness.analysis.classifier import fitting
from likeness.analysis.samples import Sample, Stripper, embed_sets, stripper
from likeness.cache import Cache
from likeness.defaults import DeviceName
from likeness.errors import IntakeError
from likeness.features.embedder import Embedder
from likeness.findings.method import Study
from likeness.garbage import collecting_rarely
from likeness.intake.artists import read_artists
from likeness.intake.settings import DEFAULT_BACKBONE, AnalysisTable
from likeness.study.finding_trials import SIZES, finding_rates
from likeness.study.match_trials import match_rates
from likeness.study.paper import Result, paper_studies


class FullStudy(Study, frozen=True):
    paper: list[Result]
    not_used: dict[str, str]
    """Each file or artist that took no part, with the reason."""


@collecting_rarely()
def study_artists(
    folder: str | Path,
    *,
    backbone: str | None = None,
    weights: str | Path | None = None,
    repeats: int = 4,
    recipe: bool = True,
    cache_dir: str | Path | None = None,
    device: DeviceName = "auto",
    seed: int = 0,
) -> FullStudy:
    """Measure false and missed findings and matches, and run the paper's studies. Writes only to `cache_dir`."""
    cache = Cache(Path(cache_dir) if cache_dir else None)
    analysis = AnalysisTable(backbone=backbone or DEFAULT_BACKBONE, weights=str(weights) if weights else None)
    sets, not_used = read_artists(Path(folder), analysis, cache)
    _require_enough(folder, [len(works.works) for works in sets])
    embedder = Embedder.open(analysis, Path(), device, cache)
    with fitting():
        embedded = embed_sets(sets, embedder)
        _require_enough(folder, [works.sample.distinct for works in embedded])
        artists = [works for works in embedded if works.sample.distinct >= min(SIZES)]
        not_used |= {w.sample.name: f"Fewer than {min(SIZES)} distinct works." for w in embedded if w not in artists}
        samples = [works.sample for works in artists]
        return FullStudy(
            artists=len(artists),
            images=sum(map(len, samples)),
            backbone=analysis.backbone,
            weights_sha256=embedder.weights.sha256,
            findings=finding_rates(samples, _stripped_in_advance(samples, embedder), repeats, seed),
            matches=match_rates(artists, embedder, seed),
            paper=paper_studies(samples, embedder, repeats, seed, with_recipe=recipe),
            not_used=not_used,
        )


def _require_enough(folder: str | Path, counts: list[int]) -> None:
    if sum(count >= min(SIZES) for count in counts) < 3 or max(counts) < 2 * min(SIZES):
        raise IntakeError(
            f"{folder} is too small for a study. Give each of three or more artists a subfolder of at least "
            f"{min(SIZES)} distinct works, and at least one of them {2 * min(SIZES)}."
        )


def _stripped_in_advance(samples: list[Sample], embedder: Embedder) -> Stripper:
    """The trials draw the same works many times, so each is embedded once, beforehand."""
    bare = stripper(embedder, "Embedding without the surface")(samples)
    rows = {
        work: pair for sample in bare for work, *pair in zip(sample.works, sample.vectors, sample.pooled, strict=True)
    }

    def strip(sample: Sample) -> Sample:
        vectors, pooled = zip(*(rows[work] for work in sample.works), strict=True)
        return replace(sample, vectors=np.stack(vectors), pooled=np.stack(pooled))

    return lambda chosen: [strip(sample) for sample in chosen]
