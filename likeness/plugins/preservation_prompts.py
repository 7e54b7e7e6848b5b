"""Prompts whose images a plug-in must not change, including prompts with names that the user did not list."""

import math
import random
import re
from collections.abc import Callable
from itertools import cycle, islice
from string import ascii_lowercase

from likeness.diffusion.model import Model
from likeness.diffusion.prompts import COMMON_CONTENTS, ORDINARY, Wording, made_up_name

NAMES = 400
_SHORT = ("art", "a cat", "a boat", "a house", "a garden", "a village", "a festival", "a waterfall", "a lighthouse")


def contents(model: Model, wording: Wording) -> list[str]:
    """The concept's own subjects and common ones. They differ in length, so the name's token position varies."""
    every = dict.fromkeys([*wording.contents, *COMMON_CONTENTS, *_SHORT])
    return [content for content in every if model.fits(wording.prompt(content, wording.concept.concept))]


def preservation_groups(model: Model, wording: Wording, seed: int) -> list[list[str]]:
    """The prompts to preserve, in up to three groups: listed prompts, unrelated names and similar names."""
    kinds = (
        _listed_prompts(model, wording),
        _unrelated_name_prompts(model, wording, seed),
        _similar_name_prompts(model, wording, seed),
    )
    return [prompts for prompts in kinds if prompts]


def _listed_prompts(model: Model, wording: Wording) -> list[str]:
    """The empty prompt (used by classifier-free guidance), ordinary ones, and those with no or a surrounding name."""
    names = (None, *wording.concept.surrounding)
    near = [wording.prompt(content, name) for name in names for content in contents(model, wording)]
    return [prompt for prompt in ("", *ORDINARY, *near) if model.fits(prompt)]


def _unrelated_name_prompts(model: Model, wording: Wording, seed: int) -> list[str]:
    """Prompts with other names: made up, or put together from the words that the model's tokenizer knows."""
    own = re.findall(r"\w+", " ".join([wording.concept.concept, *wording.concept.triggers]).lower())
    vocabulary = model.pipeline.tokenizer.get_vocab()
    known = sorted({word[1] for token in vocabulary if (word := re.fullmatch(r"(\w{3,})(</w>)?", token))} - {*own})

    def name(rng: random.Random) -> str:
        if known and rng.random() < 0.5:
            return " ".join(rng.choices(known, k=rng.randint(1, 2)))
        return made_up_name(rng)

    return _prompts(model, wording, name, seed)


def _similar_name_prompts(model: Model, wording: Wording, seed: int) -> list[str]:
    """Prompts with misspellings of the concept's name, which train a plug-in to respond only to the whole name."""

    def name(rng: random.Random) -> str:
        own = wording.concept.concept
        letters = [at for at, letter in enumerate(own) if not letter.isspace()]
        changed = rng.sample(letters, math.ceil(len(letters) * rng.uniform(0.4, 0.8)))
        misspelt = "".join(rng.choice(ascii_lowercase) if at in changed else letter for at, letter in enumerate(own))
        return misspelt[rng.randint(0, 1) :] + "".join(rng.choices(ascii_lowercase, k=rng.randint(0, 2)))

    return _prompts(model, wording, name, seed)


def _prompts(model: Model, wording: Wording, name: Callable[[random.Random], str], seed: int) -> list[str]:
    rng, subjects = random.Random(seed), contents(model, wording)
    names = (name(rng) for _ in range(NAMES))
    prompts = (wording.prompt(rng.choice(subjects), x) for x in names if x.lower() != wording.concept.concept.lower())
    return [prompt for prompt in prompts if model.fits(prompt)]


def redirection_pairs(model: Model, wording: Wording) -> list[tuple[str, str]]:
    """Pairs of a prompt that names the concept and its anchor, which does not. Half are the user's own prompts."""
    name, concept = wording.concept.concept, wording.concept
    own = wording.pairs
    own += [pair for word in concept.triggers for pair in zip(wording.adding(word), wording.neutral, strict=True)]
    model.require_fit([asked for asked, _ in own])
    for other in concept.surrounding if concept.kind == "character" else ():
        together = (wording.naming(" and the ".join(names)) for names in ((name, other), (other, name)))
        own += [pair for asked in together for pair in zip(asked, wording.naming(other), strict=True)]
    own = [pair for pair in own if model.fits(pair[0])]
    moved = [(wording.prompt(each, name), wording.prompt(each, None)) for each in contents(model, wording)]
    turns = islice(zip(cycle(own), cycle(moved)), max(len(own), len(moved)))
    return [pair for turn in turns for pair in turn]
