"""The codes that records hold. `report/wording/` has the sentence for each."""

from enum import StrEnum


class Role(StrEnum):
    PLAINTIFF = "plaintiff"
    DEFENDANT = "defendant"
    CONTEXT = "context"


class NotAnalysed(StrEnum):
    """Each reason why a file is hashed and not analysed."""

    EXCLUDED = "excluded"
    OUTSIDE_THE_SETS = "outside_the_sets"
    OUTSIDE_THE_ARTISTS = "outside_the_artists"
    PRODUCTION = "production"
    AUDITED_MODEL = "audited_model"
    SETTINGS = "settings"
    EXHIBIT_LIST = "exhibit_list"
    MARKS = "marks"
    EXPERT_TEXT = "expert_text"
    TEMPLATE = "template"
    NOT_A_PICTURE = "not_a_picture"
    TOO_LARGE = "too_large"
    ARCHIVE = "archive"
    PDF_WITH_FILES = "pdf_with_files"
    XFA_FORM = "xfa_form"
    ILLUSTRATOR_PLACEHOLDER = "illustrator_placeholder"
    CR3_RAW = "cr3_raw"
    UNCALIBRATED_RAW = "uncalibrated_raw"
    AVIF_COLLECTION = "avif_collection"


class Grade(StrEnum):
    """How closely one picture follows another."""

    CORRESPONDENCE = "correspondence"
    CHARACTER_PART = "character_part"
    """The detail agrees, but only within a piece of a character that is otherwise in another pose."""
    POSSIBLE_REDRAWING = "possible_redrawing"


class Finding(StrEnum):
    """What is said of an accused set's manner."""

    RESEMBLES = "resembles"
    DOES_NOT_RESEMBLE = "does_not_resemble"
    INCONCLUSIVE = "inconclusive"


class Reason(StrEnum):
    """Each ground for the finding on a set."""

    INDISTINGUISHABLE = "indistinguishable"
    NEARER_AND_TYPICAL = "nearer_and_typical"
    CLOSES_THE_GAP = "closes_the_gap"
    NOT_TYPICAL = "not_typical"
    NOT_NEARER = "not_nearer"
    BORDERLINE = "borderline"
    UNEVEN = "uneven"
    ANOTHER_KIND = "another_kind"
    CONTEXT_TOO_DISTANT = "context_too_distant"
    CONTEXT_TOO_CLOSE = "context_too_close"
    TOO_FEW_ACCUSED = "too_few_accused"
    TOO_FEW_PLAINTIFF = "too_few_plaintiff"
    NO_COMPARISON = "no_comparison"
    ONE_COMPARISON = "one_comparison"
    FAILED_CHECK = "failed_check"

    @property
    def finding(self) -> Finding:
        if self in (Reason.INDISTINGUISHABLE, Reason.NEARER_AND_TYPICAL, Reason.CLOSES_THE_GAP):
            return Finding.RESEMBLES
        if self in (Reason.NOT_TYPICAL, Reason.NOT_NEARER):
            return Finding.DOES_NOT_RESEMBLE
        return Finding.INCONCLUSIVE


class CheckCode(StrEnum):
    """Each check on a finding, in the order in which they are listed."""

    COMPARISON_SET_LEFT_OUT = "comparison_set_left_out"
    REFERENCE_WORKS_LEFT_OUT = "reference_works_left_out"
    SURFACE_REMOVED = "surface_removed"
    SUBSETS = "subsets"
    SURFACE_CUES = "surface_cues"
    UNRELATED_PICTURES = "unrelated_pictures"
    INDEPENDENT_WORKS = "independent_works"
    HEAT_MAPS_RANDOM_HEAD = "heat_maps_random_head"
    HEAT_MAPS_REGION_BLURRED = "heat_maps_region_blurred"
    AUTOENCODER_COLOURS = "autoencoder_colours"


