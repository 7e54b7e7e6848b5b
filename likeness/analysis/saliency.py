"""Which parts of an image move its score, and whether those maps can be believed."""

import numpy as np
import torch
from captum.attr import FeatureAblation
from scipy.ndimage import uniform_filter
from scipy.stats import spearmanr

from likeness.analysis.classifier import Head
from likeness.analysis.matching.sketch import sketch_of
from likeness.analysis.matching.template import best_fit
from likeness.analysis.samples import Sample
from likeness.cache import Array
from likeness.features import views
from likeness.features.backbone import GRID
from likeness.features.embedder import Embedder
from likeness.findings.basis import Box
from likeness.findings.resemblance import Check, Explanation, TemplateMatch
from likeness.intake.works import Work

RANDOM_HEADS = 20
DELETED_SQUARES = 10
RANDOM_DELETIONS = 6
MAX_RANDOM_CORRELATION = 0.7
NEAREST_WORKS = 3
_TEMPLATE_SQUARES = 3


def explain(work: Work, pooled: Array, head: Head, plaintiff: Sample, embedder: Embedder) -> Explanation:
    random = np.random.RandomState(0)
    view = views.blurring(work)
    random_heads = random.standard_normal((len(head.scale.factors), RANDOM_HEADS)).astype(np.float32)

    def outputs(masks: Array) -> Array:
        """For each mask, the plaintiff's log-odds and then the output of each random head."""
        vectors = embedder.embed([view(mask.reshape(GRID, GRID) > 0) for mask in masks], "").vectors
        return np.column_stack([head.log_odds(vectors), head.scale(vectors) @ random_heads])

    ablation = FeatureAblation(lambda masks: torch.from_numpy(outputs(masks.numpy())).float())
    saliency, *random_maps = ablation.attribute(torch.ones(1, GRID * GRID), perturbations_per_eval=GRID * GRID).numpy()
    kept = (np.argsort(np.argsort(-saliency, kind="stable")) >= DELETED_SQUARES).reshape(GRID, GRID)
    # Any blur lowers the score a little, so the comparison is a blur of the same shape, moved to other places.
    moved = [np.roll(kept, random.randint(2, GRID - 1, 2), (0, 1)) for _ in range(RANDOM_DELETIONS)]
    whole, without_salient, *without_random = outputs(np.array([np.ones_like(kept), kept, *moved]))[:, 0]
    template = _most_salient(saliency.reshape(GRID, GRID))
    return Explanation(
        path=work.path,
        locator=work.locator,
        saliency=(saliency - np.median(saliency)).reshape(GRID, GRID).tolist(),
        feature_maps=_feature_maps(embedder.maps(views.whole(work)), head),
        random_head_correlation=np.median([abs(_rank_correlation(saliency, other)) for other in random_maps]),
        fall_without_salient=whole - without_salient,
        fall_without_random=whole - np.mean(without_random),
        template=template,
        nearest=_nearest(work, pooled, template, plaintiff, embedder),
    )


def saliency_checks(explanations: list[Explanation], *, binding: bool) -> list[Check]:
    """The maps are offered as support for a resemblance, so only there is a failure `binding` on the finding."""
    if not explanations:
        return []
    on_failure = False if binding else None
    correlation, salient, chance = np.mean(
        [(one.random_head_correlation, one.fall_without_salient, one.fall_without_random) for one in explanations],
        axis=0,
    )
    depends, matters = correlation < MAX_RANDOM_CORRELATION, salient > max(chance, 0)
    return [
        Check(
            name="Heat maps, head randomised",
            passed=True if depends else on_failure,
            sentence=f"The heat maps {'change' if depends else 'hardly change'} when the classifier is replaced by a "
            f"random one (rank correlation {correlation:.2f}; under {MAX_RANDOM_CORRELATION} is required).",
        ),
        Check(
            name="Heat maps, region deleted",
            passed=True if matters else on_failure,
            sentence="Blurring the most salient fifth of an image changes the plaintiff's log-odds by "
            f"{-salient:+.1f}, and the same blur moved elsewhere by {-chance:+.1f}. "
            f"The maps {'mark' if matters else 'do not mark'} what raises the score.",
        ),
    ]


def _rank_correlation(first: Array, second: Array) -> float:
    return float(spearmanr(first, second).statistic) if np.ptp(first) and np.ptp(second) else 0.0


def _feature_maps(maps: list[Array], head: Head) -> list[list[list[float]]]:
    """At each depth, what each square adds to the plaintiff's logit through the mean patch, relative to the others."""
    weights = np.split(head.plaintiff_weights, np.cumsum([2 * patches.shape[1] for patches in maps])[:-1])
    shares = [patches @ part[: patches.shape[1]] for patches, part in zip(maps, weights, strict=True)]
    return [(share - np.median(share)).reshape(GRID, GRID).tolist() for share in shares]


def _most_salient(saliency: Array) -> Box:
    reach = _TEMPLATE_SQUARES // 2
    sums = uniform_filter(saliency, _TEMPLATE_SQUARES)[reach:-reach, reach:-reach]
    top, left = (int(at) for at in np.unravel_index(sums.argmax(), sums.shape))
    return left / GRID, top / GRID, (left + _TEMPLATE_SQUARES) / GRID, (top + _TEMPLATE_SQUARES) / GRID


def _nearest(work: Work, pooled: Array, template: Box, plaintiff: Sample, embedder: Embedder) -> list[TemplateMatch]:
    def grey(of: Work) -> Array:
        return sketch_of(views.whole(of), embedder.cache).grey

    nearest = [plaintiff.works[at] for at in np.argsort(-(plaintiff.pooled @ pooled), kind="stable")[:NEAREST_WORKS]]
    fits = [(other, best_fit(grey(work), template, grey(other))) for other in nearest]
    return [TemplateMatch(plaintiff=other.ref, box=fit[0], correlation=fit[1]) for other, fit in fits if fit]
