"""The reason beside each file that was not analysed."""

from likeness.evidence.not_analysed import describe
from likeness.records.codes import NotAnalysed
from likeness.records.evidence import Input


def worded_input(item: Input) -> Input:
    """Adds the reason for its code. A designated file in a public edition has no code, and is left as it is."""
    if item.reason_code is None:
        return item
    return item.model_copy(update={"reason": describe(NotAnalysed(item.reason_code), item.exclusion)})
