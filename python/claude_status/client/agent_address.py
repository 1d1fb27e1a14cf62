"""How a command names one agent: by its pane, or by its row's id if it has no pane here."""

from __future__ import annotations

from typing import cast

from claude_status import client, protocol
from claude_status.client.address import NoPaneHere, PaneAddress, pane_address


class AgentAddress(PaneAddress, total=False):
    id: str


def agent_address(target: str | None) -> AgentAddress:
    if target and ":" in target:  # as in every id, and in some of tmux's targets
        rows = client.ask(protocol.ListBoard(cached=True))["agents"]
        if any(row["id"] == target for row in rows):
            return {"id": target}
    try:
        return cast(AgentAddress, pane_address(target))
    except NoPaneHere as error:
        return {"id": error.id}
