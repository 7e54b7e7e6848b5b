"""The published recipe of CSD-basic, the baseline for accuracy and speed.

It is a reconstruction, since the paper names no depth of ResNet: a frozen ResNet-18 with a new last layer, random
crops and flips, batches of 4, Adam with AMSGrad, rate and weight decay of 0.001, linear decay, and a third held out.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import timm
import torch
from PIL import Image
from sklearn.model_selection import train_test_split
from torchvision import transforms

from likeness._support.progress import track
from likeness.evidence.works import Work
from likeness.features.weights import find_weights

BACKBONE = "resnet18.a1_in1k"
EPOCHS = 24
BATCH = 4

_NORMALISE = [transforms.ToTensor(), transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))]
_TRAINING = transforms.Compose([transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip(), *_NORMALISE])
_VALIDATION = transforms.Compose([transforms.Resize(256), transforms.CenterCrop(224), *_NORMALISE])


@dataclass(frozen=True)
class RecipeResult:
    accuracy: float
    """On the held-out third, in the best epoch, as the paper's early stopping would choose it."""
    seconds: float
    """The whole loop, with its validation after each epoch."""
    seconds_without_validation: float


@torch.random.fork_rng(devices=[])  # The caller's random state is put back afterwards.
def train_recipe(sets: Sequence[Sequence[Work]], seed: int, epochs: int = EPOCHS) -> RecipeResult:
    works = [work for works in sets for work in works]
    labels = torch.tensor([label for label, works in enumerate(sets) for _ in works])
    training, held_out = train_test_split(np.arange(len(works)), test_size=1 / 3, stratify=labels, random_state=seed)
    torch.default_generator.manual_seed(seed)
    overlay = {"file": str(find_weights(BACKBONE).file)}
    model = timm.create_model(BACKBONE, pretrained=True, num_classes=len(sets), pretrained_cfg_overlay=overlay)
    model.eval().requires_grad_(False)
    last = model.get_submodule("fc").requires_grad_(True)
    optimiser = torch.optim.Adam(last.parameters(), lr=1e-3, weight_decay=1e-3, amsgrad=True)
    decay = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, epochs)

    def logits(rows: torch.Tensor, transform: transforms.Compose) -> torch.Tensor:
        outputs: torch.Tensor = model(torch.stack([transform(Image.fromarray(works[row].pixels())) for row in rows]))
        return outputs

    best, validating, start = 0.0, 0.0, time.perf_counter()
    for _ in track(range(epochs), "Training the published recipe", epochs):
        for rows in torch.tensor(training)[torch.randperm(len(training))].split(BATCH):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(logits(rows, _TRAINING), labels[rows]).backward()
            optimiser.step()
        decay.step()
        paused = time.perf_counter()
        with torch.no_grad():
            guesses = torch.cat([logits(rows, _VALIDATION).argmax(1) for rows in torch.tensor(held_out).split(BATCH)])
        best = max(best, float((guesses == labels[held_out]).float().mean()))
        validating += time.perf_counter() - paused
    seconds = time.perf_counter() - start
    return RecipeResult(best, seconds, seconds - validating)
