import gc
import sys
import time

import pytest
from hypothesis import HealthCheck, settings

from support.sandbox import Sandbox

pytest_plugins = ["support.desk", "support.terminals"]
# pytest does not list what an overridden fixture asks for, so `sandbox` alone would miss some.
# A `clone` downloads its libraries.
_IMPURE = {"sandbox", "server", "screen", "clone"}

# Without bytecode, each worker rewrites every test file's asserts at each run. The sandboxes'
# programs write theirs into the checkout in any case.
sys.dont_write_bytecode = False
# The garbage collector would take a fifteenth of the time, mostly to walk the collected tests.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "pure: needs no tmux, running tracker or download")


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    """A test gets tmux, a running tracker or a download from a fixture. The others are `pure`."""
    for item in items:
        is_replay = item.path.parent.name == "replay"  # it builds its own tracker, and runs Node
        if not is_replay and not _IMPURE & set(item.fixturenames):
            item.add_marker("pure")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture
def sandbox(request):
    """A test fails if the tracker logged an exception during it."""
    assert not request.node.get_closest_marker("pure"), "add its fixture to _IMPURE"
    sandbox = Sandbox(test=request)
    yield sandbox
    log = sandbox.close()
    assert "Traceback" not in log, log


@pytest.fixture
def server(sandbox):
    """A tmux server that has loaded the plugin."""
    return sandbox.tmux()


@pytest.fixture
def screen(server):
    """A real client, attached to `server`."""
    return server.attach()


@pytest.fixture
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()
