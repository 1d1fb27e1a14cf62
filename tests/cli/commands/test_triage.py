"""`rename` and `dismiss`, and the names in `list` and alerts."""

import argparse
import json
import subprocess

import pytest

from claude_status.cli.durations import duration


def titles(cli):
    return [row["title"] for row in json.loads(cli("list", "--json").stdout)["agents"]]


def test_the_users_title_wins_over_the_agents_own_until_it_is_emptied(tmux, cli):
    agent = tmux.agent("api").reach("running")
    tmux.panes[agent.pane].title = "✳ Fix login"
    assert titles(cli) == ["Fix login"]
    cli("rename", "My", "own", "--pane", agent.pane)
    tmux.panes[agent.pane].title = "✳ Fix logout"
    assert titles(cli) == ["My own"]
    cli("rename", "", "--pane", agent.pane)
    assert titles(cli) == ["Fix logout"]
    refused = cli("rename", "x" * 81, "--pane", agent.pane, check=False)
    assert (refused.returncode, "limited to 80" in refused.stderr) == (1, True)


def test_title_project_and_branch_name_it_in_alerts_and_list(rig, tmux, cli):
    shop, user = rig.home / "shop", tmux.attach()
    subprocess.run(["git", "init", "-q", shop], check=True)
    (shop / ".git/HEAD").write_text("ref: refs/heads/fix\n")
    agent = tmux.agent("node").hook("UserPromptSubmit", cwd=str(shop))
    cli("rename", "Fix login", "--pane", agent.pane)
    assert "main:1  claude  shop:fix  Fix login  Working" in cli("list").stdout
    agent.hook("Stop", cwd=str(shop), last_assistant_message="## Done\n\n**All** `tests` pass.")
    rig.wait(10)
    [message] = user.messages
    assert "claude is done - Fix login (shop:fix, main:1): Done: All tests pass." in message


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


def test_dismiss_clears_a_result_or_a_failure_but_no_dialog(tmux, cli):
    for state in ("done", "error"):
        cli("dismiss", "--pane", tmux.agent(state).reach(state).pane)
    asking = tmux.agent("api").reach("question")
    refused = cli("dismiss", "--pane", asking.pane, check=False)
    assert (refused.returncode, "at a dialog" in refused.stderr) == (1, True)
    assert tmux.badges() == {"api": "question"}
    asking.reach("running")
    assert "still working" in cli("dismiss", "--pane", asking.pane, check=False).stderr


def test_an_agent_with_no_pane_goes_by_its_id(rig, cli):
    agent, outside = rig.terminal().agent().reach("done"), {"TMUX": ""}
    cli("rename", "Outside", "--pane", agent.row.id, env=outside)
    assert cli("dismiss", env=outside).stdout == "Dismissed claude: Outside (project)\n"
    assert agent.state == "idle"
    assert cli("dismiss", env=outside, check=False).returncode == 1


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("15", 900), ("1.5h", 5400), ("1H30m", 5400), ("2d", 172800)]
)
def test_durations(text, seconds):
    assert duration(text) == seconds


@pytest.mark.parametrize("text", ["", "-1m", "m", "1w", "nan", "1e9", "9" * 400, "٣"])
def test_what_is_no_duration(text):
    with pytest.raises(argparse.ArgumentTypeError):
        duration(text)


def test_next_says_so_when_it_has_nowhere_to_go(tmux, cli):
    tmux.attach()
    tmux.agent("api").reach("running")
    assert cli("next").stdout == "No agent needs you\n"
