"""Why the tracker refuses to read an agent's screen."""

import pytest

from claude_status import protocol
from support.played_service import PlayedService


@pytest.fixture
def rig():
    with PlayedService() as rig:
        yield rig


def test_a_pane_that_closes_just_before_the_capture(rig, monkeypatch):
    agent, run = rig.tmux.agent("api").reach("question"), rig.loop.run

    def fail_to_capture(argv, done, **options):
        if "capture-pane" in argv or b"capture-pane" in options.get("stdin", b""):
            rig.loop.later(0, lambda: done(1, ""))
        else:
            run(argv, done, **options)

    monkeypatch.setattr(rig.loop, "run", fail_to_capture)
    assert agent.request(protocol.Look) == {"error": "its pane has closed, or tmux does not answer"}


def test_an_agent_outside_tmux(rig):
    agent = rig.terminal().agent().reach("question")
    assert rig.ask(protocol.Look, id=agent.row.id) == {"error": "it runs outside tmux"}
