"""The lines around the dashboard's table and preview. They leave words out to fit the width."""

from __future__ import annotations

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import EVERY_AGENT, Row
from claude_status.protocol import Board
from claude_status.system.invocation import command
from claude_status.views import words
from claude_status.views.dashboard.table import Table
from claude_status.views.notes import restorable, unreachable
from claude_status.views.words import ACCENT, ALERT, BOLD, DIM, PLAIN, WARNING, Line, fit

# The most useful hints come first. The last hint is always shown.
_FIRST_HINTS = {"Enter": "jump", "→": "answer", "^D": "diff", "^T": "turns"}
_LATER_HINTS = {"^O": "read", "^X": "dismiss", "^N": "rename", "^L": "log", "^S": "mute"}
_LATER_HINTS |= {"^P": "park", "^W": "park after", "^R": "unread", "Tab": "last", "/": "filter"}


def title(table: Table, shown: int, query: str | None, width: int) -> Line:
    total = words.count(len(table.rows), "agent")
    line = [Segment(f" {shown} of {total}" if query else f" {total}", BOLD)]
    typed = [] if query is None else prompt("  /", query, width - cell_len(line[0].text))
    room = width - sum(segment.cell_length for segment in line + typed)
    waiting = sum(row.waits for row in table.rows)
    muted = " · all muted" if EVERY_AGENT in table.muted else ""
    wordings = [f" · {waiting} waiting{end}{muted}" for end in (" for you", "") if waiting]
    return [*line, Segment(words.first_that_fits(room, *wordings, muted, ""), PLAIN), *typed]


def prompt(label: str, typed: str, width: int) -> Line:
    """The end of what is being typed."""
    while typed and cell_len(f" {label} {typed}▏") > width:
        typed = typed[1:]
    return [Segment(f" {label} {typed}▏", ACCENT)]


def notes(board: Board, width: int) -> list[Line]:
    lines = []
    for text in unreachable(board)[:3]:
        lines += words.brief(f"✗ {text}", width, ALERT, 2)
    if number := board.get("restorable"):
        lines += words.paragraph(f"{restorable(number)}: {command('restore')}", width, WARNING)
    return lines


def centred(first: str, second: str, width: int, height: int) -> list[Line]:
    advice = [[Segment(line.center(width), DIM)] for line in words.wrap(second, width)]
    return [*([] for _ in range(height // 2 - 2)), [Segment(first.center(width), BOLD)], *advice]


def rule(labels: list[str], end: str, style: Style, is_heavy: bool, width: int) -> Line:
    """A line across the dashboard, with the first label that fits."""
    stroke, rule_style = ("━", ACCENT) if is_heavy else ("─", DIM)
    room = width - 5 - len(end)
    label = fit(words.first_that_fits(room, *labels), room).rstrip()
    rest = f" {stroke * (room - cell_len(label))} {end} "
    return [Segment(f"{stroke} ", rule_style), Segment(label, style), Segment(rest, rule_style)]


def list_hints(row: Row | None) -> dict[str, str]:
    if row is None:
        return {"^L": "log", "Esc": "close", "?": "help"}
    queued = {"^F": "queued"} if row.follow_up_words else {}
    return queued | _FIRST_HINTS | _LATER_HINTS | {"?": "help"}


def naming(name: str, width: int) -> list[Line]:
    effect = "rename" if name else "use its own name"
    return [prompt("Name:", name, width), hints({"Enter": effect, "Esc": "cancel"}, width)]


def hints(keys: dict[str, str], width: int) -> Line:
    shown = list(keys.items())
    while len(shown) > 1 and sum(len(key + meaning) + 3 for key, meaning in shown) > width + 1:
        del shown[-2]
    pairs = ((Segment(f" {key} ", ACCENT), Segment(f"{meaning} ", DIM)) for key, meaning in shown)
    return [segment for pair in pairs for segment in pair]
