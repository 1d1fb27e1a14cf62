"""What the user has typed to an agent but not sent. Our own keys must not be added to it."""

from __future__ import annotations

from claude_status.agents import specs
from claude_status.cli.views import dialogs, drafts
from claude_status.screen import rules


def unsent_text(agent: str, screen: str) -> str | None:
    """None if its prompt box is not on that screen. Its own rules know better than a guess."""
    spec = specs().get(agent)
    if spec and rules.draft_rules(spec.screen):
        return rules.draft(spec.screen, rules.plain(dialogs.without_colours(screen)))
    return drafts.unsent_text(screen)
