"""What a page can ask for. Each call blocks, and a refusal is a UserError."""

from __future__ import annotations

from typing import Any

from claude_status import client, protocol
from claude_status.cli.views import replies
from claude_status.cli.web import contents
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.protocol import Json
from claude_status.tmux.gateway import Tmux

_READING = ("log", "read")


def perform(call: Json, row: Row | None, read_only: bool) -> object:
    """`row` is the agent that the call names."""
    name = call.get("call")
    if read_only and name not in _READING:
        raise UserError("this page is read-only")
    if name == "log":
        return client.ask(protocol.ListLog())["entries"]
    if row is None:
        raise UserError("that agent has gone")
    if name == "read":
        return contents.reading(replies.read(row), has_buttons=not read_only)
    if name == "reply":
        replies.reply(row, _member(call, "name", str, ""), _reply(call))
    elif name == "dismiss":
        client.ask(protocol.Dismiss(id=row.id))
    elif name == "park":
        client.ask(protocol.Park(id=row.id))
    elif name == "go":
        client.ask(protocol.Jump(tmux=_server_for(row).variable, id=row.id))
    else:
        raise UserError("this page is out of date; reload it")
    return None


def _reply(call: Json) -> replies.Reply:
    return replies.Reply(
        choice=_member(call, "choice", int, None),
        text=_member(call, "text", str, "").encode(errors="replace").decode(),  # half an emoji
        key=_member(call, "key", str, ""),
        interrupt=_member(call, "interrupt", bool, False),
    )


def _member(call: Json, name: str, kind: type, default: object) -> Any:
    if name in call and type(call[name]) is not kind:
        raise UserError(f"the call's {name} is no {kind.__name__}")
    return call.get(name, default)


def _server_for(row: Row) -> Tmux:
    """Its own. Another machine's agent opens in a window of the first."""
    for server in client.ask(protocol.Ping())["servers"]:
        if row.host or server["socket"] == row.socket:
            return Tmux(server["socket"], server["pid"])
    raise UserError("it runs outside tmux")
