"""`park --after`."""

import pytest

from claude_status import protocol
from claude_status.core import events as ev
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from support import played_commands


@pytest.fixture
def client(tmux):
    return tmux.attach(TERM_PROGRAM="iTerm.app")


@pytest.fixture
def other(tmux):
    return tmux.agent("api").reach("running")


@pytest.fixture
def agent(tmux):
    return tmux.agent("ui").reach("done")


def park(rig, pane, after):
    return played_commands.run(rig, "park", "--pane", pane, "--after", after, check=False)


def news(client):
    client.server.rig.wait(10)
    return " | ".join(client.terminal.alerts())


def far(state):
    return Row("far", "claude", State(state), Reason.NONE, "", 5.0, "%1", socket="/far", title="Db")


def test_it_outlasts_a_visit_and_a_restart_and_comes_back_unread(rig, client, agent, other):
    assert park(rig, agent.pane, other.pane).returncode == 0
    rig.tracker.apply(agent.row.id, "visit", ev.Seen())
    rig.restart_tracker()
    client.go("api")
    assert news(client) == ""
    assert (agent.state, agent.row.parked, agent.row.parked_after) == ("idle", True, other.row.id)
    client.type()
    other.finish()
    assert news(client) == "claude is no longer parked - main:1 ui: api has finished"
    assert (agent.state, agent.row.queued, agent.row.parked_after) == ("done", True, None)


@pytest.mark.parametrize("ending", ["has failed", "has exited"])
def test_any_other_ending_also_brings_it_back(rig, agent, other, ending):
    rig.configure(notify_command="cat")
    park(rig, agent.pane, other.pane)
    other.hook("StopFailure") if ending == "has failed" else other.leave().kill()
    rig.wait(10)
    told = [each for event in rig.events() for each in [event, *event["others"]]]
    assert [each["detail"] for each in told if each["event"] == "unparked"] == [f"api {ending}"]
    assert not agent.row.parked


def test_a_dialog_background_work_or_a_queued_prompt_is_no_finish(rig, agent, other):
    park(rig, agent.pane, other.pane)
    other.ask().finish(background_tasks=[{"id": "1", "type": "shell"}]).prompt()
    other.request(protocol.QueuePrompt, text="more")
    other.finish()
    assert agent.row.parked
    other.request(protocol.Withdraw)
    rig.wait(1)
    assert not agent.row.parked


@pytest.mark.parametrize("end", [lambda a: a.request(protocol.MarkUnread), lambda a: a.prompt()])
def test_unread_or_a_new_turn_ends_it_with_no_alert(rig, client, agent, other, end):
    park(rig, agent.pane, other.pane)
    end(agent)
    rig.wait(1)
    assert (agent.row.parked, agent.row.parked_after) == (False, None)
    other.finish()
    assert "parked" not in news(client)


def test_a_dialog_that_ends_it_is_not_left_unannounced(rig, client, agent, other):
    park(rig, agent.pane, other.pane)
    agent.ask()
    assert "rm -rf build" in news(client)
    assert agent.row.queued


def test_a_wait_that_could_never_end_is_refused(rig, tmux, agent, other):
    assert "cannot wait for itself" in park(rig, other.pane, other.pane).stderr
    assert "ui is not at work" in park(rig, other.pane, agent.pane).stderr
    assert "no pane %99" in park(rig, other.pane, "%99").stderr
    third = tmux.agent("db").reach("running")
    park(rig, third.pane, other.pane)
    assert "itself parked" in park(rig, other.pane, third.pane).stderr
    assert not other.row.parked


@pytest.fixture
def box(rig, tmux):
    tmux.set("@claude_hosts", "box")
    return rig.links[0]


def test_it_waits_for_another_machines_agent_through_a_short_drop(rig, client, agent, box):
    box.show(far("running"))
    rig.ask(protocol.Park, id=agent.row.id, after="box/far")
    box.end(255)
    rig.wait(10)
    assert agent.row.parked
    rig.links[-1].show(far("idle"))
    assert "Db has finished" in news(client)


def test_a_host_that_stays_away_brings_it_back(rig, client, agent, box):
    box.show(far("running"))
    rig.ask(protocol.Park, id=agent.row.id, after="box/far")
    box.end(255)
    rig.wait(330)
    assert "Db is out of reach" in news(client)


def test_another_machines_agent_can_be_parked(rig, client, other, box):
    box.show(far("idle"))
    rig.ask(protocol.Park, id="box/far", after=other.row.id)
    [row] = [row for row in rig.tracker.board() if row.host]
    assert (row.parked, row.parked_after) == (True, other.row.id)
    other.finish()
    assert "no longer parked" in news(client)
    assert rig.runs[-1].argv[-1].endswith("'unread'")
    assert not any(row.parked for row in rig.tracker.board())
