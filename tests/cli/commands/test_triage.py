"""`rename` and `dismiss`, and the names in `list` and alerts."""

import argparse
import json

import pytest

from claude_status.cli.durations import duration
from support.waiting import wait_equal, wait_for


def titles(server):
    return [row["title"] for row in json.loads(server.cli("list", "--json").stdout)["agents"]]


def test_the_users_title_wins_over_the_agents_own_until_it_is_emptied(server):
    agent = server.agent("api").reach("running").title("✳ Fix login")
    wait_equal(lambda: titles(server), ["Fix login"])
    server.cli("rename", "My", "own", "--pane", agent.pane)
    agent.title("✳ Fix logout")
    assert titles(server) == ["My own"]
    server.cli("rename", "", "--pane", agent.pane)
    wait_equal(lambda: titles(server), ["Fix logout"])
    refused = server.cli("rename", "x" * 81, "--pane", agent.pane, check=False)
    assert (refused.returncode, "limited to 80" in refused.stderr) == (1, True)


def test_title_project_and_branch_name_it_in_alerts_and_list(sandbox, server, screen):
    shop = sandbox.home / "shop"
    sandbox.run("git", "init", "-q", shop)
    sandbox.run("git", "-C", shop, "symbolic-ref", "HEAD", "refs/heads/fix")
    agent = server.agent("node").hook("UserPromptSubmit", cwd=str(shop))
    server.cli("rename", "Fix login", "--pane", agent.pane)
    assert "main:1  claude  shop:fix  Fix login  Working" in server.cli("list").stdout
    agent.hook("Stop", cwd=str(shop), last_assistant_message="## Done\n\n**All** `tests` pass.")
    screen.wait_for_text(r"claude is done - Fix login \(shop:fix, main:1\): Done: All tests pass.")


def test_a_fragment_puts_the_title_on_a_tab_as_text(sandbox):
    server = sandbox.tmux("set -g window-status-format '<#{E:@claude_title_fmt}>'")
    screen = server.attach()
    agent = server.agent("api").reach("running")
    screen.wait_for_text("<api 🔄>")
    server.cli("rename", "#12, #(id) #{pid}", "--pane", agent.pane)
    screen.wait_for_text(r"<#12, ♯\(id\) ♯\{pid\} 🔄>")


def test_list_fits_a_terminal(sandbox, server, terminal):
    agent = server.agent("api").prompt().ask("make " * 30).wait("question")
    server.cli("rename", "日本語の長い題名" * 4, "--pane", agent.pane)
    shell = terminal("sh", "-c", '"$0" list; read _', sandbox.root / "scripts/claude-status")
    (line,) = shell.wait_for(r"question.*(?=\r)")
    assert "… " in line
    assert line.endswith("…")
    assert len(line) + sum(letter > "⿿" for letter in line) <= 120


def test_dismiss_clears_a_result_or_a_failure_but_no_dialog(server, screen):
    for state in ("done", "error"):
        server.cli("dismiss", "--pane", server.agent(state).reach(state).pane)
    asking = server.agent("api").reach("question")
    refused = server.cli("dismiss", "--pane", asking.pane, check=False)
    assert (refused.returncode, "at a dialog" in refused.stderr) == (1, True)
    screen.wait_for_badges(api="question")
    asking.prompt().wait("running")
    assert "still working" in server.cli("dismiss", "--pane", asking.pane, check=False).stderr


def test_an_agent_with_no_pane_goes_by_its_id(sandbox, terminal):
    terminal().agent().prompt().finish()
    (row,) = wait_for(lambda: [row for row in sandbox.board() if row["state"] == "done"])
    sandbox.cli("rename", "Outside", "--pane", row["id"])
    assert sandbox.cli("dismiss").stdout == "Dismissed claude: Outside (my home)\n"
    assert [row["state"] for row in sandbox.board()] == ["idle"]
    assert sandbox.cli("dismiss", check=False).returncode == 1


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("15", 900), ("1.5h", 5400), ("1H30m", 5400), ("2d", 172800)]
)
def test_durations(text, seconds):
    assert duration(text) == seconds


@pytest.mark.parametrize("text", ["", "-1m", "m", "1w", "nan", "1e9", "9" * 400, "٣"])
def test_what_is_no_duration(text):
    with pytest.raises(argparse.ArgumentTypeError):
        duration(text)
