"""Input past a limit is refused under a cap on memory and processor time, and nothing leads out of a case."""

import io
import resource
import struct
import subprocess
import sys
import zipfile
import zlib

import av
import openpyxl
import pikepdf
import pytest
from making import encoded, painting, write
from PIL import Image

import likeness
from likeness.evidence import case
from likeness.evidence.media import frame_store

PAIR = {"plaintiff/a.png": painting(1), "defendant/b.png": painting(2)}
DOT = Image.new("L", (8, 8))


def huge_png():
    data, header = encoded(DOT), b"IHDR" + struct.pack(">II", 60_000, 60_000) + encoded(DOT)[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def huge_jpeg():
    data = encoded(DOT, "JPEG")
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">HH", 20_000, 15_000) + data[at + 4 :]


def huge_animation():
    frames = [Image.new("L", (8, 8), shade % 2 * 255) for shade in range(200)]
    data = encoded(frames[0], "GIF", save_all=True, append_images=frames[1:])
    return data[:6] + struct.pack("<HH", 15_000, 15_000) + data[10:]


def long_pdf():
    with pikepdf.new() as document:
        for _ in range(2001):
            document.add_blank_page()
        document.save(saved := io.BytesIO())
    return saved.getvalue()


def long_tiff():
    """Each page is a directory that names the same pixel."""
    tags = {256: 1, 257: 1, 258: 8, 262: 1, 273: 8, 278: 1, 279: 1}
    page = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, tags[tag]) for tag in tags)
    following = [*(12 + number * (len(page) + 4) for number in range(1, 100_000)), 0]
    return b"II*\0\x0c\0\0\0\0\0\0\0" + b"".join(page + struct.pack("<I", place) for place in following)


def long_film():
    with av.open(saved := io.BytesIO(), "w", "matroska") as container:
        stream = container.add_stream("ffv1", 1, width=64, height=64)
        for second in (0, 5 * 3600):
            frame = av.VideoFrame.from_image(painting(1, 64))
            frame.pts = second
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return saved.getvalue()


def swollen_workbook():
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 2**27 + b" ")
    return saved.getvalue()


def workbook(far_cell):
    book = openpyxl.Workbook()
    for row in (["File", "Title"], ["a.png", "Dawn"]):
        book.active.append(row)
    far_cell(book.active.cell(1_048_576, 16_384))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize(
    ("path", "make", "message"),
    [
        ("plaintiff/x.png", huge_png, "more than 250 million pixels"),
        ("plaintiff/x.jpg", huge_jpeg, "more than 250 million pixels"),
        ("plaintiff/x.gif", huge_animation, "too long an animation"),
        ("plaintiff/x.pdf", long_pdf, "more than 2,000 pages"),
        ("plaintiff/x.tif", long_tiff, "more than 2,000 pages"),
        ("plaintiff/x.mkv", long_film, "more than 4 hours"),
        ("plaintiff/" + "a/" * 300 + "x.png", lambda: DOT, "more than 40 folders deep"),
        ("case.toml", lambda: "a = " + "[" * 100_000, "too deep"),
        ("marks.json", lambda: "[" * 100_000, "cannot be read"),
        ("templates/macros.html", lambda: "{% if 1 %}" * 5000, "too deep"),
        ("exhibits.xlsx", swollen_workbook, "more than 128 MiB"),
        ("exhibits.xlsx", lambda: workbook(lambda cell: setattr(cell, "value", "x")), "row 1048576"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_past_a_limit(tmp_path, path, make, message):
    command = [sys.executable, "-m", "likeness", "case", "build", write(tmp_path, PAIR | {path: make()})]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert result.returncode == 2, result.stderr
    assert f"error: {path[:12]}" in result.stderr
    assert message in result.stderr


def test_a_format_on_a_distant_empty_cell_is_no_obstacle(tmp_path):
    write(tmp_path, PAIR | {"exhibits.xlsx": workbook(lambda cell: setattr(cell, "number_format", "0.0"))})
    assert likeness.check_case(tmp_path).inputs[-1].title == "Dawn"


def test_too_many_files_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(case, "MAX_FILES", 2)
    with pytest.raises(likeness.IntakeError, match="has 3 files"):
        likeness.check_case(write(tmp_path, PAIR | {"plaintiff/damaged.png": ""}))


def test_pages_that_do_not_fit_in_memory_come_back_the_same(tmp_path, monkeypatch):
    write(
        tmp_path, PAIR | {"plaintiff/x.tif": encoded(painting(3), "TIFF", save_all=True, append_images=[painting(4)])}
    )
    monkeypatch.setattr(frame_store, "IN_MEMORY", 1)
    works = likeness.check_case(tmp_path).works
    assert [works[f"plaintiff/x.tif @ page {n}"].pixels().tobytes() for n in (2, 1)] == [
        painting(seed).tobytes() for seed in (4, 3)
    ]


@pytest.mark.parametrize(
    "link", ["report", "report-history", ".likeness-cache", ".likeness-cache/draft", ".likeness-cache/3f", "context"]
)
def test_a_link_cannot_lead_a_build_outside(tmp_path, link):
    folder, outside = write(tmp_path / "case", PAIR), write(tmp_path / "outside", {"x/private.png": DOT})
    (folder / link).parent.mkdir(exist_ok=True)
    (folder / link).symlink_to(outside)
    with pytest.raises(likeness.IntakeError, match=link):
        likeness.build_case(folder)
    assert sorted(outside.rglob("*")) == [outside / "x", outside / "x" / "private.png"]


def test_a_link_cannot_lead_the_marking_page_outside(tmp_path):
    (write(tmp_path / "case", PAIR) / ".likeness-cache").symlink_to(tmp_path)
    with pytest.raises(likeness.IntakeError, match="leads out of the case"):
        likeness.mark_case(tmp_path / "case")


def test_a_link_to_itself_is_named(tmp_path):
    (write(tmp_path, PAIR) / "plaintiff" / "loop.png").symlink_to("loop.png")
    with pytest.raises(likeness.IntakeError, match=r"loop\.png is a link"):
        likeness.check_case(tmp_path)


def test_a_link_that_is_added_to_a_report_fails_it_until_it_is_rebuilt(copy_of_built, tmp_path, cache):
    (copy_of_built / "report" / "more.pdf").symlink_to(write(tmp_path, {"other.pdf": "x"}) / "other.pdf")
    (difference,) = likeness.verify_case(copy_of_built).differences
    assert "report/more.pdf is a link" in str(difference)
    likeness.build_case(copy_of_built, cache_dir=cache)
    assert likeness.verify_case(copy_of_built).ok


def test_a_bundle_holds_no_name_that_unpacks_outside_it(tmp_path, cache):
    folder = write(tmp_path / "case", PAIR | {"..\\..\\..\\notes.txt": "x"})
    likeness.build_case(folder, cache_dir=cache, pdf=False)
    with pytest.raises(likeness.IntakeError, match="outside the bundle"):
        likeness.bundle_case(folder, tmp_path / "case.zip")
    assert [*tmp_path.iterdir()] == [folder]
