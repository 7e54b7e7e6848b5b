"""How well the head tells all the sets apart, judged on works that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, pairwise

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from likeness._support.arrays import Array
from likeness._support.parallel import each
from likeness.evidence.works import Work
from likeness.method.resemblance import ResemblanceSpec, ScoreSpec
from likeness.records.resemblance import ClassFigures, Misclassified, Validation
from likeness.resemblance.classifier import Head, heads_at_once, labels_of
from likeness.sets.embedded import EmbeddedSet
from likeness.sets.groups import components, same_label


@dataclass(frozen=True)
class Validated:
    record: Validation | None
    """None where the sets have too few independent groups."""
    trained_in: dict[str, float]
    """Each work's probability of being the plaintiff's, from the fold that left it out."""


def assign_folds(labels: Array, groups: Array, folds: int, seed: int) -> Array:
    """Each row's fold. A group stays whole, and every set's groups are dealt across the folds.

    scikit-learn's StratifiedGroupKFold may put all of a small set in one fold, which leaves nothing to train on.
    """
    members = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(members, (groups, labels), 1)
    shares = members / members.sum(axis=0)
    shuffled = np.random.RandomState(seed).permutation(len(members))
    filled, fold_of = np.zeros((folds, shares.shape[1])), np.zeros(len(members), int)
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        fold_of[group] = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[fold_of[group]] += shares[group]
    return fold_of[groups]


def out_of_fold(sets: Sequence[Array], fold_of: Array, spec: ScoreSpec) -> Array:
    """Each row's probability for each set, with the sets laid end to end."""
    labels = labels_of(sets)

    def predict(fold: int) -> Array:
        held_out = [rows[fold_of[labels == label] == fold] for label, rows in enumerate(sets)]
        return Head(sets, spec, fold_of != fold).probabilities(np.concatenate(held_out))

    probabilities, used = np.zeros((len(labels), len(sets))), np.unique(fold_of).tolist()
    for fold, predicted in zip(used, each(predict, used, "Validating", heads_at_once(sets)), strict=True):
        probabilities[fold_of == fold] = predicted
    return probabilities


class Validator:
    """Validates any choice of a case's sets, each choice once."""

    def __init__(self, copies: Sequence[Sequence[str]], spec: ResemblanceSpec, seed: int) -> None:
        """The pictures in each of `copies` share a fold, whatever sets they are in."""
        self._validate = cache(lambda sets: _validate(sets, copies, spec, seed))

    def __call__(self, sets: Sequence[EmbeddedSet]) -> Validated:
        """`sets` begins with the plaintiff's."""
        return self._validate(tuple(sets))


def _validate(
    sets: Sequence[EmbeddedSet], copies: Sequence[Sequence[str]], spec: ResemblanceSpec, seed: int
) -> Validated:
    groups = _joint_groups(sets, copies)
    large = [len(np.unique(group)) >= spec.sampling.folds for group in groups]
    if not large[0] or sum(large) < 2:
        return Validated(None, {})
    kept = [*compress(sets, large)]
    vectors = [one.vectors for one in kept]
    labels = labels_of(vectors)
    fold_of = assign_folds(labels, np.concatenate([*compress(groups, large)]), spec.sampling.folds, seed)
    probabilities = out_of_fold(vectors, fold_of, spec.score)
    works = [work for one in kept for work in one.works]
    left_out = [one.name for one in sets if one not in kept]
    record = _record([one.name for one in kept], works, labels, probabilities, left_out)
    return Validated(record, dict(zip((work.ref for work in works), probabilities[:, 0].tolist(), strict=True)))


def _joint_groups(sets: Sequence[EmbeddedSet], copies: Sequence[Sequence[str]]) -> list[Array]:
    """Each set's groups, numbered across all the sets, and joined where they hold copies of each other."""
    row_of = {work.ref: row for row, work in enumerate(work for one in sets for work in one.works)}
    links = same_label([(at, group) for at, one in enumerate(sets) for group in one.groups.tolist()])
    for paths in copies:
        links += pairwise(row_of[path] for path in paths if path in row_of)
    return np.split(components(len(row_of), links), np.cumsum([len(one) for one in sets])[:-1])


def _record(
    names: list[str], works: list[Work], labels: Array, probabilities: Array, left_out: list[str]
) -> Validation:
    predicted = probabilities.argmax(axis=1)
    precision, recall, f1, _ = precision_recall_fscore_support(labels, predicted, average=None, zero_division=0)
    mistakes = [
        Misclassified(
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
