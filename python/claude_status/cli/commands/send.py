"""Give a prompt to an agent that is at rest. TEXT may be `-`, for standard input.

It arrives as it is given, or not at all. Nothing is typed if the agent shows a dialog, is at work,
or has unsent text in its prompt box.

exit codes:
  0    the agent has taken it; with --wait, the turn has ended and its last message is on stdout
  1    it was refused; with --wait, also a turn that failed or was interrupted
  2    wrong arguments
  3    the agent exited before its turn ended
  4    it was typed, but the agent has not confirmed it
  124  the timeout passed
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from contextlib import suppress

from claude_status import client, protocol
from claude_status.answering import acting, prompts
from claude_status.answering.pane import sight_of
from claude_status.answering.shown import MAX_TEXT, Action, Result, Verb
from claude_status.cli import following
from claude_status.client.address import add_pane_argument, pane_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import MID_TURN, State
from claude_status.core.text import only_colours, without_colours

_UNCONFIRMED = 4
_TYPING_TIME = 60.0  # seconds after which a `send` that was held up types no more
_COMMAND_TIME = 3.0  # seconds for a command to start a turn. /clear, for example, starts none


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT")
    add_pane_argument(parser)
    parser.add_argument("--wait", action="store_true", help="print the turn's last message")
    following.add_timeout_argument(parser)


def run(args: argparse.Namespace) -> int:
    # One byte past the limit is enough for a refusal, however much more there is.
    text = os.fsdecode(sys.stdin.buffer.read(MAX_TEXT + 1)) if args.text == "-" else args.text
    sight = sight_of(**pane_address(args.pane))
    sent_at, action = time.time(), Action(Verb.PROMPT, text=text)
    result, reason = acting.act(sight.owner, None, action, sent_at + _TYPING_TIME, sight)
    if result is Result.REFUSED:
        raise UserError(f"not sent: {reason}")
    if result is Result.UNKNOWN:
        print(f"claude-status: not confirmed: {reason}", file=sys.stderr)
        return _UNCONFIRMED
    row = sight.row
    with suppress(UserError):  # a first prompt can give the conversation a row of its own
        row = sight_of(sight.owner).row if args.wait else row
    if prompts.is_command(text) and not _starts_turn(row, sent_at):
        if args.wait:
            raise UserError("it was sent, but started no turn")
        return 0
    return _wait_for_end(row.id, args.timeout) if args.wait else 0


def _starts_turn(row: Row, sent_at: float) -> bool:
    """Waits for the turn, so that a later `wait` does not see the previous turn's end."""
    boards = following.boards(client.ask(protocol.ListBoard(cached=True)), _COMMAND_TIME)
    return any(_has_started(following.living(board).get(row.id, row), sent_at) for board in boards)


def _has_started(row: Row, sent_at: float) -> bool:
    if row.since < round(sent_at, 3):
        return False
    return not MID_TURN.isdisjoint([row.state, *following.states_since(row.id, sent_at)])


def _wait_for_end(id: str, timeout: float) -> int:
    for board in following.boards(client.ask(protocol.ListBoard(cached=True)), timeout):
        # A new tracker's first board may lack the agent.
        row = following.living(board).get(id)
        row = row or following.living(client.ask(protocol.ListBoard())).get(id)
        if row is None:
            print("claude-status: the agent exited first", file=sys.stderr)
            return following.EXITED
        if not row.is_mid_turn and row.reason is not Reason.SUSPENDED:
            return _report(row)
    print("claude-status: timed out", file=sys.stderr)
    return following.TIMED_OUT


def _report(row: Row) -> int:
    if row.state is State.ERROR:
        raise UserError(f"the turn failed: {row.words}")
    if row.reason is Reason.INTERRUPTED:
        raise UserError("the turn was interrupted")
    if message := sight_of(row.id).said:
        print(without_colours(only_colours(message)))
    return 0
