"""An agent that died mid-turn stays in sight."""

import json

import jsonschema

from claude_status import protocol
from claude_status.system.invocation import command
from support.sandbox import ROOT
from support.waiting import wait_equal, wait_for


def test_it_stays_across_a_restart_until_next_has_been_there(rig, tmux):
    client, agent = tmux.attach(), tmux.agent("api").reach("running")
    agent.request(protocol.Rename, text="Fix login")
    agent.kill()
    rig.restart_tracker()
    [row] = rig.tracker.board()
    assert (row.state, row.reason, row.queued, row.pane) == ("idle", "died", True, agent.pane)
    assert (row.agent, row.title) == ("claude", "Fix login")
    assert client.press("next") == agent.pane
    assert client.messages[-1] == f"Died mid-turn. To resume it: {command('restore')}"
    assert rig.board() == []


def test_without_its_pane_next_tells_of_it_once_and_dismiss_clears_it(rig, tmux):
    tmux.attach()
    tmux.close_pane(tmux.agent("api").reach("running").pane, by_itself=True)
    rig.wait(1)
    [row] = rig.tracker.board()
    assert row.pane is None
    assert "Died mid-turn. To resume it" in rig.ask(protocol.Next)["message"]
    assert rig.ask(protocol.Next)["message"] == "No agent needs you"
    rig.ask(protocol.Dismiss, id=row.id)
    assert rig.board() == []


def test_it_goes_when_the_conversation_runs_again(rig, tmux):
    dead, again = tmux.agent("api").reach("running").kill(), tmux.agent("again")
    assert [row.reason for row in rig.tracker.board()] == ["died"]
    again.session_id = dead.session_id
    again.hook("SessionStart", source="resume")
    assert [row.reason for row in rig.tracker.board()] == ["fresh"]


def test_no_row_for_one_at_rest_a_goodbye_a_closed_pane_or_a_key_that_ended_it(rig, tmux):
    tmux.agent("resting").reach("done").kill()
    tmux.agent("leaving").reach("running").leave().kill()
    tmux.close_pane(tmux.agent("closed").reach("running").pane)
    typed_at = tmux.agent("typed").reach("running")
    rig.wait(2)
    tmux.attach().go("typed")
    typed_at.kill()
    rig.wait(2)
    assert rig.board() == []


def test_no_row_for_one_that_leaves_the_board_while_its_process_lives(rig, tmux):
    agent = tmux.agent("api").reach("running")
    rig.tracker.remove(agent.row.id)
    rig.wait(1)
    assert "died" not in [row.reason for row in rig.tracker.board()]


def test_real_tmux_tells_a_crash_from_a_closed_pane_and_a_visit_clears_it(sandbox, server, screen):
    def panes_of_deaths():
        return [row["pane"] for row in sandbox.board() if row["reason"] == "died"]

    server("kill-pane", "-t", server.agent("closed").reach("running").pane)
    server.agent("gone").reach("running").kill()
    wait_equal(panes_of_deaths, [None])
    assert server.cli("dismiss").stdout == "Dismissed claude: my home\n"
    server("set", "-gw", "remain-on-exit", "on")
    agent = server.agent("api").reach("running")
    agent.kill()
    wait_equal(panes_of_deaths, [agent.pane])
    schema = json.loads((ROOT / "docs/list.schema.json").read_text())
    jsonschema.validate(json.loads(server.cli("list", "--json").stdout), schema)
    assert server.cli("list").stdout.splitlines()[1].startswith("died")
    screen.press("1")
    wait_for(lambda: not sandbox.board())
