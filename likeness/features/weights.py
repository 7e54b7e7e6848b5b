"""Finds a backbone's weights, as a safetensors file and never as a pickle."""

import difflib
from dataclasses import dataclass
from pathlib import Path

import timm
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from likeness._support.hashing import hash_file
from likeness.errors import IntakeError, SetupError


@dataclass(frozen=True)
class Weights:
    backbone: str
    file: Path
    sha256: str


def find_weights(backbone: str, local: Path | None = None, setting: str = "weights") -> Weights:
    """Downloads the weights only if they are neither `local`, which `setting` names, nor in the hub's cache."""
    if not timm.is_model(backbone) or ("." in backbone and backbone not in timm.list_pretrained()):
        guesses = difflib.get_close_matches(backbone, timm.list_pretrained(), n=1)
        remedy = f"Did you mean {guesses[0]}?" if guesses else "Choose one of timm.list_pretrained()."
        raise IntakeError(f"case.toml names the backbone {backbone}, which timm does not have. {remedy}")
    file = local or _from_hub(backbone, setting)
    return Weights(backbone, file, hash_file(file))


def _from_hub(backbone: str, setting: str) -> Path:
    config = timm.get_pretrained_cfg(backbone)
    repository = config.hf_hub_id if config else None
    remedy = f"name a .safetensors file as `{setting}` under [analysis] in case.toml."
    if not repository:
        raise SetupError(f"{backbone} has no published weights. Choose another backbone, or {remedy}")
    from_open_clip = repository.endswith(".openai") or "open_clip" in str(config and config.hf_hub_filename)
    name = "open_clip_model.safetensors" if from_open_clip else "model.safetensors"
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:  # The hub's client raises its transport's errors too, which share no base class.
        raise SetupError(
            f"{name} could not be downloaded from huggingface.co/{repository} ({type(error).__name__}). "
            f"Run once with a network connection, or {remedy}"
        ) from error
