"""The CSD-basic paper's studies: the number of classes, distractor and noise classes, and hyperparameters."""

from collections.abc import Sequence

import numpy as np

from likeness.analysis import unrelated
from likeness.analysis.classifier import INVERSE_PENALTY, labels_of
from likeness.analysis.samples import Sample
from likeness.analysis.validation import folds, out_of_fold
from likeness.features.embedder import Embedder
from likeness.findings.basis import Figure, Record
from likeness.progress import reporting_to, track
from likeness.study import recipe
from likeness.study.finding_trials import distinct_works

WORKS = 55
CLASSES = 5
CLASS_COUNTS = (2, 3, 5, 8, 12, 16, 32)
PENALTIES = (3.0, 30.0, INVERSE_PENALTY, 3000.0)


class Result(Record, frozen=True):
    study: str
    setting: str
    accuracy: Figure
    lowest: Figure
    highest: Figure
    """The mean and range of the out-of-fold accuracy on the artists' works, over the draws of artists."""


def paper_studies(
    artists: Sequence[Sample], embedder: Embedder, draws: int, seed: int, *, with_recipe: bool
) -> list[Result]:
    random = np.random.RandomState(seed)
    orders = [
        [distinct_works(artists[at], WORKS, random) for at in random.permutation(len(artists))] for _ in range(draws)
    ]
    teapots, noise = (
        unrelated.drawn_sample("", [draw(random) for _ in range(WORKS)], embedder)
        for draw in (unrelated.teapot, unrelated.noise)
    )
    extras = {"none": [], "drawings": [teapots], "noise": [noise], "drawings and noise": [teapots, noise]}
    plans = [
        ("Number of classes", str(n), n, extras["none"], INVERSE_PENALTY) for n in CLASS_COUNTS if n <= len(artists)
    ]
    plans += [("Distractor classes", name, CLASSES, extra, INVERSE_PENALTY) for name, extra in extras.items()]
    plans += [("Regularisation", f"C = {penalty:g}", CLASSES, extras["none"], penalty) for penalty in PENALTIES]
    results = [
        _result(study, setting, [_accuracy(order[:count], extra, penalty, seed) for order in orders])
        for study, setting, count, extra, penalty in track(plans, "The paper's studies", len(plans))
    ]
    if with_recipe:
        first = orders[0][:CLASSES]
        published = recipe.train_recipe([sample.works for sample in first], seed).accuracy
        results.append(_result("Published recipe", "the recipe", [published]))
        results.append(
            _result("Published recipe", "likeness, same works", [_accuracy(first, [], INVERSE_PENALTY, seed)])
        )
    return results


def _accuracy(artists: list[Sample], extra: list[Sample], penalty: float, seed: int) -> float:
    sets = [sample.vectors for sample in (*artists, *extra)]
    labels = labels_of(sets)
    with reporting_to(None):
        probabilities = out_of_fold(sets, folds(labels, np.arange(len(labels)), seed), penalty)
    return float((probabilities.argmax(axis=1) == labels)[labels < len(artists)].mean())


def _result(study: str, setting: str, accuracies: list[float]) -> Result:
    return Result(
        study=study, setting=setting, accuracy=np.mean(accuracies), lowest=min(accuracies), highest=max(accuracies)
    )
