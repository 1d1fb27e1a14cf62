"""For agents whose pane title says whether they work, ask or rest.

Titles are polled, so a title can be stale, early or missed. Without hooks the title decides all.
With hooks, the title only supplies what no hook says, and first gives the hooks time to speak.
Until the title has been BUSY, it may never change, and the screen stands in for it.
"""

from __future__ import annotations

from typing import ClassVar

from claude_status.agents import witness
from claude_status.agents.reader import UNNAMED, Events, Reader
from claude_status.core import events as ev
from claude_status.core.reasons import Reason
from claude_status.screen.rules import Match, Sign

BUSY, ASKS, RESTS, SILENT = "busy", "asks", "rests", ""  # what a title can say
SKEW = 0.5  # how far apart a hook and the title that goes with it usually reach us
_LAG = 2.0  # by now a dialog is in the title, or was answered before it got there


class TitleReader(Reader):
    dialogs_in_title: ClassVar[set[Reason]] = {Reason.PERMISSION, Reason.QUESTION, Reason.PLAN}

    title_says: str = SILENT
    title_at: float = 0.0  # when `title_says` last changed
    title_deferred: bool = False  # the hooks have time to speak before we follow the title
    answered_at: float = 0.0  # when the title last stopped being ASKS
    opened_at: float = 0.0  # of the last dialog that a hook described
    started_at: float = 0.0  # of the last turn or compaction that a hook began

    def read_title(self, title: str) -> str:
        return SILENT

    def ending(self) -> Events:
        """The title has come to rest, and no hook has ended the turn."""
        yield ev.Interrupted() if self.agent.has_hooks else ev.TurnEnded()

    def unnamed_dialog(self) -> tuple[Reason, str]:
        """The reason and detail of a dialog that only the title shows."""
        return Reason.DIALOG, ""

    def needs_title(self) -> bool:
        return super().needs_title() or self.facts.compacting or self.title_deferred

    def needs_screen(self) -> bool:
        return bool(self._dialogs_left_to_screen())

    def _dialogs_left_to_screen(self) -> list[ev.DialogOpened]:
        """The dialogs whose answers the title would have told of."""
        kinds = () if self.title_works else self.dialogs_in_title
        return [dialog for dialog in self.facts.dialogs if dialog.reason in kinds]

    def close_answered(self, match: Match | None) -> Events:
        """With no title, a dialog has been answered once the prompt box is back."""
        if match and match.rule.sign in (Sign.RUNNING, *witness.ENDINGS):
            for dialog in self._dialogs_left_to_screen():
                yield ev.DialogClosed(dialog.key, dialog.owner)

    def on_sign(self, match: Match | None) -> Events:
        yield from self.close_answered(match)
        yield from super().on_sign(match)

    def hears_interrupts(self) -> bool:
        return self.title_works

    def begin(self, event: ev.Event) -> Events:
        self.started_at = self.now
        yield event

    def open(self, dialog: ev.DialogOpened) -> Events:
        self.opened_at = self.now
        self.after(_LAG, "answered")
        yield ev.DialogClosed(UNNAMED)
        yield dialog

    def defer_title(self, seconds: float) -> None:
        self.title_deferred = True
        self.after(seconds, "title")

    def on_title(self, title: str) -> Events:
        return self.title_now_says(self.read_title(title))

    def title_now_says(self, says: str) -> Events:
        before = self.title_says
        # As pinentry leaves, it puts back the title that it found, such as that of its approval.
        if says == before or (says == ASKS and self.facts.terminal_prompt):
            return
        self.title_says, self.title_at, self.title_deferred = says, self.now, False
        self.title_works |= says == BUSY
        self.cancel("title")
        if says == SILENT:
            return
        if before == ASKS:
            self.answered_at = self.now
            if self.now >= self.opened_at + SKEW:  # else the title is about an earlier dialog
                yield ev.DialogClosed()
        if self.agent.has_hooks:
            self.defer_title(SKEW)
        else:
            yield from self.follow_title()

    def follow_title(self) -> Events:
        facts, has_hooks = self.facts, self.agent.has_hooks
        if self.title_says == ASKS and not facts.dialogs and not facts.exited:
            yield ev.DialogOpened(UNNAMED, *self.unnamed_dialog())
        elif self.title_says == BUSY and not has_hooks and not facts.working:
            yield ev.TurnStarted()
        elif self.title_says == RESTS and self.title_works and self.title_at > self.started_at:
            if not has_hooks and self.answered_at == self.title_at and facts.working:
                yield ev.Interrupted()  # straight from a dialog: it was refused
            elif facts.working or facts.compacting:
                yield from self.ending()

    def on_timer(self, name: str) -> Events:
        if name == "title":
            self.title_deferred = False
            yield from self.follow_title()
        elif name == "answered" and self.title_works and self.title_says in (BUSY, RESTS):
            for dialog in self.facts.dialogs:
                if dialog.reason in self.dialogs_in_title:
                    yield ev.DialogClosed(dialog.key, dialog.owner)
        else:
            yield from super().on_timer(name)
