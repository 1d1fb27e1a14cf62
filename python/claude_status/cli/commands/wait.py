"""Block until an agent is in one of the given states, and print that state.

With --next or --all, the states default to those in which an agent waits for you,
and for --all also `idle`.

exit codes:
  0    the state was reached
  1    an error, such as a pane that does not exist
  2    wrong arguments
  3    the agent exited, or its pane closed, first
  124  the timeout passed
"""

from __future__ import annotations

import argparse
import sys
import time
from contextlib import suppress
from itertools import dropwhile

from claude_status import client, protocol
from claude_status.cli import following
from claude_status.cli.commands import parser_for
from claude_status.client.address import PaneAddress, chosen_server, pane_address, server_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.states import WAITING, State
from claude_status.protocol import Board
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.snapshot import Snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    states = [str(state) for state in State]
    whom = parser.add_mutually_exclusive_group().add_argument
    help = "a pane id, a tmux target or a title; repeat it to wait for each (default: any agent)"
    whom("--pane", action="append", metavar="ID", help=help)
    whom("--all", action="store_true", help="wait for every agent")
    parser.add_argument(
        "--state",
        nargs="+",
        action="extend",
        choices=states,
        metavar="STATE",
        help=", ".join(states),
    )
    parser.add_argument("--next", action="store_true", help="ignore the state it is already in")
    following.add_timeout_argument(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.state or args.next or args.all):
        parser_for("wait").error("give --state, --next or --all")
    usual = WAITING | {State.IDLE} if args.all else WAITING
    states = set(map(State, args.state or usual))
    started, server = time.time(), None
    with suppress(UserError):  # a title can name an agent on any server
        server = chosen_server() if args.pane else None
    first = client.ask(protocol.ListBoard(**server_address(server)))
    addresses = [pane_address(pane, first) for pane in args.pane or ()]
    _check_panes(addresses)
    targets = [_Target(address, states, started) for address in addresses or [PaneAddress()]]
    for target in targets if args.next else ():
        target.ignore(first)
    # A pane that has got there stays so, whatever its agent does while we wait for the others.
    reached: dict[_Target, list[State]] = {}
    for board in following.boards(first, args.timeout):
        for target in targets:
            if target not in reached:
                target.take(board)
                found = list(target.reached.values())
                if len(found) == len(target.rows) if args.all else found:
                    reached[target] = found if args.all else found[:1]
        if len(reached) == len(targets):
            for target in targets:
                for state in reached[target]:
                    print(state)
            return 0
        if any(target.has_exited() for target in targets if target not in reached):
            print("claude-status: the agent exited first", file=sys.stderr)
            return following.EXITED
    print("claude-status: timed out", file=sys.stderr)
    return following.TIMED_OUT


def _check_panes(addresses: list[PaneAddress]) -> None:
    for variable in {address["tmux"] for address in addresses}:
        tmux = Tmux.from_variable(variable)
        panes = Snapshot.of(tmux).panes if tmux else {}
        for address in addresses:
            if address["tmux"] == variable and address["pane"] not in panes:
                raise UserError(f"no pane {address['pane']}")


class _Target:
    """The agents that we wait for: the agents in one pane, or every agent."""

    def __init__(self, address: PaneAddress, states: set[State], started: float) -> None:
        self._started, self._states = started, states
        self.pane = address.get("pane")
        self._tmux = Tmux.from_variable(address.get("tmux", ""))
        self._agents: set[str] = set()  # the first processes that were found in the pane
        self.rows: dict[str, Row] = {}
        self.reached: dict[str, State] = {}
        self._ignored: dict[str, Row] = {}

    def ignore(self, board: Board) -> None:
        """The states on this board do not count."""
        self.rows = self._ignored = self._rows_of(board)
        self._started = time.time()

    def take(self, board: Board) -> None:
        before, rows = self.rows, self._rows_of(board)
        if before.keys() - rows.keys():  # a new tracker may not have asked tmux yet
            rows = self._rows_of(self._fresh_board())
        self.rows = rows
        if self.pane and not self._agents:
            self._agents = {row.id for row in (*before.values(), *rows.values()) if row.pid}
        states = {id: self._reached_by(row, before.get(id)) for id, row in rows.items()}
        self.reached = {id: state for id, state in states.items() if state}
        # A state that `set` made leaves the board when it is cleared.
        is_cleared = self.pane and before and not rows and not self._agents and self.pane_exists()
        if is_cleared and State.IDLE in self._states:
            self.reached = dict.fromkeys(before, State.IDLE)

    def has_exited(self) -> bool:
        if self._agents:
            return self._agents.isdisjoint(self.rows)
        return not self.rows and not self.pane_exists()

    def pane_exists(self) -> bool:
        return not self._tmux or self.pane in Snapshot.of(self._tmux).panes

    def _reached_by(self, row: Row, before: Row | None) -> State | None:
        """The wanted state that the agent has reached. A `done` that was seen still counts."""
        if _is_unchanged(row, before) or _is_unchanged(row, self._ignored.get(row.id)):
            return self.reached.get(row.id) if row.state in {*self._states, State.IDLE} else None
        if row.state in self._states:
            return row.state
        moment = max(self._started, before.since if before else 0)
        passed = following.states_since(row.id, moment) if row.since > moment else []
        new = dropwhile(lambda state: before and state is before.state, passed)
        seen = self.reached.get(row.id) if row.state is State.IDLE else None
        return next((state for state in new if state in self._states), seen)

    def _fresh_board(self) -> Board:
        return client.ask(protocol.ListBoard(**server_address(self._tmux)))

    def _rows_of(self, board: Board) -> dict[str, Row]:
        rows = following.living(board)
        if not self._tmux:
            return rows
        here = (self._tmux.socket, self.pane, None)
        return {id: row for id, row in rows.items() if (row.socket, row.pane, row.host) == here}


def _is_unchanged(row: Row, other: Row | None) -> bool:
    return other is not None and (row.state, row.since) == (other.state, other.since)
