"""What the sidebar shows: the agents by session and window, in an order that no state changes."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from rich.segment import Segment

from claude_status.core.board import Row, age_text
from claude_status.protocol import Board
from claude_status.views import marks, words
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
        entry_of = partial(self._entry, looks, {row.id: row.name for row in rows}, window, width)
        least = 1 + 2 * groups + 3 * len(rows)
        is_roomy = least <= room >= 1 + 2 * groups + sum(len(entry_of(True, row)) for row in rows)
        self.top = max(0, min(self.top, self._last_top(rows, room, partial(entry_of, is_roomy))))
        lines, self.on_lines = [_title(rows, width)], {}
        group, end = None, self.top
        for row in rows[self.top :]:
            heading: list[Line] = []
            if group != (group := self._group(row)):
                session = row.session if row.pane else "outside tmux"
                name = fit(" ".join(filter(None, (row.host, session))), width - 1)
                heading = [[], [Segment(f" {name}", ACCENT)]]
            entry = entry_of(is_roomy, row)
            if len(lines + heading + entry) > room:
                break
            lines += heading
            self.on_lines |= dict.fromkeys(range(len(lines), len(lines + entry)), row)
            lines, end = lines + entry, end + 1
        lines.append(_out_of_sight(rows[: self.top], rows[end:], width))
        blank: list[Line] = [[]] * height
        return (lines + blank)[: height - len(foot)] + foot

    def _entry(
        self, looks: Looks, names: dict[str, str], window: str, width: int, is_roomy: bool, row: Row
    ) -> list[Line]:
        is_here = (row.window_id, row.socket, row.host) == (window, self._socket, None)
        bar, room = Segment("▎" if is_here else " ", ACCENT), width - looks.glyph_width - 2
        rest = _words(row, is_roomy, room)
        shown = [mark for mark in marks.marks(row, names) if is_roomy or mark.is_loud]
        rest += marks.lines(shown, room)
        indent = words.spaces(looks.glyph_width + 1)
        first = [bar, *_heading(row, looks, is_roomy, room)]
        return [first, *([bar, indent, *line] for line in rest)]

    def _group(self, row: Row) -> tuple[str, bool, bool, str, str]:
        """This server's sessions come first, and other machines' last."""
        is_elsewhere = row.socket != self._socket
        return row.host or "", not row.pane, is_elsewhere, row.socket or "", row.session or ""

    def _order(self, row: Row) -> tuple[object, ...]:
        return self._group(row), row.window_index or 0, int((row.pane or "%0")[1:]), row.id

    def _last_top(self, rows: list[Row], room: int, entry: Callable[[Row], list[Line]]) -> int:
        """The first agent on show, when the list is scrolled to its end."""
        groups, height = set(), 0
        for count, row in enumerate(reversed(rows), 1):
            groups.add(self._group(row))
            height += len(entry(row))
            if 1 + 2 * len(groups) + height > room:
                return len(rows) - max(1, count - 1)
        return 0


def _title(rows: list[Row], width: int) -> Line:
    total = " " + (words.count(len(rows), "agent") if rows else "No agents")
    waiting = sum(row.waits for row in rows)
    wordings = (f" · {waiting} waiting", f" · {waiting}") if waiting else ("",)
    return [Segment(total, BOLD), Segment(words.first_that_fits(width - len(total), *wordings))]


def _heading(row: Row, looks: Looks, is_roomy: bool, room: int) -> Line:
    number = "" if row.window_index is None else f"{row.window_index} "
    name = row.agent if row.name == row.checkout else row.name
    has_context = row.is_nearly_full or (is_roomy and row.context and len(name) + 12 <= room)
    context = f" {row.context_words}" if has_context else ""
    return [
        Segment(looks.glyph(row) + " ", looks.style(row)),
        Segment(number, DIM),
        Segment(fit(name, room - len(number + context) - 4), BOLD if row.waits else PLAIN),
        Segment(context, marks.context_style(row)),
        Segment(f"{age_text(time.time() - row.since):>4}", DIM),
    ]


def _words(row: Row, is_roomy: bool, room: int) -> list[Line]:
    said = "parked · " * row.parked + marks.with_reset(row, row.words_at(time.time()))
    if not is_roomy:  # what an agent wants matters more than its folder
        wordings = (" · ".join(filter(None, (at, said))) for at in (row.checkout, row.project, ""))
        said = words.first_that_fits(room, *wordings)
    style = PLAIN if row.wants_a_look or marks.asks(row) else DIM
    checkout = [[Segment(fit(row.checkout, room), DIM)]] * bool(is_roomy and row.checkout)
    return checkout + [[Segment(marks.fit_words(row, said, room), style)]] * bool(said)


def _out_of_sight(above: list[Row], below: list[Row], width: int) -> Line:
    parts = [f"{arrow} {len(rows)} more" for arrow, rows in (("↑", above), ("↓", below)) if rows]
    if waiting := sum(row.waits for row in above + below):
        parts = [" ".join(parts).replace(" more", ""), f"· {waiting} waiting"]
    return [Segment(" " + fit(" ".join(parts), width - 1), WARNING if waiting else DIM)]
