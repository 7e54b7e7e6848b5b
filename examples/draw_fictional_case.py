"""Draws the images of casefiles/bramble_v_thistle. Every character in it is invented.

python examples/draw_fictional_case.py casefiles/bramble_v_thistle
"""

import itertools
import math
import random
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

SIDE = 256
FINE = 3  # Drawn this many times larger, then reduced, for smooth lines.
INK = "#26221f"


@dataclass(frozen=True)
class Character:
    fur: str
    belly: str
    ears: str
    eyes: float
    tail: bool = False
    scarf: str | None = None
    square: bool = False
    beak: bool = False
    stripes: str | None = None
    head: float = 0.95


@dataclass(frozen=True)
class Pose:
    """The lean of the body, and the range of angles between each limb and the way straight down."""

    lean: float = 0
    legs: tuple[float, float] = (0, 0.8)
    arms: tuple[float, float] = (0.5, 2.4)


STANDING = Pose()
NEW_POSES = [
    Pose(0, legs=(1.3, 1.7), arms=(0.1, 0.4)),  # sitting
    Pose(0.7, legs=(0.9, 1.3), arms=(1.5, 2.0)),  # leaping
    Pose(0, legs=(0, 0.1), arms=(2.4, 2.6)),  # cheering
    Pose(-0.7, legs=(0.9, 1.3), arms=(1.5, 2.0)),
]
"""The plaintiff's pictures have none of these."""

BRAMBLE = Character("#e0702c", "#fff1dc", "pointed", 0.13, tail=True, scarf="#2f7d4f")
THISTLE = replace(BRAMBLE, fur="#d9652f", scarf="#2f7d6f", eyes=0.22, head=1.1)
GIZMO = Character("#9fb2c4", "#5b6f84", "aerial", 0.24, square=True)
SORREL = Character("#b9b2a6", "#f4efe6", "tufted", 0.21, tail=True, stripes="#5d564e", head=1.05)
BEAR = Character("#8a5a3b", "#d9b48f", "round", 0.12, scarf="#b83232")
OWL = Character("#77689a", "#e4dcf2", "pointed", 0.32, beak=True)
RABBIT = Character("#ece7df", "#f5c6cf", "long", 0.14, scarf="#3b6fb8")


class Pen:
    """Draws outlined shapes about an origin, in units of `size`, leaning by `tilt`, with an unsteady hand."""

    def __init__(self, image, origin, size, tilt=0.0, wobble=0.0):
        self.draw, self.origin, self.size, self.tilt = ImageDraw.Draw(image), origin, size, tilt
        self.wobble, self.phase = wobble, origin[0] + origin[1]

    def at(self, x, y):
        x, y = x + self.wobble * math.sin(3 * y + self.phase), y + self.wobble * math.sin(3 * x + 2 * self.phase)
        cos, sin = math.cos(self.tilt), math.sin(self.tilt)
        return self.origin[0] + self.size * (x * cos - y * sin), self.origin[1] + self.size * (x * sin + y * cos)

    def shape(self, points, fill):
        path = [self.at(*point) for point in points]
        self.draw.polygon(path, fill)
        self.draw.line(path + path[:2], INK, 2 * FINE, joint="curve")

    def oval(self, x, y, wide, tall, fill, turn=0.0, square=False):
        power, points = 0.3 if square else 1, []
        for step in range(48):
            u, v = (
                math.copysign(abs(f(step * math.tau / 48)) ** power, f(step * math.tau / 48))
                for f in (math.cos, math.sin)
            )
            u, v = wide * u, tall * v
            points.append((x + u * math.cos(turn) - v * math.sin(turn), y + u * math.sin(turn) + v * math.cos(turn)))
        self.shape(points, fill)

    def limb(self, x, y, angle, length, width, fill):
        self.oval(x + length * math.cos(angle), y + length * math.sin(angle), length, width, fill, angle)


def scenery(image, chance):
    pen = Pen(image, (0, 0), SIDE * FINE)
    pen.draw.rectangle((0, 0, *image.size), chance.choice(["#cfe8f5", "#fbe7c6", "#e6e0f5", "#d9f0e3", "#f7d9d4"]))
    for _ in range(chance.randint(2, 4)):
        pen.oval(chance.random(), chance.uniform(0.04, 0.35), chance.uniform(0.06, 0.15), 0.035, "white")
    for _ in range(3):
        green = chance.choice(["#9cc77a", "#c9c27a", "#7fb58f", "#d8b98a"])
        pen.oval(chance.random(), chance.uniform(0.9, 1.1), chance.uniform(0.5, 0.9), chance.uniform(0.25, 0.45), green)
    for _ in range(chance.randint(2, 5)):
        x, y, size = chance.random(), chance.uniform(0.6, 0.9), chance.uniform(0.05, 0.11)
        if chance.random() < 0.5:
            pen.shape([(x - size, y), (x, y - 3 * size), (x + size, y)], chance.choice(["#4f8a5b", "#3f7268"]))
        else:
            pen.oval(x, y - size, size, size * 0.7, chance.choice(["#e8d5b0", "#c9a0a0"]), square=True)
            pen.shape(
                [(x - 1.2 * size, y - 1.6 * size), (x, y - 2.6 * size), (x + 1.2 * size, y - 1.6 * size)], "#a5574a"
            )


