"""What a page can ask for. Each call blocks.

A call that reads gives what was read, or raises a UserError. A call that changes something gives an
`Outcome`, and carries its expiry time by our clock.
"""

from __future__ import annotations

import json
import time
from typing import TypeVar

from claude_status import answering, client, protocol, work
from claude_status.answering.shown import Action, Outcome, Result
from claude_status.core import typed_json
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.work import Changes
from claude_status.protocol import Json
from claude_status.tmux.gateway import Tmux
from claude_status.views.web import contents, diffs

# The calls that read, with their lanes. Those that change something have lane 0.
_READING = {"log": 1, "read": 1, "follow_ups": 1, "changes": 2, "patch": 2, "turns": 3}
LANES = max(_READING.values()) + 1
_MARKS = {"dismiss": protocol.Dismiss, "park": protocol.Park, "unpark": protocol.MarkUnread}
_TURNS_AT_ONCE = 5
_LIFETIME = 15.0  # seconds, as in page/connection.js. A page whose clock has jumped gets no more
_GONE, _OUT_OF_DATE = "that agent has gone", "this page is out of date; reload it"
_Member = TypeVar("_Member")


def lane_of(name: str) -> int:
    """The calls of one lane wait for each other, and for no other lane's."""
    return _READING.get(name, 0)


class Calls:
    """Those of one page. Its latest diff is kept for the page to read on, and goes with it."""

    def __init__(self) -> None:
        self._diff: dict[tuple[str, bool], Changes] = {}

    def perform(self, call: Json, row: Row | None, read_only: bool) -> object:
        """`row` is the agent that the call names."""
        if call["call"] == "log":
            return [*map(contents.log_entry, client.ask(protocol.ListLog())["entries"])]
        if call["call"] in _READING:
            if row is None:
                raise UserError(_GONE)
            return self._read(call, row)
        try:
            if read_only or row is None:
                raise UserError("this page is read-only" if read_only else _GONE)
            outcome = _change(call, row)
        except client.NoAnswer as error:
            outcome = Outcome(Result.UNKNOWN, str(error))
        except UserError as error:
            outcome = Outcome(Result.REFUSED, str(error))
        return typed_json.dump(outcome)

    def _read(self, call: Json, row: Row) -> object:
        name = call["call"]
        if name == "read":
            return contents.reading(answering.look(row))
        if name == "follow_ups":
            known = _member(call, "known", list)  # the page has their texts, which can be long
            return [contents.follow_up(f, f.id not in known) for f in answering.follow_ups(row)]
        if name == "turns":
            return contents.turns(work.turns(row, _TURNS_AT_ONCE, _member(call, "before", str)))
        whole = _member(call, "whole", bool)
        if name == "changes" or (row.id, whole) not in self._diff:  # as after a reconnection
            self._diff = {(row.id, whole): work.changes(row, whole)}
        changes = self._diff[row.id, whole]
        if name == "changes":
            return diffs.outline(changes)
        index, start = _member(call, "index", int), _member(call, "start", int)
        return diffs.piece(changes, index, _member(call, "digest", str), start)


def _member(call: Json, name: str, kind: type[_Member]) -> _Member:
    member = call.get(name)
    if not isinstance(member, kind):
        raise UserError(_OUT_OF_DATE)
    return member


def _change(call: Json, row: Row) -> Outcome:
    name, expires = call["call"], call.get("expires")
    if not isinstance(expires, (int, float)):
        raise UserError(_OUT_OF_DATE)
    expires = min(expires, time.time() + _LIFETIME)
    _time_left(expires)
    try:
        json.dumps(call, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise UserError("the text holds half of an emoji") from None
    if name == "act":
        return answering.act(row, str(call.get("fingerprint")), _action(call), expires)
    if name == "queue":
        answering.queue(row, _member(call, "text", str))
    elif name == "withdraw":
        id = _member(call, "followUp", str)
        if not id or not answering.withdraw(row, id):  # no id would mean every one
            raise UserError("it waits no longer")
    elif name == "go":
        jump = protocol.Jump(tmux=_server_for(row, expires).variable, id=row.id)
        client.ask(jump, timeout=_time_left(expires))
    elif name in _MARKS:
        client.ask(_MARKS[name](id=row.id), timeout=_time_left(expires))
    else:
        raise UserError(_OUT_OF_DATE)
    return Outcome(Result.DONE)


def _time_left(expires: float) -> float:
    seconds = expires - time.time()
    if not seconds > 0:  # also for NaN
        raise UserError("it took too long to get here")
    return seconds


def _action(call: Json) -> Action:
    try:
        return typed_json.load(Action, call.get("action"))
    except ValueError:
        raise UserError(_OUT_OF_DATE) from None


def _server_for(row: Row, expires: float) -> Tmux:
    """The agent's own tmux server, or any for another machine's agent, if a terminal shows it.

    A jump counts as a visit, so with no terminal it would clear a badge that nobody has seen.
    """
    reports = client.ask(protocol.Ping(), timeout=_time_left(expires))["servers"]
    servers = [Tmux(report["socket"], report["pid"]) for report in reports if report["answers"]]
    fitting = [server for server in servers if row.host or server.socket == row.socket]
    if not fitting:
        raise UserError("its tmux does not answer" if row.pane else "it runs outside tmux")
    for server in fitting:
        if _is_on_a_terminal(server, servers):
            return server
    raise UserError("no terminal is attached to tmux")


def _is_on_a_terminal(server: Tmux, servers: list[Tmux]) -> bool:
    """A client in a pane counts only if a terminal shows that pane's server."""
    owners = {
        tty: each
        for each in servers
        for tty in each.run(["list-panes", "-aF", "#{pane_tty}"], check=False).split()
    }
    showing = [server]
    for each in showing:  # the list grows outwards
        for tty in each.run(["list-clients", "-F", "#{client_tty}"]).split():
            if tty not in owners:
                return True
            if owners[tty] not in showing:
                showing.append(owners[tty])
    return False
