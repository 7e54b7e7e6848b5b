"""The published studies, and how far they speak for a given case."""

from pathlib import Path

from likeness.method.spec import MethodSpec
from likeness.records.characters import CharacterErrorRates, CharacterRecord, CharacterStudy
from likeness.records.codes import CharacterDeparture, Departure, Role
from likeness.records.evidence import SetSummary
from likeness.records.method import ErrorRates, Method, Study
from likeness.records.resemblance import Defendant


def published_study() -> Study:
    """The output of `likeness study` on the painters, as docs/error-rates.md describes."""
    return Study.model_validate_json(Path(__file__).with_name("study.json").read_bytes())


def error_rates(
    sets: list[SetSummary], defendants: list[Defendant], method: Method, *, regions: bool
) -> ErrorRates | None:
    """None if the study was run under another specification, whose rates say nothing of this one."""
    study = published_study()
    if study.specification_sha256 != method.specification_sha256:
        return None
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
    departures = {
        Departure.OTHER_WEIGHTS: method.weights_sha256 != study.weights_sha256,
        Departure.SMALL_SET: judged and smallest < min(sizes),
        Departure.LARGE_SETS: judged and smallest > 2 * max(sizes),
        Departure.MANY_COMPARISON_SETS: context_sets > max(counts),
        Departure.NEAR_DUPLICATES: any(works.distinct < 0.8 * works.works for works in involved),
        Departure.FEW_SOURCES: any(works.sources < min(*sizes, works.distinct) for works in involved),
        Departure.REGIONS: regions,
    }
    return ErrorRates(
        study=study,
        thresholds_chosen_on_same_data=True,
        nearest=next(row for row in study.findings if (row.works, row.context_sets) == (size, count)),
        outside_codes=[code for code, holds in departures.items() if holds],
    )


def published_character_study() -> CharacterStudy:
    """The output of `likeness study --characters`, as docs/error-rates.md describes."""
    return CharacterStudy.model_validate_json(Path(__file__).with_name("characters.json").read_bytes())


def with_character_rates(
    character: CharacterRecord, spec: MethodSpec, method: Method, *, regions: bool
) -> CharacterRecord:
    """Unchanged if the study was run under another specification."""
    study = published_character_study()
    if study.specification_sha256 != spec.character_sha256:
        return character
    weights = next(one.weights_sha256 for one in method.extractors if one.name == "character")
    policy, images = spec.character.policy, character.images
    departures = {
        CharacterDeparture.OTHER_WEIGHTS: weights != study.weights_sha256,
        CharacterDeparture.LARGE_SET: any(one.pictures > 2 * study.largest_set for one in character.sets),
        CharacterDeparture.MANY_PICTURES: character.learned_from > 2 * max(row.pictures for row in study.rates),
        CharacterDeparture.FILMS: any(one.locator for one in (*character.learned, *images)),
        CharacterDeparture.OTHER_MANNER: any(one.manner is not None and one.manner < 0.5 for one in images),
        CharacterDeparture.CONTEXT_RAISES: (character.rival_fit or 0) + policy.context_lead > policy.min_fit,
        CharacterDeparture.MARKED: regions or character.marked > 0,
    }
    fewer = [row for row in study.rates if row.pictures <= character.learned_from] or study.rates[:1]
    codes = [code.value for code, holds in departures.items() if holds]
    rates = CharacterErrorRates(study=study, nearest=fewer[-1], outside_codes=codes)
    return character.model_copy(update={"error_rates": rates})
