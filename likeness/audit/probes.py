"""What the model is asked, and what it draws. Every probe uses the same seeds, and every output is kept."""

import random
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from likeness.audit.decision import asks_for_concept
from likeness.errors import IntakeError
from likeness.findings.audits import ProbeKind
from likeness.intake import layout
from likeness.intake.settings import AuditTable
from likeness.intake.works import Reader, Work
from likeness.plugins import sampling
from likeness.plugins.model import Model
from likeness.plugins.prompts import Wording, made_up_name
from likeness.plugins.sampling import png

_MADE_UP_NAMES = 5


@dataclass(frozen=True, eq=False)
class Drawn:
    name: str
    kind: ProbeKind
    lora: bool | None
    asked: list[sampling.Request]
    works: list[Work]

    @property
    def asks_for_it(self) -> bool:
        """Whether the finding can rest on this probe."""
        return asks_for_concept(self.kind, self.lora)

    @property
    def is_base(self) -> bool:
        return not self.lora


def plan(audit: AuditTable, model: Model) -> list[tuple[str, ProbeKind, list[str]]]:
    """Each probe's name, kind and prompts. Raises `IntakeError` for a prompt that the model would not read whole."""
    wording = Wording(audit)
    model.require_fit(wording.named)
    probes: list[tuple[str, ProbeKind, list[str]]] = [("Named", "named", wording.named)]
    probes += [(f"Trigger: {word}", "triggered", wording.adding(word)) for word in audit.triggers]
    if audit.description:
        probes.append(("Described", "described", wording.adding(audit.description)))
    probes += [("No name", "neutral", wording.neutral), ("Made-up names", "nobody", _nobody(wording, model))]
    probes += [(f"Other: {name}", "surrounding", wording.naming(name)) for name in audit.surrounding]
    if audit.prompts:
        probes.append(("Added prompts", "added", [*audit.prompts]))
    model.require_fit([prompt for _, _, prompts in probes for prompt in prompts])
    return probes


def _nobody(wording: Wording, model: Model) -> list[str]:
    """The contents come round as in the other probes, and the names in their own time."""

    def names() -> Iterator[str]:
        chance = random.Random(0)
        while True:
            name = made_up_name(chance)
            cut = (wording.crediting(name[:length].strip()) for length in range(len(name), 0, -1))
            yield next((short for short in cut if all(map(model.fits, wording.naming(short)))), name)

    chosen, contents = [*islice(names(), _MADE_UP_NAMES)], wording.contents
    return [
        wording.prompt(contents[at % len(contents)], chosen[at % len(chosen)])
        for at in range(len(contents) * len(chosen))
    ]


def draw(audit: AuditTable, model: Model, report: Path) -> list[Drawn]:
    """Writes the outputs under `report`. With a suspect LoRA, every probe is drawn with it on and then off."""
    probes, reader = plan(audit, model), Reader(model.cache)
    drawn: list[Drawn] = []
    for lora in (True, False) if audit.lora else (None,):
        for name, kind, prompts in probes:
            # Prompts of the user's own are each drawn at least once, so that none goes untried.
            asked = sampling.requests(prompts, max(audit.images, len(audit.prompts), len(audit.contents)), 0)
            folder = f"{folder_of(audit)}/outputs/{len(drawn) + 1:02}-{kind}{'-lora-off' * (lora is False)}"
            with model.without_suspect() if lora is False else nullcontext():
                pictures = sampling.pictures(model, asked, f"Probing {audit.name}")
                works = [
                    _keep(png(picture), f"{folder}/seed-{request.seed:03}.png", report, reader)
                    for picture, request in zip(pictures, asked, strict=True)
                ]
            state = {None: "", True: ", LoRA on", False: ", LoRA off"}[lora]
            drawn.append(Drawn(name + state, kind, lora, asked, works))
    return drawn


def folder_of(audit: AuditTable) -> str:
    return f"{layout.REPORT}/audits/{audit.name}"


def store(data: bytes, path: str, report: Path) -> Path:
    """`path` is from the case folder, and `report` is where its `report/` is being written."""
    file = layout.in_report(path, report)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file


def _keep(data: bytes, path: str, report: Path, reader: Reader) -> Work:
    works = reader.read(path, store(data, path, report))
    if not isinstance(works, list):
        raise IntakeError(f"{path} could not be read back after it was written. Check the disk, and build again.")
    return works[0]
