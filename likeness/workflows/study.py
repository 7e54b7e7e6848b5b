"""`likeness study`: measures the error rates on a folder with one subfolder for each artist, or for each character."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from likeness._support.cache import Cache
from likeness._support.defaults import DeviceName
from likeness.characters.finder import CharacterFinder
from likeness.errors import IntakeError
from likeness.evidence.artists import read_artists
from likeness.evidence.settings import AnalysisTable
from likeness.features.extractors import Extractors
from likeness.method.features import DEFAULT_BACKBONE
from likeness.method.spec import MethodSpec
from likeness.records.characters import CharacterStudy
from likeness.records.method import FullStudy
from likeness.resemblance.classifier import fitting
from likeness.resemblance.robustness import SurfaceRemover, surface_remover
from likeness.sets.embedded import EmbeddedSet, embed_sets
from likeness.study.character_trials import LARGEST_SET, PICTURES, character_rates
from likeness.study.finding_trials import SIZES, finding_rates
from likeness.study.match_trials import match_rates
from likeness.study.paper import paper_studies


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
    """Measure false and missed findings and matches, and run the CSD-basic paper's studies.

    Args:
        folder: Holds a subfolder of works for each artist.
        backbone: A timm model, in place of the default.
        weights: A local `.safetensors` file for the backbone.
        repeats: Trials of each shape for each plaintiff.
        recipe: Whether to train the paper's recipe too, which takes minutes.
        cache_dir: Where to keep the features. Nothing else is written.
        device: Where the networks run: `auto`, `cpu`, `cuda` or `mps`.
        seed: For the draws of artists and works.

    Returns:
        The content of `study.json`.

    Raises:
        IntakeError: A file is damaged, or there are too few artists or works.
        SetupError: The weights or the device are not available.
    """
    cache = Cache(Path(cache_dir) if cache_dir else None)
    analysis = AnalysisTable(backbone=backbone or DEFAULT_BACKBONE, weights=str(weights) if weights else None)
    method = MethodSpec().with_backbone(analysis.backbone)
    sets, not_used = read_artists(Path(folder), analysis, cache, method.media)
    _require_enough(folder, [len(works.works) for works in sets])
    extractors = Extractors.open(method, analysis, Path(), device, cache)
    with fitting():
        embedded = embed_sets(sets, extractors.main, method)
        _require_enough(folder, [one.distinct for one in embedded])
        artists = [one for one in embedded if one.distinct >= min(SIZES)]
        not_used |= {one.name: f"Fewer than {min(SIZES)} distinct works." for one in embedded if one not in artists}
        remove = surface_remover(extractors.main, method.resemblance.surface, "Embedding without the surface")
        return FullStudy(
            artists=len(artists),
            images=sum(map(len, artists)),
            backbone=analysis.backbone,
            weights_sha256=extractors.main.weights.sha256,
            specification_sha256=method.sha256,
            findings=finding_rates(artists, _from_memory(remove(artists)), method, repeats, seed),
            matches=match_rates(artists, extractors, method.matching, seed),
            paper=paper_studies(artists, extractors.main, method.resemblance, repeats, seed, with_recipe=recipe),
            not_used=not_used,
        )


def study_characters(
    folder: str | Path,
    *,
    weights: str | Path | None = None,
    cache_dir: str | Path | None = None,
    device: DeviceName = "auto",
    seed: int = 0,
) -> CharacterStudy:
    """Measure how often a character is missed, and how often another is taken for it.

    Args:
        folder: Holds a subfolder of pictures for each character. No character may be in two of them.
        weights: A local `.safetensors` file for the network that finds characters.
        cache_dir: Where to keep the features.
        device: Where the networks run: `auto`, `cpu`, `cuda` or `mps`.
        seed: Chooses which pictures are the plaintiff's.

    Returns:
        The content of `study.json`.

    Raises:
        IntakeError: A file is damaged, or there are too few characters or pictures.
        SetupError: The weights or the device are not available.
    """
    cache, method = Cache(Path(cache_dir) if cache_dir else None), MethodSpec()
    analysis = AnalysisTable(character_weights=str(weights) if weights else None)
    sets, not_used = read_artists(Path(folder), analysis, cache, method.media)
    extractors = Extractors.open(method, analysis, Path(), device, cache)
    with fitting():
        embedded = embed_sets(sets, extractors.main, method) if len(sets) > 1 else []
        if not any(one.distinct > min(PICTURES) for one in embedded):
            raise IntakeError(
                f"{folder} is too small for a study. Give each of two or more characters a subfolder, and at least "
                f"one of them {min(PICTURES) + 1} distinct pictures."
            )
        return CharacterStudy(
            characters=len(embedded),
            images=sum(map(len, embedded)),
            largest_set=LARGEST_SET,
            backbone=method.character_extractor.backbone,
            weights_sha256=extractors["character"].weights.sha256,
            specification_sha256=method.character_sha256,
            rates=character_rates(embedded, CharacterFinder(method.character, extractors), seed),
            not_used=not_used,
        )


def _require_enough(folder: str | Path, counts: list[int]) -> None:
    if sum(count >= min(SIZES) for count in counts) < 3 or max(counts) < 2 * min(SIZES):
        raise IntakeError(
            f"{folder} is too small for a study. Give each of three or more artists a subfolder of at least "
            f"{min(SIZES)} distinct works, and at least one of them {2 * min(SIZES)}."
        )


def _from_memory(bare: list[EmbeddedSet]) -> SurfaceRemover:
    """The trials draw the same works many times, so each is embedded without its surface once, as `bare`."""
    rows = {work: pair for one in bare for work, *pair in zip(one.works, one.vectors, one.pooled, strict=True)}

    def remove(drawn: EmbeddedSet) -> EmbeddedSet:
        vectors, pooled = zip(*(rows[work] for work in drawn.works), strict=True)
        return replace(drawn, vectors=np.stack(vectors), pooled=np.stack(pooled))

    return lambda sets: [*map(remove, sets)]
