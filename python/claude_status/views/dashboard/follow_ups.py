"""The prompts that are queued for the selected agent, and those that could not be delivered."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial

from rich.segment import Segment

from claude_status import answering
from claude_status.core.board import Row
from claude_status.core.follow_ups import FollowUp
from claude_status.core.text import one_line, visible
from claude_status.views import words
from claude_status.views.dashboard.pager import Entry, Menu, sentence
from claude_status.views.dashboard.worker import Worker
from claude_status.views.words import ALERT, BOLD, DIM, PLAIN, Line

_STALE = 2.0  # seconds; what a prompt waits for can change while its row does not
_IN_BRIEF = 3  # prompts that show below the list


class FollowUps:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.listed: Sequence[FollowUp] = ()
        self._id, self._counts, self._asked_at = "", (0, 0), 0.0
        self._is_loading = False
        self.why_none = ""  # if the row counts some, and none is listed

    def follow(self, row: Row | None) -> None:
        id = row.id if row else ""
        counts = (row.follow_ups or 0, len(row.undelivered or ())) if row else (0, 0)
        if id != self._id or not any(counts):
            self.listed, self._id, self._counts = (), id, (0, 0)
            self.why_none = "Loading…" * any(counts)
        is_due = counts != self._counts or time.monotonic() > self._asked_at + _STALE
        if row and any(counts) and is_due and not self._is_loading:
            self._counts, self._asked_at, self._is_loading = counts, time.monotonic(), True
            take, fail = partial(self._take, id), partial(self._fail, id)
            self._worker.load(partial(answering.follow_ups, row), take, fail)

    def _take(self, id: str, listed: Sequence[FollowUp]) -> None:
        self._is_loading = False
        if id == self._id:
            self.listed, self.why_none = listed, ""

    def _fail(self, id: str, why: str) -> None:
        self._is_loading = False
        if id == self._id:
            self.listed, self.why_none = (), f"Cannot list them: {why}."

    def draw(self, width: int) -> list[Line]:
        """The start of each, with the failed ones first."""
        lines: list[Line] = []
        for each in sorted(self.listed, key=lambda each: not each.has_failed)[:_IN_BRIEF]:
            style = ALERT if each.has_failed else DIM
            if each.note:
                lines += words.brief(each.words, width, style, 2)
            lead = "   " if each.note else f" {each.words}: "
            text = words.fit(each.text, width - len(lead))
            lines.append([Segment(lead, style), Segment(text, PLAIN)])
        more = len(self.listed) - _IN_BRIEF
        return lines + (words.paragraph(f"and {more} more", width, DIM) if more > 0 else [])


class FollowUpsPage(Menu):
    """`say` reports to the user. `edit` gets a text that was withdrawn in order to be changed."""

    def __init__(
        self,
        row: Row,
        follow_ups: FollowUps,
        worker: Worker,
        say: Callable[[str, bool], None],
        edit: Callable[[str], None],
    ) -> None:
        self._agent, self._follow_ups, self._worker = row, follow_ups, worker
        self._say, self._edit = say, edit
        self._listed, self._why_none = follow_ups.listed, follow_ups.why_none
        super().__init__(f"Queued prompts · {row.name}", self._entries_now(), lambda key: True)

    def _entries_now(self) -> list[Entry]:
        entries = [Entry(each.id, partial(_whole, each)) for each in self._listed]
        advice = "None. To queue one, press → on an agent that works, and type."
        return entries or [Entry("", sentence(self._why_none or advice, DIM))]

    def press(self, key: str) -> bool:
        if self.pointed and (key in ("x", "delete") or (key == "e" and self._agent.pane)):
            withdraw = partial(answering.withdraw, self._agent, self.pointed)
            self._worker.load(withdraw, partial(self._take_withdrawn, key == "e"), self._refuse)
            self.pointed = ""
        return super().press(key) and key != "ctrl+f"

    def _take_withdrawn(self, is_for_editing: bool, taken: Sequence[FollowUp]) -> None:
        if not taken:
            self._refuse("it no longer waits")
            return
        self._follow_ups.listed = [each for each in self._listed if each.id != taken[0].id]
        self._say(f"Withdrawn: {one_line(taken[0].text, 80)}", True)
        if is_for_editing:
            self._edit(taken[0].text)

    def _refuse(self, why: str) -> None:
        self._say(f"Not withdrawn: {why}", False)

    def hints(self) -> dict[str, str]:
        edit = {"e": "edit"} if self._agent.pane else {}
        keys = {"x": "withdraw", **edit} if self.pointed else {}
        return keys | ({"↑↓": "select"} if self._listed else {}) | {"Esc": "back"}

    def draw(self, width: int, height: int) -> list[Line]:
        before, now = self._listed, (self._follow_ups.listed, self._follow_ups.why_none)
        if (before, self._why_none) != now:
            self._listed, self._why_none = now
            self.offer(self._entries_now())
            if self._listed and not before:
                self.point_at(self._listed[0].id)
        return super().draw(width, height)


def _whole(follow_up: FollowUp, width: int) -> list[Line]:
    heading = words.paragraph(follow_up.words, width, ALERT if follow_up.has_failed else BOLD)
    return heading + words.block(visible(follow_up.text), width, lead="   ")
