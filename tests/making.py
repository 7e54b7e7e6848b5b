"""Pictures, cases and samples for the tests."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pypdfium2
import pytest
from PIL import Image
from typer.testing import CliRunner

from likeness.cli import app
from likeness.method.spec import MethodSpec
from likeness.sets.embedded import EmbeddedSet

ROOT = Path(__file__).parent.parent
BUNDLED = ROOT / "casefiles" / "bramble_v_thistle"
AUDITED = ROOT / "casefiles" / "varnack_v_miniature"
MINIATURE = AUDITED / "models" / "miniature"
STORED = ROOT / "tests" / "stored"
METHOD = MethodSpec()


def painting(seed, side=224):
    """Light and shade at three scales under broad washes of colour, different for every seed."""
    random = np.random.RandomState(seed)
    shapes = [(4, 4, 3), (12, 12), (40, 40)]
    layers = [Image.fromarray(random.randint(0, 256, shape).astype(np.uint8)).convert("RGB") for shape in shapes]
    mixed = np.mean([np.asarray(layer.resize((side, side), Image.Resampling.BICUBIC)) for layer in layers], axis=0)
    return Image.fromarray(((mixed - 128) * 1.8 + 128).clip(0, 255).astype(np.uint8))


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def write(folder, files):
    """`files` maps each path to a picture, bytes or text."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        data = encoded(content) if isinstance(content, Image.Image) else content
        (folder / path).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def contents(folder):
    """The bytes of each file, but for what differs between equal runs: the cache, the log and hidden drafts."""
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {path: file.read_bytes() for path, file in files.items() if path[0] != "." and file.name != "builds.jsonl"}


def borrow(folder, sets):
    """`sets` maps each folder to make to the bundled case's folder that fills it."""
    for target, source in sets.items():
        shutil.copytree(BUNDLED / source, folder / target, dirs_exist_ok=True)


def run(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "likeness", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, env=os.environ | environment)


def invoke(*arguments):
    """The command in this process, which spares importing torch again."""
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def pages(case, report="report"):
    """The text of each page of the report, with its line breaks as spaces."""
    document = pypdfium2.PdfDocument((case / report / "report.pdf").read_bytes())
    return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def style(seed):
    return np.random.RandomState(seed).standard_normal(200)


def sample(name, centre, count=30, seed=0, groups=None):
    """Works scattered about a point of feature space, for tests of the statistics alone."""
    random = np.random.RandomState([seed, *name.encode()])
    vectors = (0.6 * centre + random.standard_normal((count, len(centre)))).astype(np.float32)
    pooled = vectors + 2 * style(999).astype(np.float32)
    groups = np.arange(count) if groups is None else np.array(groups)
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
    return EmbeddedSet(name, [], vectors, pooled, np.arange(count), np.arange(count), groups)


def film(shots, kind="mp4", codec="libx264", seconds=1, **options):
    """Each picture in turn, held for some seconds with a little grain, at ten frames a second."""
    saved, random = io.BytesIO(), np.random.RandomState(0)
    with av.open(saved, "w", kind, options=options) as container:
        stream = container.add_stream(codec, 10, width=shots[0].width, height=shots[0].height, bit_rate=2_000_000)
        for shot in shots:
            for _ in range(10 * seconds):
                grain = random.randint(0, 2, (shot.height, shot.width, 1), np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(shot).clip(0, 254) + grain)))
        container.mux(stream.encode())
    return saved.getvalue()


def chromium(playwright):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    return playwright.chromium.launch(executable_path=program)
