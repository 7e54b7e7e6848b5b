"""Measures screening: its errors on random libraries, its speed against the plain ways, and its search at scale.

python benchmarks/screening.py errors ARTISTS     a folder with a subfolder of 80 or more works for each of 12 artists
python benchmarks/screening.py speed LIBRARY ASSETS
python benchmarks/screening.py search WORKS       on synthetic vectors
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from PIL import Image

import likeness
from likeness._support.arrays import unit
from likeness._support.cache import Cache
from likeness.evidence.artists import read_artists, read_folder
from likeness.evidence.settings import AnalysisTable
from likeness.features import views
from likeness.features.backbone import load_network
from likeness.features.extractors import Extractors
from likeness.matching.index import Index
from likeness.method.spec import MethodSpec
from likeness.report.markdown import table
from likeness.screening.manner import MannerClassifier

LIBRARIES = 20
SIFT_SAMPLE = 10

METHOD = MethodSpec()


def main_extractor(cache):
    return Extractors.open(METHOD, AnalysisTable(), Path(), "auto", cache).main


def errors(folder, cache=None):
    extractor = main_extractor(Cache(cache and Path(cache)))
    artists = read_artists(Path(folder), AnalysisTable(), extractor.cache)[0]
    vectors = [extractor.embed([views.whole(work) for work in artist.works]).vectors for artist in artists]
    random, rows = np.random.RandomState(7), []
    for count, asked in ((3, 0.01), (7, 0.01), (11, 0.01), (7, 0.002), (7, 0.05)):
        found, alarms = [], []
        for _ in range(LIBRARIES):
            shuffled = [random.permutation(rows) for rows in vectors]
            holders = random.choice([at for at, rows in enumerate(vectors) if len(rows) >= 80], count, replace=False)
            manners = MannerClassifier([shuffled[at][:60] for at in holders], asked, METHOD.screening.manner)
            named, scores = manners.best(np.concatenate([shuffled[at][60:80] for at in holders]))
            found.append(((scores > 1) & (named == np.repeat(range(count), 20))).mean())
            outsiders = np.concatenate([rows[:50] for at, rows in enumerate(shuffled) if at not in holders])
            alarms.append((manners.best(outsiders)[1] > 1).mean())
        rows.append([count, *(f"{share:.1%}" for share in (asked, np.mean(alarms), max(alarms), np.mean(found)))])
    print(table(["Holders", "Asked for", "False alarms", "In the worst library", "Holders' other works found"], rows))


def timed(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def plain(weights, library, assets):
    """A timm loop, and SIFT with RANSAC on every pair. The pairs are timed for a sample of the assets."""
    network, sift, matcher = load_network(weights, METHOD.main_extractor).eval(), cv2.SIFT.create(), cv2.BFMatcher()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    described = {}

    def describe():
        for file in [*library, *assets]:
            with torch.no_grad():
                network(transform(image := Image.open(file).convert("RGB"))[None])
            described[file] = sift.detectAndCompute(np.asarray(image.convert("L")), None)

    def match():
        for (ours, first), (theirs, second) in (
            (described[a], described[w]) for a in assets[:SIFT_SAMPLE] for w in library
        ):
            if len(ours) > 1 and len(theirs) > 1:
                good = [a for a, b in matcher.knnMatch(first, second, 2) if a.distance < 0.75 * b.distance]
                if len(good) >= 8:
                    ends = np.float32([(ours[m.queryIdx].pt, theirs[m.trainIdx].pt) for m in good])
                    cv2.findHomography(ends[:, 0], ends[:, 1], cv2.RANSAC)

    return timed(describe) + timed(match) * len(assets) / SIFT_SAMPLE


def speed(library, assets):
    def embed():
        works = read_folder(Path(assets), Cache())[0]
        main_extractor(Cache()).embed([views.whole(work) for work in works])

    files = [sorted(file for file in Path(folder).rglob("*") if file.is_file()) for folder in (library, assets)]
    likeness.screen_assets  # noqa: B018  Imported before the clock starts, as the baselines' libraries are.
    with tempfile.TemporaryDirectory() as work:
        cold, known = (Path(work, name) for name in ("cold", "known"))
        seconds = {"Decoding and embedding the assets alone": timed(embed)}
        seconds["Screening, with nothing cached"] = timed(lambda: likeness.screen_assets(library, assets, cold))
        seconds["Screening again, unchanged"] = timed(lambda: likeness.screen_assets(library, assets, cold))
        likeness.screen_assets(library, library, known)
        seconds["Screening, with the library cached"] = timed(lambda: likeness.screen_assets(library, assets, known))
    weights = main_extractor(Cache()).weights
    seconds["A timm loop, and SIFT on every pair"] = plain(weights, *files)
    print(f"{len(files[0])} works, {len(files[1])} assets\n")
    print(table(["Job", "Seconds"], ([job, f"{taken:.1f}"] for job, taken in seconds.items())))


def search(count):
    """Works lie about their holder's centre, and a query is a work with noise added, at a cosine of 0.7."""
    count, rows = int(count), []
    for name, width in (("pooled features", 768), ("layout", 6272)):
        random = np.random.default_rng(0)
        centres, works = random.standard_normal((count // 100, width), np.float32), np.empty((count, width), np.float16)
        for holder, centre in enumerate(centres):
            works[100 * holder : 100 * holder + 100] = unit(
                centre + 1.5 * random.standard_normal((100, width), np.float32)
            )
        queries = unit(works[random.choice(count, 200)] + unit(random.standard_normal((200, width), np.float32)))
        start = time.perf_counter()
        index = Index(works.__getitem__, count, METHOD.matching.retrieval)
        built, found = time.perf_counter() - start, []
        each = timed(lambda: found.extend(index.nearest(query, 2) for query in queries)) / len(queries)  # noqa: B023
        exact = np.concatenate([part.astype(np.float32) @ queries.T for part in np.split(works, count // 1000)]).argmax(
            axis=0
        )
        recall = np.mean([best in two for best, two in zip(exact, found, strict=True)])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        rows.append([f"{count:,}", name, f"{built:.1f}", f"{1000 * each:.1f}", f"{recall:.1%}", f"{peak:.1f}"])
    print(table(["Works", "Vectors", "Seconds to index", "Milliseconds a query", "Recall", "Peak GB"], rows))


if __name__ == "__main__":
    {"errors": errors, "speed": speed, "search": search}[sys.argv[1]](*sys.argv[2:])
