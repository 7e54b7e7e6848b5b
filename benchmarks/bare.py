"""The least that any method must do: decode each image, and run the backbone once at the fastest precision.

python benchmarks/bare.py FOLDER... [--characters]     prints the seconds, without those of importing and loading

With --characters, the network that finds characters is run on each image too.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from likeness.features.backbone import load_network
from likeness.features.device import choose_device
from likeness.features.weights import find_weights
from likeness.method.spec import MethodSpec

BATCH = 32


def decoded(file):
    image = Image.open(file)
    image.draft("RGB", (224, 224))
    return np.asarray(image.convert("RGB").resize((224, 224), Image.Resampling.BICUBIC))


@torch.inference_mode()
def main():
    device = choose_device()
    specs = [*MethodSpec().extractors.values()][: 2 if "--characters" in sys.argv else 1]
    networks = [load_network(find_weights(s.backbone), s).eval().to(device.kind, device.dtype) for s in specs]
    files = [file for folder in sys.argv[1:] for file in Path(folder).rglob("*") if file.suffix in (".jpg", ".png")]
    start = time.perf_counter()
    for at in range(0, len(files), BATCH):
        pixels = torch.from_numpy(np.stack([decoded(file) for file in files[at : at + BATCH]]))
        for network in networks:
            network(pixels.to(device.kind, device.dtype).permute(0, 3, 1, 2).contiguous() / 255).cpu()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
