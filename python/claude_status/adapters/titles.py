"""For agents whose pane title says whether they work, ask or rest.

Titles are polled, so one can be stale, early or missed. Without hooks the title decides all.
With them it only supplies what no hook says, and first gives the hooks time to say it better.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import Adapter, Events
from claude_status.core import events as ev

BUSY, ASKS, RESTS = "busy", "asks", "rests"
SPINNER = "[\u2801-\u28ff]"  # Braille
SKEW = 0.5  # how far apart a hook and the title that goes with it are usually seen
LAG = 2.0  # by now a dialog is in the title, or was answered before it got there
_UNNAMED = "unnamed"


@dataclass
class Titled(Adapter):
    reads_title: ClassVar[bool] = True
    titled_dialogs: ClassVar[tuple[str, ...]] = ("permission", "question", "plan")

    look: str = ""  # BUSY, ASKS or RESTS; empty while the title says nothing
    look_at: float = 0.0
    lively: bool = False  # it has been BUSY, so RESTS is more than a title that never changes
    answered_at: float = 0.0  # when it last stopped being ASKS
    opened_at: float = 0.0  # of the last dialog that a hook described
    started_at: float = 0.0  # of the last turn or compaction that a hook began

    def read_title(self, title: str) -> str:
        raise NotImplementedError

    def ending(self) -> Events:
        """The title has come to rest, and no hook has ended the turn."""
        yield ev.Interrupted() if self.hooked else ev.TurnEnded()

    def unnamed_dialog(self) -> tuple[str, str]:
        """The reason and detail of a dialog that only the title shows."""
        return "dialog", ""

    def needs_title(self) -> bool:
        unsettled = self.facts.compacting or "title" in self.timers
        return super().needs_title() or unsettled

    def hears_interrupts(self) -> bool:
        return self.lively

    def begin(self, event: ev.Event) -> Events:
        self.started_at = self.now
        yield event

    def open(self, dialog: ev.DialogOpened) -> Events:
        self.opened_at = self.now
        self.after(LAG, "answered")
        yield ev.DialogClosed(_UNNAMED)
        yield dialog

    def on_title(self, title: str) -> Events:
        return self.change_look(self.read_title(title))

    def change_look(self, look: str) -> Events:
        before = self.look
        if look == before:
            return
        self.look, self.look_at = look, self.now
        self.lively |= look == BUSY
        self.cancel("title")
        if look and before == ASKS:
            self.answered_at = self.now
            yield from self._answered()
        if look and self.hooked:
            self.after(SKEW, "title")
        elif look:
            yield from self.follow_title()

    def _answered(self) -> Events:
        if self.now < self.opened_at + SKEW:
            return  # the title is about the dialog before this one
        yield ev.DialogClosed()

    def follow_title(self) -> Events:
        facts = self.facts
        if self.look == ASKS and not facts.dialogs and not facts.exited:
            yield ev.DialogOpened(_UNNAMED, *self.unnamed_dialog())
        elif self.look == BUSY and not self.hooked and not facts.working:
            yield ev.TurnStarted()
        elif self.look == RESTS and self.lively and self.look_at > self.started_at:
            if not self.hooked and self.answered_at == self.look_at and facts.working:
                yield ev.Interrupted()  # straight from a dialog: it was refused
            elif facts.working or facts.compacting:
                yield from self.ending()

    def on_timer(self, name: str) -> Events:
        if name == "title":
            yield from self.follow_title()
        elif name == "answered" and self.lively and self.look in (BUSY, RESTS):
            for dialog in self.facts.dialogs:
                if dialog.reason in self.titled_dialogs:
                    yield ev.DialogClosed(dialog.key, dialog.owner)
