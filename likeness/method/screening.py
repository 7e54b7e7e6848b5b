"""The settings of a screening. docs/method.md explains them."""

from pydantic import BaseModel, Field

from likeness.records.codes import Finding


class MannerSpec(BaseModel, frozen=True):
    min_holders: int = Field(3, title="Fewest holders")
    min_works: int = Field(10, title="Fewest works of a holder")
    max_works: int = Field(80, title="Most works of a holder")
    rivals: int = Field(6, title="Nearest holders that each is set against")
    candidates: int = Field(4, title="Holders for whom an image is scored")
    sharpness: float = Field(8, title="Sharpness of the kernel")
    ridge: float = Field(0.1, title="Ridge penalty")
    alarms_per_holder: float = Field(0.16, title="False alarms per holder")
    """An outsider's image is flagged about this often, times the number of holders, times the square of the share of
    the holders' own works that are flagged. It was fitted on painters by benchmarks/screening.py."""
    max_counted_holders: int = Field(30, title="Most holders counted in that")
    """Further holders are unlikely to be of an outsider's school, and those that are show in the left-out scores."""


class ScreeningSpec(BaseModel, frozen=True):
    manner: MannerSpec = Field(MannerSpec(), title="Screening: the manner of one image")
    characters_per_asset: int = Field(3, title="Likeliest characters that are sought in an asset")
    character_lead: float = Field(0.2, title="Lead over the least fit at which a character is flagged")
    """Each asset is tried against several characters, so it needs more than a picture in a case does."""
    holders_per_folder: int = Field(2, title="Nearest holders that a folder is judged against")
    context_sets: int = Field(5, title="Other holders that serve as the context")
    max_works: int = Field(60, title="Most works of a folder or a holder in that finding")
    checked_findings: tuple[Finding, ...] = Field((Finding.RESEMBLES,), title="Results that are put through the checks")
    """The checks embed a folder again, and only a resemblance calls for anyone's attention."""
