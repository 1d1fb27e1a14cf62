"""Block until an agent is in one of the given states, and print that state.

exit codes:
  0    the state was reached
  1    an error, such as a pane that does not exist
  2    wrong arguments
  3    the agent exited, or its pane closed, first
  124  the timeout passed
"""

from __future__ import annotations

import argparse
import math
import queue
import sys
import threading
import time
from contextlib import suppress

from claude_status import client
from claude_status.client import Json
from claude_status.commands._target import pane_arguments
from claude_status.core.states import State
from claude_status.errors import UserError
from claude_status.tmux.gateway import Tmux

EXITED, TIMED_OUT = 3, 124
_PANE_CHECK = 1.0  # the board says nothing of a pane that has no agent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    states = [str(state) for state in State]
    add = parser.add_argument
    add("--pane", metavar="ID", help="a pane id or any tmux target (default: any agent)")
    add(
        "--state",
        required=True,
        nargs="+",
        action="extend",
        choices=states,
        metavar="STATE",
        help=", ".join(states),
    )
    add("--timeout", type=seconds, default=math.inf, metavar="S", help="give up after S seconds")


def seconds(text: str) -> float:
    if not float(text) >= 0:
        raise ValueError(text)
    return float(text)


def run(args: argparse.Namespace) -> int:
    deadline = time.monotonic() + args.timeout
    target = _Target(args.pane, args.state)
    board = client.request("list", **target.address)
    if not target.pane_exists():
        raise UserError(f"no pane {target.pane}")
    boards: queue.SimpleQueue[Json | Exception] = queue.SimpleQueue()
    threading.Thread(target=_follow, args=[boards], daemon=True).start()
    while not (state := target.reached(board)):
        if target.has_exited():
            print("claude-status: the agent exited first", file=sys.stderr)
            return EXITED
        left = deadline - time.monotonic()
        if left <= 0:
            print("claude-status: timed out", file=sys.stderr)
            return TIMED_OUT
        with suppress(queue.Empty):
            news = boards.get(timeout=min(left, _PANE_CHECK))
            if isinstance(news, Exception):
                raise news
            board = news
            if target.agents - target.rows(board).keys():
                board = client.request("list")  # a new tracker may not have looked at tmux yet
    print(state)
    return 0


def _follow(boards: queue.SimpleQueue[Json | Exception]) -> None:
    try:
        for board in client.watch():
            boards.put(board)
    except (UserError, OSError) as error:
        boards.put(error)


class _Target:
    """The agents that we wait for: those of one pane, or all."""

    def __init__(self, pane: str | None, states: list[str]) -> None:
        self.started, self.states = time.time(), states
        self.address = pane_arguments(pane) if pane else {}
        self.pane = self.address.get("pane")
        self.tmux = Tmux.from_variable(self.address.get("tmux", ""))
        self.agents: set[str] = set()  # the first processes seen in the pane
        self.since: dict[str, float] = {}

    def rows(self, board: Json) -> dict[str, Json]:
        here = self.tmux and (self.tmux.socket, self.pane, None)
        return {
            row["id"]: row
            for row in board["agents"]
            if here in (None, (row["socket"], row["pane"], row["host"]))
        }

    def reached(self, board: Json) -> str | None:
        rows, before = self.rows(board), self.since
        self.since = {id: row["since"] for id, row in rows.items()}
        if self.pane and not self.agents:
            self.agents = {id for id, row in rows.items() if row["pid"]}
        states = [row["state"] for row in rows.values()]
        for id, row in rows.items():
            if self.started < row["since"] != before.get(id) and row["state"] not in self.states:
                states += self._passed_through(id)
        if self.pane and before and not rows and not self.agents and self.pane_exists():
            states.append("idle")  # a state that `set` made leaves the board when it is cleared
        return next((state for state in states if state in self.states), None)

    def _passed_through(self, id: str) -> list[str]:
        """The board merges a burst of changes, but the agent's evidence has each."""
        try:
            evidence = client.request("explain", id=id)["agents"][0]["evidence"]
        except UserError:  # it has gone, or is on another machine
            return []
        return [state for at, _, changes, state in evidence if changes and at > self.started]

    def has_exited(self) -> bool:
        if self.agents:
            return not self.agents & self.since.keys()
        return not self.since and not self.pane_exists()

    def pane_exists(self) -> bool:
        panes = ["list-panes", "-aF", "#{pane_id}"]
        return not self.tmux or self.pane in self.tmux.run(panes, check=False).split()
