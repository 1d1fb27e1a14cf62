"""`doctor`, with one link broken at a time. Agents' settings need no tmux or tracker."""

import json
import os
import shutil
import signal
import time

import pytest

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.setup.doctor import tmux as doctor_of_tmux
from claude_status.setup.doctor import tracker
from claude_status.system import paths
from claude_status.tmux import snapshot
from support import manual
from support.commands import in_process, run
from support.waiting import wait_for

FORMATS = ("window-status-format", "window-status-current-format")
BY_HAND = "set -g @claude_badge_auto_append off\n"


def faults(place, *levels):
    """The findings of these levels, as text."""
    result = place.cli("doctor", "--json", check=False)
    report = json.loads(result.stdout or pytest.fail(result.stderr))
    is_broken = any(check["level"] == "broken" for check in report["checks"])
    assert (result.returncode, report["ok"]) == (int(is_broken), not is_broken)
    assert "my home" not in result.stdout  # the home's path is masked
    assert all(check["fix"] for check in report["checks"] if check["level"] != "ok")
    found = (check for check in report["checks"] if check["level"] in levels)
    return "\n".join(f"{check['check']}: {check['message']}: {check['fix']}" for check in found)


def write(place, path, text):
    (place.home / path).parent.mkdir(parents=True, exist_ok=True)
    (place.home / path).write_text(text)


@pytest.fixture
def sandbox(sandbox):
    """An agent that this machine has in /usr/bin must not count as installed."""
    for tool in ("env", "cat", "mkdir", "mkfifo", "rm", "ps", "id"):
        (sandbox.bin / tool).symlink_to(shutil.which(tool))
    sandbox.env["PATH"] = str(sandbox.bin)
    return in_process(sandbox)


def test_a_healthy_install_has_no_fault_and_stays_as_it_is(sandbox, server):
    sandbox.cli("setup", "tmux", "claude", "--yes")
    server.agent("api", status_file=True).reach("running")
    server.settle()
    before = server("show-options", "-gH"), server("show-options", "-gw")
    assert faults(server, "broken", "warning") == ""
    assert (server("show-options", "-gH"), server("show-options", "-gw")) == before
    real = sandbox.run(sandbox.root / "scripts/claude-status", "doctor", env=server.env)
    assert (real.returncode, real.stdout.splitlines()[-1]) == (0, "No link is broken.")


def test_outside_tmux_the_hook_starts_a_tracker(sandbox):
    assert "heard an event sent through the hook" in faults(sandbox, "ok")


def test_a_server_that_has_not_loaded_us_is_reported_and_left_alone(sandbox, healthy_tracker):
    server = sandbox.tmux(load=False)
    assert "has not loaded us" in faults(server, "broken")
    assert "claude" not in server("show-options", "-gH")


DRAWN = {  # by hand
    "#W": "window-status-current-format draws no state: put #{E:@claude_badge_fmt}",
    "#W#{@claude_badge_fmt}": "raw text",
    "#W#{?0,#{E:@claude_badge_fmt},}": "draws no state",
    "%s #W#{E:@claude_badge_fmt}": "",
    "#{E:@tab}": "",
}


def test_whether_the_badge_is_drawn(sandbox, healthy_tracker):
    server = sandbox.tmux(BY_HAND + "set -g @tab '#W#{E:@claude_badge_fmt}'")
    for theme, fault in DRAWN.items():
        server("set", "-g", FORMATS[0], theme, ";", "set", "-g", FORMATS[1], theme)
        found = faults(server, "broken")
        assert fault in found if fault else found == "", theme
    server("set", "-g", "status", "off", ";", "set", "-g", "status-format[0]", "#S")
    assert "status line: it is off" in (found := faults(server, "broken"))
    assert "ignores the window formats" in found


