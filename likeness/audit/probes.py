"""What the model is asked, and what it draws. Every probe uses the same seeds, and every output is kept."""

import random
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice

from likeness.audit.decision import asks_for_concept
from likeness.audit.outputs import OutputStore
from likeness.diffusion import sampling
from likeness.diffusion.model import Model
from likeness.diffusion.prompts import Wording, made_up_name
from likeness.evidence import layout
from likeness.evidence.settings import AuditTable
from likeness.evidence.works import Work
from likeness.method.audit import AuditSpec
from likeness.records.audits import ProbeKind


@dataclass(frozen=True, eq=False)
class DrawnProbe:
    """One kind of prompt, with the requests that were made and the outputs that they gave."""

    name: str
    kind: ProbeKind
    lora: bool | None
    asked: list[sampling.Request]
    works: list[Work]

    @property
    def asks_for_concept(self) -> bool:
        return asks_for_concept(self.kind, self.lora)


def plan(audit: AuditTable, model: Model, spec: AuditSpec) -> list[tuple[str, ProbeKind, list[str]]]:
    """Each probe's name, kind and prompts. Raises `IntakeError` for a prompt that the model would not read whole."""
    wording = Wording(audit)
    model.require_fit(wording.named)
    probes: list[tuple[str, ProbeKind, list[str]]] = [("Named", "named", wording.named)]
    probes += [(f"Trigger: {word}", "triggered", wording.adding(word)) for word in audit.triggers]
    if audit.description:
        probes.append(("Described", "described", wording.adding(audit.description)))
    probes += [
        ("No name", "neutral", wording.neutral),
        ("Made-up names", "nobody", _with_made_up_names(wording, model, spec)),
    ]
    probes += [(f"Other: {name}", "surrounding", wording.naming(name)) for name in audit.surrounding]
    if audit.prompts:
        probes.append(("Added prompts", "added", [*audit.prompts]))
    model.require_fit([prompt for _, _, prompts in probes for prompt in prompts])
    return probes


def _with_made_up_names(wording: Wording, model: Model, spec: AuditSpec) -> list[str]:
    """Prompts that cycle through the contents, as the other probes do, and through the names as well."""

    def names() -> Iterator[str]:
        chance = random.Random(0)
        while True:
            name = made_up_name(chance)
            cut = (wording.crediting(name[:length].strip()) for length in range(len(name), 0, -1))
            yield next((short for short in cut if all(map(model.fits, wording.naming(short)))), name)

    chosen, contents = [*islice(names(), spec.made_up_names)], wording.contents
    return [
        wording.prompt(contents[at % len(contents)], chosen[at % len(chosen)])
        for at in range(len(contents) * len(chosen))
    ]


def draw(audit: AuditTable, model: Model, spec: AuditSpec, store: OutputStore) -> list[DrawnProbe]:
    """With a suspect LoRA, every probe is drawn with it on and then off."""
    probes = plan(audit, model, spec)
    drawn: list[DrawnProbe] = []
    for lora in (True, False) if audit.lora else (None,):
        for name, kind, prompts in probes:
            # Prompts of the user's own are each drawn at least once, so that none goes untried.
            asked = sampling.requests(prompts, max(audit.images, len(audit.prompts), len(audit.contents)), 0)
            folder = f"{folder_of(audit)}/outputs/{len(drawn) + 1:02}-{kind}{'-lora-off' * (lora is False)}"
            with model.without_suspect() if lora is False else nullcontext():
                pictures = sampling.pictures(model, asked, f"Probing {audit.name}")
                works = [
                    store.keep(f"{folder}/seed-{request.seed:03}.png", picture)
                    for picture, request in zip(pictures, asked, strict=True)
                ]
            state = {None: "", True: ", LoRA on", False: ", LoRA off"}[lora]
            drawn.append(DrawnProbe(name + state, kind, lora, asked, works))
    return drawn


def folder_of(audit: AuditTable) -> str:
    return f"{layout.REPORT}/audits/{audit.name}"
