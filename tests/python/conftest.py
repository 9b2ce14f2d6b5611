import os
import zlib

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

# The same examples on every run. HYPOTHESIS_PROFILE=long tries many more, and new ones each time.
settings.register_profile(
    "quick", max_examples=300, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1500, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="where the operator tests put their tensors, such as cuda:0")
    parser.addoption("--on-device", action="store_true", help="leave out the tests that ignore --device")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--on-device"):
        items[:] = [item for item in items if "device" in item.fixturenames]


@pytest.fixture(scope="session")
def device(request):
    return request.config.getoption("--device")


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Moved after it is installed, as nothing in it may hold its own path."""
    from support.clients import CMAKE, ROOT, run

    folder = tmp_path_factory.mktemp("install")
    run(CMAKE, "--install", ROOT / "build/release", "--prefix", folder / "first", "--component", "library")
    return (folder / "first").rename(folder / "moved")
