"""How well the head tells all the sets apart, judged on works that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from likeness.analysis import sources
from likeness.analysis.classifier import INVERSE_PENALTY, Head, fitted_at_once, labels_of
from likeness.analysis.samples import Sample
from likeness.cache import Array
from likeness.findings.resemblance import ClassFigures, Mistake, Validation
from likeness.intake.works import Work
from likeness.progress import each

FOLD_COUNT = sources.MIN_SOURCES


@dataclass(frozen=True)
class Validated:
    record: Validation | None
    reason: str | None
    trained_in: dict[str, float]
    """Each work's probability of being the plaintiff's, from the fold that left it out."""


def folds(labels: Array, groups: Array, seed: int) -> Array:
    """Each row's fold. A group stays whole, and every set's groups are dealt across the folds.

    scikit-learn's StratifiedGroupKFold may put all of a small set in one fold, which leaves nothing to train on.
    """
    members = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(members, (groups, labels), 1)
    shares = members / members.sum(axis=0)
    shuffled = np.random.RandomState(seed).permutation(len(members))
    filled, fold_of = np.zeros((FOLD_COUNT, shares.shape[1])), np.zeros(len(members), int)
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        fold_of[group] = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[fold_of[group]] += shares[group]
    return fold_of[groups]


def out_of_fold(sets: Sequence[Array], fold_of: Array, penalty: float = INVERSE_PENALTY) -> Array:
    """Each row's probability for each set, with the sets laid end to end."""
    labels = labels_of(sets)

    def predict(fold: int) -> Array:
        held_out = [rows[fold_of[labels == label] == fold] for label, rows in enumerate(sets)]
        return Head(sets, fold_of != fold, penalty).probabilities(np.concatenate(held_out))

    probabilities, used = np.zeros((len(labels), len(sets))), np.unique(fold_of).tolist()
    for fold, predicted in zip(used, each(predict, used, "Validating", fitted_at_once(sets)), strict=True):
        probabilities[fold_of == fold] = predicted
    return probabilities


class Validator:
    """Validates any choice of the case's sets, each choice once."""

    def __init__(self, copies: Sequence[Sequence[str]], seed: int) -> None:
        self._validate = cache(lambda samples: validate(samples, copies, seed))

    def __call__(self, samples: Sequence[Sample]) -> Validated:
        return self._validate(tuple(samples))


def validate(samples: Sequence[Sample], copies: Sequence[Sequence[str]], seed: int) -> Validated:
    """`samples` begins with the plaintiff's. The paths in each of `copies` share a fold, whatever sets they are in."""
    groups = _groups(samples, copies)
    large = [len(np.unique(group)) >= FOLD_COUNT for group in groups]
    if not large[0] or sum(large) < 2:
        reason = (
            f"Validation needs the plaintiff's set and one other to have {FOLD_COUNT} or more independent groups each, "
            "once sources, duplicates and corresponding works are kept together."
        )
        return Validated(None, reason, {})
    kept = [sample for sample, keep in zip(samples, large, strict=True) if keep]
    sets = [sample.vectors for sample in kept]
    labels = labels_of(sets)
    together = np.concatenate([group for group, keep in zip(groups, large, strict=True) if keep])
    probabilities = out_of_fold(sets, folds(labels, together, seed))
    works = [work for sample in kept for work in sample.works]
    left_out = [sample.name for sample in samples if sample not in kept]
    record = _record([sample.name for sample in kept], works, labels, probabilities, left_out)
    return Validated(record, None, dict(zip((work.ref for work in works), probabilities[:, 0].tolist(), strict=True)))


def _groups(samples: Sequence[Sample], copies: Sequence[Sequence[str]]) -> list[Array]:
    row_of = {work.ref: row for row, work in enumerate(work for sample in samples for work in sample.works)}
    links = sources.same_label([(at, group) for at, sample in enumerate(samples) for group in sample.groups.tolist()])
    for paths in copies:
        links += pairwise(row_of[path] for path in paths if path in row_of)
    return np.split(sources.components(len(row_of), links), np.cumsum([len(sample) for sample in samples])[:-1])


def _record(
    names: list[str], works: list[Work], labels: Array, probabilities: Array, left_out: list[str]
) -> Validation:
    predicted = probabilities.argmax(axis=1)
    precision, recall, f1, _ = precision_recall_fscore_support(labels, predicted, zero_division=0)
    mistakes = [
        Mistake(
            path=work.path, locator=work.locator, actual=names[actual], predicted=names[guess], probability=row[guess]
        )
        for work, actual, guess, row in zip(works, labels, predicted, probabilities, strict=True)
        if actual != guess
    ]
    return Validation(
        accuracy=(predicted == labels).mean(),
        commonest_share=np.bincount(labels).max() / len(labels),
        labels=names,
        confusion=confusion_matrix(labels, predicted).tolist(),
        classes=[
            ClassFigures(label=name, precision=precision[at] if at in predicted else None, recall=recall[at], f1=f1[at])
            for at, name in enumerate(names)
        ],
        misclassified=sorted(mistakes, key=lambda mistake: (-mistake.probability, mistake.ref)),
        left_out=left_out,
    )
