"""The settings that a record states, for the sentences and figures that refer to them."""

import re
from collections import defaultdict

from likeness.method.spec import MethodSpec, Value
from likeness.records.method import Method
from likeness.report import phrases

Row = list[tuple[str, Value]]
"""Settings, each as its title and its value."""


class StatedSettings:
    def __init__(self, method: Method) -> None:
        self._settings = method.settings
        self._cut_offs = [
            value for key, value in method.settings.items() if key.startswith("finding.") and isinstance(value, float)
        ]

    def fill(self, sentence: str) -> str:
        """Replaces each key in angle brackets, such as `<finding.min_works>`, with its value. `%` asks for a share."""

        def value(key: re.Match[str]) -> str:
            setting = self._settings[key[1]]
            return phrases.percent(float(setting)) if key[2] else str(setting)

        return re.sub(r"<([a-z_.]+)(%?)>", value, sentence)

    def measure(self, value: float | None) -> str:
        """With two decimals, or with more where two would round it onto one of the finding's cut-offs."""
        return phrases.decimal(value, self._cut_offs)

    def share(self, value: float | None) -> str:
        """As a percentage, likewise."""
        return phrases.percent(value, self._cut_offs)

    def table(self) -> dict[str, list[Row]]:
        """The rows of each section, by its title."""
        sections = defaultdict(list)
        for setting in MethodSpec().settings():
            if setting.key in self._settings:
                value = self._settings[setting.key]
                sections[setting.section].append(
                    (setting.title, round(value, 6) if isinstance(value, float) else value)
                )
        return {section: _rows(settings) for section, settings in sections.items()}


def _rows(settings: Row) -> list[Row]:
    """Two settings to a row, after any whose value is long enough to need a row to itself."""
    long = [one for one in settings if len(str(one[1])) > 10]
    short = [one for one in settings if one not in long]
    return [[one] for one in long] + [short[at : at + 2] for at in range(0, len(short), 2)]
