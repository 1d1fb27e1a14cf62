import pytest


@pytest.fixture
def sandbox(sandbox):
    return sandbox.lend_libraries()


@pytest.fixture
def server(server):
    """An alert on the status line has the same words as a view, and would pass for it."""
    server("set", "-g", "@claude_notify_via", "off")
    server.settle()
    return server
