"""Reads turns and edit calls from the end of an agent's own log."""

from __future__ import annotations

from claude_status.core.errors import UserError
from claude_status.core.work import Conversation, Edit, Turns


def turns(conversation: Conversation, count: int, before: str = "") -> Turns:
    raise UserError(f"we cannot read the log of {conversation.agent}")


def edits(conversation: Conversation, since: float) -> list[Edit] | None:
    """Its subagents' too, oldest first. None if there is no log that tells of edits."""
    return None


def last_prompt_at(conversation: Conversation) -> float:
    """When the user last gave a prompt. 0 if the log does not say."""
    return 0.0
