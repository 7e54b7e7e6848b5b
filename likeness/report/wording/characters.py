"""The sentences for the finding on a character, and for how far the study of characters speaks for a case."""

from likeness.records.characters import CharacterErrorRates, CharacterRecord
from likeness.records.codes import CharacterDeparture, CharacterReason
from likeness.report.wording.settings import StatedSettings

CHARACTER_REASONS = {
    CharacterReason.CLEAR_APPEARANCE: "The character's traits are clearly present, in more of these pictures than "
    "chance would explain.",
    CharacterReason.MANY_APPEARANCES: "The character's traits are present in more of these pictures than a merely "
    "similar character would explain.",
    CharacterReason.NO_APPEARANCE: "No figure in these pictures has enough of the character's traits.",
    CharacterReason.WITHIN_CHANCE: "The character's traits were found in so few of these pictures that chance, or a "
    "merely similar character, could explain it. Those pictures should be looked at.",
    CharacterReason.TOO_FEW_PICTURES: "The plaintiff has fewer than <character.learning.min_pictures> distinct "
    "pictures of the character, which is too few to learn it from. Add pictures of it in other poses.",
    CharacterReason.NO_STEADY_FIGURE: "No one figure recurs steadily in the plaintiff's pictures. Name a folder that "
    "shows only this character, as `works` in case.toml, or mark the character with `likeness case mark`.",
    CharacterReason.CONTEXT_FITS: "Figures in one of the context sets fit the character nearly as well as its own "
    "pictures do, so the one cannot be told from the other. Check whether it shows the character itself.",
}
DEPARTURES = {
    CharacterDeparture.OTHER_WEIGHTS: "It uses other weights than those that were studied.",
    CharacterDeparture.LARGE_SET: "An accused set has more than {twice_largest} pictures.",
    CharacterDeparture.MANY_PICTURES: "The character was learned from more than {twice_most} pictures.",
    CharacterDeparture.FILMS: "Its pictures include frames of films or pages of documents.",
    CharacterDeparture.OTHER_MANNER: "Some accused pictures are in another manner than the plaintiff's, and the "
    "character is missed more often in such pictures.",
    CharacterDeparture.CONTEXT_RAISES: "Its context raises the fit that is needed, so that more may be missed.",
    CharacterDeparture.MARKED: "Marks or regions say which figure is meant.",
}


def worded_character(character: CharacterRecord, stated: StatedSettings) -> CharacterRecord:
    def reason(code: str) -> str:
        return stated.fill(CHARACTER_REASONS[CharacterReason(code)])

    sets = [one.model_copy(update={"reason": reason(one.reason_code)}) for one in character.sets]
    obstacle = character.obstacle_code and reason(character.obstacle_code)
    rates = character.error_rates and _worded_rates(character.error_rates)
    return character.model_copy(update={"sets": sets, "obstacle": obstacle, "error_rates": rates})


def _worded_rates(rates: CharacterErrorRates) -> CharacterErrorRates:
    studied = {
        "twice_largest": 2 * rates.study.largest_set,
        "twice_most": 2 * max(row.pictures for row in rates.study.rates),
    }
    outside = [DEPARTURES[CharacterDeparture(code)].format_map(studied) for code in rates.outside_codes]
    return rates.model_copy(update={"outside": outside})
