"""What the sidebar shows: the agents by session and window, in an order that no state changes."""

from __future__ import annotations

import time

from rich.segment import Segment

from claude_status.core.board import Row, age_text
from claude_status.protocol import Board
from claude_status.views import words
from claude_status.views.looks import Looks
from claude_status.views.notes import unreachable
from claude_status.views.words import ACCENT, ALERT, BOLD, DIM, PLAIN, WARNING, Line, fit


class Roster:
    def __init__(self, socket: str) -> None:
        self._socket = socket  # the socket of the server that the sidebar is in
        self.top = 0  # the first agent on show; `draw` keeps this in range
        self.on_lines: dict[int, Row] = {}

    def draw(self, board: Board, looks: Looks, window: str, width: int, height: int) -> list[Line]:
        rows = sorted(map(Row.from_json, board["agents"]), key=self._order)
        foot = [[Segment(fit(f"✗ {text}", width), ALERT)] for text in unreachable(board)[:3]]
        room = height - len(foot) - 1  # for the line that counts the rest
        groups = len({self._group(row) for row in rows})
        is_roomy = 1 + 2 * groups + 3 * len(rows) <= room
        self.top = max(0, min(self.top, self._last_top(rows, room)))
        lines, self.on_lines = [_title(rows, width)], {}
        group, end = None, self.top
        for row in rows[self.top :]:
            heading: list[Line] = []
            if group != (group := self._group(row)):
                session = row.session if row.pane else "outside tmux"
                name = fit(" ".join(filter(None, (row.host, session))), width - 1)
                heading = [[], [Segment(f" {name}", ACCENT)]]
            is_here = (row.window_id, row.socket, row.host) == (window, self._socket, None)
            entry = _entry(row, looks, is_here, is_roomy, width)
            if len(lines + heading + entry) > room:
                break
            lines += heading
            self.on_lines |= dict.fromkeys(range(len(lines), len(lines + entry)), row)
            lines, end = lines + entry, end + 1
        lines.append(_out_of_sight(rows[: self.top], rows[end:], width))
        blank: list[Line] = [[]] * height
        return (lines + blank)[: height - len(foot)] + foot

    def _group(self, row: Row) -> tuple[str, bool, bool, str, str]:
        """This server's sessions come first, and other machines' last."""
        is_elsewhere = row.socket != self._socket
        return row.host or "", not row.pane, is_elsewhere, row.socket or "", row.session or ""

    def _order(self, row: Row) -> tuple[object, ...]:
        return self._group(row), row.window_index or 0, int((row.pane or "%0")[1:]), row.id

    def _last_top(self, rows: list[Row], room: int) -> int:
        """The first agent on show, when the list is scrolled to its end."""
        groups = set()
        for count, row in enumerate(reversed(rows), 1):
            groups.add(self._group(row))
            if 1 + 2 * len(groups) + 2 * count > room:
                return len(rows) - max(1, count - 1)
        return 0


def _title(rows: list[Row], width: int) -> Line:
    total = " " + (words.count(len(rows), "agent") if rows else "No agents")
    waiting = sum(row.waits for row in rows)
    wordings = (f" · {waiting} waiting", f" · {waiting}") if waiting else ("",)
    return [Segment(total, BOLD), Segment(words.first_that_fits(width - len(total), *wordings))]


def _entry(row: Row, looks: Looks, is_here: bool, is_roomy: bool, width: int) -> list[Line]:
    bar = Segment("▎" if is_here else " ", ACCENT)
    number = "" if row.window_index is None else f"{row.window_index} "
    room = width - looks.glyph_width - 2
    name = row.agent if row.name == row.checkout else row.name
    first = [
        bar,
        Segment(looks.glyph(row) + " ", looks.style(row)),
        Segment(number, DIM),
        Segment(fit(name, room - len(number) - 4), BOLD if row.waits else PLAIN),
        Segment(f"{age_text(time.time() - row.since):>4}", DIM),
    ]
    said = "parked · " * row.parked + row.words_at(time.time())
    rest = [(row.checkout, DIM), (said, PLAIN if row.wants_a_look else DIM)]
    if not is_roomy:  # what an agent wants matters more than its folder
        wordings = (" · ".join(filter(None, (at, said))) for at in (row.checkout, row.project, ""))
        rest = [(words.first_that_fits(room, *wordings), rest[1][1])]
    indent = Segment(" " * (looks.glyph_width + 1))
    return [
        first,
        *([bar, indent, Segment(fit(text, room), style)] for text, style in rest if text),
    ]


def _out_of_sight(above: list[Row], below: list[Row], width: int) -> Line:
    parts = [f"{arrow} {len(rows)} more" for arrow, rows in (("↑", above), ("↓", below)) if rows]
    if waiting := sum(row.waits for row in above + below):
        parts = [" ".join(parts).replace(" more", ""), f"· {waiting} waiting"]
    return [Segment(" " + fit(" ".join(parts), width - 1), WARNING if waiting else DIM)]
