"""The fields of the record that reach a public edition. A field that is not listed here is withheld.

A withheld field has its default or, failing one, an empty value. A record inside a listed field is treated by its own
row, and a subclass by the row of its nearest listed class, so its own fields are withheld too. The program's
sentences are not listed, since they are written again from what is kept.
"""

from enum import Enum, auto

from likeness.records import audits, characters, evidence, findings, matches, method, resemblance
from likeness.records.basis import Record


class Rule(Enum):
    KEEP = auto()
    """As it is."""
    REFERENCE = auto()
    """Names files, pictures or sources, which may have aliases. In a list, the aliases come last."""
    TEXT = auto()
    """Written by a person. The names of designated files are taken out."""
    LABELLED = auto()
    """The program's label up to its first colon, and a person's text after that."""
    REORDER = auto()
    """A list of records. Those with an alias come last, since their place would give the name away."""
    IF_PICTURED = auto()
    """Kept only where every picture that the record is about may be shown."""
    PICTURED_ITEMS = auto()
    """A list of records, without those about a picture that may not be shown."""
    MASK = auto()
    """Shows only that there was a value."""


KEEP, REFERENCE, TEXT, LABELLED, REORDER, IF_PICTURED, PICTURED_ITEMS, MASK = Rule

Table = dict[type[Record], dict[Rule, str]]

