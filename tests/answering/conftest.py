import time

import pytest

from claude_status import answering
from claude_status.answering.shown import Action, Verb
from support.drawing_claude import DrawingClaude


@pytest.fixture
def claude(server, monkeypatch):
    """`look` and `act` run in the test's own process, so that process moves into the sandbox."""
    monkeypatch.setenv("HOME", str(server.sandbox.home))
    return DrawingClaude.start(server)


@pytest.fixture
def do(claude):
    """Look, and act on what is shown."""

    def do(verb, **members):
        shown, action = answering.look(claude.row), Action(Verb(verb), **members)
        return answering.act(claude.row, shown.fingerprint, action, time.time() + 30)

    return do
