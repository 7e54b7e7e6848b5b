"""The settings of an audit. docs/audit.md gives the reasons."""

from pydantic import BaseModel, Field

from likeness.records.codes import CheckCode


class AuditSpec(BaseModel, frozen=True):
    made_up_names: int = Field(5, title="Made-up names")
    max_works: int = Field(60, title="Most works of a reference set")
    colour_side: int = Field(16, title="Side at which the autoencoder's colours are compared, pixels")
    max_gap_left: float = Field(0.5, title="Most of the squared gap to a comparison set left")
    advisory_checks: tuple[CheckCode, ...] = Field(
        (CheckCode.SURFACE_REMOVED,), title="Checks that cannot withdraw a finding"
    )
    """Colour is part of what a name calls up, and every set has passed through the same autoencoder."""
    min_lead: float = Field(0.2, title="Least lead of the named outputs' margin over a control's")
    significance: float = Field(0.01, title="Significance of the excess of copies")
