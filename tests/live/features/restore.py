"""Conversations come back after the tmux server has died.

The scenario with the real tmux-resurrect exists only if TMUX_RESURRECT names a clone of it.
"""

import json
import os
import re
import shlex
import shutil

from live import scenario
from live.driver import BADGE_DEADLINE, SHELL_PROMPT

RESURRECT = os.environ.get("TMUX_RESURRECT")
PLACE = "#{session_name}:#{window_index}.#{pane_index}"


def converse(s, folders):
    """A finished, unread turn in each folder. Returns each one's tag and folder, by place."""
    conversations = {}
    for folder in folders:
        s.pane = s.tmux("new-window", "-dP", "-F#{pane_id}", "-c", folder)
        s.start()
        s.turn()
        conversations[s.format(PLACE)] = s.tag, folder
    return conversations


def three_and_one_that_exits(s):
    (s.project / "it's here").mkdir()
    kept = converse(s, [s.project, s.project, s.project / "it's here"])
    converse(s, [s.project])
    s.prompt(s.profile.exit_command)
    s.see(SHELL_PROMPT)
    return kept


def expect_resumed(s, history, state="done"):
    """A resume can still fail just after it has drawn, so its badge waits for it to last."""
    s.expect(state, history, within=BADGE_DEADLINE)


def expect_back(s, conversations):
    for s.pane, (tag, folder) in conversations.items():
        expect_resumed(s, f"Finished {tag}")
        assert set(re.findall(r"Finished (\S+-\d+)", s.screen())) == {tag}
        assert s.format("#{pane_current_path}") == str(folder)
    assert "No conversation" in s.cli("restore")
    assert len(json.loads(s.cli("list", "--json"))["agents"]) == len(conversations)


@scenario("claude", ci=True)
def restore_after_kill_server(s):
    kept = three_and_one_that_exits(s)
    s.kill_server()
    said = s.cli("restore")
    assert "Resumed 3 conversations." in said, said
    expect_back(s, kept)


@scenario()
def restore_twice(s):
    """The second time, an agent that is silent until its first prompt has sent no hook at all."""
    kept = converse(s, [s.project])
    for _ in range(2):
        s.kill_server()
        said = s.cli("restore")
        assert "Resumed 1 conversation." in said, said
        expect_back(s, kept)


@scenario("claude")
def restore_a_dialog(s):
    s.start("--model", "haiku")
    tag = s.send("shell")
    s.expect("question", "permission")
    s.kill_server()
    assert "--model haiku" in s.cli("restore", "--dry-run")
    s.cli("restore")
    s.pane = "main:0"
    expect_resumed(s, tag, "error")
    assert "Cut off at a dialog" in s.cli("list")


def launch(s, line, seeing="ready"):
    """Start the agent with exactly this line, and let it finish a turn."""
    s.see(SHELL_PROMPT)
    s.tmux("send-keys", "-t", s.pane, "-l", f"clear; {line}\n")
    if s.profile.on_start:
        s.profile.on_start(s)
    s.see(seeing)
    s.expect("idle")
    s.turn()


def recorded(s):
    files = s.home.glob(".local/state/claude-status/*/resume/*.json")
    return [entry for file in files for entry in json.loads(file.read_text())["entries"].values()]


def come_back(s, *arguments):
    """Returns the command lines of what then runs in the pane."""
    s.kill_server()
    said = s.cli("restore", *arguments)
    assert "Resumed 1 conversation." in said, said
    s.pane = "main:0"
    s.see(f"Finished {s.tag}")
    pids = s.descendants(int(s.format("#{pane_pid}")))
    return s.run("ps", "-ww", "-o", "args=", "-p", ",".join(map(str, pids)))


def expect_held(s, why):
    s.kill_server()
    said = s.cli("restore", check=False)
    assert f"held, as it would lack {why}" in said, said
    s.pane = "main:0"
    s.see(re.escape(why))
    s.see(SHELL_PROMPT)
    assert "Resumed 1 conversation." in s.cli("restore", "--yes")
    expect_resumed(s, f"Finished {s.tag}")


