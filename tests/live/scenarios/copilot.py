"""Scenarios for Copilot CLI, and one that it shares."""

import json
import os
import signal

from live import scenario
from live.driver import SHELL_PROMPT
from live.scenarios.all_agents import permission_approved, rows_of


@scenario("copilot")
def autopilot(s):
    """It stops when the model says that the task is complete, or else at its limit."""
    s.start("--autopilot", "--allow-all", "--max-autopilot-continues", "2")
    s.send("task")
    s.expect("done", "All painted")
    s.send("plain")
    s.streaming()
    s.release()
    s.expect("done", r"(?s)Nothing more.*Nothing more.*/ commands", within=2)  # by its screen
    evidence = s.cli("explain", "--pane", s.pane)
    assert "agentStop                   running" in evidence, evidence
    assert evidence.count("agentStop                   done") <= 1, evidence


@scenario("copilot", "codex", "grok", "kimi", "claude")
def first_prompt_is_not_stored(s):
    """Some agents call the conversation after it."""
    s.start()
    s.turn()
    s.turn()
    [row] = json.loads(s.cli("list", "--json"))["agents"]
    assert row["title_is_private"] == ("plain" in (row["title"] or "")), row
    state = s.home / ".local/state/claude-status"
    s.wait(lambda: list(state.glob("*/history.json")) and list(state.glob("*/resume/*")), "files")
    assert [file for file in state.rglob("*.json") if "do:plain" in file.read_text()] == []


@scenario("copilot", install=None)
def screen_alone(s):
    permission_approved(s)


@scenario("copilot", "grok", "vibe")
def folder_is_not_trusted(s):
    (s.home / ".copilot/config.json").unlink(missing_ok=True)
    # Grok and Vibe ask only about a folder that has settings.
    s.write("project/AGENTS.md", "Be brief.")
    s.write("project/.mcp.json", {"mcpServers": {"none": {"command": "true"}}})
    s.see(SHELL_PROMPT)
    s.prompt(s.profile.agent)
    s.expect("question", "(?i)trust (this|the)", within=3)
    s.key("y" if s.profile.agent == "grok" else "Enter")
    s.expect("idle", "ready")


@scenario("copilot")
def a_prompt_is_taken_back(s):
    """The tracker is stopped meanwhile, so that it finds no trace of the turn in the log."""
    s.start()
    for _ in ("first turn", "later turn"):
        s.send("silent")
        s.expect("running", "esc esc")
        tracker = s.tracker_pid()
        os.kill(tracker, signal.SIGSTOP)
        try:
            s.press("interrupt")
            s.see(f"(?m)─\n❯ do:{s.tag}")
            s.wait(lambda: not is_logged(s, s.tag), "log without the turn")
        finally:
            os.kill(tracker, signal.SIGCONT)
        s.expect("idle", within=5)
        s.key("C-u")
        s.turn()


def is_logged(s, words):
    logs = list(s.home.glob(".copilot/session-state/*/events.jsonl"))
    return not logs or any(words in log.read_text() for log in logs)


@scenario("copilot")
def a_draft_beside_slow_hooks_is_no_interrupt(s):
    slow = [{"type": "command", "bash": "sleep 5"}]
    hooks = {"userPromptSubmitted": slow, "agentStop": slow}
    s.write(".copilot/hooks/a-slow.json", {"version": 1, "hooks": {"agentStop": slow}})
    s.write(".copilot/hooks/z-slow.json", {"version": 1, "hooks": hooks})
    s.start()
    s.send("plain")
    s.tmux("send-keys", "-t", s.pane, "-l", "half a thought")
    s.expect("running", hold=6, within=2)
    s.release()
    s.expect("done", f"Finished {s.tag}", within=12)
    assert "Interrupted" not in s.cli("explain", "--pane", s.pane)


@scenario("copilot")
def a_cleared_agent_takes_a_prompt(s):
    """/clear says goodbye as /exit does."""
    s.start()
    s.turn()
    s.prompt(s.profile.clear_command)
    s.see_gone("Finished")
    s.wait(lambda: [row["reason"] for row in rows_of(s)] == ["fresh"], "fresh row")
    s.cli("send", "--pane", s.pane, "do:plain-90")
    s.finish(tag="plain-90")
