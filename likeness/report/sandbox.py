"""Runs the templates. A case folder may come from the other side, so its own may only read the record."""

from collections.abc import Sized
from typing import Any

from jinja2 import ChoiceLoader, DictLoader, Environment, FileSystemLoader, StrictUndefined, TemplateSyntaxError
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from likeness._support import software
from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.report import phrases
from likeness.report.certification import copied_files
from likeness.report.fonts import printable
from likeness.report.study_tables import character_rows
from likeness.report.wording.matches import grade_name

MOST_CHARACTERS = 200_000_000
_MOST_REPEATED = 100_000
_PLAIN_METHODS = {"items", "keys", "values", "get", "split", "splitlines", "startswith", "endswith", "lower", "upper"}


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, overrides: dict[str, str]) -> None:
        super().__init__(
            loader=ChoiceLoader([DictLoader(overrides), FileSystemLoader(software.templates())]),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=lambda value: (
                printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
            ),
        )
        self.globals = {}
        self.filters |= phrases.FILTERS | {"cite": str, "measure": str, "share": str}
        self.filters |= {"copied_files": copied_files, "grade_name": grade_name, "character_rows": character_rows}
        del self.filters["random"]
        self._overrides = overrides

    def is_safe_callable(self, obj: Any) -> bool:
        """Jinja would allow any public method, and a record has some that open files."""
        owner = getattr(obj, "__self__", None)
        return isinstance(obj, Macro) or (isinstance(owner, dict | str) and obj.__name__ in _PLAIN_METHODS)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(side) if isinstance(side, Sized) else abs(side) for side in (left, right)]
        if operator == "**" or sizes[0] * sizes[1] > _MOST_REPEATED:
            raise SecurityError("the result would be too large")
        return left * right

    def check(self) -> None:
        """Finds a mistake of syntax before the analysis, and not after it."""
        for name in self._overrides:
            try:
                if name.endswith(".html"):
                    self.parse(self._overrides[name])
            except TemplateSyntaxError as error:
                raise IntakeError(
                    f"{layout.TEMPLATES}/{name}, line {error.lineno}: {error.message}. Correct it."
                ) from error
            except RecursionError as error:
                raise IntakeError(f"{layout.TEMPLATES}/{name} nests its tags too deep. Correct it.") from error

    def render(self, template: str, **values: object) -> str:
        pieces, length = [], 0
        try:
            for piece in self.get_template(template).generate(values):
                pieces.append(piece)
                if (length := length + len(piece)) > MOST_CHARACTERS:
                    raise SecurityError("the report would be too long")
        except Exception as error:  # A template can raise anything at all.
            if not self._overrides:
                raise
            names = ", ".join(f"{layout.TEMPLATES}/{name}" for name in self._overrides)
            raise IntakeError(f"The case's own templates failed: {error}. Correct or remove {names}.") from error
        return "".join(pieces)


def render_page(name: str, **values: object) -> str:
    """A page for a browser, whose fonts can show any character."""
    environment = Environment(loader=FileSystemLoader(software.templates()), autoescape=True, undefined=StrictUndefined)
    return environment.get_template(name).render(values)
