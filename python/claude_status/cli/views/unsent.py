"""What the user has typed to an agent but not sent. Our own keys must not be added to it."""

from __future__ import annotations

from claude_status.agents import screens, specs
from claude_status.cli.views import dialogs, drafts


def unsent_text(agent: str, screen: str) -> str | None:
    """None if its prompt box is not on that screen. Its own rules know better than a guess."""
    spec = specs().get(agent)
    if spec and screens.draft_rules(spec.screen):
        return screens.draft(spec.screen, screens.plain(dialogs.without_colours(screen)))
    return drafts.unsent_text(screen)
