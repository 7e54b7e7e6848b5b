"""The thresholds and sizes that bear on a result, read from where they are used, for the report to print."""

from likeness import software
from likeness.analysis import (
    changes,
    classifier,
    clusters,
    cues,
    duplicates,
    intervals,
    overview,
    rule,
    saliency,
    sources,
    stability,
    validation,
    yardstick,
)
from likeness.analysis.matching import alignment, correspondence, detail, glance, redrawing, retrieval, search, sketch
from likeness.features import backbone, views
from likeness.features.embedder import Embedder
from likeness.findings.method import Method, Thresholds
from likeness.method.media import DEFAULT_MEDIA, MediaSpec

Parameters = dict[str, float | int | str]

THRESHOLDS = Thresholds(margin=rule.MARGIN, agreement=rule.AGREEMENT, share=rule.SHARE)

PARAMETERS: Parameters = {
    **{str(MediaSpec.model_fields[name].title): value for name, value in DEFAULT_MEDIA},
    "Depths tapped, as shares of the network": ", ".join(f"{depth:.2f}" for depth in backbone.DEPTHS),
    "Shared layout: least thumbnail correlation": duplicates.SIMILAR_THUMBNAILS,
    "Shared layout: or least share of a picture that matches": duplicates.SHARED_COVERAGE,
    "Duplicates: least share of a picture in a crop": duplicates.SMALLEST_CROP,
    "Duplicates: edge correlation below which a square has changed": changes.CHANGED_BELOW,
    "Duplicates: most that a moving figure may change": changes.MOST_CHANGED,
    "Fewest sources before grouping by shot": sources.MIN_SOURCES,
    "Folds": validation.FOLD_COUNT,
    "Logistic regression, C": classifier.INVERSE_PENALTY,
    "Ridge penalty of each axis": yardstick.RIDGE,
    "Most works of a reference set in the finding": yardstick.MAX_REFERENCE_WORKS,
    "Most sources of a set in its distance": yardstick.MOST_FOR_DISTANCE,
    "Draws for each interval": intervals.RESAMPLES,
    "Fewest distinct works for a finding": rule.MIN_WORKS,
    "Resembles: least margin": rule.MARGIN,
    "Resembles: least agreement": rule.AGREEMENT,
    "Resembles: least share": rule.SHARE,
    "Resembles by that share: fewest comparison sets": rule.MIN_COMPARISON_SETS,
    "Audits: most of the gap to a comparison set left": rule.GAP_LEFT,
    "Indistinguishable: greatest distance": yardstick.SAME_HAND,
    "Indistinguishable: separation below": yardstick.BLENDS_IN,
    "Does not resemble: margin's interval below": rule.MARGIN_AGAINST,
    "Does not resemble: agreement's interval below": rule.AGREEMENT_AGAINST,
    "Squared distance beyond which a set can be remote": rule.REMOTE,
    "Least separation of plaintiff and comparison set": rule.MIN_SEPARATION,
    "Least margin of a single image": rule.SINGLE_MARGIN,
    "Least typicality of a single image": rule.TYPICAL,
    "Surface removed: works of each set": stability.STRIPPED_WORKS,
    "Surface removed: share trimmed from each edge": views.TRIM,
    "Surface removed: side, pixels": views.STRIPPED_SIDE,
    "Surface removed: JPEG quality": views.STRIPPED_QUALITY,
    "Accuracy at which a cue tells the sets apart": cues.TELLS_APART,
    "Share of a set that must fall with the plaintiff on a cue": cues.SHARES,
    "Silhouette at which a set splits": clusters.MIN_SILHOUETTE,
    "Most works from which clusters are found": clusters.MOST_CLUSTERED,
    "Fewest works in a cluster": clusters.MIN_CLUSTER,
    "Squares along each side of a heat map": backbone.GRID,
    "Random heads": saliency.RANDOM_HEADS,
    "Correlation with their heat maps below": saliency.MAX_RANDOM_CORRELATION,
    "t-SNE perplexity, at most": overview.PERPLEXITY,
    "Matching: longest side, pixels": sketch.LARGEST_SIDE,
    "Matching: candidates by keypoints": retrieval.BY_KEYPOINTS,
    "Matching: candidates by features, and by layout": retrieval.BY_FEATURES,
    "Matching: most candidates, while matches continue": retrieval.MOST_CANDIDATES,
    "Matching: fewest keypoints for an alignment": alignment.MIN_KEYPOINTS,
    "Matching: least coarse agreement for an alignment without them": glance.WORTH_A_LOOK,
    "Matching: correlation at which a square agrees": detail.AGREES,
    "Matching: fewest agreeing squares": correspondence.MIN_SQUARES,
    "Matching: fewest with corners": correspondence.MIN_CORNERS,
    "Matching: least share agreeing in the region": correspondence.MIN_STRENGTH,
    f"Matching: the same, with {correspondence.MANY_KEYPOINTS} keypoints": correspondence.MIN_STRENGTH_WITH_MANY,
    "Matching: least share of either picture covered": correspondence.MIN_COVERAGE,
    "Matching: least share agreeing in the region's middle": correspondence.MIN_MIDDLE,
    "Matching: least share of the whole, without keypoints": correspondence.MIN_WHOLE,
    "Matching: share of crossing edges below which it is stripes": correspondence.STRIPED,
    "Simple figures: least share agreeing": correspondence.NEARLY_ALL,
    "Simple figures: least median correlation": correspondence.EXACT,
    "Prior art: least share explained": search.EQUALLY_WELL,
    "Redrawing: least share of patches": redrawing.MIN_SHARE,
    "Redrawing: the same, on a plain ground": redrawing.MIN_SHARE_OF_A_FIGURE,
}


def describe_method(embedder: Embedder, seed: int, more: Parameters, *, audits: bool) -> Method:
    return Method(
        backbone=embedder.weights.backbone,
        weights_sha256=embedder.weights.sha256,
        device=str(embedder.device),
        precision=embedder.device.precision,
        seed=seed,
        thresholds=THRESHOLDS,
        settings=PARAMETERS | more,
        software=software.environment(audits),
        release_sha256=software.release_digest(),
    )
