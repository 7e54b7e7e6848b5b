"""Compares a record with one that was computed again, field by field, within the tolerances that the fields declare."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from likeness.records.basis import Record
from likeness.records.findings import Findings
from likeness.records.tolerances import BORDERLINE, ILLUSTRATION, NOT_COMPARED, WORDED, Tolerance

BORDERLINE_SHARE, BORDERLINE_COUNT = 0.1, 2
"""Between builds whose features differ, this share of a borderline field's values may differ, or this many."""
_ABSENT = object()


@dataclass(frozen=True)
class _Compared:
    field: str
    """The class and the field, such as `ImageScore.resembles`."""
    difference: str | None
    borderline: bool


def beyond_tolerance(reported: Findings, again: Findings) -> list[str]:
    """A sentence for each code or number that differs by more than rounding explains."""
    same_rounding = reported.method.features_sha256 == again.method.features_sha256
    by_field = defaultdict(list)
    for compared in _Comparison(same_rounding, wording=False).records(reported, again, ""):
        by_field[compared.field].append(compared)
    differences = []
    for values in by_field.values():
        borderline = sum(bool(value.difference) and value.borderline for value in values)
        excused = not same_rounding and borderline <= max(BORDERLINE_COUNT, BORDERLINE_SHARE * len(values))
        differences += [value.difference for value in values if value.difference and not (excused and value.borderline)]
    return differences


def differing_wording(reported: Findings, reworded: Findings) -> list[str]:
    """A sentence for each text that is not what the record's own codes and numbers say."""
    compared = _Comparison(same_rounding=True, wording=True).records(reported, reworded, "")
    return [value.difference for value in compared if value.difference]


def shown(value: object) -> str:
    """A value on one short line."""
    text = "absent" if value is None or value is _ABSENT else " ".join(str(value).split())
    return text if len(text) <= 200 else f"{text[:200]}…"


@dataclass(frozen=True)
class _Comparison:
    same_rounding: bool
    wording: bool

    def records(self, old: Record, new: Record, place: str) -> Iterator[_Compared]:
        for name, declared in type(new).model_fields.items():
            marks, field, where = declared.metadata, f"{type(new).__name__}.{name}", f"{place}.{name}".lstrip(".")
            if NOT_COMPARED in marks or (WORDED in marks and not self.wording):
                continue
            if ILLUSTRATION in marks and not self.same_rounding:
                continue
            values = getattr(old, name), getattr(new, name)
            if all(isinstance(value, Record) for value in values):
                yield from self.records(*values, where)
            elif BORDERLINE not in marks and any(map(_holds_records, values)):
                yield from self._lists(*values, field, where)
            else:
                tolerance = next((mark for mark in marks if isinstance(mark, Tolerance)), Tolerance(0))
                limit = tolerance.always if self.same_rounding else max(tolerance.always, tolerance.other_rounding)
                yield _Compared(field, _first_difference(*values, limit, where), BORDERLINE in marks)

    def _lists(self, old: Sequence[Record], new: Sequence[Record], field: str, place: str) -> Iterator[_Compared]:
        before, after = _by_identity(old), _by_identity(new)
        for key, item in (before | after).items():
            if key in before and key in after:
                yield _Compared(field, None, borderline=False)
                yield from self.records(before[key], after[key], f"{place}[{key[0]}]")
            else:
                states = ("present", "absent") if key in before else ("absent", "present")
                difference = f"{place}: {key[0]} is {states[0]} in the report and {states[1]} here"
                yield _Compared(field, difference, item.is_borderline)
        in_order = [key for key in before if key in after] == [key for key in after if key in before]
        yield _Compared(f"{field} order", None if in_order else f"{place} is in another order here", borderline=True)


def _holds_records(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, Record) for item in value[:1])


def _by_identity(records: Sequence[Record]) -> dict[tuple[str, int], Record]:
    """A repeated identity is numbered, so that an entry which was added twice is noticed."""
    seen: Counter[str] = Counter()
    keyed = {}
    for number, record in enumerate(records, start=1):
        identity = record.identity or f"entry {number}"
        seen[identity] += 1
        keyed[identity, seen[identity]] = record
    return keyed


def _first_difference(old: Any, new: Any, limit: float, place: str) -> str | None:
    """In a plain value, or anywhere within a list, a tuple or a dictionary."""
    if old == new:
        return None
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old.get(key, _ABSENT), new.get(key, _ABSENT), key) for key in old | new]
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        parts = [*zip(old, new, range(len(old)), strict=True)]
    elif {type(old), type(new)} <= {int, float} and abs(old - new) <= limit + 1e-9:
        return None
    else:
        return f"{place} is {shown(old)} in the report and {shown(new)} here"
    return next(filter(None, (_first_difference(a, b, limit, f"{place}[{key}]") for a, b, key in parts)), None)
