"""Reads an agent's work here, or has the agent's own machine read it."""

from __future__ import annotations

from typing import TypeVar

from claude_status import client, protocol
from claude_status.core import typed_json
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.work import Changes, Conversation, Turns
from claude_status.system.stored import Json

_Answer = TypeVar("_Answer")


def changes(row: Row, whole: bool) -> Changes:
    if row.host:
        return _from_host(Changes, row, "changes", whole=whole)
    return _changes_here(row.id, whole)


def turns(row: Row, count: int, before: str) -> Turns:
    if row.host:
        return _from_host(Turns, row, "turns", count=count, before=before)
    return _turns_here(row.id, count, before)


def serve_changes(request: Json) -> Changes:
    return _changes_here(request["id"], request["whole"])


def serve_turns(request: Json) -> Turns:
    return _turns_here(request["id"], request["count"], request["before"])


def _changes_here(id: str, whole: bool) -> Changes:
    from claude_status.work.diff import jobs

    job = client.ask(protocol.FindChanges(id=id))
    return jobs.changes_of(job, job["key"], whole)


def _turns_here(id: str, count: int, before: str) -> Turns:
    from claude_status.work import logs

    conversation = typed_json.load(Conversation, client.ask(protocol.FindConversation(id=id)))
    return logs.turns(conversation, count, before)


def _from_host(kind: type[_Answer], row: Row, what: str, **arguments: object) -> _Answer:
    from claude_status.answering import remote

    try:
        return typed_json.load(kind, remote.call(row, what, arguments))
    except ValueError:
        raise UserError(f"{row.host}: its answer makes no sense") from None
