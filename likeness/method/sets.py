"""When two works count as one picture, and when they only share a layout."""

from pydantic import BaseModel, Field


class SamePictureSpec(BaseModel, frozen=True):
    side: int = Field(256, title="Mean side at which two pictures are compared, pixels")
    square: int = Field(8, title="Side of a square, pixels")
    faintest_edge: float = Field(3.0, title="Slope below which a square is plain, grey levels a pixel")
    changed_below: float = Field(0.5, title="Correlation below which a square has changed")
    smallest_change: int = Field(4, title="Fewest changed squares of nine that are not noise")
    least_recolouring: float = Field(10.0, title="Difference of colour that changes a square, levels")
    most_changed: float = Field(0.5, title="Greatest share of the squares that a moving figure changes")
    squares_tried: int = Field(16, title="Squares of a changed area that are sought in the other picture")
    found_again: float = Field(0.75, title="Correlation at which one is found")
    least_moved: float = Field(0.3, title="Least share of them that must move together")
    fewest_moved: int = Field(4, title="Fewest that must move together")
    flicker: tuple[float, float] = Field((2.0, 12.0), title="Film: range of difference between exposures, levels")
    faintest_grain: float = Field(0.15, title="Film: slope below which a square has no grain")
    most_blank: float = Field(0.1, title="Film: greatest share of the background without grain")
    sharp_agreement: float = Field(0.9, title="Film: correlation of a square that agrees sharply")
    least_sharp: float = Field(0.3, title="Film: least share of the squares that do")
    same_colours: tuple[float, float, float] = Field((30.0, 5.0, 5.0), title="Film: greatest change of luma and chroma")


class DuplicateSpec(BaseModel, frozen=True):
    similar_thumbnails: float = Field(0.7, title="Correlation of thumbnails that makes a shared layout")
    similar_features: float = Field(0.9, title="Cosine of features at which two works are compared")
    shared_coverage: float = Field(0.5, title="Share of a picture whose match makes a shared layout")
    smallest_crop: float = Field(0.25, title="Least share of a picture that a duplicate crop shows")
    most_of_a_picture: float = Field(0.55, title="Overlap above which neither picture counts as a crop")
    same_picture: SamePictureSpec = Field(SamePictureSpec(), title="Duplicates: what may differ in one picture")
