"""Telling the shell plugin from us, and replacing it. A stand-in has its layout and its marks."""

import json

import pytest

from support.commands import in_process
from support.sandbox import ROOT

KEY = "tmux-claude-status@tmux-claude-status"
TPM_LINE = "set -g @plugin 'dop-amine/tmux-claude-status'"
MINE = {"type": "command", "command": "say done"}


def put(account, name, content):
    path = account.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return path


def clone(account, name):
    put(account, f"{name}/claude-status.tmux", "")
    return put(account, f"{name}/bin/claude-status", "tmux set -w @claude_status $1").parents[1]


def call(command):
    return {"type": "command", "command": command}


def finds_it(place):
    checks = json.loads(place.cli("doctor", "--json", check=False).stdout)["checks"]
    return any(check["check"] == "shell plugin" for check in checks)


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        (TPM_LINE, None),
        ("set -g @plugin 'a-fork/tmux-claude-status'", ".tmux/plugins/tmux-claude-status"),
        ('  run-shell "$HOME/old/claude-status.tmux" # badges', "old"),
    ],
)
def test_its_line_becomes_a_comment_until_uninstall(account, line, folder):
    if folder:
        clone(account, folder)
    config = put(account, ".tmux.conf", f"{line}\nset -g mouse on\n")
    assert finds_it(account)
    account.cli("setup", "tmux", "--yes")
    assert config.read_text().startswith(f"# replaced by claude-status setup: {line}\nset -g mouse")
    assert "current/claude-status.tmux" in config.read_text()
    assert not finds_it(account)
    config.write_text("# new\n" + config.read_text())
    account.cli("uninstall", "--yes")
    assert config.read_text() == f"# new\n{line}\nset -g mouse on\n"


def test_our_clone_in_its_place_is_ours(account):
    folder = account.home / ".tmux/plugins/tmux-claude-status"
    folder.parent.mkdir(parents=True)
    folder.symlink_to(ROOT)
    put(account, ".tmux.conf", TPM_LINE)
    hooks = {"Stop": [{"hooks": [call(f'"{folder}/bin/claude-status" stop')]}]}
    put(account, ".claude/settings.json", {"hooks": hooks})
    assert not finds_it(account)
    assert "nothing to add" in account.cli("setup", "tmux", "--yes").stdout


@pytest.mark.parametrize("changed_since", [False, True])
def test_its_plugin_and_hooks_give_way_to_ours_until_uninstall(account, changed_since):
    folder = clone(account, "old")
    copies = {"plugins": {KEY: [{"installPath": str(folder)}]}}
    put(account, ".claude/plugins/installed_plugins.json", copies)
    ask, stop = (call(f'"{folder}/bin/claude-status" {verb}') for verb in ("ask", "stop"))
    hooks = {"Notification": [{"matcher": "x", "hooks": [ask]}], "Stop": [{"hooks": [MINE, stop]}]}
    settings = put(
        account, ".claude/settings.json", {"enabledPlugins": {KEY: True}, "hooks": hooks}
    )
    before = settings.read_text()
    assert finds_it(account)
    assert "Claude Code: change" in account.cli("setup", "claude", "--dry-run").stdout
    assert settings.read_text() == before

    account.cli("setup", "claude", "--yes")
    after = json.loads(settings.read_text())
    assert after["enabledPlugins"] == {KEY: False}
    assert after["hooks"]["Stop"][0] == {"hooks": [MINE]}
    assert "claude Stop;" in str(after)
    assert "old/bin" not in str(after)
    assert not finds_it(account)

    if changed_since:
        settings.write_text(json.dumps({**after, "model": "opus"}))
        hooks["Stop"] = [{"hooks": [MINE]}, {"hooks": [stop]}]
    account.cli("uninstall", "--yes")
    if changed_since:
        wanted = {"enabledPlugins": {KEY: True}, "hooks": hooks, "model": "opus"}
        assert json.loads(settings.read_text()) == wanted
    else:
        assert settings.read_text() == before


def test_a_hook_that_does_more_is_left_to_the_user(account):
    command = f"say done; '{clone(account, 'old')}/bin/claude-status' stop"
    content = {"hooks": {"Stop": [{"hooks": [call(command)]}]}}
    settings = put(account, ".claude/settings.json", content)
    result = account.cli("setup", "claude", "--yes", check=False)
    assert result.returncode == 1
    assert f"by hand: hooks in {settings}" in result.stderr
    theirs, ours = json.loads(settings.read_text())["hooks"]["Stop"]
    assert theirs == content["hooks"]["Stop"][0]
    assert "claude Stop;" in str(ours)


def test_a_running_server_loses_its_hooks_and_stale_badges(sandbox):
    server = in_process(sandbox).tmux(
        "set-hook -ag session-window-changed 'set -g @mine 1'\n"
        "set-hook -ag session-window-changed"
        " \"if -F '#{@claude_badge_clear_on_visit}' 'set -w -u @claude_status'\"\n"
        "set -g window-status-format '#W#{E:@claude_badge_fmt}'\n",
        load=False,
    )
    pane = server.window("api")
    server("set", "-wt", pane, "@claude_status", "running")
    server("set", "-pt", pane, "@claude_pane_status", "running")
    assert finds_it(server)
    server.cli("setup", "tmux", "--yes")
    assert not finds_it(server)
    assert "@mine" in server("show-hooks", "-g")
    assert server.format("#{@claude_status}#{@claude_pane_status}", pane) == ""
    server.cli("set", "question", "--pane", pane)
    assert server.format("#{E:window-status-format}", pane) == "api ❓"
