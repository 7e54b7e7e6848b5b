import numpy as np
import pytest
from making import METHOD, encoded, painting, write
from PIL import Image, ImageDraw, ImageOps

from likeness._support.cache import Cache
from likeness.evidence.works import Reader, works_in
from likeness.sets import duplicates
from likeness.sets.groups import independent_groups, numbered_by_content


@pytest.fixture
def read(tmp_path):
    def works(pictures):
        files = {f"{at}.png": picture for at, picture in enumerate(pictures)}
        write(tmp_path, files)
        return works_in(Reader(Cache()).read(path, tmp_path / path) for path in files)

    return works


@pytest.fixture
def group(read):
    """Shots and layouts, where the features find every picture similar to the first."""
    return lambda *pictures: [
        labels.tolist()
        for labels in duplicates.shots_and_layouts(read(pictures), np.ones((len(pictures), 1)), METHOD, Cache())
    ]


def pasted(background, figure, place):
    picture = background.copy()
    picture.paste(figure, place)
    return picture


def shop_page(design, side):
    page = Image.new("RGB", (640, 480), "white")
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, 640, 50), fill="#234")
    for row in range(10):
        pen.text((10, 70 + 40 * row), f"Menu {37 * row}", fill="black", font_size=22)
        pen.text((450, 70 + 40 * row), f"Size {91 * row} in stock", fill="black", font_size=20)
    return pasted(page, painting(design, side), (130, 100))


def exposed(picture, across):
    """Under uneven light, as a frame of film is."""
    light = np.cos(np.linspace(0, 7, picture.width))[:, None] * across
    return Image.fromarray((np.asarray(picture) + light).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    "edit",
    [
        lambda picture: encoded(picture, "JPEG", quality=40),
        lambda picture: picture.resize((150, 150)),
        lambda picture: Image.merge("RGB", picture.split()[::-1]),
        lambda picture: picture.convert("L"),
        lambda picture: picture.crop((20, 30, 170, 180)),
        ImageOps.mirror,
    ],
)
def test_an_edited_copy_is_a_duplicate(group, edit):
    assert group(painting(1), edit(painting(1)), painting(2)) == [[0, 0, 1], [0, 0, 1]]


def test_frames_in_which_a_figure_moves_are_one_shot(group):
    assert group(*(pasted(painting(1), painting(9, 50), (left, 120)) for left in (20, 150)))[0] == [0, 0]


def test_exposures_of_one_background_are_one_shot_when_the_pose_changes(group):
    figure = painting(9, 70)
    frames = [pasted(painting(1), pose, (80, 120)) for pose in (figure, figure.rotate(90))]
    assert group(exposed(frames[0], 4), exposed(frames[1], -4))[0] == [0, 0]


@pytest.mark.parametrize("side", [40, 120, 300])
def test_shop_pages_are_duplicates_only_if_they_show_one_design(group, side):
    pages = [encoded(shop_page(at % 2, side), "JPEG", quality=90 - 5 * at) for at in range(8)]
    assert group(*pages) == [[0, 1] * 4, [0] * 8]


@pytest.mark.parametrize("side", [50, 120])
def test_different_pictures_on_one_photograph_are_not_duplicates(group, side):
    assert group(*(pasted(painting(1), painting(seed, side), (50, 50)) for seed in (2, 3)))[0] == [0, 1]


def test_different_pictures_with_one_texture_are_not_duplicates(group):
    assert group(*(Image.blend(painting(1), painting(seed), 0.35) for seed in (2, 3, 4))) == [[0, 1, 2], [0, 0, 0]]


def test_a_collage_does_not_join_the_pictures_in_it(group):
    collage = pasted(pasted(Image.new("RGB", (448, 224)), painting(1), (0, 0)), painting(2), (224, 0))
    shots, layouts = group(collage, painting(1), painting(2))
    assert shots[1] != shots[2]
    assert layouts == [0, 0, 0]


def test_a_shared_layout_is_not_reported_across_sets(read):
    works = read([shop_page(1, 120), shop_page(2, 120), encoded(shop_page(1, 120), "JPEG")])
    found = duplicates.find_duplicates(
        [("a", works[:1], np.arange(1)), ("b", works[1:], np.arange(2))], METHOD, Cache()
    )
    assert [(group.paths, group.sets) for group in found] == [(["0.png", "2.png"], ["a", "b"])]


def test_copies_are_compared_once_each(group, monkeypatch):
    compared, same_picture = [], duplicates.same_picture
    monkeypatch.setattr(duplicates, "same_picture", lambda *pair: compared.append(pair) or same_picture(*pair))
    assert group(*(painting(1, side) for side in range(100, 130)))[0] == [0] * 30
    assert len(compared) == 29


def test_subfolders_are_sources_unless_there_are_too_few_and_a_layout_is_always_one_group():
    layouts = np.array([0, 1, 2, 3, 4, 5, 5])
    groups, by_source = independent_groups(layouts, ["a", "a", "b", "c", "d", None, None], 5)
    assert (groups.tolist(), by_source) == ([0, 0, 1, 2, 3, 4, 4], True)
    groups, by_source = independent_groups(layouts, ["a"] * 4 + ["b"] * 3, 5)
    assert (groups.tolist(), by_source) == (layouts.tolist(), False)
    assert independent_groups(np.zeros(6, int), [None] * 6, 5)[0].tolist() == [0] * 6


def test_groups_are_numbered_by_their_files_and_not_by_their_names(read):
    works = read([painting(seed) for seed in range(5)])
    assert (
        numbered_by_content(np.arange(5), works).tolist()
        == numbered_by_content(np.arange(5), works[::-1]).tolist()[::-1]
    )
