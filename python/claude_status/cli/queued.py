"""The part of `send` that is about queued prompts, on this machine or on another."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence

from claude_status import answering, client, protocol
from claude_status.answering import delivery, queueing, remote
from claude_status.answering.pane import sight_of
from claude_status.cli import following
from claude_status.client.agent_address import AgentAddress, agent_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import OPEN, FollowUp, Stage
from claude_status.system.invocation import quoted


def leave(target: str | None, text: str, will_wait: bool) -> str:
    """Returns the prompt's id, if it is on this machine."""
    address = agent_address(target)
    try:
        if (row := _remote_row(address)) is None:
            return queueing.loaded(queueing.queue(sight_of(**address), text))[0].id
        if will_wait:
            raise UserError("--wait is only for this machine's agents")
        answering.queue(row, text)
    except client.NoAnswer as error:
        raise UserError(f"{error}. {quoted('send --list')} shows whether it is queued") from None
    except UserError as error:
        raise UserError(f"not queued: {error}") from None
    return ""


def wait_until_settled(id: str, timeout: float) -> tuple[str, FollowUp, float]:
    """Its row's id, the prompt (still open if the time ran out), and when it last waited."""
    waited_at = time.time()
    for _ in following.boards(client.ask(protocol.ListBoard(cached=True)), timeout):
        row_id, follow_up, _ = delivery.progress(protocol.FindFollowUp(follow_up=id))
        if follow_up.stage not in OPEN:
            break
        waited_at = time.time() if follow_up.stage is Stage.WAITING else waited_at
    return row_id, follow_up, waited_at


def show(target: str | None) -> int:
    address = agent_address(target)
    if row := _remote_row(address):
        found = answering.follow_ups(row)
    else:
        found = queueing.loaded(client.ask(protocol.ListFollowUps(**address)))
    _print(found)
    return 0


def withdraw(target: str | None) -> int:
    address = agent_address(target)
    if row := _remote_row(address):
        found = remote.about_queue(row, "withdraw", {"follow_up": ""})
    else:
        found = queueing.loaded(client.ask(protocol.Withdraw(**address)))
    taken = queueing.taken_back(found, "")
    _print([e if e.has_failed else e._replace(stage=Stage.WITHDRAWN, note="") for e in taken])
    if len(taken) < len(found):
        raise UserError("one prompt was not withdrawn, since it is being sent already")
    if not found:
        raise UserError("no prompt is waiting")
    return 0


def _remote_row(address: AgentAddress) -> Row | None:
    rows = client.ask(protocol.ListBoard(cached=True))["agents"] if "id" in address else []
    found = (row for row in rows if row["host"] and row["id"] == address["id"])
    return next(map(Row.from_json, found), None)


def _print(follow_ups: Sequence[FollowUp]) -> None:
    """Only the texts go to stdout, so that a pipe can send a prompt again."""
    for follow_up in follow_ups:
        print(f"# {follow_up.words}", file=sys.stderr, flush=True)
        print(follow_up.text, flush=True)
