import pytest

pytest.register_assert_rewrite("support")

from support.controller import Controller  # noqa: E402
from support.lab import Lab  # noqa: E402
from support.loop import Loop  # noqa: E402
from support.manifests import FRUGAL, SPARE, fleet, job  # noqa: E402


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as made:
        yield made


@pytest.fixture(scope="module")
def module_lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("module")) as made:
        yield made


@pytest.fixture(scope="module")
def loop(module_lab):
    return Loop(module_lab)


@pytest.fixture
def controller(lab):
    """One without telemetry, which has placed the job `ads` on the node `frugal` and left `spare` empty."""
    made = Controller(lab)
    made.put(fleet(FRUGAL, SPARE))
    made.put(job())
    made.wait_until_on("frugal")
    return made
