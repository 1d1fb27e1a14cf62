"""Give a prompt to an agent that is at rest. TEXT may be `-`, for standard input.

Nothing is typed if the agent shows a dialog, is at work, or has unsent text in its prompt box.

exit codes:
  0    it was sent; with --wait, the turn has ended and its last message is on stdout
  1    it was refused; with --wait, also a turn that failed or was interrupted
  2    wrong arguments
  3    the agent exited before its turn ended
  124  the timeout passed
"""

from __future__ import annotations

import argparse
import sys
import time

from claude_status import client, protocol
from claude_status.cli.address import add_pane_argument, pane_address
from claude_status.cli.views import dialogs, following, replies
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import MID_TURN, State
from claude_status.tmux.keyboard import MAX_TEXT

# Seconds for a turn to start. A command such as /clear starts none.
_START_TIME, _START_TIME_IF_WAITING = 3.0, 15.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT")
    add_pane_argument(parser)
    parser.add_argument("--wait", action="store_true", help="print the turn's last message")
    following.add_timeout_argument(parser)


def run(args: argparse.Namespace) -> int:
    text = sys.stdin.read(MAX_TEXT + 2).removesuffix("\n") if args.text == "-" else args.text
    agents = client.ask(protocol.Explain(**pane_address(args.pane)))["agents"]
    row, sent_at = Row.from_json(agents[0]["row"]), time.time()
    try:
        replies.prompt_here(row.id, text)
    except UserError as error:
        raise UserError(f"not sent: {error}") from None
    if args.wait:
        return _wait_for_end(row.id, sent_at, args.timeout)
    # So that a `wait` after us does not take the turn before for this one.
    for board in following.boards(client.ask(protocol.ListBoard(cached=True)), _START_TIME):
        if _has_started(following.living(board).get(row.id, row), sent_at):
            break
    return 0


def _has_started(row: Row, sent_at: float) -> bool:
    if row.since < round(sent_at, 3):
        return False
    return not MID_TURN.isdisjoint([row.state, *following.states_since(row.id, sent_at)])


def _wait_for_end(id: str, sent_at: float, timeout: float) -> int:
    has_started, typed_at = False, time.monotonic()
    for board in following.boards(client.ask(protocol.ListBoard(cached=True)), timeout):
        # A new tracker's first board may lack it.
        row = following.living(board).get(id)
        row = row or following.living(client.ask(protocol.ListBoard())).get(id)
        if row is None:
            print("claude-status: the agent exited first", file=sys.stderr)
            return following.EXITED
        has_started = has_started or _has_started(row, sent_at)
        if has_started and not row.is_mid_turn and row.reason is not Reason.SUSPENDED:
            return _report(row)
        if not has_started and time.monotonic() > typed_at + _START_TIME_IF_WAITING:
            raise UserError("it was sent, but started no turn")
    print("claude-status: timed out", file=sys.stderr)
    return following.TIMED_OUT


def _report(row: Row) -> int:
    if row.state is State.ERROR:
        raise UserError(f"the turn failed: {row.words}")
    if row.reason is Reason.INTERRUPTED:
        raise UserError("the turn was interrupted")
    if message := client.ask(protocol.FindKeyReader(id=row.id))["message"]:
        print(dialogs.without_colours(dialogs.harmless(message)))
    return 0
