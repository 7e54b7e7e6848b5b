"""Types for the stored files that people write or edit, such as `case.toml` and `decisions.json`."""

import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, StringConstraints


class Table(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """An unknown key is an error, since it is likely to be a misspelt one."""


def _calendar_date(value: object) -> object:
    if isinstance(value, int | float):  # pydantic would take it for seconds since 1970.
        raise ValueError("write the date as year-month-day, such as 2027-03-01")
    return value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Date = Annotated[datetime.date, BeforeValidator(_calendar_date)]
