"""Scenarios for what only Claude Code does."""

import json
import shlex
import shutil
import sys

from live import scenario
from live.agents.claude import bash
from live.driver import FILES, SHELL_PROMPT
from live.mock import CLOSING, Reply
from live.scenarios.all_agents import (
    approve_job,
    approve_subagent_after_turn,
    ask_permission,
    interrupt,
    permission_approved,
)

LOG_ALERTS = "set -g @claude_notify_command 'cat >>alerts'"


def expect_detail(s, words):
    s.wait(lambda: not s.product or words in s.cli("list"), f"{words!r} on the board", timeout=6)


def rows(s, member):
    return [row[member] for row in json.loads(s.cli("list", "--json"))["agents"]]


def expect_rows(s, member, *values):
    s.wait(lambda: not s.product or rows(s, member) == list(values), f"{member} {values}", 6)


def alerts(s):
    """The state of each that has been sent, where LOG_ALERTS is set."""
    file = s.home / "alerts"
    lines = file.read_text().splitlines() if file.exists() else []
    return [json.loads(line)["state"] for line in lines]


def expect_alerts(s, *states, within=6):
    s.wait(lambda: not s.product or alerts(s) == list(states), f"alerts {states}", timeout=within)


@scenario("claude", tmux_conf=LOG_ALERTS)
def start_dialogs(s):
    """The first run's theme and login come only after Claude has reached its real API."""
    s.write(".claude.json", {"hasCompletedOnboarding": True})
    s.see(SHELL_PROMPT)
    s.prompt("claude --dangerously-skip-permissions")
    s.see("I trust this folder")
    expect_alerts(s, "question", within=3)
    for shown, detail, keys in (
        ("I trust this folder", "Trust", ["Down", "Enter"]),
        ("custom API key", "API key", ["Up", "Enter"]),
        ("Bypass Permissions mode", "Bypass", ["Down", "Enter"]),
    ):
        s.expect("question", shown, within=3)
        expect_detail(s, detail)
        s.key(*keys)
    s.expect("idle", "bypass permissions on", within=3)


@scenario("claude")
def files_make_no_sense(s):
    """Only the hooks and the screen are left, and `doctor` says so."""
    s.write(".claude/sessions", "not a folder")
    s.write(".claude/projects", "not a folder")
    s.start()
    for _ in range(3):
        s.turn()
    if s.product:
        report = s.cli("doctor", check=False)
        assert "its transcript has told us nothing of its last 3 turns" in report, report


@scenario("claude")
def no_status_file(s):
    s.write(".claude/sessions", "not a folder")
    s.start()
    ask_permission(s)
    approve_job(s)
    s.end_job()
    s.finish()
    ask_permission(s)
    s.press("deny")
    s.expect("idle", "interrupted")
    s.write("project/job.hold", "")
    s.send("agent_asks")
    s.release()
    s.expect("question", "permission")
    s.press("approve")
    s.expect("shells", "(?s)\\A(?!.*Do you want to)")


@scenario("claude", install=None)
def dialog_behind_a_draft(s):
    """With no hooks and no files, so that only the screen can tell."""
    s.write(".claude/sessions", "not a folder")
    s.write(".claude/projects", "not a folder")
    s.start()
    first = s.send("plain")
    s.streaming()
    s.send("shell")
    s.see("queued")
    s.tmux("send-keys", "-t", s.pane, "-l", "my next prompt")
    s.see("my next prompt")
    s.release(first)
    s.expect("question", "Send or clear your message", within=1)
    s.key("C-u")
    s.expect("question", r"❯ 1\. Yes")
    approve_job(s)


