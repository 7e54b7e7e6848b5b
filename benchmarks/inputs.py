"""Draws the inputs of the benchmarks: invented painters, all of whose works differ."""

import hashlib
import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from PIL import Image, ImageDraw

PHOTOGRAPH_EVERY = 200
PHOTOGRAPH = (6000, 4000)


def work(painter, number):
    """Brush strokes in the painter's own palette, length, width and direction, over washes of colour."""
    manner, random = np.random.RandomState(painter), np.random.RandomState([painter, number])
    palette, (length, width, slant) = manner.randint(0, 256, (6, 3)), manner.uniform((4, 2, 0), (24, 6, np.pi))
    size = [(256, 192), (192, 256), (224, 224)][number % 3]
    washes = palette[random.randint(6, size=(random.randint(2, 6), random.randint(2, 6)))]
    image = Image.fromarray(washes.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(image)
    for _ in range(random.randint(3, 9)):
        corners = random.uniform(0, size) + random.normal(0, 40, (random.randint(3, 7), 2))
        pen.polygon(corners.ravel().tolist(), tuple(palette[random.randint(6)]))
    count = random.randint(150, 500)
    starts, turns = random.uniform(0, size, (count, 2)), random.normal(slant, 0.5, count)
    ends = starts + length * np.column_stack([np.cos(turns), np.sin(turns)])
    colours = (palette[random.randint(6, size=count)] + random.normal(0, 24, (count, 3))).clip(0, 255).astype(int)
    for line, colour in zip(np.hstack([starts, ends]).tolist(), colours.tolist(), strict=True):
        pen.line(line, tuple(colour), round(width))
    return image


def photograph(image):
    """At 24 megapixels, with a sensor's grain, so that the file is as slow to decode as a camera's."""
    grain = Image.effect_noise(PHOTOGRAPH, 40).convert("RGB")
    return Image.blend(image.resize(PHOTOGRAPH, Image.Resampling.BICUBIC), grain, 0.1)


def _save(job):
    painter, number, file = job
    image = work(painter, number)
    (photograph(image) if number % PHOTOGRAPH_EVERY == 0 else image).save(file, quality=90)


def paint(folder, sets, count, first=0):
    """`sets` gives each subfolder's painter. The first work in each, and every 200th, is a photograph."""
    jobs = []
    for name, painter in sets.items():
        (folder / name).mkdir(parents=True)
        jobs += [(painter, number, folder / name / f"{number:06}.jpg") for number in range(first, first + count)]
    with ProcessPoolExecutor() as pool:
        list(pool.map(_save, jobs, chunksize=16))
    return folder


def produce(works, folder):
    """A production of the files in `works`, each with its hash. Returns its load file."""
    (folder / "NATIVES").mkdir(parents=True)
    rows = [("BEGBATES", "MD5HASH", "NATIVEPATH")]
    for number, file in enumerate(sorted(works.iterdir())):
        os.link(file, folder / "NATIVES" / file.name)
        rows.append((f"ACME-{number:06}", hashlib.md5(file.read_bytes()).hexdigest(), f"NATIVES\\{file.name}"))
    lines = ("\x14".join(f"þ{cell}þ" for cell in row) + "\r\n" for row in rows)
    (folder / "VOL001.dat").write_text("".join(lines), encoding="utf-8")
    return folder / "VOL001.dat"
