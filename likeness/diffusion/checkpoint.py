"""A diffusion model on disk: its files, their hashes, and how its pipeline is loaded."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import diffusers
import torch
import transformers
from diffusers.loaders.single_file_utils import create_diffusers_clip_model_from_ldm, fetch_diffusers_config
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from likeness._support.hashing import hash_file
from likeness._support.parallel import each
from likeness.diffusion import model_files
from likeness.errors import IntakeError
from likeness.evidence.layout import named_path
from likeness.evidence.settings import ModelSource

SUSPECT = "suspect"

# Each class is named here, and never by the model's own files, so that nothing in its folder is imported.
_NETWORKS = {
    "unet": diffusers.UNet2DConditionModel,
    "vae": diffusers.AutoencoderKL,
    "text_encoder": transformers.CLIPTextModel,
    "text_encoder_2": transformers.CLIPTextModelWithProjection,
}


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """Turns off the notices and progress bars of diffusers and transformers within the block."""
    with ExitStack() as restore:
        for logging in (diffusers.utils.logging, transformers.logging):
            restore.callback(logging.set_verbosity, logging.get_verbosity())
            logging.set_verbosity_error()
            if logging.is_progress_bar_enabled():
                restore.callback(logging.enable_progress_bar)
                logging.disable_progress_bar()
        yield


class Checkpoint:
    def __init__(self, source: ModelSource, base: Path) -> None:
        if problems := [*model_files.source_problems(source, base)]:
            raise IntakeError(*problems)
        self.source = source
        self.lora = model_files.single_file(source.lora, base) if source.lora else None
        whole = model_files.on_the_hub(source.model, base) or named_path(source.model, base).is_dir()
        self.file = None if whole else model_files.single_file(source.model, base)
        if self.file:
            name = source.config or fetch_diffusers_config(_read(self.file))["pretrained_model_name_or_path"]
        self.layout = model_files.find_layout(name if self.file else source.model, base, with_weights=whole)
        self._weights = [self.file] if self.file else self.layout.all_weights()
        self._files = [*self._weights, *self.layout.settings(), *filter(None, [self.lora])]
        self._file_stats = [*map(_size_and_mtime, self._files)]

    @cached_property
    def hashes(self) -> dict[str, str]:
        """Every file that the pipeline is made from, by its name within the model."""
        hashes = each(hash_file, self._files, "Hashing the model")
        return dict(sorted(zip(map(self._name, self._files), hashes, strict=True)))

    def _name(self, file: Path) -> str:
        if file in (self.file, self.lora):
            return f"{'LoRA ' if file == self.lora else ''}{file.name}"
        return file.relative_to(self.layout.folder).as_posix()

    @cached_property
    def sha256(self) -> str:
        """One hash of all the weights, whatever their files are called."""
        digests = sorted(self.hashes[self._name(file)] for file in [*self._weights, *filter(None, [self.lora])])
        return hashlib.sha256("".join(digests).encode()).hexdigest()

    @quiet_libraries()
    @torch.random.fork_rng(devices=[])
    def load(self) -> Any:
        """In float32, with the suspect LoRA on. There is no safety checker or watermark: both alter the images."""
        tensors = _read(self.file) if self.file else {}
        parts = {}
        for part in self.layout.parts:
            with _explaining_load_errors(f"The {part} of {self.file or self.layout.folder}"):
                parts[part] = (
                    self._network(part, tensors) if part in _NETWORKS else self._tokenizer_or_scheduler(part, tensors)
                )
        if "text_encoder_2" in parts:
            index = diffusers.DiffusionPipeline.load_config(self.layout.folder)
            zeros = bool(index.get("force_zeros_for_empty_prompt", True))
            pipeline = diffusers.StableDiffusionXLPipeline(
                **parts, force_zeros_for_empty_prompt=zeros, add_watermarker=False
            )
        else:
            pipeline = diffusers.StableDiffusionPipeline(
                **parts, safety_checker=None, feature_extractor=None, requires_safety_checker=False
            )
        pipeline.set_progress_bar_config(disable=True)
        if self.lora:
            _load_lora(pipeline, self.lora)
        for file, stat in zip(self._files, self._file_stats, strict=True):
            if _size_and_mtime(file) != stat:  # Its images would be attributed to another model's hash.
                raise IntakeError(f"{file} changed while it was in use. Close whatever writes to it, and run again.")
        return pipeline

    def _network(self, part: str, tensors: dict[str, torch.Tensor]) -> Any:
        kind, place = _NETWORKS[part], {"subfolder": part, "local_files_only": True, "torch_dtype": torch.float32}
        folder, is_text = str(self.layout.folder), part.startswith("text")
        if self.file and is_text:
            network = create_diffusers_clip_model_from_ldm(kind, tensors, config=folder, **place)
        elif self.file:
            network = kind.from_single_file(dict(tensors), config=folder, **place)
        else:
            # A config can name an attention kernel to download and run, unless one is given.
            options = {"attn_implementation": "sdpa"} if is_text else {}
            variant = self.layout.weights(part)[1]
            network, loaded = kind.from_pretrained(
                folder, variant=variant, use_safetensors=True, output_loading_info=True, **place, **options
            )
            if loaded["missing_keys"]:
                raise ValueError(f"it has no {min(loaded['missing_keys'])}")
        if any(parameter.is_meta for parameter in network.parameters()):
            raise ValueError("some of its weights are missing")
        return network.eval().requires_grad_(False)

    def _tokenizer_or_scheduler(self, part: str, tensors: dict[str, torch.Tensor]) -> Any:
        """A tokenizer or a scheduler, of whichever of the libraries' own classes the model names."""
        name, folder = self.layout.classes[part], self.layout.folder / part
        kind = getattr(diffusers.schedulers if part == "scheduler" else transformers, name)
        if not issubclass(kind, diffusers.SchedulerMixin | transformers.PreTrainedTokenizerBase):
            raise ValueError(f"{name} is no {part}")
        helper = kind.from_pretrained(folder, local_files_only=True)
        if part != "scheduler":
            return helper
        changes: dict[str, object] = {"rescale_betas_zero_snr": True} if "ztsnr" in tensors else {}
        if prediction := self.source.prediction or self._declared_prediction(tensors):
            changes["prediction_type"] = prediction
        return kind.from_config(helper.config, **changes)

    def _declared_prediction(self, tensors: dict[str, torch.Tensor]) -> str | None:
        """The prediction type in a single file's metadata or `v_pred` key. diffusers ignores both."""
        if self.file is None:
            return None
        with safe_open(self.file, "pt") as opened:
            declared = (opened.metadata() or {}).get("modelspec.prediction_type", "")
        if "v_pred" in tensors or declared.startswith("v"):
            return "v_prediction"
        return "epsilon" if declared == "epsilon" else None


