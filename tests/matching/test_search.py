from types import SimpleNamespace

import numpy as np
from making import METHOD, painting

from likeness._support.cache import Cache
from likeness.features import views
from likeness.matching.matcher import Hit
from likeness.matching.picture import Picture
from likeness.matching.search import WorkSearch

SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


class SameInitial:
    """A matcher that needs nothing of the search but its interface."""

    grade, finds_several = "possible_redrawing", False

    def compare(self, original, copy):
        return Hit(self.grade, 0.5, np.eye(3), False, SQUARE, SQUARE) if original.path[0] == copy.path[0] else None

    def rank(self, hit):
        return hit.strength

    def explains(self, earlier, hit, share):
        return True


def pictures(**seeds):
    drawn = views.drawn([*map(painting, seeds.values())])
    return [Picture(path, view, np.ones(4), np.eye(49, 4)) for path, view in zip(seeds, drawn, strict=True)]


def test_the_strongest_grade_wins_and_a_weaker_one_never_explains_it():
    search = WorkSearch(METHOD.matching, SimpleNamespace(cache=Cache()))
    search.matchers[1:] = [SameInitial()]
    found = search.find_matches(pictures(a1=1, b1=2), pictures(a2=2, b2=3, c2=4), pictures(a3=5, b3=6), {})
    assert [(match.defendant, match.plaintiff, match.grade, match.prior_art) for match in found] == [
        ("a2", "b1", "correspondence", None),
        ("b2", "b1", "possible_redrawing", "b3"),
    ]
