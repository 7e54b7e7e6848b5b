"""The CSD-basic paper's studies: the number of classes, distractor and noise classes, and hyperparameters."""

from collections.abc import Sequence

import numpy as np

from likeness._support.progress import reporting_to, track
from likeness.features.extractors import FeatureExtractor
from likeness.method.resemblance import ResemblanceSpec
from likeness.records.method import PaperResult
from likeness.resemblance import unrelated
from likeness.resemblance.classifier import labels_of
from likeness.resemblance.validation import assign_folds, out_of_fold
from likeness.sets.embedded import EmbeddedSet
from likeness.study import recipe
from likeness.study.finding_trials import distinct_works

WORKS = 55
CLASSES = 5
CLASS_COUNTS = (2, 3, 5, 8, 12, 16, 32)
PENALTIES = (3.0, 30.0, 300.0, 3000.0)


def paper_studies(
    artists: Sequence[EmbeddedSet],
    extractor: FeatureExtractor,
    spec: ResemblanceSpec,
    draws: int,
    seed: int,
    *,
    with_recipe: bool,
) -> list[PaperResult]:
    random, usual = np.random.RandomState(seed), spec.score.inverse_penalty
    orders = [
        [distinct_works(artists[at], WORKS, random) for at in random.permutation(len(artists))] for _ in range(draws)
    ]
    teapots, noise = (
        unrelated.drawn_set("", [draw(random) for _ in range(WORKS)], extractor)
        for draw in (unrelated.teapot, unrelated.noise)
    )
    extras = {"none": [], "drawings": [teapots], "noise": [noise], "drawings and noise": [teapots, noise]}
    plans = [("Number of classes", str(n), n, extras["none"], usual) for n in CLASS_COUNTS if n <= len(artists)]
    plans += [("Distractor classes", name, CLASSES, extra, usual) for name, extra in extras.items()]
    plans += [("Regularisation", f"C = {penalty:g}", CLASSES, extras["none"], penalty) for penalty in PENALTIES]
    results = [
        _result(study, setting, [_accuracy(order[:count], extra, penalty, spec, seed) for order in orders])
        for study, setting, count, extra, penalty in track(plans, "The paper's studies", len(plans))
    ]
    if with_recipe:
        first = orders[0][:CLASSES]
        published = recipe.train_recipe([one.works for one in first], seed).accuracy
        results.append(_result("Published recipe", "the recipe", [published]))
        results.append(_result("Published recipe", "likeness, same works", [_accuracy(first, [], usual, spec, seed)]))
    return results


def _accuracy(
    artists: list[EmbeddedSet], extra: list[EmbeddedSet], penalty: float, spec: ResemblanceSpec, seed: int
) -> float:
    sets = [one.vectors for one in (*artists, *extra)]
    labels = labels_of(sets)
    with reporting_to(None):
        fold_of = assign_folds(labels, np.arange(len(labels)), spec.sampling.folds, seed)
        probabilities = out_of_fold(sets, fold_of, spec.score.model_copy(update={"inverse_penalty": penalty}))
    return float((probabilities.argmax(axis=1) == labels)[labels < len(artists)].mean())


def _result(study: str, setting: str, accuracies: list[float]) -> PaperResult:
    return PaperResult(
        study=study, setting=setting, accuracy=np.mean(accuracies), lowest=min(accuracies), highest=max(accuracies)
    )