def move_to_the_background(s):
    first = json.loads(s.cli("list", "--json"))["agents"][0]["session_id"]
    s.key("Left")
    s.see("(?i)enter to (open|return)")
    s.wait(lambda: s.cli("list", "--json").count(first) == 0, "job in its place")
    s.key("Enter")
    s.see_gone("(?i)enter to (open|return)")
    s.see("ready")


def expect_after_reboot(s, *tags, arguments=()):
    """A reboot also ends the daemon, and here it ends first."""
    s.profile.stop_daemons(s)
    come_back(s, *arguments)
    s.tmux("resize-window", "-t", s.pane, "-x120", "-y50")  # a new session is too small for both
    s.wait(lambda: re.findall(r"Finished (\S+-\d+)", s.screen()) == list(tags), f"just {tags}")


@scenario("claude")
def restore_after_a_move_to_the_background(s):
    s.start()
    s.turn()
    move_to_the_background(s)
    s.turn()
    s.kill_server()
    expect_after_reboot(s, "plain-1", "plain-2")


@scenario("claude")
def restore_a_move_with_no_later_turn(s):
    s.start()
    s.turn()
    move_to_the_background(s)
    expect_after_reboot(s, "plain-1")


@scenario("claude")
def restore_a_clear_after_a_move(s):
    s.start()
    s.turn()
    move_to_the_background(s)
    s.prompt("/clear")
    s.see_gone("Finished")
    s.turn()
    expect_after_reboot(s, "plain-2")


@scenario("claude")
def restore_another_background_job(s):
    s.start()
    s.turn()
    s.key("Left")
    s.see("(?i)enter to (open|return)")
    s.release(s.send("plain"))
    s.see("1 working")
    s.key("Enter")
    s.see("Finished plain-2")
    s.see_gone("describe a task")
    s.wait(lambda: any(entry["missing"] for entry in recorded(s)), "that job in the record")
    s.turn()
    expect_after_reboot(s, "plain-2", "plain-3", arguments=["--yes"])


@scenario("opencode", "kilo")
def restore_without_approvals_that_were_switched_off(s):
    launch(s, f"{s.profile.agent} --auto", seeing=" auto +· ")
    s.wait(lambda: any("--auto" in entry["flags"] for entry in recorded(s)), "--auto on record")
    s.key("C-p")
    s.prompt("Disable auto-approve")
    s.wait(lambda: all("--auto" not in entry["flags"] for entry in recorded(s)), "change of mode")
    assert "--auto" not in come_back(s).split()


BYPASS = "claude --dangerously-skip-permissions"


def accept_the_bypass(s):
    settings = json.loads((s.home / ".claude/settings.json").read_text())
    s.write(".claude/settings.json", {**settings, "skipDangerousModePermissionPrompt": True})


if os.getuid():  # Claude Code refuses root a bypass

    @scenario("claude")
    def restore_a_bypass_with_its_limits(s):
        accept_the_bypass(s)
        s.write("project/deny.json", {"permissions": {"deny": ["Write"]}})
        limits = "--disallowedTools Bash Edit --settings deny.json"
        launch(s, f"{BYPASS} {limits}")
        assert f"--dangerously-skip-permissions {limits}" in come_back(s)
        s.see("bypass permissions on")

    @scenario("claude")
    def restore_a_bypass_that_became_a_plan(s):
        accept_the_bypass(s)
        launch(s, BYPASS)
        for mode in ("auto mode on", "manual mode on", "accept edits on", "plan mode on"):
            s.key("BTab")
            s.see(mode)
        assert "dangerously" not in come_back(s)
        s.see("plan mode on")