@scenario("claude", env={"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}, tmux_conf=LOG_ALERTS)
def team(s):
    """The teammate has a pane in the same window, and its dialog shows in the lead's."""
    s.start("--teammate-mode", "tmux")
    s.tmux("resize-window", "-x", "220", "-y", "50")
    s.send("team")
    s.expect("question", "permission")
    s.release()
    s.expect("question", f"Finished {s.tag}")
    expect_detail(s, "sh job.sh")
    approve_job(s)
    s.end_job()
    s.release("shell")
    s.expect("done", "Nothing more to add")
    expect_alerts(s, "question", "done")
    s.turn("team_again", "running")
    s.release("plain")
    s.expect("done", "(?s)team_again.*Nothing more to add")


@scenario("claude")
def denied_with_comment(s):
    s.start()
    ask_permission(s)
    s.key(*["Down"] * (int(s.see(r"(\d)\. No")[1]) - 1), "Tab")
    s.prompt("try another way")
    s.finish()


@scenario("claude")
def two_dialogs(s):
    s.start()
    ask_permission(s, "two_dialogs")
    first = s.see(r"(?s).*(/etc/\w+).*Do you want to")[1]
    [second] = {"/etc/hosts", "/etc/shells"} - {first}
    s.press("approve")
    s.expect("question", rf"(?s){second}(?!.*{first}).*Do you want to", hold=2)
    expect_detail(s, second)
    s.press("approve")
    s.finish()


@scenario("claude")
def tool_interrupted(s):
    s.start()
    ask_permission(s)
    approve_job(s)
    interrupt(s)


@scenario("claude")
def queued_prompt(s):
    s.start()
    first = s.send("plain")
    s.streaming()
    s.send("plain")
    s.see("queued")
    s.release(first)
    s.finish()


@scenario("claude")
def stop_blocked(s):
    block = """grep -q '"stop_hook_active":true' || { echo do:child >&2; exit 2; }"""
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": block}]}]}
    s.start("--settings", json.dumps({"hooks": hooks}))
    s.send("plain")
    s.release()
    s.finish(tag="child")


@scenario("claude")
def subagent_asks(s):
    approve_subagent_after_turn(s)
    s.expect("done", "Nothing more to add")


@scenario("claude")
def subagent_ends_during_dialog(s):
    s.start()
    s.send("agent_then_question")
    s.expect("question", "question")
    s.release("child")
    s.expect("question", hold=3)
    s.press("answer")
    s.finish()


@scenario("claude")
def cron(s):
    s.start()
    s.turn("cron", "loop")
    s.turn("plain", "loop")
    s.turn("cron_delete")


@scenario("claude")
def auto_compaction(s):
    s.start()
    s.turn()
    s.send("overflow")
    s.expect("compacting", "compacting")
    s.release("summary")
    s.expect("done", "Nothing more to add")


@scenario("claude")
def nested_print(s):
    s.start()
    ask_permission(s, "nested")
    s.release("child")
    approve_job(s)
    s.end_job()
    s.finish()


@scenario("claude")
def mcp_dialog(s):
    server = {"command": sys.executable, "args": [str(FILES / "mcp_form.py")]}
    s.write("mcp.json", {"mcpServers": {"form": server}})
    s.start("--mcp-config", s.home / "mcp.json", "--allowedTools", "mcp__form__ask")
    s.send("elicit")
    s.expect("question", "May I go on")
    s.key("Enter")
    s.wait_job()
    s.expect("running")
    s.end_job()
    s.finish()


@scenario("claude")
def moved_to_background(s):
    """A daemon takes the turn over, and its hooks have no TMUX_PANE."""
    s.start()
    s.turn()
    s.send("plain")
    s.streaming()
    s.key("Left")
    s.see("(?i)enter to (open|return)")
    s.key("Enter")
    s.see_gone("(?i)enter to (open|return)")
    s.finish()
    s.turn()


@scenario("claude", env={"CLAUDE_CONFIG_DIR": "~/work claude"})
def config_dir(s):
    permission_approved(s)


@scenario("claude")
def activity_of_a_batch(s):
    """The second call has been asked for, but waits for the first."""
    calls = (*bash("sh job.sh").calls, *bash("sh job.sh again").calls)
    s.mock.script["batch"] = [Reply(calls=calls), CLOSING]
    s.start("--allowedTools", "Bash")
    s.send("batch")
    s.wait_job()
    expect_rows(s, "activity", "sh job.sh")
    s.end_job()
    s.streaming()
    expect_rows(s, "activity", None)


@scenario("claude")
def activity_of_a_subagent(s):
    s.start("--allowedTools", "Bash")
    s.send("agent_asks")
    s.wait_job()
    expect_rows(s, "activity", "sh job.sh")
    s.end_job()
    expect_rows(s, "activity", None)


def open_list(s):
    s.see(SHELL_PROMPT)
    s.prompt("claude agents --permission-mode manual")
    s.see("(?i)describe a task")


@scenario("claude", tmux_conf=LOG_ALERTS)
def task_typed_into_the_list(s):
    open_list(s)
    s.send("shell")
    s.expect("question", "1 awaiting input")
    expect_alerts(s, "question")
    expect_rows(s, "pane", s.pane)
    if s.product:
        assert "in the background" in s.cli("send", "--pane", s.pane, "hello", check=False)
    s.key("Enter")
    s.expect("question", "permission")
    approve_job(s)
    expect_rows(s, "pane", s.pane)
    s.end_job()
    s.streaming()
    s.key("Left")
    s.expect("running", "(?i)describe a task")
    s.release()
    s.expect("done")
    expect_rows(s, "pane", s.pane)


@scenario("claude", exact=True)
def job_attached_beside_the_list(s):
    """The job moves to the pane that opens it, and back to the list when that pane closes."""
    open_list(s)
    listing = s.pane
    s.run("claude", "--bg", "--permission-mode", "manual", "-n", "tidy up", "do:shell-1")
    s.expect("question", "1 awaiting input")
    s.new_window()
    s.see(SHELL_PROMPT)
    s.prompt("claude attach tidy")
    s.expect("question", "permission", within=3)
    s.tmux("kill-pane", "-t", s.pane)
    s.pane = listing
    s.expect("question", within=3)
    expect_rows(s, "title", "tidy up")


@scenario("claude", exact=True)
def auto_mode_halts(s):
    """The mock API, like many gateways, does not pass on the safety check."""
    s.start("--permission-mode", "auto")
    s.send("shell")
    s.expect("question", "can't check actions in this session")
    expect_detail(s, "Auto mode can't check")
    s.key("Enter")
    s.expect("question", "permission")
    s.press("deny")
    s.expect("idle", "interrupted")


@scenario("claude", exact=True)
def waiting_for_the_api(s):
    """Claude says so once a stream has been silent for 45 s."""
    s.start()
    s.send("silent")
    s.expect("running", hold=20)
    s.expect("error", "Waiting for API response", within=2)
    s.release()
    s.expect("done", f"Finished {s.tag}")


@scenario("claude")
def second_turns_retry_above_a_tall_status_line(s):
    s.start("--settings", json.dumps({"statusLine": {"type": "command", "command": "seq 9"}}))
    s.turn()
    s.send("flaky")
    s.expect("error", "mock failure 500 · [Rr]etrying", within=2)
    expect_rows(s, "detail", "500 mock failure 500")


@scenario("claude")
def commands_at_rest(s):
    s.start()
    s.turn()
    before = rows(s, "since") if s.product else []
    s.prompt("/context")
    s.expect("done", hold=4)
    s.see("(?i)context usage")
    expect_detail(s, f"Finished {s.tag}")
    expect_rows(s, "since", *before)
    s.prompt("/btw do:child")
    s.expect("running", "Answering", within=2)
    s.release("child")
    s.expect("done", "Finished child")
    s.key("Escape")
    s.expect("done", "ready")


if shutil.which("unshare"):

    @scenario("claude")
    def two_with_one_pid(s):
        """Both write sessions/2.json."""
        claude = shlex.join(["claude", *s.profile.args])
        panes = [s.pane, s.new_window()]
        for s.pane in panes:
            s.see(SHELL_PROMPT)
            s.prompt(f"unshare -c -pf --mount-proc sh -c '{claude}; exit'")
            s.expect("idle", "ready")
        for asking, resting in (panes, panes[::-1]):
            s.pane = asking
            ask_permission(s)
            s.pane = resting
            s.expect("idle", hold=2)
            s.pane = asking
            s.press("deny")
            s.expect("idle", "interrupted")