FIELDS: Table = {
    findings.Findings: {
        KEEP: "format caption sets validation defendants characters error_rates method audits expert missing overrides",
        REFERENCE: "withheld",
        REORDER: "inputs duplicates matches map",
        PICTURED_ITEMS: "marks",
    },
    evidence.Caption: {KEEP: "court number judge date paper bates volume_mb", TEXT: "title plaintiff notice"},
    evidence.Expert: {TEXT: "name opinions basis considered qualifications publications testimony compensation"},
    evidence.Input: {
        KEEP: "analysed set locators supporting region date produced_hash reason_code",
        REFERENCE: "path",
        TEXT: "sha256 bates title author registration custodian document exclusion",
    },
    evidence.Mark: {KEEP: "locator", REFERENCE: "path", TEXT: "label", IF_PICTURED: "box"},
    evidence.Provenance: {TEXT: "origin collected_by selection"},
    evidence.SetSummary: {KEEP: "name role works distinct sources grouped_by provenance"},
    evidence.Duplicates: {KEEP: "sets", REFERENCE: "paths"},
    matches.Match: {
        KEEP: "defendant_locator plaintiff_locator corresponds grade strength keypoints mirrored predates",
        REFERENCE: "defendant plaintiff prior_art",
        IF_PICTURED: "transform plaintiff_region defendant_region links",
    },
    resemblance.ClassFigures: {KEEP: "label precision recall f1"},
    resemblance.Misclassified: {KEEP: "locator actual predicted probability", REFERENCE: "path"},
    resemblance.Validation: {
        KEEP: "accuracy commonest_share labels confusion classes left_out",
        REORDER: "misclassified",
    },
    resemblance.SetMetrics: {
        KEEP: "margin margin_interval agreement agreement_interval share distance indistinguishable",
        LABELLED: "rival",
    },
    resemblance.KnownSet: {KEEP: "name kind margin agreement score margins"},
    resemblance.ImageScore: {KEEP: "locator score interval trained_in_score margin resembles", REFERENCE: "path"},
    resemblance.Subset: {KEEP: "score margin resembling indication", REFERENCE: "name paths"},
    resemblance.Variation: {KEEP: "finding margin agreement", LABELLED: "left_out"},
    resemblance.Check: {KEEP: "code tested met passed figures trials"},
    resemblance.SurfaceCue: {KEEP: "name separation share tells_apart shared"},
    resemblance.Explanation: {
        KEEP: "locator random_head_correlation fall_without_salient fall_without_random",
        REFERENCE: "path",
        IF_PICTURED: "saliency feature_maps",
    },
    resemblance.Defendant: {
        KEEP: "name finding reason_code downgraded_from compared_with score interval trained_in_score standing "
        "landmarks clusters cues checks one_by_one_reason_code",
        REORDER: "images sources",
        PICTURED_ITEMS: "explanations",
    },
    resemblance.MapPoint: {KEEP: "locator set x y", REFERENCE: "path"},
    characters.Appearance: {
        KEEP: "locator appears nearest_locator fit needed manner",
        REFERENCE: "path nearest",
        IF_PICTURED: "box",
    },
    characters.ShownFigure: {
        KEEP: "locator",
        REFERENCE: "path",
        IF_PICTURED: "outline part_fits part_boxes parts_found least_like",
    },
    characters.Part: {KEEP: "number in_plaintiff in_sets common_to", PICTURED_ITEMS: "marks"},
    characters.CharacterInSet: {KEEP: "name finding pictures appearances reason_code", PICTURED_ITEMS: "shown"},
    characters.CharacterRates: {
        KEEP: "pictures missed_images missed_changed_images false_images false_for_likest missed_sets false_sets "
        "not_judged"
    },
    characters.CharacterStudy: {
        KEEP: "characters images largest_set backbone weights_sha256 specification_sha256 rates"
    },
    characters.CharacterErrorRates: {KEEP: "study nearest outside_codes"},
    characters.CharacterRecord: {
        KEEP: "sets obstacle_code examined learned_from marked steadiness figure_evidence rival rival_fit parts "
        "error_rates",
        REFERENCE: "files",
        TEXT: "name works",
        REORDER: "images",
        PICTURED_ITEMS: "learned set_aside nearest_in_context",
    },
    method.Rate: {KEEP: "count total interval"},
    method.FindingRates: {
        KEEP: "works context_sets false_findings false_for_nearest independents_told_apart missed wrongly_denied "
        "false_single_images"
    },
    method.MatchRates: {KEEP: "missed false_matches redrawings_found false_redrawings"},
    method.Study: {KEEP: "artists images backbone weights_sha256 specification_sha256 findings matches"},
    method.ErrorRates: {KEEP: "study thresholds_chosen_on_same_data nearest outside_codes"},
    method.Thresholds: {KEEP: "margin agreement share"},
    method.ExtractorRecord: {KEEP: "name backbone", TEXT: "weights_sha256"},
    method.Method: {
        KEEP: "backbone extractors device precision seed thresholds specification_sha256 settings "
        "software release_sha256",
        TEXT: "weights_sha256",
    },
    audits.Output: {KEEP: "seed margin resembles appears", REFERENCE: "path", TEXT: "prompt", IF_PICTURED: "sha256"},
    audits.Probe: {KEEP: "kind lora outputs standing indication", LABELLED: "name"},
    audits.AuditedModel: {KEEP: "name sha256 files size scheduler prediction steps guidance"},
    audits.Audit: {
        KEEP: "finding reason_code set_reason_code character_reason_code caution_codes kind model probes checks "
        "pictured",
        REFERENCE: "name",
        TEXT: "concept character",
        LABELLED: "compared_with decisive_probe",
        REORDER: "matches",
    },
}

DESIGNATED_FIELDS: Table = {
    evidence.Input: {KEEP: "analysed set locators supporting", REFERENCE: "path", MASK: "sha256 reason"},
    audits.AuditedModel: {KEEP: "size scheduler prediction steps guidance", REFERENCE: "sha256", MASK: "name"},
}
"""The rows for a file or a model that is itself designated."""


def rules_of(kind: type[Record], *, designated: bool) -> dict[str, Rule]:
    """The rule for each of the class's fields that is not withheld."""
    table = DESIGNATED_FIELDS if designated else FIELDS
    row = next((table[base] for base in kind.__mro__ if base in table), {})
    return {name: rule for rule, names in row.items() for name in names.split()}