class Departure(StrEnum):
    """Each way in which a case can lie outside the study of error rates."""

    OTHER_WEIGHTS = "other_weights"
    SMALL_SET = "small_set"
    LARGE_SETS = "large_sets"
    MANY_COMPARISON_SETS = "many_comparison_sets"
    NEAR_DUPLICATES = "near_duplicates"
    FEW_SOURCES = "few_sources"
    REGIONS = "regions"


class CharacterFinding(StrEnum):
    """What is said of a character in an accused set."""

    APPEARS = "appears"
    NOT_FOUND = "not_found"
    INCONCLUSIVE = "inconclusive"


class CharacterReason(StrEnum):
    """Each ground for that finding. The last three hold for every set, and then no picture is judged."""

    CLEAR_APPEARANCE = "clear_appearance"
    MANY_APPEARANCES = "many_appearances"
    NO_APPEARANCE = "no_appearance"
    WITHIN_CHANCE = "within_chance"
    TOO_FEW_PICTURES = "too_few_pictures"
    NO_STEADY_FIGURE = "no_steady_figure"
    CONTEXT_FITS = "context_fits"

    @property
    def finding(self) -> CharacterFinding:
        if self in (CharacterReason.CLEAR_APPEARANCE, CharacterReason.MANY_APPEARANCES):
            return CharacterFinding.APPEARS
        return CharacterFinding.NOT_FOUND if self == CharacterReason.NO_APPEARANCE else CharacterFinding.INCONCLUSIVE


class CharacterDeparture(StrEnum):
    """Each way in which a case can lie outside the study of characters."""

    OTHER_WEIGHTS = "other_weights"
    LARGE_SET = "large_set"
    MANY_PICTURES = "many_pictures"
    FILMS = "films"
    OTHER_MANNER = "other_manner"
    CONTEXT_RAISES = "context_raises"
    MARKED = "marked"


class AuditFinding(StrEnum):
    REPRODUCES = "reproduces"
    NOT_OBSERVED = "not_observed"
    INCONCLUSIVE = "inconclusive"


class AuditReason(StrEnum):
    """Each ground for an audit's finding."""

    ON_REQUEST = "on_request"
    COPIES_A_WORK = "copies_a_work"
    DRAWS_THE_CHARACTER = "draws_the_character"
    NO_CHARACTER_SEEN = "no_character_seen"
    CHARACTER_UNASKED = "character_unasked"
    CHARACTER_WITHIN_CHANCE = "character_within_chance"
    CHARACTER_NOT_JUDGED = "character_not_judged"
    NOT_SEEN = "not_seen"
    NO_COPY_SEEN = "no_copy_seen"
    UNASKED = "unasked"
    LORA_UNASKED = "lora_unasked"
    CONTROLS_AS_NEAR = "controls_as_near"
    ELSEWHERE = "elsewhere"
    SOME_COPIES = "some_copies"
    COPIES_PRIOR_ART = "copies_prior_art"
    NO_COMPARISON = "no_comparison"
    TOO_FEW_PLAINTIFF = "too_few_plaintiff"
    UNDECIDED = "undecided"

    @property
    def finding(self) -> AuditFinding:
        if self in (AuditReason.ON_REQUEST, AuditReason.COPIES_A_WORK, AuditReason.DRAWS_THE_CHARACTER):
            return AuditFinding.REPRODUCES
        if self in (AuditReason.NOT_SEEN, AuditReason.NO_COPY_SEEN, AuditReason.NO_CHARACTER_SEEN):
            return AuditFinding.NOT_OBSERVED
        return AuditFinding.INCONCLUSIVE


class Caution(StrEnum):
    """Each qualification of a finding that a model reproduces the concept."""

    NOT_BY_NAME = "not_by_name"
    BASE_MODEL_TOO = "base_model_too"
    BASE_MODEL_UNDECIDED = "base_model_undecided"
    NOT_BASE_MODEL = "not_base_model"
    RESTS_ON_SURFACE = "rests_on_surface"
