import random

import draw_miniature_art as art
import numpy as np
import pytest
from making import METHOD, painting
from PIL import Image, ImageDraw, ImageOps

from likeness._support.cache import Cache
from likeness.features import views
from likeness.matching.alignment import project
from likeness.matching.correspondence import find_correspondence
from likeness.matching.keypoints import find_keypoints
from likeness.study import edits


def compared(original, copy):
    return find_correspondence(
        *(find_keypoints(view, METHOD.matching.keypoints, Cache()) for view in views.drawn([original, copy])),
        METHOD.matching,
    )


def flat(colour, shape):
    image = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(image).polygon(shape, colour)
    return image


@pytest.mark.parametrize("edit", edits.COPIES)
def test_copies_are_traced_and_other_works_are_not(edit):
    copies = [edit(painting(seed), painting(50), np.random.RandomState(seed)) for seed in range(5)]
    missed = sum(not compared(painting(seed), copy) for seed, copy in enumerate(copies))
    assert missed <= (edit is edits.repaint)  # The coarsest repainting leaves too little detail: the study counts it.
    assert not any(compared(painting(10), copy) for copy in copies)


def test_shared_stripes_are_not_a_shared_picture():
    def striped(content, seed):
        return art.painting(art.STYLES["Odile Varnack"], content, random.Random(seed)).resize((192, 192))

    assert compared(striped("a star", 0), ImageOps.mirror(striped("a star", 0)))
    assert not any(compared(striped("a star", seed), striped("a circle", seed + 1)) for seed in range(10))


def test_the_transform_says_where():
    page = painting(2, 448)
    page.paste(ImageOps.mirror(painting(1)), (200, 40))
    found = compared(painting(1), page)
    assert found.mirrored
    assert project(found.transform, np.array([[0, 0], [1, 1]])) * 448 == pytest.approx(
        np.array([[424, 40], [200, 264]]), abs=3
    )


def test_flat_art_matches_its_recolouring_and_not_another_drawing_of_the_subject():
    house = [(40, 230), (40, 120), (128, 25), (216, 120), (216, 230), (150, 230), (150, 160), (105, 160), (105, 230)]
    other = [(30, 230), (48, 100), (128, 40), (208, 100), (226, 230), (175, 230), (170, 140), (135, 140), (130, 230)]
    assert compared(flat("navy", house), flat("orange", house).resize((230, 230)))
    assert not compared(flat("navy", house), flat("navy", other))


def test_a_shared_stamp_is_not_a_match():
    first, second = painting(1), painting(2)
    for image in (first, second):
        ImageDraw.Draw(image).rectangle((110, 184, 224, 224), "white")
        ImageDraw.Draw(image).text((114, 186), "CONFIDENTIAL\nABC-000123", "black", font_size=15)
    assert not compared(first, second)


def test_a_shared_vignette_is_not_a_match():
    grounds = [ImageOps.invert(Image.radial_gradient("L")).convert("RGB") for _ in range(2)]
    for seed, ground in enumerate(grounds):
        ground.paste(painting(seed, 40), (60 + 90 * seed, 100))
    assert not compared(*grounds)


def test_a_shared_picture_frame_is_not_a_match():
    first, second = painting(3), painting(3)
    first.paste(painting(1, 150), (37, 37))
    second.paste(painting(2, 150), (37, 37))
    assert not compared(first, second)


@pytest.mark.parametrize("size", [(224, 224), (1, 1), (600, 3)])
def test_blank_pictures_match_nothing(size):
    assert not compared(Image.new("RGB", size, "white"), Image.new("RGB", size, "white"))
