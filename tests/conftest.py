import functools
import shutil

import pytest
from hypothesis import settings
from making import AUDITED, BUNDLED, MINIATURE

import likeness
from likeness.features import weights

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    """Shared, so that each picture is embedded once in the whole run."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session", autouse=True)
def hashed_once():
    """Spares hashing the same 605 MB of weights for every build."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(weights, "hash_file", functools.cache(weights.hash_file))
        yield


def built_copy(case, root, cache):
    folder = shutil.copytree(case, root / "case", ignore=shutil.ignore_patterns("report*", ".likeness-cache"))
    likeness.build_case(folder, cache_dir=cache)
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory, cache):
    """The bundled case, built. Tests that change it take `copy_of_built`."""
    return built_copy(BUNDLED, tmp_path_factory.mktemp("built"), cache)


@pytest.fixture(scope="session")
def findings(built):
    return likeness.read_findings(built / "report" / "findings.json")


@pytest.fixture
def copy_of_built(built, tmp_path):
    return shutil.copytree(built, tmp_path / "case")


@pytest.fixture
def build(tmp_path, cache):
    """Builds `tmp_path`, without the PDF unless asked."""
    return lambda pdf=False: likeness.build_case(tmp_path, cache_dir=cache, pdf=pdf)


@pytest.fixture(scope="session")
def audited(tmp_path_factory, cache):
    """The bundled audit, built."""
    return built_copy(AUDITED, tmp_path_factory.mktemp("audited"), cache)


@pytest.fixture(scope="session")
def miniature(cache):
    return likeness.open_model(MINIATURE, steps=6, guidance=3, cache_dir=cache)


@pytest.fixture(scope="session")
def varnack(audited):
    """The plug-in that the bundled audit extracts."""
    return likeness.read_plugin(audited / "report" / "audits" / "miniature" / "plugin.safetensors")
