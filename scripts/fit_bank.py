"""Fits likeness/characters/bank.npz, and prints its hash for `CharacterSpec.bank_sha256`.

python scripts/fit_bank.py POPULATION

POPULATION has a subfolder of pictures for each artist. docs/characters.md says whose the shipped bank was fitted on.
"""

import hashlib
import random
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage
from sklearn.linear_model import LogisticRegression

from likeness._support.arrays import unit
from likeness._support.cache import Cache
from likeness.characters import bank
from likeness.characters.figures import boxes_around, close_ups
from likeness.characters.patches import Patches, PatchReader, class_token, encode
from likeness.evidence.artists import read_artists
from likeness.evidence.settings import AnalysisTable
from likeness.features import views
from likeness.features.extractors import Extractors, Reduction
from likeness.method.spec import MethodSpec

METHOD = MethodSpec()
FLAT_ART = ("avatar-", "clipart-", "emoji-", "icons-", "vector-")
"""The folders whose pictures are figures on white."""
LANDSCAPES = """arkhip-kuindzhi cornelis-vreedenburgh eugene-boudin francesco-guardi frits-thaulow hoca-ali-riza
isaac-levitan isaac-van-ostade jacob-isaakszoon-van-ruisdael john-henry-twachtman kimon-loghi laszlo-mednyanszky
louis-vivin maxime-maufra paul-bril piet-mondrian robert-julian-onderdonk stefan-popescu t-c-steele willard-metcalf"""
KEPT_FOR_TESTING = {"clipart-gerald-g"}
FLAT_EACH, PAINTINGS_EACH, SCENES, WIDTH, SIDE = 15, 1, 800, 128, 224
BLUR_WEIGHT = 1.5


def cut_from_white(pixels):
    """None where the picture is not one figure on white."""
    labels, _ = ndimage.label(np.pad(pixels.min(axis=2) > 238, 1, constant_values=True))
    mask = (labels != labels[0, 0])[1:-1, 1:-1]
    figure = Image.fromarray(np.dstack([pixels, mask * np.uint8(255)]))
    return figure.crop(figure.getbbox()) if 0.15 < mask.mean() < 0.8 else None


def ground(landscapes, chance):
    """Plain, a painting, or a painting flattened and outlined as a cartoon's scenery is."""
    kind = chance.random()
    if kind < 0.15:
        ends = [[255] * 3] * 2 if kind < 0.075 else [[chance.randrange(256) for _ in range(3)] for _ in range(2)]
        return np.repeat(np.linspace(*ends, SIDE)[:, None], SIDE, axis=1).astype(np.uint8)
    pixels = cv2.resize(chance.choice(landscapes).pixels(), (SIDE, SIDE))
    if kind > 0.55:
        pixels = cv2.pyrMeanShiftFiltering(pixels, 7, 25)
        pixels[cv2.Canny(pixels, 60, 160) > 0] = 20
    return pixels


def scene(figures, landscapes, chance):
    """Figures pasted on a ground, and the share of each patch that they cover."""
    image, mask = Image.fromarray(ground(landscapes, chance)), Image.new("L", (SIDE, SIDE))
    for _ in range(chance.randint(1, 3)):
        turned = chance.choice(figures).rotate(chance.gauss(0, 15), Image.Resampling.BICUBIC, expand=True)
        figure = ImageOps.contain(turned, (chance.randint(45, 215),) * 2)
        corner = chance.randint(0, SIDE - figure.width), chance.randint(0, SIDE - figure.height)
        image.paste(figure, corner, figure)
        mask.paste(255, corner, figure)
    pixels = np.asarray(image.convert("L").convert("RGB") if chance.random() < 0.35 else image)
    if chance.random() < 0.4:
        pixels = cv2.GaussianBlur(pixels, (0, 0), chance.uniform(0.4, 1.2))
    return pixels, np.asarray(mask.resize((METHOD.character_extractor.grid,) * 2, Image.Resampling.BOX)).ravel() / 255


def fit_figure_probe(artists, extractor):
    chance = random.Random(0)
    flat = [work for name, works in artists.items() if name.startswith(FLAT_ART) for work in works]
    figures = [figure for work in flat if (figure := cut_from_white(work.pixels()))]
    landscapes = [work for name in LANDSCAPES.split() for work in artists[name]]
    pictures, covered = zip(*(scene(figures, landscapes, chance) for _ in range(SCENES)), strict=True)
    patches, covered = extractor.embed(views.drawn(pictures)).patches, np.array(covered)
    used = ((covered < 0.05) | (covered > 0.6)) & (np.random.RandomState(0).random(covered.shape) < 0.4)
    probe = LogisticRegression(alpha=500, max_iter=300).fit(20 * unit(patches[used].astype("f")), covered[used] > 0.5)
    return np.append(20 * probe.coef_, probe.intercept_)


