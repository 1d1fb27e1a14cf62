"""What `wait` and `send` share: following the board until a deadline, and their exit codes."""

from __future__ import annotations

import argparse
import math
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from claude_status import client, protocol
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.states import State
from claude_status.protocol import Board

EXITED, TIMED_OUT = 3, 124
_REPEAT = 1.0  # seconds. No new board comes when a pane without an agent closes


def add_timeout_argument(parser: argparse.ArgumentParser) -> None:
    help = "give up after S seconds"
    parser.add_argument("--timeout", type=seconds, default=math.inf, metavar="S", help=help)


def seconds(text: str) -> float:
    if not float(text) >= 0:
        raise ValueError(text)
    return float(text)


def boards(board: Board, timeout: float) -> Iterator[Board]:
    """Yield `board`, and then each new board. After a quiet second, yield the last board again."""
    deadline = time.monotonic() + timeout
    news: queue.SimpleQueue[Board | Exception] = queue.SimpleQueue()
    yield board
    threading.Thread(target=_follow, args=[news], daemon=True).start()
    while (left := deadline - time.monotonic()) > 0:
        with suppress(queue.Empty):
            latest = news.get(timeout=min(left, _REPEAT))
            if isinstance(latest, Exception):
                raise latest
            board = latest
        yield board


def living(board: Board) -> dict[str, Row]:
    rows = map(Row.from_json, board["agents"])
    return {row.id: row for row in rows if not row.has_gone}


def states_since(id: str, moment: float) -> list[State]:
    """An agent's states after `moment`, since the board shows only the last state of a burst."""
    try:
        return list(map(State, client.ask(protocol.StatesSince(id=id, since=moment))["states"]))
    except UserError:  # the agent has gone, or is on another machine
        return []


def _follow(news: queue.SimpleQueue[Board | Exception]) -> None:
    try:
        for board in client.watch():
            news.put(board)
    except (UserError, OSError) as error:
        news.put(error)
