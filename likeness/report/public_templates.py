"""A case's own templates, as a public edition may use them."""

import html
import re

from likeness.errors import IntakeError
from likeness.evidence import layout
from likeness.records.public.scrubber import Scrubber

_MARKUP = re.compile(r"(\{\{.*?\}\}|\{%.*?%\}|<[^<>]*>)", re.DOTALL)


def public_templates(templates: dict[str, str], scrub: Scrubber) -> dict[str, str]:
    """Names are taken out of the wording. Raises `IntakeError` for one in the markup, which could not be cut safely."""

    def wording(source: str) -> str:
        text = html.unescape(source)
        return html.escape(scrub(text), quote=False) if scrub.finds(text) else source

    scrubbed = {}
    for name, source in templates.items():
        pieces = _MARKUP.split(source)
        if name.endswith(".html"):
            pieces[::2] = map(wording, pieces[::2])
        scrubbed[name] = "".join(pieces)
        readings = (scrubbed[name], "".join(pieces[::2]))  # The second has a name that a tag cuts in two.
        if any(scrub.finds(html.unescape(text), single_words=False) for text in readings):
            raise IntakeError(
                f"{layout.TEMPLATES}/{name} names a designated file in its markup, so no public edition was written. "
                "Remove the name, or write it as plain text, which is then withheld."
            )
    return scrubbed
