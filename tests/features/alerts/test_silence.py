"""What keeps an agent from alerting."""

import pytest

from claude_status import protocol


@pytest.fixture
def alerts(rig, tmux):
    """The headlines that a client has had, once all that are due have gone out."""
    client = tmux.attach(TERM_PROGRAM="iTerm.app")

    def read():
        rig.wait(5)
        return [text.partition(" - ")[0] for text in client.terminal.alerts()]

    return read


def test_one_agent_stays_muted_across_a_restart_and_is_still_in_the_queue(rig, tmux, alerts):
    agent = tmux.agent("api").reach("running")
    agent.request(protocol.Mute)
    rig.restart_tracker()
    agent.reach("question")
    tmux.agent("web").reach("plan")
    assert alerts() == ["claude has a plan to approve"]
    assert agent.row.queued
    agent.request(protocol.Mute, seconds=0)
    agent.reach("done")
    assert alerts()[1:] == ["claude is done"]


def test_a_muted_agent_dies_in_silence_and_its_mute_then_ends(rig, tmux, alerts):
    agent = tmux.agent("api").reach("running")
    agent.request(protocol.Mute)
    agent.kill()
    assert alerts() == []
    rig.wait(10)
    assert rig.features.silence.muted() == {}


def test_all_are_muted_until_off(rig, tmux, alerts):
    rig.ask(protocol.Mute, id="all")
    tmux.agent("api").reach("done")
    assert alerts() == []
    rig.ask(protocol.Mute, id="all", seconds=0)
    tmux.agent("web").reach("question")
    assert alerts() == ["claude needs permission"]


def test_a_mute_ends_by_itself(rig, tmux, alerts):
    rig.ask(protocol.Mute, id="all", seconds=3)
    rig.wait(3)
    assert "muted" not in rig.ask(protocol.ListBoard)
    tmux.agent("api").reach("done")
    assert alerts() == ["claude is done"]


def test_alerts_can_be_limited_to_blocked_agents(tmux, alerts):
    tmux.set("@claude_notify_on", "blocked")
    tmux.agent("api").reach("done")
    tmux.agent("web").reach("question")
    assert alerts() == ["claude needs permission"]


def test_none_for_the_agent_that_is_being_answered(rig, tmux, alerts):
    agent = tmux.agent("api").reach("running")
    rig.ask(protocol.Attend, id=agent.row.id, seconds=600)
    agent.reach("question")
    assert alerts() == []
