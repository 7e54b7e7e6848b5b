"""A plug-in file: a LoRA that diffusers loads, with a card in its header that says what it is."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from likeness._support import software
from likeness._support.atomic import writing
from likeness.diffusion.lora import Lora
from likeness.errors import IntakeError
from likeness.evidence.settings import Concept

_HEADER = "likeness"


def code_digest() -> str:
    """Names this package's code, for the cache keys of what it trains."""
    return software.digest(Path(__file__).parent)


class Part(BaseModel, frozen=True):
    """One concept that a plug-in holds."""

    id: str
    """The digest of its own LoRA, which stays the same through every merge."""
    concept: Concept
    origin: Literal["added", "extracted"]
    method: str
    settings: dict[str, int | float]
    works: dict[str, str] = {}
    """For one that was added, the hash of each work that it was trained on."""


class Card(BaseModel, frozen=True):
    format: Literal[1] = 1
    base: str
    """The hash of the model that it was made for."""
    parts: list[Part]
    merged_by: str | None = None


@dataclass(frozen=True)
class Plugin:
    card: Card
    lora: Lora

    @property
    def title(self) -> str:
        return " and ".join(part.concept.concept for part in self.card.parts)

    @property
    def removes(self) -> bool:
        return all(part.origin == "extracted" for part in self.card.parts)

    @property
    def as_trained(self) -> Lora:
        """The LoRA to add to the base model: it removes the concepts or, if any was added, adds them."""
        return -self.lora if self.removes else self.lora

    @cached_property
    def data(self) -> bytes:
        return save(self.lora.tensors(), {_HEADER: self.card.model_dump_json()})

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def save(self, file: str | Path) -> None:
        with writing(Path(file)) as draft:
            draft.write_bytes(self.data)

    def require_base(self, *hashes: str) -> None:
        if self.card.base not in hashes:
            raise IntakeError(
                f"The plug-in for {self.title} was made for the model {self.card.base[:16]}, and this one is "
                f"{hashes[0][:16]}. Use it with that model, or make it again for this one."
            )


def read_plugin(file: str | Path) -> Plugin:
    """Open a plug-in that `add`, `extract` or `merge` wrote.

    Args:
        file: The plug-in's .safetensors file.

    Returns:
        The plug-in, with its card.

    Raises:
        IntakeError: The file cannot be read, is not a plug-in, or was written by a later release.
    """
    remedy = "Give a .safetensors file that `likeness plugin add`, `extract` or `merge` wrote."
    try:
        with safe_open(file, "pt") as opened:
            card = Card.model_validate_json((opened.metadata() or {})[_HEADER])
            return Plugin(card, Lora.from_tensors({key: opened.get_tensor(key) for key in opened.keys()}))  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise IntakeError(f"{file} cannot be read ({error}). {remedy}") from error
    except KeyError as error:
        raise IntakeError(f"{file} is not a plug-in. {remedy}") from error
    except ValidationError as error:
        raise IntakeError(f"{file} is not a plug-in that this release can read. Upgrade likeness.") from error
