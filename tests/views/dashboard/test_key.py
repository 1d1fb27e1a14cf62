"""The dashboard's key binding, in a sandbox of its own."""

import pytest

from support.sandbox import Sandbox


@pytest.fixture
def sandbox(request):
    sandbox = Sandbox(test=request).lend_libraries()
    yield sandbox
    assert "Traceback" not in sandbox.close()


def test_the_key_works_from_a_folder_with_any_name(sandbox):
    sandbox.root = sandbox.copy_plugin('it\'s #{pid} #(a) $HOME; 100%d ~ "x"')
    server = sandbox.tmux(load=False)
    sandbox.run(sandbox.root / "claude-status.tmux", env=server.env)
    screen = server.attach()
    screen.press("A")
    screen.wait_for_text("No agents yet")
