"""What each column of an exhibit list or a load file holds, judged by its heading or stated by the user."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Meaning = Literal[
    "path",
    "native",
    "bates",
    "title",
    "author",
    "date",
    "registration",
    "custodian",
    "region",
    "hash",
    "designation",
    "public",
    "notes",
    "ignore",
]
"""What a user can say of a column. In `public`, all but a yes designates. In `notes`, only a bare legend does."""

# Where a table has several of a field's headings, the earlier one here is preferred.
_HEADINGS = {
    "path": "path file filename filepath",
    "native": "nativepath nativelink nativefile nativefilepath nativefilelink nativelocation native doclink",
    "bates": "begbates batesbeg begdoc prodbeg prodbegbates begprod beginbates batesbegin batesstart startbates begno "
    "begbatesno beginningbates beginbatesnumber productionbeginbates productionbegbates bates batesnumber batesno "
    "controlnumber docid",
    "title": "title worktitle titleofwork doctitle filename",
    "author": "author artist creator",
    "date": "docdate date datecreated createdate createddate creationdate dateofcreation created year",
    "registration": "registration registrationnumber registrationno regno copyrightregistration",
    "custodian": "custodian custodians allcustodians",
    "region": "region regions",
    "hash": "sha256 sha256hash sha1 sha1hash md5 md5hash hashmd5 md5sum hash hashvalue",
    "document": "firstbatesofdocument",
    "produced_hash": "producedhash",
}
_SPELLINGS = {field: spellings.split() for field, spellings in _HEADINGS.items()}


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    meaning: str | None
    stated: bool
    """Whether the user gave the meaning."""

    @property
    def name(self) -> str:
        return self.heading or f"column {self.index + 1}"


def heading_key(heading: str) -> str:
    """A heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold()) or heading


def stated_meanings(given: Mapping[str, str]) -> dict[str, str]:
    return {heading_key(heading): meaning for heading, meaning in given.items()}


def read_headings(headings: Sequence[str], fields: Sequence[str], stated: Mapping[str, str]) -> list[Column]:
    """A heading that suits two of `fields` takes the earlier. `stated` comes from `stated_meanings`."""
    meanings = [stated.get(heading_key(heading or f"column {at}")) for at, heading in enumerate(headings, start=1)]
    open_fields = [field for field in fields if field not in meanings]
    columns = []
    for index, (heading, given) in enumerate(zip(headings, meanings, strict=True)):
        spelling = _spelling(heading)
        known = next((field for field in open_fields if spelling in _SPELLINGS[field]), None)
        columns.append(Column(index, heading, given or known, given is not None))
    return columns


def columns_for(field: str, columns: Collection[Column]) -> list[Column]:
    """The columns that hold a field, the preferred one first."""
    order = {spelling: at for at, spelling in enumerate(_SPELLINGS[field])}
    return sorted((c for c in columns if c.meaning == field), key=lambda c: order.get(_spelling(c.heading), -1))


def _spelling(heading: str) -> str:
    """Without any hint in brackets, as in `Date (MM/DD/YYYY)`."""
    return heading_key(re.sub(r"\([^()]*\)", "", heading))
