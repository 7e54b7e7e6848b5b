"""Which code produced a result."""

import hashlib
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata, resources
from pathlib import Path

from likeness.errors import SetupError

DISTRIBUTION = "likeness-evidence"
IMAGING = (
    *("numpy", "pillow", "pi-heif", "av", "pypdfium2", "pikepdf", "opencv-python-headless"),
    *("tifffile", "imagecodecs", "rawpy"),
)
NETWORKS = ("torch", "torchvision", "timm")
DIFFUSION = ("diffusers", "peft", "transformers")
OTHERS = ("captum", "scikit-learn", "scipy", "matplotlib", "jinja2", "weasyprint", "fonttools", "faiss-cpu")
_EXTRAS = {"audit": (*DIFFUSION, "accelerate"), "cluster": ("distributed", "dask")}

PACKAGE = Path(__file__).parent.parent


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turns a failed import of one of the extra's libraries into the way to install them."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS[extra]:
            raise
        raise SetupError(
            f"This needs the extra `{extra}`, and {error.name} is not installed. In likeness's own folder, "
            f"run `scripts/install --editable '.[{extra}]'`, or `pip install '.[{extra}]'`."
        ) from error


def templates() -> Path:
    return Path(str(resources.files("likeness.templates")))


@cache
def versions(*distributions: str) -> dict[str, str]:
    return {name: metadata.version(name) for name in distributions}


def environment(audits: bool) -> dict[str, str]:
    """The version of Python, and of each library that bears on a result."""
    libraries = (DISTRIBUTION, *NETWORKS, *IMAGING, *OTHERS, *DIFFUSION * audits)
    return {"python": platform.python_version()} | versions(*libraries)


@cache
def digest(*places: Path) -> str:
    """The SHA-256 of our own files in `places`. Main is released between version numbers; this tells releases apart."""
    total = hashlib.sha256()
    for place in places:
        for file in sorted([place, *place.rglob("*")], key=Path.as_posix):
            if file.is_file() and "__pycache__" not in file.parts and file.suffix:
                total.update(hashlib.sha256(file.read_bytes()).digest())
    return total.hexdigest()


def release_digest() -> str:
    """One hash of all the code, wording and fonts, the same from a checkout and from a wheel."""
    code = [place for place in PACKAGE.iterdir() if place.name != "templates"]
    return digest(*sorted(code, key=Path.as_posix), templates())
