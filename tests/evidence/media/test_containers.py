"""A file that holds others is shown whole, or is listed as not analysed."""

import io
import tarfile
import zipfile

import pikepdf
import pytest
from making import encoded, film, painting, write
from media import mean_error
from pikepdf import Dictionary, Name

import likeness
from likeness.evidence.media.errors import NotAnalysedError
from likeness.evidence.media.pictures import pictures_in
from likeness.method.media import MediaSpec

PICTURE = painting(1, 64)
PDF = encoded(PICTURE, "PDF", quality=95)
SMALL = MediaSpec(page_side=64)


def pdf(change):
    with pikepdf.new() as document:
        change(document, document.add_blank_page(page_size=(64, 64)))
        document.save(saved := io.BytesIO())
    return saved.getvalue()


def portfolio(document, page):
    attachment(document, page)
    document.Root.Collection = Dictionary()


def attachment(document, page):
    document.attachments["poster.pdf"] = PDF


def pinned_file(document, page):
    specification = pikepdf.AttachedFileSpec(document, PDF).obj
    page.Annots = [Dictionary(Subtype=Name.FileAttachment, Rect=[0, 0, 9, 9], FS=specification)]


def xfa(document, page):
    document.Root.AcroForm = Dictionary(Fields=[], XFA=document.make_stream(b"<xdp/>"))


def dynamic_xfa(document, page):
    xfa(document, page)
    document.Root.NeedsRendering = True


def illustrator(words, drawing=b""):
    def change(document, page):
        page.PieceInfo = Dictionary(Illustrator=Dictionary())
        page.Resources = Dictionary(Font=Dictionary(F=Dictionary(Subtype=Name.Type1, BaseFont=Name.Helvetica)))
        page.Contents = document.make_stream(b"BT /F 2 Tf 0 30 Td (%s) Tj ET %s" % (words, drawing))

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (portfolio, "portfolio"),
        (attachment, "files attached"),
        (pinned_file, "files attached"),
        (xfa, "XFA"),
        (dynamic_xfa, "XFA"),
        (illustrator(b"This Adobe Illustrator File was saved without PDF Content."), "Illustrator"),
        (illustrator(b"Diese Illustrator-Datei wurde ohne PDF-Inhalt gespeichert."), "Illustrator"),
    ],
)
def test_a_set_left_empty_by_such_a_pdf_is_refused_with_its_name_and_cause(tmp_path, change, cause):
    with pytest.raises(likeness.IntakeError) as raised:
        likeness.check_case(write(tmp_path, {"plaintiff/a.png": PICTURE, "defendant/x/b.pdf": pdf(change)}))
    for problem in raised.value.problems:
        assert "Not analysed: defendant/x/b.pdf." in problem
        assert cause in problem


def test_an_illustrator_file_with_artwork_is_analysed():
    data = pdf(illustrator(b"Illustrator and PDF", b"0 0 32 64 re f"))
    assert dict(pictures_in(data, spec=SMALL))["page 1"].pixels[5, [5, 60], 0].tolist() == [0, 255]


@pytest.mark.parametrize("kind", ["field", "field of a static XFA form", "field with no form", "stamp"])
def test_a_picture_in_a_form_field_or_an_annotation_is_drawn(kind, caplog):
    def change(document, page):
        look = Dictionary(N=document.copy_foreign(source.pages[0].as_form_xobject()))
        note = document.make_indirect(Dictionary(Subtype=Name.Stamp, Rect=[0, 0, 64, 64], F=4, AP=look))
        page.Annots = [note]
        if kind != "stamp":
            note.Subtype, note.FT, note.Ff, note.T = Name.Widget, Name.Btn, 65536, "artwork"
            document.Root.AcroForm = Dictionary(Fields=[note])
        if "XFA" in kind:
            document.Root.AcroForm.XFA = document.make_stream(b"<xdp/>")

    with pikepdf.open(io.BytesIO(PDF)) as source:
        data = pdf(change).replace(b"/AcroForm", b"/LostForm" if "no form" in kind else b"/AcroForm")
    assert mean_error(dict(pictures_in(data, spec=SMALL))["page 1"].pixels, PICTURE) < 6
    assert not caplog.records


@pytest.mark.parametrize("member", [PDF, film([PICTURE], "mpegts")], ids=["pdf", "film"])
def test_an_archive_is_not_taken_for_its_first_member(member):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("first", member)
    with tarfile.open(fileobj=(taped := io.BytesIO()), mode="w") as tape:
        entry = tarfile.TarInfo("first")
        entry.size = len(member)
        tape.addfile(entry, io.BytesIO(member))
    for data in (zipped, taped):
        with pytest.raises(NotAnalysedError, match="archive"):
            dict(pictures_in(data.getvalue()))


@pytest.mark.parametrize("start", ["BMW", "GIF89a", "%PDF-1.4", "See %PDF-1.4", "FLV", "OggS", "RIFF....WEBPVP8 "])
def test_text_that_begins_like_a_picture_is_passed_over(tmp_path, start):
    notes = f"{start} licensed the poster in 2019, under the agreement that is attached. " * 20
    case = likeness.check_case(write(tmp_path, {"plaintiff/a": PICTURE, "defendant/b": PICTURE, "defendant/c": notes}))
    assert {item.path for item in case.inputs if not item.analysed} == {"defendant/c"}
