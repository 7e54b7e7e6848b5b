"""The public edition gives away nothing of a designated file, as text, as pixels or by its order."""

import hashlib
import re
import time
import unicodedata

import numpy as np
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import encoded, pages, painting, write
from PIL import Image, ImageDraw, ImageOps

import likeness
from likeness.matching import designated_copies
from likeness.records.basis import Record
from likeness.records.codes import Grade
from likeness.records.evidence import Expert, Input
from likeness.records.public.edition import public_edition
from likeness.records.public.fields import DESIGNATED_FIELDS, FIELDS, rules_of
from likeness.records.public.scrubber import Scrubber, parse_bates
from likeness.report import outputs
from likeness.report.public_templates import public_templates
from likeness.report.wording import worded


def designating(findings, paths, **known):
    changes = {"designation": "AEO", **known}
    return findings.model_copy(
        update={"inputs": [item.model_copy(update=changes) if item.path in paths else item for item in findings.inputs]}
    )


def with_files(findings, *files):
    """Each is the fields of a further file, which is designated unless they say otherwise."""
    usual = {"analysed": False, "designation": "AEO"}
    added = [Input(**usual | file, sha256=hashlib.sha256(file["path"].encode()).hexdigest()) for file in files]
    return findings.model_copy(update={"inputs": [*findings.inputs, *added]})


def published(findings, text):
    return edition_of(findings.model_copy(update={"expert": Expert(opinions=text)})).expert.opinions


def edition_of(findings, copies=()):
    return worded(public_edition(findings, copies))


def test_with_nothing_designated_the_whole_record_is_kept(findings, audited):
    for record in (findings, likeness.read_findings(audited / "report" / "findings.json")):
        left_out = {"withheld": True, "method": {"features_sha256"}, "audits": {"__all__": {"plugin", "extraction"}}}
        assert edition_of(record).model_dump(exclude=left_out) == record.model_dump(exclude=left_out)


def test_the_table_names_only_real_fields():
    for table in (FIELDS, DESIGNATED_FIELDS):
        for kind in table:
            assert rules_of(kind, designated=table is DESIGNATED_FIELDS).keys() <= kind.model_fields.keys()


def test_a_field_that_is_added_later_is_withheld(findings):
    class Note(Record, frozen=True):
        words: str

    class Later(Input, frozen=True):
        prompt: str | None = None
        camera: str
        tags: list[str]
        note: Note

    later = Later(
        **findings.inputs[-1].model_dump(), prompt="secret", camera="secret", tags=["secret"], note=Note(words="secret")
    )
    kept = edition_of(findings.model_copy(update={"inputs": [*findings.inputs[:-1], later]})).inputs[-1]
    assert (kept.path, kept.prompt, kept.tags) == (later.path, None, [])
    assert "secret" not in repr(kept)


def test_neither_the_place_nor_the_number_of_an_alias_follows_its_name(findings):
    paths = [f"defendant/thistle/{number:02}.png" for number in range(3, 13)]
    edition = edition_of(designating(findings, paths))
    assert edition == edition_of(designating(findings, paths))
    before, after = (next(d for d in record.defendants if d.name == "thistle") for record in (findings, edition))
    lists = [edition.inputs, edition.map, after.images]
    for names in [edition.withheld, *([one.path for one in items] for items in lists)]:
        assert names[-10:] == [f"withheld-{number:04}" for number in range(1, 11)]
    aliased = ["withheld-" in match.defendant + match.plaintiff for match in edition.matches]
    assert aliased == sorted(aliased)
    by_name = [image.margin for image in before.images if image.path in paths]
    by_alias = [image.margin for image in after.images[-10:]]
    assert by_alias != by_name
    assert sorted(by_alias) == sorted(by_name)


def test_a_redrawing_and_a_match_that_a_designated_context_work_explains_are_not_pictured(findings):
    first = findings.matches[0]
    for change, path in [
        ({"corresponds": False, "grade": Grade.POSSIBLE_REDRAWING}, first.plaintiff),
        ({"prior_art": "context/owl/01.png"}, "context/owl/01.png"),
    ]:
        record = findings.model_copy(update={"matches": [first.model_copy(update=change)]})
        edition = edition_of(designating(record, [path]))
        assert first.defendant in edition.withheld
        assert edition.matches[0].transform == []
        assert path not in edition.model_dump_json()


def test_other_files_do_not_name_a_designated_one(findings):
    edition = edition_of(
        with_files(
            findings,
            {"path": "productions/one/falcon/orchard.tif", "bates": "ACME-000101", "custodian": "Quill"},
            {"path": "productions/one/text/ACME_000101.txt", "designation": None},
            {
                "path": "notes.txt",
                "designation": None,
                "document": "ACME-101",
                "reason_code": "excluded",
                "exclusion": "see falcon.",
            },
        )
    )
    assert not re.search("(?i)acme|falcon|orchard|quill", edition.model_dump_json())
    assert {item.sha256 for item in edition.inputs if item.supporting} == {"[withheld]"}


