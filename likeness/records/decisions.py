"""`decisions.json`: what reviewers decided about flagged assets, and which works the firm owns or has licensed."""

import datetime
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from likeness.errors import IntakeError
from likeness.records.user_input import Date, Table, Text

FILE = "decisions.json"


class Decision(Table, frozen=True):
    """With no asset, it covers every asset that is flagged for the work or, with no work either, for the holder."""

    asset_sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None
    holder: Text
    work: Text | None = None
    verdict: Literal["different", "licensed", "owned", "hold"]
    reviewer: Text
    reason: Text
    expires: Date | None = None
    decided: Date | None = None

    @model_validator(mode="after")
    def _about_one_asset(self) -> Self:
        if self.verdict == "different" and not self.asset_sha256:
            raise ValueError("only one asset at a time can be found different")
        return self


class _File(Table, frozen=True):
    format: Literal[1] = 1
    decisions: list[Decision]


class Decisions:
    def __init__(self, file: Path, today: datetime.date) -> None:
        self.every = _read(file) if file.exists() else []
        self._today = today
        self._about = defaultdict(list)
        for number, decision in enumerate(self.every):
            self._about[decision.asset_sha256, decision.holder].append(number)

    def on(self, asset_sha256: str, holder: str, work: str | None) -> Decision | None:
        """`work` is None for a manner. The last decision on the asset itself prevails, and then the last wider one."""
        for scope in (asset_sha256, None):
            covering = [self.every[at] for at in self._about.get((scope, holder), [])]
            covering = [one for one in covering if one.work == work or not (scope or one.work)]
            if covering and (covering[-1].expires or self._today) >= self._today:
                return covering[-1]
        return None


def _read(file: Path) -> list[Decision]:
    try:
        return _File.model_validate_json(file.read_bytes().removeprefix(b"\xef\xbb\xbf")).decisions
    except ValidationError as error:
        faults = (f"{file}, at {'.'.join(map(str, e['loc'])) or 'its start'}: {e['msg']}." for e in error.errors())
        raise IntakeError(*(f"{fault} Correct it, or save it again from the gallery." for fault in faults)) from error
