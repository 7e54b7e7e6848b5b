"""Finds the files of a diffusion model, and refuses what cannot be loaded safely. It loads nothing."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from likeness.errors import IntakeError, SetupError
from likeness.evidence.layout import named_path
from likeness.evidence.settings import ModelSource

INDEX = "model_index.json"
NETWORKS = ("unet", "vae", "text_encoder", "text_encoder_2")
PIPELINES = {
    "StableDiffusionPipeline": ("unet", "vae", "text_encoder", "tokenizer", "scheduler"),
    "StableDiffusionXLPipeline": (*NETWORKS, "tokenizer", "tokenizer_2", "scheduler"),
}
_WEIGHTS = re.compile(r"(?:diffusion_pytorch_)?model(?:\.(fp16))?(?:-\d+-of-\d+)?\.safetensors")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_PICKLES = (".bin", ".ckpt", ".pt", ".pth", ".pkl")
_CONVERT = "is a pickle, which can run code when loaded. Ask for it as .safetensors."


@dataclass(frozen=True)
class Layout:
    """A diffusers folder: the classes that it names, and the files from which each part is made."""

    folder: Path
    pipeline: str
    classes: dict[str, str]
    """The name of each part's class."""

    @classmethod
    def read(cls, folder: Path) -> Layout:
        try:
            index = json.loads((folder / INDEX).read_bytes())
            pipeline = str(index["_class_name"])
            classes = {part: str(index[part][1]) for part in PIPELINES.get(pipeline, ())}
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise IntakeError(
                f"{folder} has no readable {INDEX}. Name a diffusers folder, or the .safetensors file itself."
            ) from error
        if pipeline not in PIPELINES:
            raise IntakeError(f"{folder} holds a {pipeline}. Supply Stable Diffusion 1.x, 2.x or SDXL.")
        if missing := [part for part in PIPELINES[pipeline] if not (folder / part).is_dir()]:
            raise IntakeError(f"{folder} lacks its folder {', '.join(missing)}. Copy the model again, whole.")
        return cls(folder, pipeline, classes)

    @property
    def parts(self) -> tuple[str, ...]:
        return PIPELINES[self.pipeline]

    def settings(self) -> list[Path]:
        found = (file for part in self.parts for file in sorted((self.folder / part).iterdir()))
        return [self.folder / INDEX, *(file for file in found if file.suffix in (".json", ".txt"))]

    def weights(self, part: str) -> tuple[list[Path], str | None]:
        """The part's files, and their variant: full precision where the folder has it."""
        files = sorted((self.folder / part).iterdir())
        if any(file.name == "adapter_config.json" for file in files):  # transformers would load whatever it names.
            raise IntakeError(f"{self.folder / part} holds an adapter. Move it out, and name it as the LoRA.")
        for variant in (None, "fp16"):
            if found := [file for file in files if (name := _WEIGHTS.fullmatch(file.name)) and name[1] == variant]:
                return found, variant
        pickle = next((file for file in files if file.suffix.lower() in _PICKLES), None)
        raise IntakeError(
            f"{pickle} {_CONVERT}" if pickle else f"{self.folder / part} has no weights. Copy the model again, whole."
        )

    def all_weights(self) -> list[Path]:
        return [file for part in self.parts if part in NETWORKS for file in self.weights(part)[0]]


def on_the_hub(name: str, base: Path) -> bool:
    """`owner/model`, unless `owner` is a folder here: a mistyped path must not fetch a stranger's model."""
    is_a_file = name.lower().endswith((".safetensors", *_PICKLES))
    return bool(_HUB_NAME.fullmatch(name)) and not is_a_file and not named_path(name, base).parent.exists()


def single_file(name: str, base: Path) -> Path:
    file = named_path(name, base)
    if file.suffix.lower() in _PICKLES:
        raise IntakeError(f"{file} {_CONVERT}")
    if not file.exists():
        raise IntakeError(f"{file} does not exist. Check the path.")
    if file.suffix.lower() != ".safetensors" or not file.is_file():
        raise IntakeError(f"{file} is not a .safetensors file. Name the file that holds the weights.")
    return file


def source_problems(source: ModelSource, base: Path) -> Iterator[str]:
    """All that can be found wrong without the network."""
    for role, name in (("model", source.model), ("lora", source.lora), ("config", source.config)):
        try:
            if name is None or (role != "lora" and on_the_hub(name, base)):
                continue
            if role == "config":
                Layout.read(named_path(name, base))
            elif role == "model" and named_path(name, base).is_dir():
                Layout.read(named_path(name, base)).all_weights()
            else:
                single_file(name, base)
        except IntakeError as error:
            yield from error.problems


def find_layout(name: str, base: Path, *, with_weights: bool) -> Layout:
    """A local folder, or a hub model's. The network is used only for what is not in the Hugging Face cache."""
    if not on_the_hub(name, base):
        return Layout.read(named_path(name, base))
    from huggingface_hub import snapshot_download

    parts = PIPELINES["StableDiffusionXLPipeline"]
    patterns = [INDEX, *(f"{part}/*.{suffix}" for part in parts for suffix in ("json", "txt"))]

    def fetch(*, offline: bool, variant: str = "") -> Layout:
        weights = [f"{part}/*model{variant}{shard}.safetensors" for part in NETWORKS for shard in ("", "-*")]
        wanted = patterns + weights * with_weights
        layout = Layout.read(Path(snapshot_download(name, allow_patterns=wanted, local_files_only=offline)))
        if with_weights:
            layout.all_weights()
        return layout

    with suppress(OSError, IntakeError):
        return fetch(offline=True)
    try:
        with suppress(IntakeError):
            return fetch(offline=False)
        return fetch(offline=False, variant=".fp16")  # Some models are published at half precision alone.
    except IntakeError:
        raise
    except Exception as error:  # The hub's client raises its transport's errors too, which share no base class.
        raise SetupError(
            f"{name} is not a folder here, and could not be downloaded from huggingface.co ({type(error).__name__}). "
            "Check the name and the network, or name a local diffusers folder."
        ) from error
