"""How a character is learned, found and decided. docs/characters.md explains each step."""

from pydantic import BaseModel, Field

from likeness.method.features import ExtractorSpec

CHARACTER_EXTRACTOR = ExtractorSpec(
    backbone="vit_small_patch14_reg4_dinov2.lvd142m", depths=(9 / 12,), grid=16, patch_depth=0, patch_width=None
)


class LocatingSpec(BaseModel, frozen=True):
    slack: float = Field(0.07, title="How much less than the upper quartile a figure's patch may recur")
    ridge: float = Field(0.008, title="Ridge penalty")
    box_level: float = Field(0.5, title="Share of the strongest response at which a figure's box ends")
    max_figures: int = Field(4, title="Separate figures examined in a picture, at most")
    row_aspect: float = Field(1.6, title="Width over height at which a box may hold a row of figures")
    min_strength: float = Field(0.25, title="Weakest figure examined, as a share of the strongest")
    margin: float = Field(1.15, title="Side of a close-up, in lengths of its figure")
    min_window: float = Field(0.12, title="Smallest close-up, as a share of the picture")
    fragment_share: float = Field(0.25, title="Share of a picture's figures below which a box may be a fragment")
    fragment_surround: float = Field(0.5, title="Share of its surround that must then lie on a figure")
    zoom_below: float = Field(0.55, title="Share of a close-up that its figure must fill")


class LearningSpec(BaseModel, frozen=True):
    min_pictures: int = Field(5, title="Fewest distinct pictures of a character")
    max_pictures: int = Field(48, title="Most pictures from which it is learned")
    trial_pictures: int = Field(8, title="Pictures that are tried for a figure that nobody asserted")
    recurring_share: float = Field(2 / 3, title="Share of those in which a patch should recur")
    core_share: float = Field(1 / 3, title="Share of the pictures from which the character is first learned")
    min_fit: float = Field(0.35, title="Least fit of a further picture, to be learned from")
    other_character_lead: float = Field(0.05, title="Lead in cosine that tells two figures apart")
    trait_share: float = Field(0.3, title="Share of a figure's patches that serve as its traits")
    best_pictures: int = Field(3, title="Best-fitting pictures that a fit is averaged over")
    bank_quantile: float = Field(0.98, title="Quantile of the bank's figures at which the fit is 0")
    context_pictures: int = Field(24, title="Pictures of a context set that bear on the traits, at most")
    context_quantile: float = Field(0.75, title="Quantile of those at which a patch counts as matched there")
    own_quantile: float = Field(0.1, title="Quantile of the plaintiff's own fits that counts as low")
    parts: int = Field(7, title="Parts into which a character is divided, at most")
    part_share: float = Field(0.6, title="Share of a figure's patches at which a part may start")
    part_seeds: int = Field(200, title="Parts that are tried")
    part_members: float = Field(0.4, title="Share of the pictures that a part's template is made from")
    min_part_lead: float = Field(0.08, title="Least lead of a part over the bank, in cosine")
    part_side: float = Field(0.32, title="Side of a part's box, as a share of the close-up")

    def members_of(self, pictures: int) -> int:
        """From how many of so many pictures a part's template is made."""
        return max(4, round(self.part_members * pictures))


class CharacterPolicy(BaseModel, frozen=True):
    min_steadiness: float = Field(0.09, title="Least steadiness of the plaintiff's figure")
    min_figure_evidence: float = Field(1.5, title="Least evidence that it is a figure, and not scenery")
    min_fit: float = Field(0.15, title="Least fit of a figure in another manner")
    same_manner_fit: float = Field(0.52, title="Least fit of a figure in the plaintiff's own manner")
    uniform_fit: float = Field(0.78, title="Least fit in that manner, if the plaintiff's pictures hardly vary")
    same_hand_manners: tuple[float, float] = Field((0.5, 0.85), title="Manners between which that sets in")
    uniform_fits: tuple[float, float] = Field((0.75, 0.95), title="Low fits of the plaintiff's between which it does")
    fragment_lead: float = Field(0.2, title="Further fit that a fragment of a larger figure needs")
    context_quantile: float = Field(0.9, title="Quantile of a context set's fits that must be exceeded")
    context_lead: float = Field(0.1, title="Lead over that fit")
    max_context_fit: float = Field(0.8, title="Highest fit of the context that allows a finding")
    clear_lead: float = Field(0.25, title="Lead over the least fit that makes an appearance clear")
    chance_of_clear: float = Field(0.005, title="Chance of a clear appearance of another character")
    chance_of_passing: float = Field(0.2, title="Chance that a similar character reaches the least fit")
    significance: float = Field(0.05, title="Significance level for the count of appearances")
    part_within: float = Field(0.7, title="Share of a match that must lie on a figure, to be a part of it")
    part_below: float = Field(0.5, title="Share of the figure below which such a match is only a part")
    recurring_part_below: float = Field(0.8, title="The same, if it matches several of the plaintiff's works")
    unasserted_steadiness: float = Field(0.12, title="Least steadiness of a figure that nobody asserted")
    unasserted_share: float = Field(0.7, title="Share of the pictures that must then show it")
    min_part_fit: float = Field(0.3, title="Least fit at which a part is found")
    common_share: float = Field(0.25, title="Share of a context set that makes a part common")


class CharacterSpec(BaseModel, frozen=True):
    revision: int = Field(1, title="Revision of the method for characters")
    """Raise it when a change to the code in `characters/`, and to no setting, can change a result."""
    bank_sha256: str = Field(
        "7d4d9ddca8a2b545bab0df61ced0517a16b5aff7bf118a8e1f7c8d0669dc61e3", title="Bank of figures, SHA-256"
    )
    locating: LocatingSpec = Field(LocatingSpec(), title="Characters: locating a figure")
    learning: LearningSpec = Field(LearningSpec(), title="Characters: learning")
    policy: CharacterPolicy = Field(CharacterPolicy(), title="Characters: the finding")
