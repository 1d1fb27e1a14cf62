"""An agent that died mid-turn stays in sight."""

import json

import jsonschema

from support.sandbox import ROOT
from support.waiting import wait_equal, wait_for


def kill(server, agent):
    agent.reach("running").kill()

    def died():
        return [row for row in server.sandbox.board() if row["reason"] == "died"]

    return wait_for(died, server.sandbox.log)[0]


def test_it_stays_across_a_restart_until_next_has_been_there(sandbox, server, screen):
    server("set", "-gw", "remain-on-exit", "on")
    agent = server.agent("api").hook("SessionStart")
    server.cli("rename", "Fix login", "--pane", agent.pane)
    row = kill(server, agent)
    expected = {"state": "idle", "queued": True, "pane": agent.pane, "agent": "claude"}
    assert row.items() >= {**expected, "title": "Fix login"}.items()
    assert "To resume it: claude" in row["detail"]
    schema = json.loads((ROOT / "docs/list.schema.json").read_text())
    jsonschema.validate(json.loads(server.cli("list", "--json").stdout), schema)
    sandbox.kill_tracker()
    assert server.cli("list").stdout.splitlines()[1].startswith("died")
    screen.press("a")
    screen.wait_for_pane(agent.pane)
    screen.wait_for_text("Died mid-turn. To resume it")
    wait_equal(sandbox.board, [])


def test_a_visit_by_hand_clears_it(sandbox, server, screen):
    server("set", "-gw", "remain-on-exit", "on")
    kill(server, server.agent("api"))
    screen.press("1")
    wait_equal(sandbox.board, [])


def test_without_its_pane_next_tells_of_it_once_and_dismiss_clears_it(sandbox, server, screen):
    assert kill(server, server.agent("api"))["pane"] is None
    assert "Died mid-turn. To resume it" in server.cli("next").stdout
    assert server.cli("next").stdout == "No agent needs you\n"
    assert server.cli("dismiss").stdout == "Dismissed claude: my home\n"
    wait_equal(sandbox.board, [])


def test_it_goes_when_the_conversation_runs_again(sandbox, server):
    row = kill(server, server.agent("api"))
    again = server.agent("again")
    again.session_id = row["session_id"]
    again.hook("SessionStart", source="resume")
    wait_equal(lambda: [row["reason"] for row in sandbox.board()], ["fresh"])


def test_no_row_for_one_at_rest_a_goodbye_or_a_closed_pane(sandbox, server):
    server.agent("resting").reach("done").kill()
    server.agent("leaving").reach("running").hook("SessionEnd", reason="prompt_input_exit").kill()
    server("kill-pane", "-t", server.agent("closed").reach("running").pane)
    row = kill(server, server.agent("marker"))
    wait_equal(sandbox.board, [row])
