"""Turns pictures into vectors with a frozen backbone, once each."""

from typing import Literal

DeviceName = Literal["auto", "cpu", "cuda", "mps"]
