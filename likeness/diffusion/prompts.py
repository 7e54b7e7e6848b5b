"""Prompts with and without a concept's name, from the paper's templates."""

import random
from dataclasses import dataclass

from likeness.evidence.settings import Concept

COMMON_CONTENTS = (
    "a vase of flowers",
    "a bowl of fruit",
    "a harbour",
    "rolling hills",
    "a city street",
    "a forest",
    "a person",
    "a beach at sunset",
    "mountains",
    "a barn",
)
ORDINARY = (
    "A bus on a wet street",
    "A kitten asleep on a laptop",
    "Two people sharing a pizza",
    "A red bicycle by a wall",
    "A tidy kitchen",
    "A dog catching a ball",
    "An aeroplane above the clouds",
    "A child flying a kite",
)


@dataclass(frozen=True)
class Wording:
    concept: Concept

    @property
    def contents(self) -> tuple[str, ...]:
        return self.concept.contents or (COMMON_CONTENTS if self.concept.kind == "style" else ("",))

    @property
    def generic(self) -> str:
        """The words that replace a character's or a work's name in a neutral prompt."""
        title, by, _ = self.concept.concept.rpartition(" by ")
        return self.concept.generic or ("character" if self.concept.kind == "character" else title if by else "a scene")

    def prompt(self, content: str, name: str | None) -> str:
        """For example, `The painting of a harbour by Jane Doe`; with no name, `The painting of a harbour`."""
        if self.concept.kind == "style":
            return f"The painting of {content}" + (f" by {name}" if name else "")
        opening = "The cartoon of the" if self.concept.kind == "character" else "The painting of"
        return f"{opening} {name or self.generic}" + (f", {content}" if content else "")

    def naming(self, name: str | None) -> list[str]:
        return [self.prompt(content, name) for content in self.contents]

    @property
    def named(self) -> list[str]:
        return self.naming(self.concept.concept)

    @property
    def neutral(self) -> list[str]:
        return self.naming(None)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each named prompt, with the same prompt less the name."""
        return [*zip(self.named, self.neutral, strict=True)]

    def adding(self, words: str) -> list[str]:
        """The neutral prompts, with a description or a trigger word after them."""
        return [f"{prompt}, {words}" for prompt in self.neutral]

    @property
    def surrounding(self) -> list[str]:
        return [prompt for name in self.concept.surrounding for prompt in self.naming(name)]

    def crediting(self, nobody: str) -> str:
        """The made-up name `nobody`, in the form that the concept's own name takes in a prompt."""
        if self.concept.kind == "work":
            return f"{self.generic} by {nobody}"
        return nobody if self.concept.kind == "style" else nobody.split()[0]


def made_up_name(rng: random.Random) -> str:
    def word() -> str:
        syllables = (rng.choice("bdfgkljmnprstvwz") + rng.choice("aeiou") for _ in range(rng.randint(2, 3)))
        return ("".join(syllables) + rng.choice("bdfgkmpvxz")).capitalize()

    return f"{word()} {word()}"
