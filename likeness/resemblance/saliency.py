"""Which parts of an image move its score, and the figures by which those maps are checked."""

import numpy as np
import torch
from captum.attr import FeatureAblation
from scipy.ndimage import uniform_filter
from scipy.stats import spearmanr

from likeness._support.arrays import Array
from likeness.evidence.works import Work
from likeness.features import views
from likeness.features.extractors import FeatureExtractor
from likeness.matching.keypoints import grey_picture
from likeness.method.matching import KeypointSpec
from likeness.method.resemblance import SaliencySpec
from likeness.method.spec import MethodSpec
from likeness.records.basis import Box
from likeness.records.resemblance import Explanation, TemplateMatch
from likeness.resemblance.classifier import Head
from likeness.resemblance.template import best_fit
from likeness.sets.embedded import EmbeddedSet


def explain(
    work: Work, pooled: Array, head: Head, plaintiff: EmbeddedSet, extractor: FeatureExtractor, method: MethodSpec
) -> Explanation:
    """Saliency by feature ablation, the feature maps, the template matches, and the figures that test them."""
    spec, keypoints = method.resemblance.saliency, method.matching.keypoints
    random, grid = np.random.RandomState(0), extractor.spec.grid
    view = views.blurring(work)
    random_heads = random.standard_normal((len(head.standardise.factors), spec.random_heads)).astype(np.float32)

    def outputs(masks: Array) -> Array:
        """For each mask, the plaintiff's log-odds and then the output of each random head."""
        vectors = extractor.embed([view(mask.reshape(grid, grid) > 0) for mask in masks]).vectors
        return np.column_stack([head.log_odds(vectors), head.standardise(vectors) @ random_heads])

    ablation = FeatureAblation(lambda masks: torch.from_numpy(outputs(masks.numpy())).float())
    saliency, *random_maps = ablation.attribute(torch.ones(1, grid * grid), perturbations_per_eval=grid * grid).numpy()
    kept = (np.argsort(np.argsort(-saliency, kind="stable")) >= round(spec.blurred_share * grid**2)).reshape(grid, grid)
    # Any blur lowers the score a little, so the comparison is a blur of the same shape, moved to other places.
    moved = [np.roll(kept, random.randint(2, grid - 1, 2), (0, 1)) for _ in range(spec.random_blurs)]
    whole, without_salient, *without_random = outputs(np.array([np.ones_like(kept), kept, *moved]))[:, 0]
    template = _most_salient(saliency.reshape(grid, grid), spec.template_squares)
    return Explanation(
        path=work.path,
        locator=work.locator,
        saliency=(saliency - np.median(saliency)).reshape(grid, grid).tolist(),
        feature_maps=_feature_maps(extractor.maps(views.whole(work)), head, grid),
        random_head_correlation=np.median([abs(_rank_correlation(saliency, other)) for other in random_maps]),
        fall_without_salient=whole - without_salient,
        fall_without_random=whole - np.mean(without_random),
        template=template,
        nearest=_nearest(work, pooled, template, plaintiff, spec, keypoints),
    )


def _rank_correlation(first: Array, second: Array) -> float:
    return float(spearmanr(first, second).statistic) if np.ptp(first) and np.ptp(second) else 0.0


def _feature_maps(maps: list[Array], head: Head, grid: int) -> list[list[list[float]]]:
    """At each depth, what each square adds to the plaintiff's logit through the mean patch, relative to the others."""
    weights = np.split(head.plaintiff_weights, np.cumsum([2 * patches.shape[1] for patches in maps])[:-1])
    shares = [patches @ part[: patches.shape[1]] for patches, part in zip(maps, weights, strict=True)]
    return [(share - np.median(share)).reshape(grid, grid).tolist() for share in shares]


def _most_salient(saliency: Array, squares: int) -> Box:
    grid, reach = len(saliency), squares // 2
    sums = uniform_filter(saliency, squares)[reach:-reach, reach:-reach]
    top, left = (int(at) for at in np.unravel_index(sums.argmax(), sums.shape))
    return left / grid, top / grid, (left + squares) / grid, (top + squares) / grid


def _nearest(
    work: Work, pooled: Array, template: Box, plaintiff: EmbeddedSet, spec: SaliencySpec, keypoints: KeypointSpec
) -> list[TemplateMatch]:
    def grey(of: Work) -> Array:
        return grey_picture(of.pixels(), keypoints)

    nearest = [
        plaintiff.works[at] for at in np.argsort(-(plaintiff.pooled @ pooled), kind="stable")[: spec.nearest_works]
    ]
    fits = [(other, best_fit(grey(work), template, grey(other), spec)) for other in nearest]
    return [TemplateMatch(plaintiff=other.ref, box=fit[0], correlation=fit[1]) for other, fit in fits if fit]