@pytest.fixture(scope="module")
def named(findings):
    return with_files(
        findings,
        {"path": "a/n0.jpg", "bates": "ACME-000101", "title": "Café Étoile", "registration": "VA 2-345-678"},
        {"path": "a/n1.jpg", "title": "Night Orchard"},
        {"path": "a/n2.jpg", "title": "moonlit_harbor_v3.psd"},
        {"path": "a/n3.jpg", "title": "月の港"},
        {"path": "a/BETA0000207.pdf"},
        {"path": "a/moonrise.png"},
        {"path": "a/image.png"},
        {"path": "a/model.safetensors"},
        {"path": "a/apart.png"},
    )


@pytest.mark.parametrize(
    "name",
    [
        unicodedata.normalize("NFD", "CAFÉ ÉTOILE"),
        "cafe-etoile",
        "night_orchard",
        "NightOrchard",
        "Night\nOr-\nchard",
        "moonlit harbor v3",
        "Moonrise",
        "a\\moonrise.PNG",
        "model.safetensors",
        "Image",
        "VA2345678",
        "ACME-101",
        "acme 0101",
        "ACME_000101_0001",
        "ACME-\n000101.2",
        "000101",
        "ACME-000099\u2013103",
        "ACME-000100-02",
        "ACME-99 through ACME-103",
        "BETA-207",
        hashlib.sha256(b"a/n0.jpg").hexdigest()[:12],
    ],
)
def test_a_name_is_withheld_however_it_is_written(named, name):
    assert published(named, f"See {name} here.") == "See [withheld] here."


def test_a_name_is_withheld_among_other_names_and_marks(named):
    assert published(named, "_Night Orchard_, ACME-99, 101 and 104, これは月の港です") == (
        "_[withheld]_, ACME-99, [withheld] and 104, これは[withheld]です"
    )


def test_ordinary_words_and_other_numbers_stay(named):
    text = "The model reproduces an image. Image quality is low at night. See ACME-1010, ACME-102-110 and page 101."
    assert published(named, text) == text
    assert [one.reason for one in edition_of(named).defendants] == [one.reason for one in named.defendants]
    edition = edition_of(with_files(named, {"path": "a/settings.png"}))
    assert next(item.reason for item in edition.inputs if item.path == "case.toml") == "The case's settings."


@given(
    st.text(), st.text(), st.lists(st.text("abcé", min_size=2), min_size=1, max_size=3), st.text(" _-.\n", max_size=2)
)
def test_a_name_is_found_in_any_text(before, after, words, gap):
    scrubbed = Scrubber(["zq " + " ".join(words)], parse_bates(before), [])
    assert scrubbed(f"{before} {gap.join(['ZQ', *words])} {after}").count("ZQ") <= (before + " " + after).count("ZQ")


def test_thousands_of_designated_files_take_no_time(findings):
    files = [{"path": f"a/harbor-{n}.png", "bates": f"ACME-{n:06}", "title": f"Harbor {n}"} for n in range(3000)]
    record, began = with_files(findings, *files), time.process_time()
    assert published(record, "See ACME-2999 and the harbor. " * 2000).count("[withheld] and the harbor") == 2000
    assert time.process_time() - began < 10


def test_a_designated_model_is_neither_named_nor_hashed_nor_pictured(audited):
    full = likeness.read_findings(audited / "report" / "findings.json")
    audits = [audit.model_copy(update={"designation": "AEO"}) for audit in full.audits]
    record = full.model_copy(update={"audits": audits, "caption": full.caption.model_copy(update={"title": "A v. B"})})
    edition = edition_of(designating(record, [i.path for i in full.inputs if i.path.startswith("models/")]))
    text, first = edition.model_dump_json(), full.audits[0]
    for secret in ("miniature", first.model.sha256, *first.model.files.values(), first.probes[0].outputs[0].sha256):
        assert secret not in text
    assert [(audit.pictured, audit.reason) for audit in edition.audits] == [(False, a.reason) for a in full.audits]


def test_a_cases_own_templates_name_nothing():
    scrub = Scrubber(["Café Étoile", "findings"], [], [])
    own = {"sections/forms.html": "<p>Caf&eacute; &Eacute;toile &amp; {{ findings.format }}</p>"}
    assert public_templates(own, scrub) == {"sections/forms.html": "<p>[withheld] &amp; {{ findings.format }}</p>"}
    for hidden in ('{{ "Cafe Etoile" }}', "Café <i>Étoile</i>"):
        with pytest.raises(likeness.IntakeError, match=r"templates/report\.html names a designated file"):
            public_templates({"report.html": hidden}, scrub)


def on_a_page(design, side):
    page = Image.new("RGB", (600, 800), "white")
    for line in range(18):
        ImageDraw.Draw(page).text((30, 20 + 20 * line), f"Line {line} of a listing " * 5, "black")
    page.paste(design.resize((side, side)), (330, 480))
    return page


def withheld_in(case, cache, files):
    likeness.build_case(write(case, files), cache_dir=cache, pdf=False, public=True)
    edition = likeness.read_findings(case / "report-public" / "findings.json")
    return {path for path in edition.withheld if not path.startswith("withheld-")}


