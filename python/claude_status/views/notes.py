"""What `list` and the views say below the agents."""

from __future__ import annotations

import time

from claude_status.core.board import EVERY_AGENT, Row, age_text
from claude_status.protocol import Board
from claude_status.system.invocation import command


def notes(board: Board) -> list[str]:
    lines = unreachable(board)
    if count := board.get("restorable"):
        lines.append(f"{restorable(count)}: {command('restore')}")
    if waits := board.get("restarts"):
        subject = "1 restart is" if len(waits) == 1 else f"{len(waits)} restarts are"
        causes = "; ".join(dict.fromkeys(filter(None, waits.values())))
        lines.append(f"{subject} pending: {causes}".rstrip(": "))
    muted = board.get("muted", {})
    if EVERY_AGENT in muted:
        until = muted[EVERY_AGENT]
        how_long = f" for {age_text(until - time.time())}" if until else ""
        lines.append(f"Alerts are muted{how_long}: {command('mute off')}")
    return lines


def words_of(row: Row, board: Board) -> str:
    words = row.words_at(time.time())
    return f"(restart pending) {words}" if row.id in board.get("restarts", {}) else words


def unreachable(board: Board) -> list[str]:
    hosts = [host for host in board.get("hosts", ()) if not host["reachable"]]
    return [f"{host['host']} is unreachable: {host['detail']}".rstrip(": ") for host in hosts]


def restorable(count: int) -> str:
    subject = "1 conversation waits" if count == 1 else f"{count} conversations wait"
    return f"{subject} to be restored"
