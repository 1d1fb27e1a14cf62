"""Scenarios for Grok, which also runs the hooks in Claude Code's settings."""

import json

from live import scenario
from live.scenarios.all_agents import permission_approved


@scenario("grok")
def beside_claude_hooks(s):
    s.write(".claude/settings.json", {})
    s.cli("setup", "claude", "--yes")
    permission_approved(s)
    listed = json.loads(s.cli("list", "--json"))["agents"]
    assert [(each["agent"], each["pane"]) for each in listed] == [("grok", s.pane)], listed
