"""What the command line, `case.toml` and the Python API all assume. It is light, so that `--help` stays quick."""

from typing import Literal

DeviceName = Literal["auto", "cpu", "cuda", "mps"]

STEPS = 25
GUIDANCE = 7.5
