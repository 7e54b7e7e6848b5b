"""Whether a surface property alone, with nothing of the art, tells the plaintiff's works from the comparison sets."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score

from likeness.analysis.classifier import labels_of
from likeness.analysis.samples import Sample
from likeness.analysis.validation import folds
from likeness.cache import Array
from likeness.findings.resemblance import Check, Cue
from likeness.intake.works import Work

TELLS_APART = 0.9
SHARES = 0.8
_WORKS = 60
_TREES = 16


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


class Cues:
    def __init__(self, plaintiff: Sample, context: Sequence[Sample]) -> None:
        samples = [sample.spread(_WORKS) for sample in (plaintiff, *context)]
        groups = [sample.groups for sample in samples]
        sets = labels_of(groups)
        is_plaintiff = sets == 0
        fold_of = folds(sets, np.concatenate(groups) + sets * _WORKS, 0)
        self._models: dict[str, tuple[list[ExtraTreesClassifier], float]] = {}
        for name, cue in CUES.items():
            rows = np.stack([cue(work) for sample in samples for work in sample.works])
            models, predicted = [], np.zeros(len(rows), bool)
            for half in (fold_of % 2 == 0, fold_of % 2 == 1):
                model = ExtraTreesClassifier(_TREES, class_weight="balanced", random_state=0)
                models.append(model.fit(rows[~half], is_plaintiff[~half]))
                predicted[half] = model.predict(rows[half])
            self._models[name] = models, balanced_accuracy_score(is_plaintiff, predicted)

    def of(self, sample: Sample) -> list[Cue]:
        cues = []
        for name, (models, separation) in self._models.items():
            rows = np.stack([CUES[name](work) for work in sample.works])
            share = np.mean([model.predict(rows) for model in models])
            cues.append(
                Cue(name=name, separation=separation, share=share, shared=separation >= TELLS_APART and share >= SHARES)
            )
        return cues


def cue_check(cues: list[Cue]) -> Check:
    """This check only warns. Whether the finding rests on the cue is tested by removing it."""
    telling = [cue.name for cue in cues if cue.separation >= TELLS_APART]
    shared = [cue.name for cue in cues if cue.shared]
    if not telling:
        sentence = f"No one cue ({', '.join(CUES)}) tells the plaintiff's works from the comparison sets."
        return Check(name="Surface cues", passed=True, sentence=sentence)
    sentence = f"The plaintiff's works can be told from the comparison sets by {' or '.join(telling)} alone. "
    sentence += (
        f"This set falls with the plaintiff's on: {', '.join(shared)}." if shared else "This set does not share that."
    )
    return Check(name="Surface cues", passed=None if shared else True, sentence=sentence)
