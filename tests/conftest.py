import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from support.sandbox import Sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def sandbox():
    """A test fails if the tracker logged an exception during it."""
    sandbox = Sandbox()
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


@pytest.fixture(scope="session")
def tmux_server_config():
    """For pytest-tmux's `tmux` fixture: no user's config, and a socket with a short path."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield {"config_file": os.devnull, "socket_path": f"{folder}/terminal"}
