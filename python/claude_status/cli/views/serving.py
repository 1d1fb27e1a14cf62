"""Serves another machine's dashboard or web view, over the ssh of `remote_panes.py`."""

from __future__ import annotations

import json
import secrets
import sys

from claude_status import client, protocol
from claude_status.cli.views import replies
from claude_status.cli.views.answering import AgentPane, Key
from claude_status.cli.views.remote_panes import GREETING
from claude_status.core.errors import UserError
from claude_status.system.stored import Json, known_members


class _Calls:
    """A dashboard watches one pane at a time. Its handle keeps a late key from the next pane."""

    def __init__(self) -> None:
        self._handle = 0
        self._pane: AgentPane | None = None

    def answer(self, request: Json) -> Json:
        call, id = request["call"], request["id"]
        if call == "read":
            return replies.read_here(id)._asdict()
        if call == "reply":
            reply = replies.Reply(**known_members(replies.Reply, request["reply"]))
            replies.reply_here(id, request["name"], reply)
        elif call == "capture":
            return self._capture(id, request["handle"])
        elif call == "begin":
            self._watched(request["handle"]).begin()
        elif call == "send":
            key = Key(**known_members(Key, request["key"]))
            self._watched(request["handle"]).send(request["edition"], key)
        elif call == "rename":
            client.ask(protocol.Rename(id=id, text=request["text"]))
        elif call == "dismiss":
            client.ask(protocol.Dismiss(id=id))
        else:
            raise UserError("update claude-status on both machines")
        return {}

    def _capture(self, id: str, handle: int) -> Json:
        if not handle:
            # Random, so that a handle from before a reconnection fits nothing.
            self._pane, self._handle = AgentPane(id), 1 + secrets.randbits(48)
        row, screen, edition = self._watched(handle or self._handle).capture_now()[1]
        shown = {"state": row.state, "detail": row.detail, "screen": screen}
        return {"handle": self._handle, "edition": edition, **shown}

    def _watched(self, handle: int) -> AgentPane:
        if self._pane is None or handle != self._handle:
            raise UserError("its pane is no longer on show")
        return self._pane


def serve() -> None:
    """Until the other end hangs up."""
    calls = _Calls()
    print(f"\n{GREETING}", flush=True)
    for line in sys.stdin:
        try:
            answer = calls.answer(json.loads(line))
        except (UserError, OSError) as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)