if shutil.which("bwrap"):

    @scenario("claude")
    def restore_holds_what_ran_in_bubblewrap(s):
        launch(s, "bwrap --dev-bind / / --ro-bind /usr /usr claude --permission-mode manual")
        expect_held(s, "its wrapper bwrap")


@scenario("claude")
def restore_holds_another_endpoint(s):
    launch(s, f"ANTHROPIC_BASE_URL={s.mock.url}/ claude --permission-mode manual")
    expect_held(s, "its ANTHROPIC_BASE_URL")


@scenario("copilot")
def restore_keeps_a_denied_tool(s):
    launch(s, "copilot --allow-all-tools --deny-tool 'shell(git push)' write")
    assert "--allow-all-tools --deny-tool shell(git push) write" in come_back(s)


@scenario("pi")
def restore_keeps_flags_that_a_title_hid(s):
    s.start("--tools", "read")
    s.turn()
    s.kill_server()
    assert "--tools read" in s.cli("restore", "--dry-run")


# The line, the keys that lower its mode, the flag that must go, and what the screen then shows.
SWITCHES = {
    "codex": ("codex --yolo", ["/permissions", "Up", "Up", "Enter"], "--yolo", "mock"),
    "copilot": ("copilot --yolo", ["/allow-all off"], "--yolo", "Manual Approval"),
    "gemini": ("gemini --yolo", ["C-y"], "--yolo", "Shift.Tab to accept edits"),
    "grok": ("grok --always-approve", ["BTab", "BTab"], "--always-approve", "mock · plan"),
    "kilo": ("kilo --agent code", ["Tab"], "code", "Ask +· "),
    "opencode": ("opencode --agent build", ["Tab"], "build", "Plan · "),
    "vibe": ("vibe --trust --agent auto-approve", ["BTab"], "auto-approve", "─ ask ─"),
}


@scenario(*SWITCHES)
def restore_in_the_last_mode(s):
    line, keys, flag, sign = SWITCHES[s.profile.agent]
    launch(s, line)
    s.wait(lambda: any(flag in entry["flags"] for entry in recorded(s)), f"{flag} in the record")
    for key in keys:
        s.prompt(key) if key.startswith("/") else s.key(key)
    s.see(sign)
    s.wait(lambda: all(flag not in entry["flags"] for entry in recorded(s)), "change of mode")
    if s.profile.agent == "grok":  # its keys lead through a third mode
        s.wait(lambda: all("plan" in entry["flags"] for entry in recorded(s)), "plan in the record")
    assert flag not in come_back(s).split()
    s.see(sign)


if RESURRECT:

    @scenario(
        "claude",
        tmux_conf=f"run-shell {shlex.quote(f'{RESURRECT}/resurrect.tmux')}\n"
        "set -g @resurrect-hook-post-restore-all 'touch ~/theirs'",
    )
    def restore_with_resurrect(s):
        kept = three_and_one_that_exits(s)
        s.tmux("run-shell", f"{RESURRECT}/scripts/save.sh quiet")
        s.kill_server()
        s.start_server()
        s.tmux("run-shell", f"{RESURRECT}/scripts/restore.sh", check=False)
        expect_back(s, kept)
        assert (s.home / "theirs").exists()
        s.pane = "main:4"
        s.see(SHELL_PROMPT)

    @scenario("claude", tmux_conf=f"run-shell {shlex.quote(f'{RESURRECT}/resurrect.tmux')}")
    def restore_with_resurrect_holds(s):
        s.new_window()
        s.start("--append-system-prompt", "Touch nothing.")
        s.turn()
        s.tmux("run-shell", f"{RESURRECT}/scripts/save.sh quiet")
        s.kill_server()
        s.start_server()
        s.tmux("run-shell", f"{RESURRECT}/scripts/restore.sh", check=False)
        s.pane = "main:1"
        s.expect("question", "--append-system-prompt")
        s.cli("restore", "--yes")
        expect_resumed(s, f"Finished {s.tag}")
