"""Antigravity CLI's reader, in what the traces do not show."""

from claude_status.screen import rules
from support.readers import Agent


def test_antigravity_follows_the_cli_and_its_main_conversation():
    agent = Agent("antigravity")
    assert agent.hook("PreInvocation", transcriptPath="/.gemini/antigravity/x") == "idle"
    agent.hook("PreInvocation", conversationId="main")
    assert agent.hook("Stop", conversationId="child") == "running"
    dialog = "Requesting permission for: ls\nDo you want to proceed?"
    agent.feed("sign", rules.match(agent.spec.screen, dialog))
    assert agent.status == ("question", "permission", "ls")
    assert agent.hook("Stop", conversationId="main", fullyIdle=False) == "shells"
    assert agent.hook("Stop", conversationId="main", error="quota") == "error"
