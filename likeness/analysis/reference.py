"""The plaintiff and one choice of comparison sets, with all that is fitted to them."""

from likeness.analysis import rule
from likeness.analysis.cues import Cues
from likeness.analysis.samples import Sample, stripper
from likeness.analysis.score import Scorer
from likeness.analysis.stability import Bench
from likeness.analysis.unrelated import unrelated_controls
from likeness.features.embedder import Embedder
from likeness.findings.basis import Finding
from likeness.findings.resemblance import Check, Landmark
from likeness.progress import meanwhile


class Reference:
    def __init__(self, plaintiff: Sample, context: list[Sample], embedder: Embedder) -> None:
        self.context = context
        self.bench = Bench(plaintiff, context, stripper(embedder))
        with meanwhile(lambda bench: bench.without_surface, [self.bench]):
            self.scorer = Scorer([plaintiff, *context])
        # Not beside another thread: a forest empties the process's warning filters while it fits each tree.
        self.cues = Cues(plaintiff, context)
        yardstick, unrelated = self.bench.yardstick, unrelated_controls(embedder)
        measured = yardstick.measure(unrelated)
        control = Landmark(
            name=unrelated.name,
            kind="unrelated",
            margins=measured.margins.tolist(),
            margin=measured.standing.margin,
            agreement=measured.standing.agreement,
            score=self.scorer.score(unrelated).mean,
        )
        self.landmarks = [*yardstick.landmarks(), control]
        fooled = rule.decide(unrelated, measured.standing, yardstick).finding == Finding.RESEMBLES
        self.unrelated_check = Check(
            name="Unrelated pictures",
            passed=not fooled,
            sentence=f"Drawings of teapots, stripes and noise score {control.score:.2f}, with a margin of "
            f"{control.margin:.2f} and an agreement of {control.agreement:.2f}. "
            f"The rule {'says' if fooled else 'does not say'} that they resemble the plaintiff's works.",
        )
