"""A work's date as people write it, and whether one work is surely earlier than another."""

import datetime
import re
from typing import Literal

from dateutil import parser

Order = Literal["mdy", "dmy"]

_UNDATED = {"n.d.", "nd", "n/a", "undated", "unknown", "none", "-", "00/00/0000", "01/01/0001"}
_NULLS = ("0001-01-01", "1899-12-30", "1900-01-01", "1601-01-01", "1970-01-01")
"""What databases write for no date."""
_ABOUT = re.compile(r"(c|ca|circa|about)\.? ?\d{4}([-\N{EN DASH}]\d{2,4})?", re.IGNORECASE)
_YEARS = re.compile(r"(\d{4}) ?(?:[-\N{EN DASH}]|to) ?(\d{4})")


def parse_date(text: str, order: Order | None = None) -> str | None:
    """The date in ISO form, as exact as it was given. Raises `ValueError`, with the remedy, rather than guess."""
    if text.casefold() in _UNDATED:
        return None
    if _ABOUT.fullmatch(text):
        return text
    if (years := _YEARS.fullmatch(text)) and years[1] <= years[2]:
        return f"{years[1]} to {years[2]}"
    readings = {_read(text, day_first) for day_first in _orders(text, order)}
    if len(readings) > 1:
        first, second = sorted(map(str, readings))
        raise ValueError(f"gives the date “{text}”, which could be {first} or {second}. Write it as year-month-day")
    if (date := readings.pop()) is None:
        raise ValueError(f"gives the date “{text}”. Write it as year-month-day, such as 1928-11-18, or as a year")
    numbers = re.match(r"(\d\d?)\W(\d\d?)\W\d{4}", text)
    if order and numbers and int(numbers[1 if order == "mdy" else 2]) > 12:
        raise ValueError(f"gives the date “{text}”, which is not in the stated order. Write it as year-month-day")
    return None if date in _NULLS else date


def _orders(text: str, order: Order | None) -> list[bool]:
    if re.match(r"\d{4}", text):
        return [False]
    return [order == "dmy"] if order else [False, True]


def _read(text: str, day_first: bool) -> str | None:
    """dateutil fills gaps from a default. With two defaults, the parts that differ are those that were not given."""
    try:
        defaults = (datetime.datetime(year, month, month) for year, month in ((4, 1), (8, 3)))
        first, second = (parser.parse(text, default=one, ignoretz=True, dayfirst=day_first).date() for one in defaults)
    except ValueError, OverflowError:
        return None
    if first.year != second.year or not re.search(rf"(?<!\d){first.year:04}(\d{{4}})?(?!\d)", text):
        return None
    return first.isoformat()[: 4 if first.month != second.month else 7 if first.day != second.day else 10]


def is_before(first: str | None, second: str | None) -> bool:
    """Only if the whole of the first date lies before the whole of the second. An approximate date proves nothing."""
    if not (first and second and first[0].isdigit() and second[0].isdigit()):
        return False
    latest, earliest = first.split(" to ")[-1], second.split(" to ")[0]
    shared = min(len(latest), len(earliest))
    return latest[:shared] < earliest[:shared]
