"""Times extraction against the plain procedure, and the closed-form merge against the iteration, in one run.

python benchmarks/plugins.py casefiles/varnack_v_miniature/models/miniature
"""

import io
import sys
import time
from pathlib import Path

import numpy as np
import torch
from diffusers import StableDiffusionPipeline
from peft import LoraConfig
from PIL import Image

sys.path.insert(0, str(Path(__file__).parent.parent / "examples"))

import draw_miniature_art as art

import likeness
from likeness._support.arrays import pixel_change
from likeness.diffusion import sampling
from likeness.diffusion.prompts import Wording
from likeness.diffusion.training import BATCH
from likeness.plugins import extraction
from likeness.report.markdown import table

SAMPLING = {"steps": 12, "guidance": 3}
SEEN, UNSEEN = [*art.SHAPES][:5], [*art.SHAPES][5:]
ARTISTS = [*art.STYLES]


def plain_extraction(folder, wording):
    """In float32 at batch 1. Each sample is decoded to JPEG, and image and text are encoded again at every step."""
    pipe = StableDiffusionPipeline.from_pretrained(folder)
    pipe.set_progress_bar_config(disable=True)

    def sample(prompts, negative):
        for at in range(extraction.PAPER_IMAGES):
            options = {"num_inference_steps": SAMPLING["steps"], "guidance_scale": SAMPLING["guidance"]}
            image = pipe(prompts[at % len(prompts)], negative_prompt=negative, **options).images[0]
            image.save(jpeg := io.BytesIO(), "JPEG")
            yield jpeg, wording.neutral[at % len(prompts)]

    phases = [[*sample(wording.named, "")], [*sample(wording.neutral, f"by {wording.concept.concept}")]]
    rank = extraction.RANK
    pipe.unet.add_adapter(LoraConfig(r=rank, lora_alpha=rank, target_modules=["to_q", "to_k", "to_v", "to_out.0"]))
    for examples in phases:
        optimiser = torch.optim.AdamW([p for p in pipe.unet.parameters() if p.requires_grad], extraction.PAPER_RATE)
        for step in range(extraction.STEPS * BATCH):
            jpeg, caption = examples[step % len(examples)]
            with torch.no_grad():
                pixels = torch.from_numpy(np.array(Image.open(jpeg))).permute(2, 0, 1)[None] / 127.5 - 1
                clean = pipe.vae.encode(pixels).latent_dist.sample() * pipe.vae.config.scaling_factor
                text = pipe.encode_prompt(caption, "cpu", 1, False)[0]
            noise, times = torch.randn_like(clean), torch.randint(1000, (1,))
            predicted = pipe.unet(pipe.scheduler.add_noise(clean, noise, times), times, text).sample
            torch.nn.functional.mse_loss(predicted, pipe.scheduler.get_velocity(clean, noise, times)).backward()
            optimiser.step()
            optimiser.zero_grad()
        for name, parameter in pipe.unet.named_parameters():
            parameter.data *= -1 if "lora_B" in name else 1


def timed(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def changes(model, plugin):
    """On contents that were not trained on: the target, the listed style, and the most changed of the rest."""
    concept, wording = plugin.card.parts[0].concept, Wording(likeness.describe_concept("-", contents=UNSEEN))
    change = {}
    for name in ARTISTS:
        asked = sampling.requests(wording.naming(name), 24, 0)
        change[name] = pixel_change(*([*sampling.pictures(model, asked, "", lora)] for lora in (None, -plugin.lora)))
    figures = (change.pop(concept.concept), change.pop(concept.surrounding[0]), max(change.values()))
    return [f"{figure:.3f}" for figure in figures]


def main(folder):
    concepts = [
        likeness.describe_concept(n, contents=SEEN, surrounding=[ARTISTS[at - 1]]) for at, n in enumerate(ARTISTS)
    ]
    model = likeness.open_model(folder, **SAMPLING)
    print(f"{model.device}, {model.device.precision}; {2 * extraction.STEPS * BATCH} training examples\n")
    _, plain = timed(lambda: plain_extraction(folder, Wording(concepts[0])))
    rows, plugins = [["plain procedure", concepts[0].concept, f"{plain:.0f}", "1.0", "", "", ""]], []
    for method, concept in [("paper", concepts[0]), *(("anchored", concept) for concept in concepts)]:
        fresh = likeness.open_model(folder, **SAMPLING)
        extracted, seconds = timed(lambda: likeness.extract_plugin(fresh, concept, method=method))  # noqa: B023
        rows.append(
            [method, concept.concept, f"{seconds:.0f}", f"{plain / seconds:.1f}", *changes(model, extracted.plugin)]
        )
        plugins.append(extracted.plugin)
    print(table(["Extraction", "Style", "Seconds", "Times faster", "Target", "Listed", "Worst unlisted"], rows), "\n")
    rows = []
    for method in ("iteration", "closed-form", "addition"):
        merged, seconds = timed(lambda: likeness.merge_plugins(model, plugins[1:4], method=method))  # noqa: B023
        rows.append([method, f"{seconds:.2f}", f"{likeness.merge_error(model, plugins[1:4], merged):.4f}"])
    print(table(["Merge of three", "Seconds", "Relative squared error"], rows))


if __name__ == "__main__":
    main(sys.argv[1])
