"""How a command names one agent: by its pane, or by its row's id if it has no pane here."""

from __future__ import annotations

from typing import cast

from claude_status import client, protocol
from claude_status.client.address import NoPaneHere, PaneAddress, pane_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError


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


def row_of(target: str | None) -> Row:
    """The most urgent agent that the target names, on this machine or another."""
    address = agent_address(target)
    if "id" not in address:
        return Row.from_json(client.ask(protocol.Explain(**address))["agents"][0]["row"])
    for row in client.ask(protocol.ListBoard(cached=True))["agents"]:
        if row["id"] == address["id"]:
            return Row.from_json(row)
    raise UserError("that agent has gone")
