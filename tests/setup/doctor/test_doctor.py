"""`doctor` against a real tmux and tracker, with one link broken at a time."""

import json
import os
import shutil
import signal

import pytest

from support.waiting import wait_for

FORMATS = ("window-status-format", "window-status-current-format")
BY_HAND = "set -g @claude_badge_auto_append off\n"


def formats(text):
    return "".join(f"set -g {name} '{text}'\n" for name in FORMATS)


def faults(place, level, **options):
    """The findings of one level, as text."""
    result = place.cli("doctor", "--json", check=False, **options)
    report = json.loads(result.stdout or pytest.fail(result.stderr))
    is_broken = any(check["level"] == "broken" for check in report["checks"])
    assert (result.returncode, report["ok"]) == (int(is_broken), not is_broken)
    assert all(check["fix"] for check in report["checks"] if check["level"] != "ok")
    found = (check for check in report["checks"] if check["level"] == level)
    return "\n".join(f"{check['check']}: {check['message']}: {check['fix']}" for check in found)


def write(sandbox, path, text):
    (sandbox.home / path).parent.mkdir(parents=True, exist_ok=True)
    (sandbox.home / path).write_text(text)


@pytest.fixture(autouse=True)
def only_our_agents(sandbox):
    """An agent that this machine has in /usr/bin must not count as installed."""
    for tool in ("env", "cat", "mkdir", "mkfifo", "rm", "ps", "id"):
        (sandbox.bin / tool).symlink_to(shutil.which(tool))
    sandbox.env["PATH"] = str(sandbox.bin)


def test_a_healthy_install_has_no_fault_and_stays_as_it_is(sandbox, server):
    sandbox.cli("setup", "tmux", "claude", "--yes")
    server.agent("api", status_file=True).reach("running")
    server.settle()
    before = server("show-options", "-gH"), server("show-options", "-gw")
    assert faults(server, "broken") + faults(server, "warning") == ""
    assert (server("show-options", "-gH"), server("show-options", "-gw")) == before
    assert str(sandbox.home) not in server.cli("doctor", "--json").stdout
    assert server.cli("doctor").stdout.endswith("No link is broken.\n")


def test_outside_tmux_the_hook_starts_a_tracker(sandbox):
    assert "heard an event sent through the hook" in faults(sandbox, "ok")


def test_a_server_that_has_not_loaded_us_is_reported_and_left_alone(sandbox):
    server = sandbox.tmux(load=False)
    assert "has not loaded us" in faults(server, "broken")
    assert "claude" not in server("show-options", "-gH")


@pytest.mark.parametrize(
    ("config", "fault"),
    [
        ("set -g status off", "status line: it is off"),
        ("set -g status-format[0] '#S'", "ignores the window formats"),
        (BY_HAND, "window-status-current-format draws no state: put #{E:@claude_badge_fmt}"),
        (BY_HAND + formats("#W#{@claude_badge_fmt}"), "raw text"),
        (BY_HAND + formats("#W#{?0,#{E:@claude_badge_fmt},}"), "draws no state"),
        (BY_HAND + formats("%s #W#{E:@claude_badge_fmt}"), ""),
        (BY_HAND + "set -g @tab '#W#{E:@claude_badge_fmt}'\n" + formats("#{E:@tab}"), ""),
        ("set -g @claude_badge_style colour", ""),
    ],
    ids=["off", "own bar", "absent", "no E", "hidden", "by hand", "indirect", "colour"],
)
def test_whether_the_badge_is_drawn(sandbox, config, fault):
    found = faults(sandbox.tmux(config), "broken")
    assert fault in found if fault else found == ""


def test_hooks_that_were_cleared_while_no_tracker_ran(sandbox, server):
    server.settle()
    sandbox.kill_tracker()
    server("set-hook", "-gu", "after-set-hook", ";", "set-hook", "-gu", "session-window-changed")
    assert "gone from session-window-changed" in faults(server, "broken")


def test_options_and_keys_that_have_no_effect(sandbox):
    server = sandbox.tmux(
        "set -g @claude_badge_icons emojii\nset -g @claude_badge_stile both\n"
        "bind a display mine\nset -g @claude_last_key Tabb\n"
    )
    warnings = faults(server, "warning")
    assert '@claude_badge_icons is "emojii"' in warnings
    assert "use @claude_badge_style" in warnings
    assert "prefix a is already bound" in warnings
    assert "prefix Tabb is not bound" in warnings
    assert faults(server, "broken") == ""


def test_a_tmux_that_is_too_old(sandbox):
    (sandbox.bin / "tmux").unlink()
    sandbox.program("tmux", 'case "$*" in *-V) echo tmux 2.9a ;; *) exit 1 ;; esac')
    assert "version 2.9a is too old" in faults(sandbox, "broken")


