"""list, set and explain, and how every command fails."""

import json

import jsonschema

from support.sandbox import ROOT

SCHEMA = json.loads((ROOT / "docs/list.schema.json").read_text())
HOSTILE = "#(touch pwned) #{pid} $(touch pwned); \x1b]0;x\x07 '\"\n;"


def test_list_is_most_urgent_first_and_fits_its_schema(tmux, cli):
    done = tmux.agent("web").reach("done")
    asking = tmux.agent("api").reach("question")
    tmux.agent("new").hook("SessionStart")
    board = json.loads(cli("list", "--json").stdout)
    jsonschema.validate(board, SCHEMA)
    assert set(board["agents"][0]) == set(SCHEMA["$defs"]["agent"]["properties"])
    assert [(a["state"], a["window"], a["session"], a["detail"]) for a in board["agents"]] == [
        ("question", "api", "main", "rm -rf build"),
        ("done", "web", "main", "All done."),
        ("idle", "new", "main", ""),
    ]
    assert [a["session_id"] for a in board["agents"][:2]] == [asking.session_id, done.session_id]
    assert cli("list").stdout.splitlines()[1].split()[2:] == (
        f"{asking.pane} main:2 api claude project rm -rf build".split()
    )


def test_list_with_nothing_running(cli):
    assert cli("list").stdout == "No agents.\n"


def test_an_agents_text_stays_text(server, screen):
    agent = server.agent("api").prompt().ask(HOSTILE).wait("question")
    server("rename-window", "-t", agent.pane, "a##(touch pwned)\\;")
    shown = server.cli("list").stdout + server.cli("explain", "--pane", agent.pane).stdout
    assert "#(touch pwned) #{pid}" in shown
    assert not {"\x1b", "\x07"} & set(shown)
    screen.press("a")
    screen.wait_for_pane(agent.pane)
    assert not list(server.sandbox.folder.rglob("pwned"))


def test_set_stays_until_set_again_and_needs_no_setup(sandbox):
    server = sandbox.tmux(load=False)
    screen = server.attach()
    pane = server.window("build")
    for state in ("running", "error"):
        sandbox.cli("set", state, env={**server.env, "TMUX_PANE": pane})
        assert server.state(pane) == state
    screen.press("1")
    screen.wait_for_pane(pane)
    server.settle()
    screen.wait_for_badges(build="error")
    server.cli("set", "idle", "--pane", "main:build")
    assert (server.state(pane), sandbox.board()) == ("idle", [])


def test_set_wins_over_an_agent_in_the_same_pane(tmux, cli):
    agent = tmux.agent("api").reach("question")
    cli("set", "loop", "--pane", agent.pane)
    assert tmux.badges() == {"api": "loop"}
    cli("set", "idle", "--pane", agent.pane)
    assert tmux.badges() == {"api": "question"}


def test_explain_shows_the_evidence(server):
    agent = server.agent("api", status_file=True).reach("question").status("busy").wait("running")
    shown = server.cli("explain", "--pane", agent.pane).stdout
    assert "signals: process, hooks, status file" in shown
    assert "hook PermissionRequest question DialogOpened" in " ".join(shown.split())
    assert shown.split()[-5:] == ["status", "file", "busy", "running", "DialogClosed"]


ERRORS = {
    "set sleepy": "invalid choice",
    "set done --pane %99": "no pane %99",
    "set done --pane nowhere:": "can't find",
    "explain --pane %0": "no agent in pane %0",
    "park --pane %0": "no agent in pane %0",
    "next --client nobody": "no tmux client",
    "demo": "needs a terminal",
    "frobnicate": "no such command",
}


def test_an_error_is_one_clear_line(server):
    for arguments, cause in ERRORS.items():
        result = server.cli(*arguments.split(), check=False)
        assert result.returncode in (1, 2), arguments
        assert [cause in line for line in result.stderr.splitlines()] == [True], arguments


def test_set_outside_tmux(account):
    assert "--pane" in account.cli("set", "done", check=False).stderr
