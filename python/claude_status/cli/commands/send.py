"""Give a prompt to an agent that is at rest. TEXT may be `-`, for standard input.

It arrives as it is given, or not at all. Nothing is typed if the agent shows a dialog, is at work,
or has unsent text in its prompt box.

--queue leaves the prompt for a busy agent, and returns. Queued prompts are sent in order, one after
each turn that has ended well. After a failure, an interrupt, /clear or an exit, none is sent: you
get an alert, and --withdraw gives the texts back.

exit codes:
  0    the agent has taken it, or it is queued; with --wait, the turn's last message is on stdout
  1    it was refused; with --wait, also a turn that failed or was interrupted;
       with --withdraw, there was no prompt, or one is being sent already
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
from claude_status.cli.commands import parser_for
from claude_status.client.address import add_pane_argument, pane_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import OPEN, Stage
from claude_status.core.reasons import Reason
from claude_status.core.states import MID_TURN, State
from claude_status.core.text import only_colours, without_colours

_UNCONFIRMED = 4
_NO_TURN = "it was sent, but started no turn"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", metavar="TEXT")
    add_pane_argument(parser)
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--queue", action="store_true", help="leave it for when the agent's turn has ended")
    mode("--list", action="store_true", help="print the queued and undelivered prompts")
    mode("--withdraw", action="store_true", help="take those prompts back, and print them")
    parser.add_argument("--wait", action="store_true", help="print the turn's last message")
    following.add_timeout_argument(parser)


def run(args: argparse.Namespace) -> int:
    if args.list or args.withdraw:
        if args.text is not None or args.wait:
            parser_for("send").error("--list and --withdraw take neither TEXT nor --wait")
        from claude_status.cli import queued

        return queued.withdraw(args.pane) if args.withdraw else queued.show(args.pane)
    if args.text is None:
        parser_for("send").error("the following arguments are required: TEXT")
    # One byte past the limit is enough for a refusal, however much more there is.
    text = os.fsdecode(sys.stdin.buffer.read(MAX_TEXT + 1)) if args.text == "-" else args.text
    return _queue(args, text) if args.queue else _send(args, text)


def _queue(args: argparse.Namespace, text: str) -> int:
    from claude_status.cli import queued  # a plain `send` starts sooner without it

    id, deadline = queued.leave(args.pane, text, args.wait), time.monotonic() + args.timeout
    if not args.wait:
        return 0
    row_id, follow_up, waited_at = queued.wait_until_settled(id, args.timeout)
    if follow_up.stage in OPEN:
        print("claude-status: timed out; the prompt is still queued", file=sys.stderr)
        return following.TIMED_OUT
    row = following.living(client.ask(protocol.ListBoard())).get(row_id)
    if follow_up.stage is not Stage.SENT:
        print(f"claude-status: {follow_up.words[0].lower()}{follow_up.words[1:]}", file=sys.stderr)
        if follow_up.stage is Stage.UNCONFIRMED:
            return _UNCONFIRMED
        return following.EXITED if follow_up.has_failed and row is None else 1
    if prompts.is_command(text) and row and not _has_started(row, waited_at):
        raise UserError(_NO_TURN)
    return _wait_for_end(row_id, max(0, deadline - time.monotonic()))


def _send(args: argparse.Namespace, text: str) -> int:
    sight = sight_of(**pane_address(args.pane))
    sent_at, action = time.time(), Action(Verb.PROMPT, text=text)
    result, reason = acting.act(sight.owner, None, action, sent_at + prompts.TYPING_TIME, sight)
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
            raise UserError(_NO_TURN)
        return 0
    return _wait_for_end(row.id, args.timeout) if args.wait else 0


def _starts_turn(row: Row, sent_at: float) -> bool:
    """Waits for the turn, so that a later `wait` does not see the previous turn's end."""
    boards = following.boards(client.ask(protocol.ListBoard(cached=True)), prompts.COMMAND_TIME)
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
