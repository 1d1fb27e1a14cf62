"""One tmux server and one tracker for all the tests of a file, since starting them costs the most.

A conftest.py imports these fixtures in place of the usual ones. Each test starts with the window
`home`, the first options, no client and no agent. A test that changes anything else, such as a file
in the home, also asks for `discarded`.
"""

import pytest

from claude_status import protocol
from support.sandbox import Sandbox
from support.waiting import wait_for

__all__ = ["discarded", "reused", "sandbox", "server"]


class Reused:
    def __init__(self):
        self._server, self.is_discarded = None, False

    def lend(self, test):
        if not self._server:
            self._server = Sandbox().lend_libraries().tmux()
            # An alert on the status line has the same words as a view, and would pass for the view.
            self._server("set", "-g", "@claude_notify_via", "off")
            self._server.settle()
            self._options, self._closed_screens = self._read_options(), 0
        self._server.sandbox.test, self.is_discarded = test, False
        return self._server

    def take_back(self):
        is_clean = False
        try:
            log = self._server.sandbox.log()
            assert "Traceback" not in log, log
            if not self.is_discarded:
                self._clean()
                is_clean = True
        finally:
            if not is_clean:
                self.close()

    def close(self):
        server, self._server = self._server, None
        log = server.sandbox.close() if server else ""
        assert "Traceback" not in log, log

    def _clean(self):
        server, sandbox = self._server, self._server.sandbox
        if server("list-panes", "-aF", "#{@_claude_sidebar}").strip():
            server.cli("sidebar")
        for other in sandbox.servers[1:]:
            other.kill()
        for screen in server.screens[self._closed_screens :]:  # the list numbers their sockets
            screen.close()
        self._closed_screens = len(server.screens)
        wait_for(lambda: not server("list-clients"))
        server(
            *("new-window", "-k", "-t", "main:0", "-n", "home", ";"),
            *("kill-window", "-a", "-t", "main:0", ";", "kill-session", "-a", "-t", "main"),
        )
        wait_for(self._has_no_agents, lambda: str(sandbox.board()))
        for pipe in sandbox.state.glob("waiting/*"):  # of hooks whose panes were killed
            pipe.unlink(missing_ok=True)
        for name in {line.split()[0] for line in self._read_options() - self._options}:
            server("set", "-gu", name)
        server.settle()

    def _has_no_agents(self):
        sandbox = self._server.sandbox
        rows = sandbox.ask(protocol.ListBoard())["agents"]
        for row in rows:
            if row["reason"] == "died":
                sandbox.ask(protocol.Dismiss(id=row["id"]))
        return not rows

    def _read_options(self):
        """Without those that are the tracker's own."""
        lines = self._server("show-options", "-gH").splitlines()
        return {line for line in lines if not line.startswith("@_")}


@pytest.fixture(scope="module")
def reused():
    reused = Reused()
    yield reused
    reused.close()


@pytest.fixture
def server(request, reused):
    yield reused.lend(request)
    reused.take_back()


@pytest.fixture
def sandbox(server):
    return server.sandbox


@pytest.fixture
def discarded(reused, server):
    """The next test gets a new server and a new home."""
    reused.is_discarded = True
