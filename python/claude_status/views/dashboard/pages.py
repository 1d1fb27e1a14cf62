"""What the dashboard shows in place of the board: its keys, the log, or a whole message."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from claude_status import answering, client, protocol
from claude_status.core import asks
from claude_status.core.board import Row, age_text
from claude_status.core.errors import UserError
from claude_status.core.history import Happening
from claude_status.core.text import one_line
from claude_status.system.stored import known_members
from claude_status.views.words import ACCENT, BOLD, DIM, PLAIN, Line, wrap

_HELP = (
    ("↑ ↓ j k", "select; also g, G, Home, End, PgUp, PgDn, the wheel and a click"),
    ("Enter", "jump to the agent; also a click on the selected row"),
    ("Tab", "go to the last agent"),
    ("→", "answer, and then go on to the next agent that is blocked"),
    ("", "there, a digit picks a choice, Enter sends a prompt, and PgUp and PgDn scroll"),
    ("", "Ctrl-] interrupts or sends an Esc, and Esc comes back"),
    ("Ctrl-O", "read its whole plan or last message"),
    ("Ctrl-X", "dismiss"),
    ("Ctrl-N", "rename"),
    ("Ctrl-S", "mute its alerts, or unmute them"),
    ("Ctrl-P", "park: out of the queue until it changes"),
    ("Ctrl-R", "mark unread, or bring a parked agent back"),
    ("Ctrl-L", "the log: what finished, asked, failed or died"),
    ("any text", "filter; begin with / if it starts with j, k, g or q"),
    ("Esc q", "clear the filter, or close"),
)
_LIST_MARK = re.compile(r" {0,12}(?:[-*+] |\d{1,3}[.)] )?")
_HEADING = re.compile(r"#{1,6} ")


class Paragraph(NamedTuple):
    label: str  # ASCII; the text wraps beside the label
    text: str
    style: Style = PLAIN
    label_style: Style = PLAIN


class Page(NamedTuple):
    title: str
    paragraphs: Sequence[Paragraph]
    is_about_agent: bool = False

    def lines(self, width: int) -> list[Line]:
        return [
            [
                Segment(" " + (" " * len(label) if index else label), label_style),
                Segment(line, style),
            ]
            for label, text, style, label_style in self.paragraphs
            for index, line in enumerate(wrap(text, width - 1 - len(label)))
        ]


def keys() -> Page:
    return Page("Keys", [Paragraph(f"{key:<10}", text, PLAIN, ACCENT) for key, text in _HELP])


def log() -> Page:
    """Waits for the tracker, so only the worker calls this."""
    paragraphs, day = [], ""
    for entry in reversed(client.ask(protocol.ListLog())["entries"]):
        happening = Happening(**known_members(Happening, entry))
        at = time.localtime(happening.at)
        if day != (day := time.strftime("%a %d %b", at)):
            paragraphs.append(Paragraph("", day, BOLD))
        waited = happening.waited
        wait = "still waits" if waited is None else f"waited {age_text(waited)}"
        text = one_line(" · ".join(filter(None, (happening.name, happening.place, wait))), 400)
        label = f"{time.strftime('%H:%M', at)} {happening.event:<9}"
        paragraphs.append(Paragraph(label, text, PLAIN if waited is None else DIM))
    return Page("Log", paragraphs or [Paragraph("", "Nothing has happened yet.", DIM)])


def message(row: Row) -> Page:
    """Unrendered, since Markdown would hide parts of a plan. Only the worker calls this."""
    plan = text = ""
    with suppress(UserError):
        shown = answering.look(row)
        plan = "\n".join(part.text for part in shown.parts if part.style is asks.Style.PLAN)
        text = plan or shown.said
    if not text:
        note = Paragraph("", "This is all that we have of it. Enter jumps to the agent.", DIM)
        paragraphs = [Paragraph("", row.words), Paragraph("", ""), note]
        return Page(row.name, paragraphs, is_about_agent=True)
    paragraphs = [_paragraph(line.expandtabs(4)) for line in text.split("\n")]
    kind = "Plan" if plan else "Last message"
    return Page(f"{kind} · {row.name}", paragraphs, is_about_agent=True)


def _paragraph(line: str) -> Paragraph:
    mark = _LIST_MARK.match(line)
    assert mark
    return Paragraph(mark[0], line[mark.end() :], BOLD if _HEADING.match(line) else PLAIN)
