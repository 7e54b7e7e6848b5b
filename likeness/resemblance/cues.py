"""Whether a surface property alone, with nothing of the art, tells the plaintiff's works from the comparison sets."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score

from likeness._support.arrays import Array
from likeness.evidence.works import Work
from likeness.method.resemblance import ResemblanceSpec
from likeness.resemblance.classifier import labels_of
from likeness.resemblance.measurements import CueMetrics
from likeness.resemblance.validation import assign_folds
from likeness.sets.embedded import EmbeddedSet


def _colour(work: Work) -> Array:
    lab = cv2.cvtColor(work.thumbnail, cv2.COLOR_RGB2LAB).reshape(-1, 3).astype(np.float32) - (0, 128, 128)
    return np.array([*lab.mean(axis=0), *lab.std(axis=0), np.hypot(lab[:, 1], lab[:, 2]).mean()])


def _size(work: Work) -> Array:
    return np.log([*work.size, work.size[0] / work.size[1]])


def _compression(work: Work) -> Array:
    return np.array([work.quantisation, np.log(work.file_bytes / np.prod(work.size))])


def _margins(work: Work, depth: int) -> list[Array]:
    grey = work.thumbnail.mean(axis=2)
    return [np.rot90(grey, turn)[:depth] for turn in range(4)]


def _borders(work: Work) -> Array:
    """How plain each outermost row is, and how sharp the step inward."""
    return np.array([(rows[0].std(), np.abs(np.diff(rows.mean(axis=1))).max()) for rows in _margins(work, 6)]).ravel()


def _stamps(work: Work) -> Array:
    """The fine marks at fixed places along the head and the foot."""
    head, _, foot, _ = _margins(work, 8)
    return np.diff(np.vstack([head, foot]), axis=1).ravel()


CUES: dict[str, Callable[[Work], Array]] = {
    "colour": _colour,
    "size": _size,
    "compression": _compression,
    "borders": _borders,
    "stamps": _stamps,
}


class CueClassifiers:
    """For each cue, two small forests, each trained on half of the reference works and tested on the other half."""

    def __init__(self, reference: Sequence[EmbeddedSet], spec: ResemblanceSpec) -> None:
        """`reference` begins with the plaintiff's set."""
        chosen = [one.at_most(spec.cues.works) for one in reference]
        groups = [one.groups for one in chosen]
        sets = labels_of(groups)
        is_plaintiff = sets == 0
        fold_of = assign_folds(sets, np.concatenate(groups) + sets * spec.cues.works, spec.sampling.folds, seed=0)
        self._models: dict[str, tuple[list[ExtraTreesClassifier], float]] = {}
        for name, cue in CUES.items():
            rows = np.stack([cue(work) for one in chosen for work in one.works])
            models, predicted = [], np.zeros(len(rows), bool)
            for half in (fold_of % 2 == 0, fold_of % 2 == 1):
                model = ExtraTreesClassifier(spec.cues.trees, class_weight="balanced", random_state=0)
                models.append(model.fit(rows[~half], is_plaintiff[~half]))
                predicted[half] = model.predict(rows[half])
            self._models[name] = models, balanced_accuracy_score(is_plaintiff, predicted)

    def measure(self, accused: EmbeddedSet) -> list[CueMetrics]:
        measured = []
        for name, (models, accuracy) in self._models.items():
            rows = np.stack([CUES[name](work) for work in accused.works])
            measured.append(CueMetrics(name, accuracy, float(np.mean([model.predict(rows) for model in models]))))
        return measured
