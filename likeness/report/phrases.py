"""How numbers, dates and lists are written in the report. None of it depends on the locale."""

import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from likeness.records.basis import Interval
from likeness.records.evidence import Exhibit
from likeness.records.method import Rate

_MONTHS = "January February March April May June July August September October November December"


def decimal(value: float | None, cut_offs: Sequence[float] = ()) -> str:
    if value is None:
        return "none"
    digits = _digits(value, 2, cut_offs)
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "\N{MINUS SIGN}")


def _digits(value: float, least: int, cut_offs: Sequence[float]) -> int:
    """The fewest decimals at which the value does not read as a cut-off that it is not. A record holds four."""
    misleading = {cut_off for cut_off in cut_offs if cut_off != round(value, 4)}
    return next(digits for digits in range(least, 5) if round(value, digits) not in misleading)


def score(value: float | None) -> str:
    """Formats a probability, which is never printed as exactly 0 or 1."""
    if value is not None and not 0.005 <= value < 0.995:
        return "<0.01" if value < 0.5 else ">0.99"
    return decimal(value)


def percent(share: float | None, cut_offs: Sequence[float] = ()) -> str:
    if share is None:
        return "none"
    digits = _digits(share, 3 if 0 < share < 0.0995 or 0.995 <= share < 1 else 2, cut_offs)
    return f"{100 * round(share, digits):.{digits - 2}f}%"


def between(interval: Interval | None, form: str = "decimal") -> str:
    return "none" if interval is None else " to ".join(map(FILTERS[form], interval))


def rate(measured: Rate) -> str:
    return f"{percent(measured.share)} ({between(measured.interval, 'percent')})" if measured.total else "not measured"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *others, final = [*names] or [""]
    return f"{', '.join(others)} and {final}" if others else final


def quoted(names: Sequence[str]) -> str:
    return listed(f"“{name}”" for name in names)


def prose(sentence: str) -> str:
    """One of the record's own sentences, with the templates' apostrophes and minus signs."""
    return re.sub(r"(?<= )-(?=\d)", "\N{MINUS SIGN}", sentence.replace("'s ", "\N{RIGHT SINGLE QUOTATION MARK}s "))


def particulars(exhibit: Exhibit) -> str:
    said = {
        "“{}”": exhibit.title,
        "by {}": exhibit.author,
        "dated {}": exhibit.date,
        "registration {}": exhibit.registration,
        "custodian {}": exhibit.custodian,
        "designated {}": exhibit.designation,
        "produced hash {}": exhibit.produced_hash,
        "region {}": " ".join(map(str, exhibit.region or ())),
    }
    return "; ".join(form.format(value) for form, value in said.items() if value)


def paragraphs(text: str) -> list[list[str]]:
    """The lines of each paragraph."""
    return [paragraph.expandtabs().splitlines() for paragraph in re.split(r"\n{2,}", text)]


def shortened(name: str, length: int) -> str:
    """Cuts out the middle, since names that begin alike often differ at the end."""
    return name if len(name) <= length else f"{name[: length // 2]}…{name[1 - length // 2 :]}"


def file_name(path: str) -> str:
    return shortened(path.rpartition("/")[2], 40)


def long_date(date: datetime.date) -> str:
    return f"{_MONTHS.split()[date.month - 1]} {date.day}, {date.year}"


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        decimal,
        score,
        percent,
        between,
        rate,
        count,
        listed,
        quoted,
        prose,
        particulars,
        paragraphs,
        file_name,
        long_date,
    )
}
