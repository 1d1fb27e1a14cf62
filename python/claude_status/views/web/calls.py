"""What a page can ask for. Each call blocks.

A call that reads gives what was read, or raises a UserError. A call that changes something gives an
`Outcome`, and carries its expiry time by our clock.
"""

from __future__ import annotations

import json
import time

from claude_status import answering, client, protocol
from claude_status.answering.shown import Action, Outcome, Result
from claude_status.core import typed_json
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.protocol import Json
from claude_status.tmux.gateway import Tmux
from claude_status.views.web import contents

_READING = {"log": 1, "read": 1}  # with their lanes
LANES = max(_READING.values()) + 1
_LIFETIME = 15.0  # seconds, as in page/connection.js. A page whose clock has jumped gets no more
_GONE, _OUT_OF_DATE = "that agent has gone", "this page is out of date; reload it"


def lane_of(name: str) -> int:
    """The calls of one lane wait for each other, and for no other lane's."""
    return _READING.get(name, 0)


class Calls:
    """Those of one page."""

    def perform(self, call: Json, row: Row | None, read_only: bool) -> object:
        """`row` is the agent that the call names."""
        if call.get("call") == "log":
            return client.ask(protocol.ListLog())["entries"]
        if call.get("call") == "read":
            if row is None:
                raise UserError(_GONE)
            return contents.reading(answering.look(row))
        try:
            if read_only or row is None:
                raise UserError("this page is read-only" if read_only else _GONE)
            outcome = _change(call, row)
        except UserError as error:
            outcome = Outcome(Result.REFUSED, str(error))
        return typed_json.dump(outcome)


def _change(call: Json, row: Row) -> Outcome:
    name, expires = call.get("call"), call.get("expires")
    if not isinstance(expires, (int, float)):
        raise UserError(_OUT_OF_DATE)
    expires = min(expires, time.time() + _LIFETIME)
    _time_left(expires)
    if name == "act":
        return answering.act(row, str(call.get("fingerprint")), _action(call), expires)
    request: protocol.Request[protocol.Done]
    if name == "dismiss":
        request = protocol.Dismiss(id=row.id)
    elif name == "park":
        request = protocol.Park(id=row.id)
    elif name == "go":
        request = protocol.Jump(tmux=_server_for(row, expires).variable, id=row.id)
    else:
        raise UserError(_OUT_OF_DATE)
    try:
        client.ask(request, timeout=_time_left(expires))
    except client.NoAnswer as error:
        return Outcome(Result.UNKNOWN, str(error))
    return Outcome(Result.DONE)


def _time_left(expires: float) -> float:
    seconds = expires - time.time()
    if not seconds > 0:  # also for NaN
        raise UserError("it took too long to get here")
    return seconds


def _action(call: Json) -> Action:
    try:
        json.dumps(call, ensure_ascii=False).encode()
        return typed_json.load(Action, call.get("action"))
    except UnicodeEncodeError:
        raise UserError("the text holds half of an emoji") from None
    except ValueError:
        raise UserError(_OUT_OF_DATE) from None


def _server_for(row: Row, expires: float) -> Tmux:
    """The agent's own tmux server. Another machine's agent opens in our first server."""
    for server in client.ask(protocol.Ping(), timeout=_time_left(expires))["servers"]:
        if row.host or server["socket"] == row.socket:
            return Tmux(server["socket"], server["pid"])
    raise UserError("it runs outside tmux")