def _load_lora(pipeline: Any, file: Path) -> None:
    with _explaining_load_errors(f"The LoRA {file}"):
        tensors = _read(file)
        offered = sum(key.endswith(("lora_B.weight", "up.weight")) for key in tensors)
        pipeline.load_lora_weights(
            str(file.parent), weight_name=file.name, adapter_name=SUSPECT, use_safetensors=True, local_files_only=True
        )
    networks = [network for network in pipeline.components.values() if isinstance(network, torch.nn.Module)]
    ups = [up for network in networks for name, up in network.named_parameters() if f"lora_B.{SUSPECT}.weight" in name]
    if len(ups) < offered or not any(up.any() for up in ups):
        raise IntakeError(
            f"The LoRA {file} has {offered} layers, of which {sum(bool(up.any()) for up in ups)} change this model. "
            "Check that it was made for this model, and is in diffusers or kohya format."
        )


def _size_and_mtime(file: Path) -> tuple[int, int]:
    return file.stat().st_size, file.stat().st_mtime_ns


def _read(file: Path) -> dict[str, torch.Tensor]:
    with _explaining_load_errors(str(file)):
        return load_file(file)


@contextmanager
def _explaining_load_errors(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError, LookupError, TypeError, AttributeError, SafetensorError) as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise IntakeError(
            f"{what} cannot be loaded ({cause}). Check that the file is whole, and belongs to this model."
        ) from error
