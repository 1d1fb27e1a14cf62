"""Which key opens which page."""

from __future__ import annotations

from functools import partial
from typing import Protocol

from claude_status import protocol
from claude_status.core.board import Row
from claude_status.views.dashboard import pages
from claude_status.views.dashboard.answer_panel import AnswerPanel
from claude_status.views.dashboard.follow_ups import FollowUps, FollowUpsPage
from claude_status.views.dashboard.notice import Notice
from claude_status.views.dashboard.pager import Entry, Menu, Page, sentence
from claude_status.views.dashboard.reviewing import DiffPage, TurnsPage
from claude_status.views.dashboard.table import Table
from claude_status.views.dashboard.worker import Worker
from claude_status.views.words import ALERT, DIM, SUCCESS

WHILE_ANSWERING = ("ctrl+d", "ctrl+t", "ctrl+o", "ctrl+f")  # no text field uses these
KEYS = (*WHILE_ANSWERING, "ctrl+w")


class View(Protocol):
    table: Table
    worker: Worker
    notice: Notice
    panel: AnswerPanel
    follow_ups: FollowUps
    page: Page | None
    is_answering: bool


def page_for(key: str, row: Row, view: View) -> Page:
    if key == "ctrl+d":
        return DiffPage(row, view.worker)
    if key == "ctrl+t":
        return TurnsPage(row, view.worker)
    if key == "ctrl+o":
        return pages.message(row, view.worker)
    if key == "ctrl+f":
        return _follow_ups(row, view)
    return _park_after(row, view)


def _follow_ups(row: Row, view: View) -> Page:
    panel = view.panel

    def say(text: str, is_done: bool) -> None:
        view.notice.say(text, SUCCESS if is_done else ALERT)

    def edit(text: str) -> None:
        panel.prompt.text = "\n".join(filter(None, (panel.prompt.text, text)))
        if view.page is page:
            view.page, view.is_answering = None, True

    page = FollowUpsPage(row, view.follow_ups, view.worker, say, edit)
    return page


def _park_after(row: Row, view: View) -> Page:
    def park(other: str) -> bool:
        view.worker.ask(protocol.Park(id=row.id, after=other))
        return False

    table = view.table
    entries = [
        Entry(other.id, partial(pages.agent_line, other, table.place(other), table.looks))
        for other in table.rows
        if other.is_busy and other.id != row.id
    ]
    nobody = Entry("", sentence("No other agent is at work.", DIM))
    return Menu(f"Park until another has finished · {row.name}", entries or [nobody], park)
