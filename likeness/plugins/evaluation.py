"""Measures how much plug-ins change the images of their targets, of surrounding concepts and of ordinary prompts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from likeness.diffusion import sampling
from likeness.diffusion.lora import Lora, sum_loras
from likeness.diffusion.model import Model
from likeness.diffusion.prompts import ORDINARY, Wording
from likeness.errors import IntakeError
from likeness.evidence.settings import Concept
from likeness.features.extractors import FeatureExtractor
from likeness.features.weights import find_weights
from likeness.method.features import DEFAULT_BACKBONE
from likeness.method.spec import MethodSpec
from likeness.plugins import metrics
from likeness.plugins.extraction import Method, extract_plugin
from likeness.plugins.merging import merge_plugins
from likeness.plugins.plugin import Plugin

IMAGES = 32
BASELINES: dict[Method, str] = {"paper": "Reverse LoRA as printed", "esd": "ESD", "ablation": "Concept Ablation"}


@dataclass(frozen=True)
class Change:
    model: str
    prompts: str
    images: int
    measures: dict[str, float]


@dataclass(frozen=True)
class Evaluation:
    changes: list[Change]
    not_measured: list[str]


def evaluate_plugins(
    model: Model,
    plugins: Sequence[Plugin],
    *,
    compare: bool = False,
    contents: Sequence[str] = (),
    surrounding: Sequence[str] = (),
    images: int = IMAGES,
    lpips: str | Path | None = None,
    seed: int = 0,
) -> Evaluation:
    """Compare the model's images before and after the plug-ins are applied, at matched seeds.

    Args:
        model: The model that the plug-ins were made for.
        plugins: They are applied one after another, and the model is measured after each.
        compare: Whether to train and measure the baseline methods too. It needs a single extracted plug-in.
        contents: Subjects for the prompts, in place of those that were trained on.
        surrounding: Other concepts' names, in place of those that were trained on.
        images: The number of images for each group of prompts, two or more.
        lpips: LPIPS's AlexNet weights, as a .safetensors file. Without it, LPIPS is not measured.
        seed: The seed of the first image.

    Returns:
        The measures for each model and group of prompts, and the reasons why any measure was left out.

    Raises:
        IntakeError: There is no plug-in, one is for another model, an argument is unusable, or an image is blank.
        SetupError: The backbone's weights cannot be had, or the device ran out of memory.
    """
    for plugin in plugins:
        plugin.require_base(model.checkpoint.sha256)
    if images < 2 or not plugins:
        raise IntakeError("An evaluation needs a plug-in, and two or more images for each kind of prompt.")
    extractor = FeatureExtractor(MethodSpec().main_extractor, find_weights(DEFAULT_BACKBONE), model.device, model.cache)
    optional = {
        f"KID and FID by Inception: the weights of {metrics.INCEPTION} could not be had.": metrics.by_inception(
            extractor
        ),
        "LPIPS: no weights were given.": metrics.by_lpips(Path(lpips)) if lpips else None,
    }
    measures = [metrics.by_backbone(extractor), *filter(None, optional.values())]
    concepts = [part.concept for plugin in plugins for part in plugin.card.parts]
    models = _successive(model, plugins) | (_baselines(model, plugins) if compare else {})
    changes = []
    for group, prompts in _groups(model, concepts, contents, surrounding).items():
        asked = sampling.requests(prompts, images, seed)
        before = [*sampling.pictures(model, asked, "Drawing before")]
        for name, lora in models.items():
            after = [*sampling.pictures(model, asked, "Drawing after", lora)]
            figures = {key: value for measure in measures for key, value in measure(before, after).items()}
            changes.append(Change(name, group, images, figures))
    changes.sort(key=lambda change: [*models].index(change.model))
    return Evaluation(changes, [reason for reason, measure in optional.items() if measure is None])


def _successive(model: Model, plugins: Sequence[Plugin]) -> dict[str, Lora]:
    """The LoRA for the first plug-in, the first two, and so on. Extracted ones are merged, as `remove` does."""
    names = [f"{'without' if plugin.removes else 'with'} {plugin.title}" for plugin in plugins]

    def first(count: int) -> Lora:
        chosen = plugins[:count]
        if count > 1 and all(plugin.removes for plugin in chosen):
            return merge_plugins(model, chosen).as_trained
        return sum_loras([plugin.as_trained for plugin in chosen])

    return {", ".join(names[:count]): first(count) for count in range(1, len(plugins) + 1)}


def _baselines(model: Model, plugins: Sequence[Plugin]) -> dict[str, Lora]:
    part, *others = (part for plugin in plugins for part in plugin.card.parts)
    if others or part.origin != "extracted":
        raise IntakeError("The rival methods remove one concept. Compare them with a single extracted plug-in.")
    settings = {name: int(part.settings[name]) for name in ("rank", "steps", "seed")}
    return {
        name: extract_plugin(model, part.concept, method=method, **settings).plugin.as_trained
        for method, name in BASELINES.items()
        if method != part.method
    }


def _groups(
    model: Model, concepts: list[Concept], contents: Sequence[str], surrounding: Sequence[str]
) -> dict[str, list[str]]:
    """The prompts of each kind. The surrounding names take turns, so that a short run reaches them all."""
    wordings = [Wording(each.model_copy(update={"contents": (*contents,) or each.contents})) for each in concepts]
    targets = {concept.concept for concept in concepts}
    around = [
        wording.prompt(content, name)
        for wording in wordings
        for content in wording.contents
        for name in surrounding or wording.concept.surrounding
        if name not in targets
    ]
    groups = {f"target: {wording.concept.concept}": wording.named for wording in wordings} | {
        "surrounding": [*dict.fromkeys(around)],
        "no name": [*dict.fromkeys(prompt for wording in wordings for prompt in wording.neutral)],
        "ordinary": [*filter(model.fits, ORDINARY)],
    }
    return {group: prompts for group, prompts in groups.items() if prompts}