def test_a_state_folder_that_cannot_be_made(sandbox):
    write(sandbox, ".local/state", "")
    assert "~/.local/state is not a folder" in faults(sandbox, "broken")


def test_a_tracker_that_is_stopped(sandbox, server):
    server.settle()
    os.kill(sandbox.tracker_pid(), signal.SIGSTOP)
    assert "the tracker does not answer" in faults(sandbox, "broken")


def test_a_hook_that_lost_its_execute_bit(sandbox):
    sandbox.root = sandbox.copy_plugin("copy")
    (sandbox.root / "scripts/hook").chmod(0o644)
    assert "chmod +x" in faults(sandbox, "broken")


def test_an_agent_that_was_declined_is_not_broken_but_an_outdated_one_is(sandbox):
    sandbox.program("gemini", "")
    sandbox.program("claude", "")
    assert faults(sandbox, "broken") == ""
    assert "setup gemini" in (warnings := faults(sandbox, "warning"))
    assert "badges rest on its status file" in warnings
    sandbox.cli("setup", "gemini", "--yes")
    assert faults(sandbox, "broken") == ""
    settings = sandbox.home / ".gemini/settings.json"
    settings.write_text(settings.read_text().replace("gemini AfterAgent", "gemini Old"))
    assert "outdated" in faults(sandbox, "broken")


@pytest.mark.parametrize(
    ("agent", "path", "text"),
    [
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_STATUS_DISABLE": "1"}}'),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}} // quiet'),
        ("codex", ".codex/config.toml", "[features]\napps = true\nhooks = false\n"),
    ],
)
def test_hooks_that_are_switched_off(sandbox, agent, path, text):
    write(sandbox, path, text)
    sandbox.cli("setup", agent, "--yes")
    assert "hooks are off" in faults(sandbox, "broken")


def test_codex_hooks_that_await_review(sandbox):
    write(sandbox, ".codex/config.toml", "[features]\napps = true\n[other]\nhooks = false\n")
    sandbox.cli("setup", "codex", "--yes")
    assert faults(sandbox, "broken") == ""
    assert "Hooks need review" in faults(sandbox, "warning")
    with (sandbox.home / ".codex/config.toml").open("a") as config:
        config.write(f'[hooks.state."{sandbox.home}/.codex/hooks.json:stop:0:0"]\n')
    assert "Hooks need review" not in faults(sandbox, "warning")


def test_the_claude_plugin_counts_unless_its_settings_are_unreadable(sandbox):
    sandbox.program("claude", "")
    enabled = '{"enabledPlugins": {"tmux-claude-status@tmux-claude-status": true}}'
    write(sandbox, ".claude/settings.json", enabled)
    assert "hooks come from the Claude Code plugin" in faults(sandbox, "ok")
    write(sandbox, ".claude/settings.json", enabled[:-1])
    assert "loads no plugin" in faults(sandbox, "broken")


def test_a_claude_without_a_status_file_is_degraded(server):
    agent = server.agent("api").reach("running")
    assert f"pane {agent.pane} has no status file" in faults(server, "warning")


def test_a_claude_with_all_hooks_off_is_degraded(sandbox):
    write(sandbox, ".claude/settings.json", '{"disableAllHooks": true}')
    sandbox.cli("setup", "claude", "--yes")
    assert "all hooks are off" in faults(sandbox, "warning")
    assert faults(sandbox, "broken") == ""


def test_a_claude_that_is_too_old_is_broken_once_it_has_our_hooks(sandbox):
    sandbox.cli("setup", "claude", "--yes")
    sandbox.program("claude", "echo '2.1.100 (Claude Code)'")
    assert "2.1.100 is too old" in faults(sandbox, "broken")
    sandbox.cli("uninstall", "claude", "--yes")
    assert faults(sandbox, "broken") == ""


@pytest.mark.parametrize("name", ["opencode", "kilo"])
def test_a_plugin_that_the_running_agent_has_not_loaded_is_not_ok(sandbox, server, name):
    sandbox.cli("setup", name, "--yes")
    assert f"{name}: set up in" in faults(server, "ok")
    (sandbox.bin / name).symlink_to(shutil.which("bash"))
    pane = server.window("api", command=[str(sandbox.bin / name), "-c", "read"])
    wait_for(lambda: f"the one in pane {pane}" in faults(server, "warning"))
    assert f"{name}: set up in" not in faults(server, "ok")


def test_opencode_without_the_plugin_for_version_2_is_broken(sandbox):
    sandbox.cli("setup", "opencode", "--yes")
    (sandbox.home / ".config/opencode/plugins/claude-status/tui.js").unlink()
    assert "opencode: our hooks are incomplete" in faults(sandbox, "broken")
