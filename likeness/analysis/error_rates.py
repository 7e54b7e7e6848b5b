"""The published study, and how far it speaks for a given case."""

from pathlib import Path

from likeness.findings.basis import Role
from likeness.findings.evidence import EvidenceSet
from likeness.findings.method import ErrorRates, Study
from likeness.findings.resemblance import Defendant

DATA = "reproductions of paintings and prints by 15 artists, from WikiArt, at 224 pixels"


def published_study() -> Study:
    """The output of `likeness study` on those images, as docs/error-rates.md describes."""
    return Study.model_validate_json(Path(__file__).with_name("study.json").read_bytes())


def error_rates(
    sets: list[EvidenceSet], defendants: list[Defendant], weights_sha256: str, *, regions: bool
) -> ErrorRates:
    study = published_study()
    compared = {name for defendant in defendants for name in defendant.compared_with}
    judged = {defendant.name for defendant in defendants if defendant.standing}
    involved = [works for works in sets if works.role == Role.PLAINTIFF or works.name in compared | judged]
    smallest = min(works.distinct for works in involved)
    context_sets = sum(works.role == Role.CONTEXT for works in involved)
    sizes, counts = {row.works for row in study.findings}, {row.context_sets for row in study.findings}
    # Each is rounded down, toward the trials with less to go on.
    decisive = min((works.distinct for works in involved if works.distinct >= min(sizes)), default=min(sizes))
    size = max(size for size in sizes if size <= decisive)
    count = max((count for count in counts if count <= context_sets), default=min(counts))
    conditions = {
        "It uses other weights than those that were studied.": weights_sha256 != study.weights_sha256,
        f"A set has fewer than {min(sizes)} distinct works.": judged and smallest < min(sizes),
        f"Every set has more than {2 * max(sizes)} distinct works.": judged and smallest > 2 * max(sizes),
        f"It has more than {max(counts)} comparison sets.": context_sets > max(counts),
        "Its works include film frames or other near-duplicates.": any(w.distinct < 0.8 * w.works for w in involved),
        "Its works are grouped into few sources.": any(w.sources < min(min(sizes), w.distinct) for w in involved),
        "Regions limit the analysis to parts of images.": regions,
    }
    return ErrorRates(
        study=study,
        data=DATA,
        thresholds_chosen_on_same_data=True,
        nearest=next(row for row in study.findings if (row.works, row.context_sets) == (size, count)),
        outside=[sentence for sentence, holds in conditions.items() if holds],
    )
