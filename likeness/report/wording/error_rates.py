"""The sentences that say how far the published study speaks for a case."""

from likeness.records.codes import Departure
from likeness.records.method import ErrorRates

_DATA = "reproductions of paintings and prints by {artists} artists, from WikiArt, at 224 pixels"
DEPARTURES = {
    Departure.OTHER_WEIGHTS: "It uses other weights than those that were studied.",
    Departure.SMALL_SET: "A set has fewer than {fewest_works} distinct works.",
    Departure.LARGE_SETS: "Every set has more than {twice_most_works} distinct works.",
    Departure.MANY_COMPARISON_SETS: "It has more than {most_sets} comparison sets.",
    Departure.NEAR_DUPLICATES: "Its works include film frames or other near-duplicates.",
    Departure.FEW_SOURCES: "Its works are grouped into few sources.",
    Departure.REGIONS: "Regions limit the analysis to parts of images.",
}


def worded_error_rates(rates: ErrorRates) -> ErrorRates:
    rows = rates.study.findings
    studied = {
        "fewest_works": min(row.works for row in rows),
        "twice_most_works": 2 * max(row.works for row in rows),
        "most_sets": max(row.context_sets for row in rows),
    }
    outside = [DEPARTURES[Departure(code)].format_map(studied) for code in rates.outside_codes]
    return rates.model_copy(update={"data": _DATA.format(artists=rates.study.artists), "outside": outside})
