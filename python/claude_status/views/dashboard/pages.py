"""The dashboard's plain pages: its keys, the log, and a whole plan or message."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import partial

from rich.segment import Segment
from rich.style import Style

from claude_status import answering, client, protocol
from claude_status.core import asks
from claude_status.core.board import Row, age_text
from claude_status.core.errors import UserError
from claude_status.core.history import Happening
from claude_status.core.text import one_line
from claude_status.system.stored import known_members
from claude_status.views import words
from claude_status.views.dashboard import prose
from claude_status.views.dashboard.pager import Block, Page, blank, sentence
from claude_status.views.dashboard.worker import Worker
from claude_status.views.looks import Looks
from claude_status.views.words import ACCENT, BOLD, DIM, PLAIN, Line

_HELP = (
    ("↑ ↓ j k", "select; also g, G, Home, End, PgUp, PgDn, the wheel and a click"),
    ("Enter", "jump to the agent; also a click on the selected row"),
    ("Tab", "go to the last agent"),
    ("→", "answer, and then go on to the next agent that is blocked"),
    ("", "there, a digit picks a choice, Enter sends a prompt, and PgUp and PgDn scroll"),
    ("", "Ctrl-] interrupts or sends an Esc, and Esc comes back"),
    ("", "for an agent that works, Enter queues the prompt until its turn has ended"),
    ("Ctrl-D", "its diff: n and p go by file, f lists them, a shows the whole conversation's"),
    ("Ctrl-T", "its last turns: scroll up for earlier ones, or go by turn with p and n"),
    ("Ctrl-F", "its queued prompts: x withdraws one, e takes it back to edit"),
    ("Ctrl-O", "read its whole plan or last message"),
    ("Ctrl-X", "dismiss"),
    ("Ctrl-N", "rename"),
    ("Ctrl-S", "mute its alerts, or unmute them"),
    ("Ctrl-P", "park: out of the queue until it changes"),
    ("Ctrl-W", "park until another agent has finished"),
    ("Ctrl-R", "mark unread, or bring a parked agent back"),
    ("Ctrl-L", "the log: what finished, asked, failed or died"),
    ("any text", "filter; begin with / if it starts with j, k, g or q"),
    ("Esc q", "clear the filter, or close"),
)


def keys() -> Page:
    return Page(
        "Keys", [partial(_labelled, f"{key:<10}", ACCENT, text, PLAIN) for key, text in _HELP]
    )


def log(worker: Worker) -> Page:
    page = Page("Log")
    worker.load(_log, page.show, page.fail)
    return page


def message(row: Row, worker: Worker) -> Page:
    page = Page(row.name, row=row)

    def take(found: tuple[str, list[Block]]) -> None:
        page.title = " · ".join(filter(None, (found[0], row.name)))
        page.show(found[1])

    worker.load(partial(plan_or_message, row), take, page.fail)
    return page


def plan_or_message(row: Row) -> tuple[str, list[Block]]:
    """What it is, and its text. This blocks."""
    plan = said = ""
    with suppress(UserError):
        shown = answering.look(row)
        plan = "\n".join(part.text for part in shown.parts if part.style is asks.Style.PLAN)
        said = shown.said
    if plan or said:
        return "Plan" if plan else "Last message", prose.rendered(plan or said)
    note = sentence("This is all that we have of it. Enter jumps to the agent.", DIM)
    return "", [sentence(row.words), blank, note]


def agent_line(row: Row, place: str, looks: Looks, width: int) -> list[Line]:
    text = words.fit(f"{row.name} · {place} · {row.words}", width - looks.glyph_width - 2)
    return [[Segment(f" {looks.glyph(row)} ", looks.style(row)), Segment(text, PLAIN)]]


def _log() -> list[Block]:
    blocks, day = [], ""
    for entry in reversed(client.ask(protocol.ListLog())["entries"]):
        happening = Happening(**known_members(Happening, entry))
        at = time.localtime(happening.at)
        if day != (day := time.strftime("%a %d %b", at)):
            blocks.append(sentence(day, BOLD))
        waited = happening.waited
        wait = "still waits" if waited is None else f"waited {age_text(waited)}"
        text = one_line(" · ".join(filter(None, (happening.name, happening.place, wait))), 400)
        label = f"{time.strftime('%H:%M', at)} {happening.event:<9}"
        blocks.append(partial(_labelled, label, PLAIN, text, PLAIN if waited is None else DIM))
    return blocks or [sentence("Nothing has happened yet.", DIM)]


def _labelled(label: str, label_style: Style, text: str, style: Style, width: int) -> list[Line]:
    lines = words.block(text, width, style, f" {label}")
    lines[0][0] = Segment(f" {label}", label_style)
    return lines
