"""Scenarios for Copilot CLI, and one that it shares."""

import json

from live import scenario
from live.driver import SHELL_PROMPT
from live.scenarios.all_agents import permission_approved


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
