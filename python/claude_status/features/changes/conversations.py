"""How the tracker describes a conversation to the code that reads its log."""

from __future__ import annotations

from claude_status.system.stored import Json
from claude_status.tracker.interface import AgentView


def conversation_of(agent: AgentView) -> Json:
    """A `Conversation`, as JSON."""
    return {
        "agent": agent.stands_for or agent.spec.name,
        "session_id": agent.reader.session_id,
        "cwd": agent.reader.cwd,
        "log_path": agent.reader.log_path,
        "env": dict(agent.env),
    }
