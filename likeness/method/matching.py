"""The settings of the work-against-work search. docs/method.md explains each step."""

from pydantic import BaseModel, Field


class KeypointSpec(BaseModel, frozen=True):
    smallest_side: int = Field(224, title="Longest side of a compared picture, at least, pixels")
    largest_side: int = Field(384, title="Longest side of a compared picture, at most, pixels")
    pixels_per_keypoint: int = Field(180, title="Pixels for each SIFT keypoint")
    min_keypoints: int = Field(200, title="Keypoints sought, at least")
    contrast: float = Field(0.01, title="Least contrast of a keypoint")
    prefilter_squares: int = Field(8, title="Squares along each side of the coarse comparison")
    prefilter_cell: int = Field(8, title="Side of each of those squares, pixels")


class RetrievalSpec(BaseModel, frozen=True):
    by_keypoints: int = Field(3, title="Candidates by keypoints")
    by_features: int = Field(2, title="Candidates by features, and by layout")
    max_candidates: int = Field(36, title="Most candidates, while matches continue")
    max_keypoints: int = Field(1_500_000, title="Most keypoints in the index")
    neighbours: int = Field(6, title="Nearest keypoints that get a vote")
    dimensions: int = Field(32, title="Principal components of a keypoint in the index")
    exact_up_to: int = Field(5000, title="Most works that are searched exactly")
    probed_lists: int = Field(40, title="Lists probed in a larger search")
    training_rows_per_list: int = Field(40, title="Works on which each of those lists is trained")


class AlignmentSpec(BaseModel, frozen=True):
    min_keypoints: int = Field(4, title="Fewest paired keypoints")
    ratio: float = Field(0.85, title="Lowe's ratio")
    tolerance: float = Field(3.0, title="Greatest error of a paired keypoint, pixels")
    max_turn: float = Field(25, title="Greatest spread of the keypoints' rotations, degrees")
    max_growth: float = Field(0.35, title="Greatest spread of their changes of scale, as a logarithm")
    max_stretch: float = Field(2.2, title="Greatest stretch")
    max_scale: float = Field(8.0, title="Greatest change of scale")
    min_prefilter_agreement: float = Field(0.3, title="Least coarse agreement, without keypoints")


class DetailSpec(BaseModel, frozen=True):
    side: int = Field(160, title="Mean side of the overlay, at most, pixels")
    cell: int = Field(10, title="Side of a square, pixels")
    min_correlation: float = Field(0.75, title="Correlation at which a square agrees")
    min_energy: float = Field(1.0, title="Least edge energy of a detailed square")
    refine_between: tuple[float, float] = Field((0.45, 0.9), title="Mean correlations at which the fit is refined")


class CorrespondenceSpec(BaseModel, frozen=True):
    min_squares: int = Field(24, title="Fewest agreeing squares")
    min_corners: int = Field(8, title="Fewest of them with corners")
    min_strength: float = Field(0.5, title="Least share agreeing in the region")
    many_keypoints: int = Field(20, title="Paired keypoints that count as many")
    min_strength_with_many: float = Field(0.3, title="Least share agreeing, with many keypoints")
    min_coverage: float = Field(0.15, title="Least share of either picture covered")
    min_middle: float = Field(0.25, title="Least share agreeing in the region's middle")
    min_whole: float = Field(0.4, title="Least share of the whole agreeing, without keypoints")
    max_stripe_crossing: float = Field(0.1, title="Share of crossing edges below which it is stripes")
    simple_min_share: float = Field(0.9, title="Least share agreeing, for a simple figure")
    simple_min_correlation: float = Field(0.97, title="Least median correlation, for a simple figure")


class RedrawingSpec(BaseModel, frozen=True):
    min_patches: int = Field(16, title="Fewest patches in the same arrangement")
    min_share: float = Field(0.35, title="Least share of patches in it")
    min_share_on_plain_ground: float = Field(0.7, title="Least share, for a figure on a plain ground")
    plain_ground: float = Field(0.3, title="Share of plain patches that makes a plain ground")
    max_plain_deviation: float = Field(6.0, title="Greatest deviation of a plain patch, grey levels")
    tolerance: float = Field(0.8, title="Greatest error of a paired patch, in squares")
    min_area: float = Field(0.25, title="Least ratio of the two areas")


class MatchingSpec(BaseModel, frozen=True):
    keypoints: KeypointSpec = Field(KeypointSpec(), title="Matches: keypoints")
    retrieval: RetrievalSpec = Field(RetrievalSpec(), title="Matches: shortlist")
    alignment: AlignmentSpec = Field(AlignmentSpec(), title="Matches: alignment")
    detail: DetailSpec = Field(DetailSpec(), title="Matches: comparison of detail")
    correspondence: CorrespondenceSpec = Field(CorrespondenceSpec(), title="Matches: correspondence")
    redrawing: RedrawingSpec = Field(RedrawingSpec(), title="Matches: possible redrawing")
    prior_art_share: float = Field(0.9, title="Least share of a match that prior art must explain")
