"""The settings that a record states, for the sentences and figures that refer to them."""

import re
from collections import defaultdict

from likeness.method.spec import MethodSpec, Value
from likeness.records.method import Method
from likeness.report import phrases


class Stated:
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

    def table(self) -> dict[str, list[tuple[str, Value]]]:
        """Each section's title, with the title and value of each of its settings."""
        sections = defaultdict(list)
        for setting in MethodSpec().settings():
            if setting.key in self._settings:
                sections[setting.section].append((setting.title, self._settings[setting.key]))
        return dict(sections)