def fit_coding(entries, probe):
    patches = np.array([entry["patches"] for entry in entries], np.float32)
    means, tokens = patches.mean(axis=0), np.array([class_token(entry) for entry in entries])
    log_odds = unit(patches) @ probe[:-1] + probe[-1]
    on_figures = unit(patches - means)[[Patches(None, one, None).on_figure > 0.5 for one in log_odds]]
    spreads, axes = np.linalg.eigh(np.cov(tokens.T))
    fitted = {
        "position_means": means,
        "figure_probe": probe,
        "centre": on_figures.mean(axis=0),
        "projection": np.linalg.eigh(np.cov(on_figures.T))[1][:, : -WIDTH - 1 : -1],
        "manner_centre": tokens.mean(axis=0),
        "manner_whitening": axes / np.sqrt(spreads + spreads.mean()),
    }
    return bank.Coding(**{name: array.astype(np.float16).astype(np.float32) for name, array in fitted.items()})


def discounting_blur(coding, sharp, blurred):
    """Shrinks the directions in which blur moves a patch. Or any enlarged fragment would look like an old film."""
    pairs = [[Patches(**encode(coding, entry)) for entry in pair] for pair in zip(sharp, blurred, strict=True)]
    moves = np.concatenate([(first.features - second.features)[first.searched] for first, second in pairs])
    spreads, axes = np.linalg.eigh(moves.T @ moves)
    projection = coding.projection @ axes / np.sqrt(1 + BLUR_WEIGHT * spreads / spreads.mean())
    return replace(coding, projection=projection.astype(np.float16).astype(np.float32))


def main(folder):
    sets, _ = read_artists(folder, AnalysisTable(), Cache())
    artists = {one.name: sorted(one.works, key=lambda w: w.sha256) for one in sets if one.name not in KEPT_FOR_TESTING}
    extractor = Extractors.open(METHOD, AnalysisTable(), Path(), "cpu", Cache())["character"]
    probe, locating = fit_figure_probe(artists, extractor), METHOD.character.locating
    works = [w for name in artists for w in artists[name][: FLAT_EACH if name.startswith(FLAT_ART) else PAINTINGS_EACH]]
    pictures = extractor.embed_reduced([*map(views.whole, works)], Reduction())
    reader = PatchReader(extractor, fit_coding(pictures, probe), "")
    boxes = [boxes_around(Patches(**encode(reader.coding, entry)).on_figure, locating)[0] for entry in pictures]
    windows = [
        views.window(one.work, one.window) for one in close_ups([*zip(works, boxes, strict=True)], reader, locating)
    ]
    closer = extractor.embed_reduced(windows, Reduction())
    flat = [at for at, work in enumerate(works) if work.path.startswith(FLAT_ART)][::3]
    soft = [cv2.GaussianBlur(cv2.resize(windows[at].pixels(), (SIDE, SIDE)), (0, 0), 1.5) for at in flat]
    blurred = extractor.embed_reduced(views.drawn(soft), Reduction())
    # Close-ups are what a character is judged on, so the coding is fitted again.
    coding = discounting_blur(fit_coding(closer, probe), [closer[at] for at in flat], blurred)
    whole, figures = ([Patches(**encode(coding, entry)) for entry in some] for some in (pictures, closer))
    rows = np.pad(np.concatenate([one.features for one in whole]), ((0, 0), (0, 1)), constant_values=1)
    np.savez_compressed(
        bank.FILE,
        **{name: array.astype(np.float16) for name, array in vars(coding).items()},
        # So few levels change a cosine by under 0.01, and halve the file.
        patches=np.round(32 * np.concatenate([one.searched_features for one in figures])).astype(np.int8),
        places=np.concatenate([one.searched for one in figures]).astype(np.uint8),
        counts=[len(one.searched) for one in figures],
        manners=np.array([one.manner for one in figures], np.float16),
        moments=rows.T @ rows / len(rows),
    )
    print(len(figures), "figures;", hashlib.sha256(bank.FILE.read_bytes()).hexdigest())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
