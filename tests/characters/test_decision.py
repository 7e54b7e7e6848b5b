"""The rule, on numbers alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import METHOD

from likeness._support.arrays import cut_out
from likeness.characters.decision import Calibration, Measured
from likeness.characters.figures import overlap, within

POLICY = METHOD.character.policy
ALONE = Calibration(POLICY)
FIGURES = st.builds(Measured, st.floats(-1, 1.5), st.floats(0, 1), st.floats(0, 1), st.booleans())
STRANGER, NARROW, CLEAR = Measured(0, 0), Measured(0.2, 0), Measured(0.9, 0)


def test_a_figure_by_the_same_hand_needs_more_and_most_where_the_plaintiffs_pictures_hardly_vary():
    assert ALONE.appears(Measured(0.4, manner=0))
    assert not ALONE.appears(Measured(0.4, manner=1))
    assert ALONE.appears(Measured(0.65, manner=1, own_low=0.6))
    assert not ALONE.appears(Measured(0.65, manner=1, own_low=0.95))


def test_a_fragment_of_a_larger_figure_needs_more():
    assert ALONE.appears(Measured(0.3, 0))
    assert not ALONE.appears(Measured(0.3, 0, is_fragment=True))
    assert ALONE.appears(Measured(0.5, 0, is_fragment=True))


@pytest.mark.parametrize(
    ("figures", "finding"),
    [
        ([CLEAR], "appears"),
        ([NARROW], "inconclusive"),
        ([STRANGER], "not_found"),
        ([NARROW] * 4 + [STRANGER] * 2, "appears"),
        ([NARROW] * 2 + [STRANGER] * 6, "inconclusive"),
        ([CLEAR] + [STRANGER] * 500, "inconclusive"),
        ([CLEAR] * 10 + [STRANGER] * 500, "appears"),
    ],
)
def test_a_set_needs_more_appearances_than_chance_gives(figures, finding):
    assert ALONE.decide_set([[one] for one in figures]).finding == finding


def test_near_duplicates_count_once():
    assert ALONE.decide_set([[NARROW] * 20, [STRANGER], [STRANGER]]).finding == "inconclusive"


@given(FIGURES, st.dictionaries(st.text(max_size=2), st.lists(FIGURES, min_size=1, max_size=5), max_size=3))
def test_a_context_never_lowers_the_fit_that_is_needed(figure, context):
    assert Calibration.against(context, POLICY).needed(figure) >= ALONE.needed(figure)


def test_one_stray_picture_does_not_crowd_a_context_set_and_a_twin_does():
    assert not Calibration.against({"genre": [STRANGER] * 14 + [CLEAR]}, POLICY).is_crowded
    crowded = Calibration.against({"genre": [STRANGER] * 15, "twin": [CLEAR] * 3}, POLICY)
    assert (crowded.is_crowded, crowded.rival) == (True, "twin")


@given(st.integers(-3, 11), st.integers(-3, 11), st.integers(1, 12))
def test_a_cut_out_keeps_each_pixel_in_its_place_even_past_the_edges(left, top, side):
    picture = np.random.RandomState(0).randint(0, 255, (8, 8, 3), np.uint8)
    picture[[0, -1]] = picture[:, [0, -1]] = 255
    page = np.pad(picture, ((3, 20), (3, 20), (0, 0)), constant_values=255)
    part = cut_out(picture, np.array([left, top, left + side, top + side]) / 8)
    assert np.array_equal(part, page[top + 3 : top + 3 + side, left + 3 : left + 3 + side])


def test_boxes():
    assert within((0.5, 0, 1, 0.5), (0, 0.5, 0.5, 1)) == (0.5, 0.25, 0.75, 0.5)
    assert overlap((0, 0, 1, 1), (0.5, 0, 1.5, 1)) == pytest.approx(1 / 3)
    assert overlap((0, 0, 1, 1), (2, 2, 3, 3)) == 0
