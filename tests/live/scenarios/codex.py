"""Scenarios for Codex. Its shared server gives every hook the first pane's TMUX_PANE."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

from live import scenario
from live.driver import SHELL_PROMPT
from live.mock import Reply
from live.scenarios.all_agents import (
    approve_job,
    approve_subagent_after_turn,
    ask_permission,
    propose_plan,
)


@scenario("codex")
def two_windows(s):
    first = s.pane
    s.start()
    s.turn()
    second = s.new_window()
    s.start()
    ask_permission(s)
    s.pane = first
    s.expect("done")
    s.pane = second
    approve_job(s)
    s.end_job()
    s.finish()
    s.pane = first
    s.send("fatal")
    s.expect("error", "mock failure")
    s.pane = second
    s.expect("done")


@scenario("codex")
def tracker_starts_and_finds_an_agent(s):
    """A wait keeps its badge meanwhile, and stays out of its own session's summary."""
    s.start()
    s.turn()
    if not s.product:
        return
    waiting = s.pane
    os.kill(s.tracker_pid(), signal.SIGKILL)
    s.new_window()
    s.see(SHELL_PROMPT)
    s.prompt("codex")
    s.see("ready")
    s.pane, seen = waiting, set()
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(s.cli, "list")
        while not (seen and listing.done()):
            seen.add(s.format("#{@claude_status}|#{@_claude_elsewhere}"))
    assert seen == {"done|"}, seen


@scenario("codex")
def no_daemon(s):
    s.start("--no-daemon")
    s.turn()
    s.kill_agent()
    s.expect("idle")


def retry_and_dismiss_plan(s):
    """Only the screen tells of these two."""
    propose_plan(s)
    s.press("deny")
    s.expect("idle")
    s.send("flaky")
    s.expect("error", "retrying", within=2)
    s.release("outage")
    s.finish()


@scenario("codex")
def shaded_prompt_box(s):
    retry_and_dismiss_plan(s)
    assert "─\n›" not in s.screen()


@scenario("codex", tmux_conf="set -gu window-style")
def bordered_prompt_box(s):
    """Codex draws borders in a terminal that does not tell its background colour."""
    retry_and_dismiss_plan(s)
    assert "─\n›" in s.screen()


@scenario("codex")
def child_outlives_turn(s):
    approve_subagent_after_turn(s)
    s.expect("done")


@scenario("codex")
def child_fails(s):
    s.start()
    s.send("agent_fails")
    s.release()
    s.wait(lambda: s.mock.asked("fatal"), "request from the child")
    s.expect("done", "Worked for")


@scenario("codex")
def child_is_refused(s):
    s.start()
    s.send("agent_asks")
    s.release()
    s.see(f"Finished {s.tag}")
    s.expect("question", "permission")
    s.press("deny")
    s.expect("done")


@scenario("codex")
def command_outlives_turn(s):
    s.start()
    ask_permission(s, "outlives")
    s.press("approve")
    s.finish("shells")
    s.end_job()
    s.expect("done")


@scenario("codex")
def automatic_reviewer(s):
    scripted = s.mock.choose

    def choose(request):
        if "risk_level" not in json.dumps(request.get("text")):
            return scripted(request)
        s.mock.gate("review").wait()
        return "review", Reply('{"outcome": "allow"}')

    s.mock.choose = choose
    s.start("--approve-for-me")
    s.send("shell")
    s.expect("running", "Reviewing approval", hold=3)
    s.release("review")
    s.wait_job()
    s.end_job()
    s.finish()
    evidence = s.cli("explain", "--pane", s.pane)
    assert "PermissionRequest" in evidence and "question" not in evidence, evidence


@scenario("codex")
def goal(s):
    s.start()
    s.prompt("/goal do:plain-1")
    s.streaming("plain-1")
    s.press("interrupt")
    s.expect("idle", "interrupted")


@scenario("codex")
def dialogs_at_the_start(s):
    config = s.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('trust_level = "trusted"', ""))
    s.see(SHELL_PROMPT)
    s.prompt("codex")
    s.expect("question", "Trust this folder", within=3)
    s.key("Enter")
    s.expect("question", "Hooks need review", within=3)
    s.key("2", "Enter")
    s.expect("idle", "ready")
    s.turn()


@scenario("codex")
def trimmed_hooks_stay_trusted(s):
    """An earlier release had a hook for each tool call, and the user has added one after it."""
    file = s.home / ".codex/hooks.json"
    hooks = json.loads(file.read_text())["hooks"]
    ours = json.loads(json.dumps(hooks["Stop"]).replace("Stop", "PostToolUse"))
    theirs = {"hooks": [{"type": "command", "command": "touch hook.ran"}]}
    s.write(".codex/hooks.json", {"hooks": {**hooks, "PostToolUse": [*ours, theirs]}})
    s.start("--no-daemon")
    s.turn()
    s.prompt("/quit")
    s.cli("setup", "codex", "--yes")
    assert "codex PostToolUse" not in file.read_text()
    s.start("--no-daemon")
    ask_permission(s)
    s.end_job()
    s.press("approve")
    s.finish()
    assert (s.project / "hook.ran").exists()
