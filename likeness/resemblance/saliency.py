"""Which parts of an image move its score, and the figures by which those maps are checked."""

import cv2
import numpy as np
import torch
from captum.attr import FeatureAblation
from scipy.stats import spearmanr
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.image import grid_to_graph

from likeness._support.arrays import Array
from likeness.evidence.works import Work
from likeness.features import views
from likeness.features.extractors import FeatureExtractor
from likeness.method.resemblance import SaliencySpec
from likeness.records.resemblance import Explanation
from likeness.resemblance.classifier import Head


def explain(work: Work, head: Head, extractor: FeatureExtractor, spec: SaliencySpec) -> Explanation:
    """Saliency by feature ablation, the feature maps, and the figures that test them."""
    random, view, segments = np.random.RandomState(0), views.blurring(work), segment(work.pixels(), spec)
    random_heads = random.standard_normal((len(head.standardise.factors), spec.random_heads)).astype(np.float32)

    def outputs(masks: Array) -> Array:
        """For each mask of cells, the plaintiff's log-odds and then the output of each random head."""
        vectors = extractor.embed([view(mask > 0) for mask in masks]).vectors
        return np.column_stack([head.log_odds(vectors), head.standardise(vectors) @ random_heads])

    ablation = FeatureAblation(lambda shown: torch.from_numpy(outputs(shown.numpy()[:, segments])).float())
    saliency, *random_maps = ablation.attribute(
        torch.ones(1, spec.segments), perturbations_per_eval=spec.segments
    ).numpy()
    areas = np.bincount(segments.ravel())

    def without_highest(values: Array) -> Array:
        """The cells that are left when the segments with the highest values are blurred, up to the set share."""
        ranks = np.argsort(np.argsort(-values[segments], axis=None, kind="stable")).reshape(segments.shape)
        return ranks >= round(spec.blurred_share * segments.size)

    # Any blur lowers the score a little, so the comparison is as much blur on segments that are chosen at random.
    masks = [*map(without_highest, [saliency / areas, *random.random((spec.random_blurs, spec.segments))])]
    whole, without_salient, *without_random = outputs(np.array([np.ones_like(masks[0]), *masks]))[:, 0]
    return Explanation(
        path=work.path,
        locator=work.locator,
        saliency=(saliency - np.median(saliency))[segments].tolist(),
        feature_maps=_feature_maps(extractor.maps(views.whole(work)), head, extractor.spec.grid),
        random_head_correlation=np.median([abs(_rank_correlation(saliency, other)) for other in random_maps]),
        fall_without_salient=whole - without_salient,
        fall_without_random=whole - np.mean(without_random),
    )


def segment(picture: Array, spec: SaliencySpec) -> Array:
    """The segment of each cell. Segments follow the picture's own outlines, and are small where it has detail."""
    colours = cv2.cvtColor(cv2.resize(picture, (spec.grid,) * 2, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2LAB)
    places = np.indices((spec.grid,) * 2).reshape(2, -1).T * 128 / spec.grid  # They keep a segment compact.
    ward = AgglomerativeClustering(spec.segments, connectivity=grid_to_graph(spec.grid, spec.grid))
    segments: Array = ward.fit_predict(np.hstack([colours.reshape(-1, 3), places])).reshape(spec.grid, spec.grid)
    return segments


def _rank_correlation(first: Array, second: Array) -> float:
    return float(spearmanr(first, second).statistic) if np.ptp(first) and np.ptp(second) else 0.0


def _feature_maps(maps: list[Array], head: Head, grid: int) -> list[list[list[float]]]:
    """At each depth, what each square adds to the plaintiff's logit through the mean patch, relative to the others."""
    weights = np.split(head.plaintiff_weights, np.cumsum([2 * patches.shape[1] for patches in maps])[:-1])
    shares = [patches @ part[: patches.shape[1]] for patches, part in zip(maps, weights, strict=True)]
    return [(share - np.median(share)).reshape(grid, grid).tolist() for share in shares]