@pytest.mark.parametrize("large", [False, True])
def test_copies_that_the_record_does_not_link_are_not_pictured(tmp_path, cache, monkeypatch, large):
    if large:
        monkeypatch.setattr(outputs, "ALL_SEARCHED_UP_TO", 0)
        monkeypatch.setattr(designated_copies, "COMPARED_WITH_ALL", 0)
    copies = {
        "plaintiff/mock-up.png": on_a_page(painting(1), 110),
        "context/c/crop.png": ImageOps.mirror(painting(2)).crop((0, 0, 150, 150)),
        "defendant/x/saved.jpg": encoded(painting(3), "JPEG", quality=50),
        "defendant/x/outside-the-region.png": painting(4).crop((80, 0, 224, 224)),
    }
    files = {
        "plaintiff/one.png": painting(1),
        "elsewhere/two.png": painting(2),
        "defendant/x/three.png": painting(3),
        "context/c/four.png": painting(4),
        "memo.txt": "No picture.",
        "plaintiff/unrelated.png": painting(5),
        "case.toml": '[[exclude]]\npath = "defendant/x/three.png"\nreason = "Clawed back"',
        "exhibits.csv": "path,designation,region\none.png,AEO,\ntwo.png,AEO,\nthree.png,AEO,\n"
        "four.png,AEO,0 0 60 224\nmemo.txt,AEO,",
    }
    assert withheld_in(tmp_path, cache, files | copies) == set(copies)


def test_nothing_is_pictured_if_a_designated_picture_cannot_be_decoded(tmp_path, cache):
    works = {"plaintiff/a.png": painting(1), "defendant/b.png": painting(5)}
    files = {"held/layers.xcf": b"gimp xcf v011", "exhibits.csv": "path,designation\nlayers.xcf,AEO"}
    with pytest.warns(likeness.LikenessWarning, match=r"held/layers\.xcf is designated and cannot be decoded"):
        assert withheld_in(tmp_path, cache, works | files) == set(works)


COLOURS = {"heron": (255, 0, 255), "plover": (0, 255, 0), "curlew": (0, 0, 255), "avocet": (0, 255, 255)}
FOLDERS = {"heron": "plaintiff", "plover": "defendant/x", "curlew": "context/c", "avocet": "elsewhere"}


def colours_in(folder):
    """Which of the colours fill a patch of any figure or page."""
    pictures = [Image.open(file).convert("RGB") for file in folder.rglob("*") if file.suffix in (".jpg", ".png")]
    with pypdfium2.PdfDocument(folder / "report.pdf") as document:
        pictures += [page.render(0.5).to_pil().convert("RGB") for page in document]
    pixels = np.concatenate([np.asarray(one.reduce(3), np.int16).reshape(-1, 3) for one in pictures])
    return {name for name, colour in COLOURS.items() if (np.abs(pixels - colour).max(axis=1) < 30).any()}


@settings(max_examples=3)
@given(st.sets(st.sampled_from(sorted(COLOURS)), min_size=1, max_size=3))
def test_no_output_holds_the_text_or_the_pixels_of_randomly_designated_files(tmp_path_factory, cache, chosen):
    """Each design has a colour of its own, and a crop in the next folder."""
    files, rows, secrets = {}, ["path,bates,title,designation"], []
    for number, (name, colour) in enumerate(COLOURS.items()):
        design = painting(number + 1).convert("L").convert("RGB")
        design.paste(colour, (90, 90, 140, 140))
        files[f"{FOLDERS[name]}/{name}s/{name}.png"] = design
        files[f"{[*FOLDERS.values()][(number + 1) % 3]}/{number}.png"] = design.crop((20, 20, 190, 190))
        rows.append(f"{name}.png,ACME-00070{number},Étude {name[::-1]},{'AEO' * (name in chosen)}")
        if name in chosen:
            secrets += [name, name[::-1], rf"ACME\W*0*70{number}", hashlib.sha256(encoded(design)).hexdigest()]
    opinions = " ".join(f"{name.title()}, acme 70{at}, _Etude_{name[::-1]}_." for at, name in enumerate(COLOURS))
    files |= {"exhibits.csv": "\n".join(rows), "case.toml": f'[expert]\nopinions = "{opinions}"'}
    case = write(tmp_path_factory.mktemp("random"), files)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("likeness.report.outputs.write_outputs", without_pdf)
        likeness.build_case(case, cache_dir=cache, public=True)
    public = case / "report-public"
    written = [file for file in public.rglob("*") if file.is_file()]
    text = " ".join([*pages(case, public), *map(str, written), *(file.read_text("latin-1") for file in written)])
    assert not re.findall("|".join(secrets), text, re.IGNORECASE)
    assert all(name in text for name in COLOURS.keys() - chosen)
    assert colours_in(public) == COLOURS.keys() - chosen


def without_pdf(findings, case, report, *, pdf, write_outputs=outputs.write_outputs):
    """Spares laying out the full report, which is not searched."""
    write_outputs(findings, case, report, pdf=False)
