"""The charts. Each series has its own shape or label as well as its colour, for a monochrome printer."""

import textwrap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from likeness.records.codes import Role
from likeness.records.findings import Findings
from likeness.records.resemblance import Defendant, Validation
from likeness.report.fonts import font, printable
from likeness.report.phrases import shortened

INK, ACCUSED, GREY = "#16324f", "#c8551b", "#80868c"
WIDTH = 6.5
_KINDS = {"plaintiff": (INK, "o"), "context": (GREY, "s"), "unrelated": (GREY, "x"), "accused": (ACCUSED, "^")}
_STYLE = {
    "font.family": "Source Sans 3",
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
}


@contextmanager
def _drawing(file: Path, height: float, width: float = WIDTH) -> Iterator[Figure]:
    """With the shipped font and our style, whatever the host's matplotlib is set to. Both are undone afterwards."""
    with matplotlib.style.context(["default", _STYLE]), ExitStack() as undo:
        undo.callback(setattr, fontManager, "ttflist", [*fontManager.ttflist])
        fontManager.addfont(font("SourceSans3-Regular"))
        figure = Figure((width, height), layout="constrained")
        yield figure
        figure.savefig(file, dpi=200, metadata={"Software": None}, pil_kwargs={"compress_level": 3})


def _label(name: str) -> str:
    return textwrap.fill(shortened(printable(name), 48), 26) or "…"


def margin_chart(defendant: Defendant, least: tuple[float, float], file: Path) -> None:
    """`least` is the margin and the agreement that a resemblance needs."""
    assert defendant.standing
    own, *others = [(mark.name, mark.kind, mark.margins, mark.margin, mark.agreement) for mark in defendant.landmarks]
    margins = [image.margin or 0.0 for image in defendant.images]
    rows = [own, (defendant.name, "accused", margins, defendant.standing.margin, defendant.standing.agreement), *others]
    with _drawing(file, 0.75 + 0.3 * len(rows)) as figure:
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
        for row, (_, kind, each, margin, agreement) in enumerate(rows):
            colour, marker = _KINDS[kind]
            jitter = np.random.RandomState(0).uniform(-0.24, 0.24, len(each))
            left.plot(each, row + jitter, marker, color=colour, markersize=2.6, alpha=0.5, markeredgewidth=0.5)
            left.plot([margin, margin], [row - 0.36, row + 0.36], color="black", linewidth=1.6)
            right.plot(agreement, row, marker, color=colour, markersize=6)
        if interval := defendant.standing.agreement_interval:
            right.plot(interval, [1, 1], color=ACCUSED, linewidth=1.2)
        left.set_yticks(range(len(rows)), [_row_label(name, kind) for name, kind, *_ in rows])
        left.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Margin (0: a comparison set; 1: the plaintiff)")
        right.set(xlim=(-1.08, 1.08), xlabel="Agreement with the plaintiff")
        for axes, threshold in zip((left, right), least, strict=True):
            axes.axvline(threshold, color="black", linewidth=0.6, dashes=(4, 3))
            axes.axhspan(0.5, 1.5, color="#f1ece4", zorder=0)
            axes.tick_params(axis="y", length=0)


def _row_label(name: str, kind: str) -> str:
    return {"plaintiff": "plaintiff, held out", "accused": f"{_label(name)} (accused)"}.get(kind, _label(name))


def map_chart(findings: Findings, file: Path) -> None:
    markers = {Role.PLAINTIFF: cycle("o"), Role.DEFENDANT: cycle("^v<>*PXdp"), Role.CONTEXT: cycle("sDh8+x1")}
    colours = {
        Role.PLAINTIFF: cycle([INK]),
        Role.DEFENDANT: cycle([ACCUSED, "#e3a018", "#a23b72", "#2a8c7a"]),
        Role.CONTEXT: cycle([GREY, "#4d7ea8", "#5b5048"]),
    }
    with _drawing(file, 4.0) as figure:
        axes = figure.subplots()
        lines = []
        for works in findings.sets:
            x, y = zip(*((point.x, point.y) for point in findings.map if point.set == works.name), strict=True)
            lines += axes.plot(
                x,
                y,
                next(markers[works.role]),
                color=next(colours[works.role]),
                markersize=4,
                markeredgewidth=0.6,
                fillstyle="none" if works.role == Role.CONTEXT else "full",
            )
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#c9ccd0")
        labels = [_label(works.name) for works in findings.sets]
        figure.legend(lines, labels, loc="outside right upper", ncols=1 + len(lines) // 22)


def confusion_chart(validation: Validation, file: Path) -> None:
    counts = np.array(validation.confusion)
    shares, labels = counts / counts.sum(axis=1, keepdims=True), [_label(label) for label in validation.labels]
    with _drawing(file, min(6.0, 1.4 + 0.22 * len(counts))) as figure:
        axes: Axes = figure.subplots()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts).tolist():
            colour = "white" if shares[row, column] > 0.55 else "black"
            size = min(8.5, 160 / len(counts))
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=size)
        axes.set_xticks(range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xlabel="Assigned to", ylabel="Actually from")
        axes.spines[:].set_visible(True)
