"""Writes a model without the concepts that were extracted from it, and records which were removed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError

from likeness._support.atomic import require_new, writing
from likeness.diffusion.checkpoint import Checkpoint, quiet_libraries
from likeness.diffusion.model import Model
from likeness.errors import IntakeError
from likeness.evidence.settings import ModelSource
from likeness.plugins.merging import merge_plugins
from likeness.plugins.plugin import Part, Plugin

LINEAGE = "likeness.json"


class Lineage(BaseModel, frozen=True):
    format: Literal[1] = 1
    sha256: str
    parent: str | None = None
    earlier: list[str] = []
    """The parent's own parent, and so on."""
    removed: list[Part] = []

    @property
    def family(self) -> list[str]:
        return [self.sha256, *filter(None, [self.parent]), *self.earlier]


def lineage_of(checkpoint: Checkpoint) -> Lineage:
    """A model that `remove` did not write, or that has changed since, has no parent."""
    file, alone = checkpoint.layout.folder / LINEAGE, Lineage(sha256=checkpoint.sha256)
    try:
        lineage = Lineage.model_validate_json(file.read_bytes()) if file.is_file() else alone
    except ValidationError as error:
        raise IntakeError(f"{file} cannot be read by this release. Restore it, or upgrade likeness.") from error
    return lineage if lineage.sha256 == checkpoint.sha256 else alone


def remove_concepts(model: Model, plugins: Sequence[Plugin], out: str | Path) -> Lineage:
    """Write a copy of the model with extracted plug-ins subtracted from its weights.

    Args:
        model: The model that the plug-ins were extracted from. It is not changed.
        plugins: Extracted plug-ins. Several are merged first.
        out: The diffusers folder to write, which must be new.

    Returns:
        The new model's hash, its ancestors' hashes and the removed concepts, as saved in its `likeness.json`.

    Raises:
        IntakeError: `out` exists or cannot be written, or a plug-in was not extracted from this model.
        SetupError: The device ran out of memory.
    """
    require_new(Path(out))
    plugin = plugins[0] if len(plugins) == 1 else merge_plugins(model, plugins)
    plugin.require_base(model.checkpoint.sha256)
    if added := [part.concept.concept for part in plugin.card.parts if part.origin == "added"]:
        raise IntakeError(f"{added[0]} was added, so the model does not hold it. Give only extracted plug-ins.")
    pipeline, before = model.checkpoint.load(), lineage_of(model.checkpoint)  # Loaded afresh, to be in float32.
    if model.checkpoint.lora:
        pipeline.fuse_lora()
        pipeline.unload_lora_weights()
    for name, (down, up) in plugin.lora.layers.items():
        pipeline.unet.get_submodule(name).weight.data -= up @ down
    for network in (pipeline.unet, pipeline.vae):
        network.register_to_config(_name_or_path="")  # It would disclose the parent model's path.
    with writing(Path(out)) as draft, quiet_libraries():
        try:
            pipeline.save_pretrained(draft)
        except SafetensorError as error:
            raise IntakeError(f"{out} cannot be written ({error}). Check the disk's space.") from error
        lineage = Lineage(
            sha256=Checkpoint(ModelSource(model=draft.name), draft.parent).sha256,
            parent=before.sha256,
            earlier=before.family[1:],
            removed=[*before.removed, *plugin.card.parts],
        )
        (draft / LINEAGE).write_text(lineage.model_dump_json(indent=1) + "\n", encoding="utf-8")
    return lineage
