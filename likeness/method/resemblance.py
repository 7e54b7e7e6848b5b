"""How a set is measured, and the policy that turns its measurements into a finding."""

from pydantic import BaseModel, Field

from likeness.records.codes import CheckCode, Finding


class ScoreSpec(BaseModel, frozen=True):
    inverse_penalty: float = Field(300.0, title="Logistic regression, C")
    tolerance: float = Field(0.01, title="Summed gradient at which its solver stops")
    """scikit-learn's tolerance is on the mean gradient. On a large case its default stops so early that an image's
    score would depend on the last bits of the features."""


class SamplingSpec(BaseModel, frozen=True):
    folds: int = Field(5, title="Folds, and fewest independent groups in a set")
    resamples: int = Field(400, title="Bootstrap draws for an interval")
    confidence: float = Field(0.95, title="Confidence of an interval")


class ReferenceSpec(BaseModel, frozen=True):
    ridge: float = Field(4.0, title="Ridge penalty of each axis")
    max_works: int = Field(500, title="Most works of a reference set")
    max_groups_for_distance: int = Field(2000, title="Most groups of a set in its distance")
    separated_within: float = Field(0.05, title="Distance within which the set is also tested by a classifier")
    midpoint: float = Field(0.5, title="Margin above which an image is on the plaintiff's side")
    outlying_share: float = Field(0.05, title="Share of the plaintiff's own works that count as outlying")


class SurfaceSpec(BaseModel, frozen=True):
    works: int = Field(40, title="Most works of each set")
    trim: float = Field(0.12, title="Share trimmed from each edge")
    side: int = Field(160, title="Side, pixels")
    quality: int = Field(70, title="JPEG quality")


class CueSpec(BaseModel, frozen=True):
    works: int = Field(60, title="Most works of each reference set")
    trees: int = Field(16, title="Trees in each classifier")


class ClusterSpec(BaseModel, frozen=True):
    min_silhouette: float = Field(0.2, title="Silhouette at which a set splits")
    min_works: int = Field(5, title="Fewest works in a cluster")
    max_works: int = Field(1000, title="Most works from which clusters are found")


class SaliencySpec(BaseModel, frozen=True):
    illustrated_sets: int = Field(3, title="Highest-scoring sets that get heat maps")
    grid: int = Field(56, title="Cells along each side of a saliency map")
    segments: int = Field(56, title="Segments into which the cells are grouped")
    random_heads: int = Field(20, title="Random classifiers")
    blurred_share: float = Field(0.2, title="Share of the image that is blurred")
    random_blurs: int = Field(6, title="Other places where the blur is tried")


class MapSpec(BaseModel, frozen=True):
    max_points: int = Field(600, title="Images shown, about")
    min_points: int = Field(20, title="Fewest distinct works for a map")
    components: int = Field(50, title="Principal components")
    perplexity: int = Field(30, title="Perplexity, at most")
    iterations: int = Field(500, title="Iterations")


class ResemblanceSpec(BaseModel, frozen=True):
    """What is measured. `FindingPolicy` says what is made of it."""

    score: ScoreSpec = Field(ScoreSpec(), title="Score")
    sampling: SamplingSpec = Field(SamplingSpec(), title="Folds and intervals")
    reference: ReferenceSpec = Field(ReferenceSpec(), title="Margin, agreement and distance")
    surface: SurfaceSpec = Field(SurfaceSpec(), title="Check with the surface removed")
    cues: CueSpec = Field(CueSpec(), title="Check on surface cues")
    clusters: ClusterSpec = Field(ClusterSpec(), title="Check for clusters")
    unrelated_pictures: int = Field(16, title="Unrelated pictures that are drawn as controls")
    saliency: SaliencySpec = Field(SaliencySpec(), title="Heat maps")
    map: MapSpec = Field(MapSpec(), title="t-SNE map")


class FindingPolicy(BaseModel, frozen=True):
    """The thresholds of the finding on a set. The defaults are a case's; audits and screening change a few."""

    min_works: int = Field(10, title="Fewest distinct works for a finding")
    min_margin: float = Field(0.7, title="Resembles: least margin")
    min_agreement: float = Field(0.3, title="Resembles: least agreement")
    min_share: float = Field(0.9, title="Resembles: least share")
    min_comparison_sets: int = Field(2, title="Resembles by that share: fewest comparison sets")
    max_same_hand_distance: float = Field(0.05, title="Indistinguishable: greatest distance")
    max_same_hand_separation: float = Field(0.8, title="Indistinguishable: separation below")
    denial_margin: float = Field(0.6, title="Does not resemble: margin's interval below")
    denial_agreement: float = Field(0.2, title="Does not resemble: agreement's interval below")
    remote_distance: float = Field(0.25, title="Squared distance beyond which a set can be remote")
    min_separation: float = Field(0.7, title="Least separation of plaintiff and comparison set")
    max_gap_left: float | None = Field(None, title="In one medium: most of the squared gap to a comparison set left")
    """Only for sets that are all in one medium, as an audit's are. A distant comparison is then no obstacle."""
    min_image_margin: float = Field(0.8, title="Least margin of a single image")
    min_image_typicality: float = Field(0.5, title="Least typicality of a single image")
    min_cue_accuracy: float = Field(0.9, title="Accuracy at which a surface cue tells the sets apart")
    min_cue_share: float = Field(0.8, title="Share of a set that must have the plaintiff's cue")
    max_random_correlation: float = Field(0.7, title="Heat maps: correlation with a random classifier's, below")
    max_colour_change: float = Field(0.08, title="Audits: greatest change of colour by the autoencoder")
    advisory_checks: tuple[CheckCode, ...] = Field((), title="Checks that cannot withdraw a finding")
    checked_findings: tuple[Finding, ...] = Field(tuple(Finding), title="Results that are put through the checks")