def test_hooks_that_were_cleared_while_no_tracker_ran(sandbox, server):
    server.settle()
    sandbox.kill_tracker()
    server("set-hook", "-gu", "after-set-hook", ";", "set-hook", "-gu", "session-window-changed")
    assert "gone from session-window-changed" in faults(server, "broken")


def test_options_and_keys_that_have_no_effect(sandbox, healthy_tracker):
    server = sandbox.tmux(
        "set -g @claude_badge_icons emojii\nset -g @claude_badge_stile both\n"
        "bind a display mine\nset -g @claude_last_key Tabb\nset -g @claude_badge_style colour\n"
    )
    warnings = faults(server, "warning")
    assert '@claude_badge_icons is "emojii"' in warnings
    assert "use @claude_badge_style" in warnings
    assert "prefix a is already bound" in warnings
    assert "prefix Tabb is not bound" in warnings
    assert faults(server, "broken") == ""


def test_a_tmux_that_is_too_old(account):
    account.program("tmux", 'case "$*" in *-V) echo tmux 2.9a ;; *) exit 1 ;; esac')
    assert "version 2.9a is too old" in faults(account, "broken")


def test_a_state_folder_that_cannot_be_made(account):
    write(account, ".local/state", "")
    assert "~/.local/state is not a folder" in faults(account, "broken")


def test_a_tracker_that_is_stopped(sandbox, monkeypatch):
    sandbox.board()
    os.kill(sandbox.tracker_pid(), signal.SIGSTOP)
    monkeypatch.setattr(tracker, "_TIMEOUT", 0.3)
    monkeypatch.setattr(tracker, "_send", lambda word: None)  # the hook may need longer than that
    monkeypatch.setattr(paths, "state", lambda *parts: str(sandbox.state.joinpath(*parts)))
    report = run(["doctor"], sandbox.env, check=False)
    assert (report.returncode, "the tracker does not answer" in report.stdout) == (1, True)


def test_a_hook_that_lost_its_execute_bit(account, monkeypatch):
    write(account, "hook", "")
    monkeypatch.setattr(paths, "HOOK", str(account.home / "hook"))
    assert "chmod +x" in faults(account, "broken")


def test_an_agent_that_was_declined_is_not_broken_but_an_outdated_one_is(account):
    account.program("gemini", "")
    account.program("claude", "")
    assert faults(account, "broken") == ""
    assert "setup gemini" in (warnings := faults(account, "warning"))
    assert "badges rest on its status file" in warnings
    account.cli("setup", "gemini", "--yes")
    assert faults(account, "broken") == ""
    settings = account.home / ".gemini/settings.json"
    settings.write_text(settings.read_text().replace("gemini AfterAgent", "gemini Old"))
    assert "outdated" in faults(account, "broken")


@pytest.mark.parametrize(
    ("agent", "path", "text"),
    [
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_STATUS_DISABLE": "1"}}'),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}} // quiet'),
        ("codex", ".codex/config.toml", "[features]\napps = true\nhooks = false\n"),
    ],
)
def test_hooks_that_are_switched_off(account, agent, path, text):
    write(account, path, text)
    account.cli("setup", agent, "--yes")
    assert "hooks are off" in faults(account, "broken")


def test_codex_hooks_that_await_review(account):
    write(account, ".codex/config.toml", "[features]\napps = true\n[other]\nhooks = false\n")
    account.cli("setup", "codex", "--yes")
    assert faults(account, "broken") == ""
    assert "Hooks need review" in faults(account, "warning")
    with (account.home / ".codex/config.toml").open("a") as config:
        config.write(f'[hooks.state."{account.home}/.codex/hooks.json:stop:0:0"]\n')
    assert "Hooks need review" not in faults(account, "warning")


def test_the_claude_plugin_counts_unless_its_settings_are_unreadable(account):
    account.program("claude", "")
    enabled = '{"enabledPlugins": {"tmux-claude-status@tmux-claude-status": true}}'
    write(account, ".claude/settings.json", enabled)
    assert "hooks come from the Claude Code plugin" in faults(account, "ok")
    write(account, ".claude/settings.json", enabled[:-1])
    assert "loads no plugin" in faults(account, "broken")