def head(pen, who, chance):
    for side in (-1, 1):
        if who.ears == "pointed":
            pen.shape([(side * 0.25, -0.6), (side * chance.uniform(0.7, 1.0), -1.45), (side * 0.92, -0.2)], who.fur)
        elif who.ears == "tufted":
            pen.shape([(side * 0.35, -0.7), (side * 0.8, -1.1), (side * 0.9, -0.35)], who.stripes)
        elif who.ears == "round":
            pen.oval(side * 0.72, -0.7, 0.33, 0.33, who.fur)
        elif who.ears == "long":
            pen.limb(side * 0.35, -0.5, -math.pi / 2 + side * chance.uniform(0, 0.6), 0.75, 0.22, who.fur)
    if who.ears == "aerial":
        pen.limb(0, -0.7, -math.pi / 2, 0.35, 0.05, who.belly)
        pen.oval(0, -1.45, 0.15, 0.15, "#e3c334")
    pen.oval(0, 0, 1, 0.82, who.fur, square=who.square)
    gaze = chance.uniform(-0.25, 0.25)
    for side in (-1, 1):
        if who.eyes > 0.2:
            pen.oval(gaze + side * 0.38, -0.18, who.eyes, who.eyes, "white")
        pen.oval(gaze + side * 0.38, -0.18, min(who.eyes, 0.15) * 0.7, min(who.eyes, 0.15), INK)
    if who.stripes:
        for x in (-0.3, 0, 0.3):
            pen.shape([(x - 0.09, -0.78), (x + 0.09, -0.78), (x, -0.45)], who.stripes)
        for side, slope in itertools.product((-1, 1), (-0.2, 0.2)):
            pen.limb(gaze + side * 0.3, 0.35, math.pi / 2 - side * (math.pi / 2 + slope), 0.5, 0.005, INK)
        pen.shape([(gaze - 0.12, 0.2), (gaze + 0.12, 0.2), (gaze, 0.38)], "#e59aa5")
    elif who.beak:
        pen.shape([(gaze - 0.16, 0.15), (gaze + 0.16, 0.15), (gaze, 0.55)], "#e3b134")
    elif who.square:
        pen.oval(gaze, 0.42, 0.45, 0.12, "white", square=True)
    else:
        pen.oval(gaze, 0.38, 0.5, 0.34, who.belly)
        pen.oval(gaze, 0.22, 0.12, 0.08, INK)
        pen.oval(gaze, 0.52, 0.16, chance.uniform(0.02, 0.1), "#9c3535")


def draw(who, chance, pose=STANDING):
    """One picture of the character, in a scene of its own. No two are posed quite alike."""
    image = Image.new("RGB", (SIDE * FINE,) * 2)
    scenery(image, chance)
    place = (chance.uniform(0.3, 0.7) * image.width, chance.uniform(0.6, 0.7) * image.height)
    pen = Pen(image, place, chance.uniform(0.12, 0.18) * image.width, pose.lean + chance.uniform(-0.3, 0.3), 0.1)
    if who.tail:
        angle = chance.choice([-0.6, math.pi + 0.6]) + chance.uniform(-0.4, 0.4)
        pen.limb(0, 0.6, angle, 1.05, 0.36, who.fur)
        pen.oval(1.85 * math.cos(angle), 0.6 + 1.85 * math.sin(angle), 0.3, 0.22, who.belly, angle)
    for side in (-1, 1):
        pen.limb(side * 0.3, 0.6, math.pi / 2 - side * chance.uniform(*pose.legs), 0.55, 0.2, who.fur)
        pen.limb(side * 0.45, -0.4, math.pi / 2 - side * chance.uniform(*pose.arms), 0.55, 0.17, who.fur)
    pen.oval(0, 0, 0.72, 0.95, who.fur, square=who.square)
    if who.stripes:
        for y in (-0.3, 0.1, 0.5):
            pen.oval(0, y, 0.6, 0.09, who.stripes)
    else:
        pen.oval(0, 0.15, 0.42, 0.58, who.belly, square=who.square)
    if who.scarf:
        pen.limb(0.3, -0.65, chance.uniform(0, 1.3), 0.45, 0.14, who.scarf)
        pen.oval(0, -0.68, 0.68, 0.18, who.scarf)
    head(
        Pen(image, pen.at(0, -1.5), pen.size * who.head, pen.tilt - pose.lean / 2 + chance.uniform(-0.3, 0.3), 0.07),
        who,
        chance,
    )
    return image.resize((SIDE, SIDE), Image.Resampling.LANCZOS)


def draw_set(who, name, count, poses=(STANDING,)):
    chance = random.Random(name)
    return [draw(who, chance, poses[number % len(poses)]) for number in range(count)]


def copies_of(works):
    """Three of the plaintiff's pictures, as a copyist might disguise them."""
    poster = works[2].copy()
    pen = ImageDraw.Draw(poster)
    pen.rectangle((0, 0, SIDE, 44), "#22304a")
    pen.text((SIDE / 2, 22), "THISTLE & FRIENDS", "white", font_size=22, anchor="mm")
    turned = works[1].rotate(14, Image.Resampling.BICUBIC).crop((28, 28, SIDE - 28, SIDE - 28)).resize((SIDE, SIDE))
    return [ImageOps.mirror(works[0]), turned, poster]


def draw_case(folder):
    plaintiff = draw_set(BRAMBLE, "bramble", 24)
    sets = {
        "plaintiff": plaintiff,
        "defendant/thistle": draw_set(THISTLE, "thistle", 17, NEW_POSES) + copies_of(plaintiff),
        "defendant/gizmo": draw_set(GIZMO, "gizmo", 16),
        "defendant/sorrel": draw_set(SORREL, "sorrel", 15, NEW_POSES),
        "context/bear": draw_set(BEAR, "bear", 16),
        "context/owl": draw_set(OWL, "owl", 16),
        "context/rabbit": draw_set(RABBIT, "rabbit", 16),
    }
    for name, pictures in sets.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, picture in enumerate(pictures, start=1):
            picture.quantize(96, dither=Image.Dither.NONE).save(folder / name / f"{number:02}.png", optimize=True)


if __name__ == "__main__":
    draw_case(Path(sys.argv[1]))
