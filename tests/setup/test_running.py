"""What `setup` and `uninstall` do to a real tmux."""

import json
import os
import signal
import sys

import pytest

from support.commands import in_process
from support.waiting import wait_for

THEME = "set -g window-status-format '#I #W!'\nset-hook -g session-created 'set -g @mine 1'\n"


@pytest.fixture
def sandbox(sandbox):
    return in_process(sandbox)


def everything(server):
    shown = (["show-options", "-gH"], ["show-options", "-gwH"], ["list-keys"])
    return [server(*command) for command in shown]


def test_the_lines_that_setup_writes_draw_a_badge(sandbox):
    sandbox.cli("setup", "tmux", "claude", "--yes")
    server = sandbox.tmux((sandbox.home / ".tmux.conf").read_text(), load=False)
    assert server.format("#{@claude_badge_fmt}")
    screen, agent = server.attach(), server.agent("api")
    hooks = json.loads((sandbox.home / ".claude/settings.json").read_text())["hooks"]
    script = sandbox.folder / "hook.sh"
    script.write_text(hooks["UserPromptSubmit"][0]["hooks"][0]["command"])
    agent.shell(f"echo {{}} | sh {script}")
    screen.wait_for_badges(api="running")


def test_the_tmux_line_is_harmless_once_we_are_deleted(sandbox):
    sandbox.cli("setup", "tmux", "--yes")
    os.remove(sandbox.home / ".local/share/claude-status/current")
    server = sandbox.tmux(load=False)
    assert server("source-file", sandbox.home / ".tmux.conf") == ""
    assert server.format("#{pane_in_mode}") == "0"


def test_uninstall_leaves_every_server_as_it_was_and_no_tracker(sandbox):
    servers = [sandbox.tmux(THEME, load=False) for _ in range(2)]
    before = [everything(server) for server in servers]
    sandbox.cli("setup", "claude", "--yes")
    agents = [server.agent("api").reach("done") for server in servers]
    servers[0].settle()

    servers[0].cli("uninstall", "--dry-run")
    assert servers[0].cli("uninstall", "claude", "--yes").returncode == 0
    assert servers[0].cli("uninstall", check=False).returncode == 1
    assert [agent.state for agent in agents] == ["done", "done"]

    servers[0].cli("uninstall", "--yes")
    assert [everything(server) for server in servers] == before
    for server, agent in zip(servers, agents):
        assert server("show-options", "-pt", agent.pane) == ""
        assert "claude" not in server("show-options", "-wt", agent.pane)
    assert sandbox.tracker_pid() is None
    assert not (sandbox.home / ".local/share/claude-status/current").exists()


@pytest.mark.parametrize("running", ["0.9.0", "99.0.0"])
def test_uninstall_works_while_another_version_runs(sandbox, running):
    server = sandbox.tmux(THEME, load=False)
    before = everything(server)
    server("run-shell", str(sandbox.copy_plugin("other", running) / "claude-status.tmux"))
    wait_for(lambda: (sandbox.state / "control").exists())
    server.cli("uninstall", "--yes")
    assert everything(server) == before
    assert sandbox.tracker_pid() is None


def test_uninstall_needs_no_library(sandbox):
    config = sandbox.home / ".codex/config.toml"
    config.parent.mkdir()
    config.write_text("[tui]\nterminal_title = ['model']\n")
    sandbox.cli("setup", "codex", "vibe", "--yes")
    config.write_text("model = 'new'\n" + config.read_text())
    # With site switched off and no `require`, no installed package can be imported.
    script = f"""
import sys
sys.path.insert(0, {str(sandbox.root / "python")!r})
from claude_status import __main__
from claude_status.system import libraries
del libraries.require
sys.exit(__main__.main())
"""
    result = sandbox.run(sys.executable, "-ISc", script, "uninstall", "--yes")
    assert (result.returncode, result.stderr) == (0, "")
    assert config.read_text() == "model = 'new'\n[tui]\nterminal_title = ['model']\n"
    assert not (sandbox.home / ".vibe").exists()


@pytest.mark.parametrize("left", ["nothing", "tmux", "all"])
def test_uninstall_deletes_what_was_saved_whatever_still_runs(sandbox, left):
    server = sandbox.tmux(THEME, load=False)
    before = everything(server)
    server.agent("api").reach("question")
    wait_for(lambda: list(sandbox.state.glob("resume/*.json")))
    wait_for((sandbox.state / "history.json").exists)
    (sandbox.state / "history.json.unreadable").write_text("{")
    other_machine = sandbox.state.with_name("other") / "history.json"
    state = sandbox.state
    if left != "all":
        sandbox.kill_tracker(signal.SIGTERM)
    if left == "nothing":
        sandbox.kill(server.pid)
    other_machine.parent.mkdir()
    other_machine.touch()
    sandbox.cli("uninstall", "--dry-run")
    assert (state / "history.json").exists()
    assert str(other_machine.parent) in sandbox.cli("uninstall", "--yes").stdout  # outside tmux
    assert [file.name for file in state.rglob("*.json*") if file.name != "copies.json"] == []
    assert other_machine.exists()
    assert left == "nothing" or everything(server) == before
