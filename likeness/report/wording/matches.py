"""The name of each grade of match."""

from likeness.records.codes import Grade

_NAMES = {
    Grade.CORRESPONDENCE: "Corresponds",
    Grade.CHARACTER_PART: "Shares a part of the character",
    Grade.POSSIBLE_REDRAWING: "Possible redrawing",
}


def grade_name(grade: Grade) -> str:
    return _NAMES[grade]
