"""Asks the tracker for restarts, and reports until each is over or has to wait."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from claude_status import client, protocol
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.restore.restart.stages import Restart, Stage
from claude_status.setup import outdated
from claude_status.setup.wizard import say
from claude_status.system import paths
from claude_status.system.invocation import quoted

_POLL = 0.3
_TIMEOUT = 300.0  # without news. Each of the worker's steps has a shorter deadline


def name_of(row: Row) -> str:
    return one_line(f"{row.agent} in {row.full_name}" if row.full_name else row.agent, 200)


def agrees(question: str) -> bool:
    if not os.isatty(0):
        raise UserError("there is no terminal to ask on: pass --yes")
    with suppress(EOFError):
        return input(f"{one_line(question, 4000)} [y/N] ").strip().lower() in ("y", "yes")
    return False


def find_outdated(health: protocol.Health) -> dict[Row, str]:
    whys = outdated.among(health["agents"])
    rows = (Row.from_json(report["row"]) for report in health["agents"])
    return {row: whys[row.id] for row in rows if row.id in whys}


def offer(*, yes: bool, can_ask: bool, agents: Sequence[str]) -> int:
    """Offers restarts after `setup` or `update` has changed these agents. Starts no tracker."""
    found: dict[Row, str] = {}
    with suppress(UserError, OSError):
        found = find_outdated(client.ask(protocol.Ping(), start=False))
    found = {row: why for row, why in found.items() if row.agent in agents}
    if found and (yes or can_ask):
        return batch(found, agrees=lambda question: yes or agrees(question))
    if found:
        count = "1 running agent is" if len(found) == 1 else f"{len(found)} running agents are"
        say(f"{count} outdated: {quoted('restart --outdated')} keeps the conversations.")
    return 0


def batch(whys: dict[Row, str], agrees: Callable[[str], bool]) -> int:
    for row, why in whys.items():
        say(": ".join(filter(None, (name_of(row), one_line(why)))))
    count = "it" if len(whys) == 1 else f"these {len(whys)}"
    if not agrees(f"Restart {count}, each when it is at rest?"):
        return 0
    return carry_out([Restart(row.id, name_of(row), is_batch=True) for row in whys])


def carry_out(restarts: Sequence[Restart]) -> int:
    """Returns the exit status. The work goes on without us."""
    ids = {each.id for each in restarts}
    answer = client.ask(protocol.AddRestarts(restarts=[each._asdict() for each in restarts]))
    told: dict[str, Restart] = {}
    deadline = time.monotonic() + _TIMEOUT
    while True:
        ours = [Restart.from_json(each) for each in answer["restarts"] if each["id"] in ids]
        for each in ours:
            if (each.is_over or each.note) and told.get(each.id) != each:
                told[each.id], deadline = each, time.monotonic() + _TIMEOUT
                say(one_line(each.words, 1000))
        if all(each.is_over or each.note for each in ours):
            break
        if time.monotonic() > deadline:
            raise UserError(f"the restarts make no progress; see {paths.state('tracker.log')}")
        time.sleep(_POLL)
        answer = client.ask(protocol.ListRestarts())
    if any(each.stage is Stage.PENDING for each in ours):
        say(f"What is pending goes on by itself. To drop it: {quoted('restart --cancel')}")
    return int(any(each.stage in (Stage.LEFT, Stage.FAILED) for each in ours))