def test_a_claude_with_all_hooks_off_is_degraded(account):
    write(account, ".claude/settings.json", '{"disableAllHooks": true}')
    account.cli("setup", "claude", "--yes")
    assert "all hooks are off" in faults(account, "warning")
    assert faults(account, "broken") == ""


def test_a_claude_that_is_too_old_is_broken_once_it_has_our_hooks(account):
    account.cli("setup", "claude", "--yes")
    account.program("claude", "echo '2.1.100 (Claude Code)'")
    assert "2.1.100 is too old" in faults(account, "broken")
    account.cli("uninstall", "claude", "--yes")
    assert faults(account, "broken") == ""


def test_agents_that_run_without_one_of_their_signals_are_degraded(sandbox, server):
    """Claude has no status file, and the others have not loaded our plugin."""
    names = ("opencode", "kilo")
    sandbox.cli("setup", *names, "--yes")
    set_up_at = time.time()
    before = faults(server, "ok")
    assert all(f"{name}: set up in" in before for name in names)
    claude, panes = server.agent("api").reach("running"), []
    # A process's age is known to a second, and one that may be older than its hooks is outdated.
    wait_for(lambda: time.time() > set_up_at + 2)
    for name in names:
        (sandbox.bin / name).symlink_to(shutil.which("bash"))
        panes.append(server.window("api", command=[str(sandbox.bin / name), "-c", "read"]))
    wait_for(lambda: len(sandbox.board()) == 3)
    found = faults(server, "ok", "warning")
    assert f"pane {claude.pane} has no status file" in found
    assert all(f"no hook has come from the one in pane {pane}" in found for pane in panes)
    assert not any(f"{name}: set up in" in found for name in names)


@pytest.mark.parametrize(("kind", "fix"), [("codex", "report it"), ("wren", "explain --screen")])
def test_a_signal_that_makes_no_sense_is_a_warning(account, kind, fix):
    manual.write(account.home, "wren", manual.WREN)
    row = Row("1", kind, State.DONE, "finished", "", 0, "%1")._asdict()
    report = {
        "row": row,
        "signals": ["process", "hooks"],
        "signal_warnings": ["its title is strange"],
    }
    tracker.round_trip()["agents"].append(report)
    warning = f"{kind}: the one in pane %1 may be shown wrongly: its title is strange: "
    [found] = (line for line in faults(account, "warning").splitlines() if warning in line)
    assert fix in found


def test_a_line_of_the_config_that_loads_nothing(account):
    line = "run-shell ~/gone/claude-status.tmux"
    write(account, ".tmux.conf", line + "\n")
    account.program("tmux", 'case "$*" in *-V) echo tmux 3.4 ;; *) exit 1 ;; esac')
    assert f"leads nowhere: {line}: delete that line" in faults(account, "warning")


def test_opencode_without_the_plugin_for_version_2_is_broken(account):
    account.cli("setup", "opencode", "--yes")
    (account.home / ".config/opencode/plugins/claude-status/tui.js").unlink()
    assert "opencode: our hooks are incomplete" in faults(account, "broken")


@pytest.mark.parametrize(
    ("values", "fix"),
    [(["", ""], ""), (["1", "1"], ""), (["0", "0"], "set -g"), (["1", "0"], "set -p -t %1")],
)
def test_titles_that_tmux_ignores(values, fix):
    pane = snapshot.Pane(*[""] * len(snapshot.Pane._fields))
    panes = {f"%{n}": pane._replace(allow_set_title=value) for n, value in enumerate(values)}
    findings = [*doctor_of_tmux.check_titles(snapshot.Snapshot(panes=panes))]
    assert [f"{fix} allow-set-title on" in each.fix for each in findings] == [True] * bool(fix)
