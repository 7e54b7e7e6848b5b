"""What a user is told of a file that was hashed and not analysed, in a message or in a record."""

from likeness.records.codes import NotAnalysed

_SENTENCES = {
    NotAnalysed.EXCLUDED: "Excluded in case.toml: {note}",
    NotAnalysed.OUTSIDE_THE_SETS: "Not in plaintiff/, defendant/ or context/.",
    NotAnalysed.OUTSIDE_THE_ARTISTS: "Not in an artist's subfolder.",
    NotAnalysed.PRODUCTION: "Part of a production, and another form of a document or a load file.",
    NotAnalysed.AUDITED_MODEL: "Part of a model that is audited.",
    NotAnalysed.SETTINGS: "The case's settings.",
    NotAnalysed.EXHIBIT_LIST: "An exhibit list.",
    NotAnalysed.MARKS: "The marks.",
    NotAnalysed.EXPERT_TEXT: "The expert's text.",
    NotAnalysed.TEMPLATE: "A template for this case.",
    NotAnalysed.NOT_A_PICTURE: "Not an image, a PDF or a film in a format that is read.",
    NotAnalysed.TOO_LARGE: "Larger than 2 GiB, and not named as an image, a PDF or a film.",
    NotAnalysed.ARCHIVE: "An archive or an office document. Save the pictures that it holds into the case.",
    NotAnalysed.PDF_WITH_FILES: "A PDF portfolio, or a PDF with files attached, whose pages do not show all that it "
    "holds. Save the attached files, and a copy of the pages without them, into the case.",
    NotAnalysed.XFA_FORM: "An XFA form, whose pages are only a placeholder. Print it to PDF from Adobe Reader.",
    NotAnalysed.ILLUSTRATOR_PLACEHOLDER: "An Illustrator file saved without PDF content, which shows only a "
    "placeholder page. Export the artwork as PDF or PNG.",
    NotAnalysed.CR3_RAW: "A Canon CR3 raw file. Export it as TIFF or DNG.",
    NotAnalysed.UNCALIBRATED_RAW: "A camera raw file with no known colour calibration, so its tones and colours cannot "
    "be shown truly. Export it as TIFF or PNG.",
    NotAnalysed.AVIF_COLLECTION: "An AVIF file that holds several pictures. Supply each as a file of its own.",
}


def describe(code: NotAnalysed, note: str | None = None) -> str:
    """The cause and any remedy. `note` is the user's own reason for an exclusion."""
    return _SENTENCES[code].format(note=note)
