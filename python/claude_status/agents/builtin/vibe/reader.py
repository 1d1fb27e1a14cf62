"""Mistral Vibe: its title, two hooks, and its screen at the end of a turn.

The title carries the state. `post_agent` tells a finished turn from the others, and without it
the screen does: no other signal tells an interrupt from a failure.
"""

from __future__ import annotations

from claude_status.agents import call_asks
from claude_status.agents.payloads import brief, describe_tool, text
from claude_status.agents.reader import Events, Json
from claude_status.agents.titles import ASKS, BUSY, RESTS, SILENT, SKEW, TitleReader
from claude_status.core import events as ev
from claude_status.core.asks import Receipt
from claude_status.core.reasons import Reason
from claude_status.screen.rules import Match, Sign

_PLAIN_TITLE = "Vibe"
_ENDINGS = (Sign.AT_REST, Sign.INTERRUPTED, Sign.FAILED)


class VibeReader(TitleReader):
    last_call: str = ""  # what the last tool call wants
    last_call_asks: bool = False  # the last call is a question
    ended_at: float = 0.0
    title_has_name: bool = False  # the conversation's own
    ending_is_open: bool = False  # a turn has ended, and only the screen can say how
    screen_ending: str = ""  # the value of the sign that the screen shows, if it is one of _ENDINGS
    screen_detail: str = ""
    screen_was_silent: bool = False  # when the screen last had to say how a turn ended

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        return {"ending_is_open": "unread" in saved["timers"]}

    def hears_prompts(self) -> bool:
        return False

    def needs_title(self) -> bool:
        return True

    def needs_screen(self) -> bool:
        return not self.facts.working  # a turn can fail between two looks at the title

    def awaits_screen(self) -> bool:
        return self.ending_is_open

    def signal_warnings(self) -> list[str]:
        return ["its screen did not say how a turn ended"] if self.screen_was_silent else []

    def read_hook(self, event: str, payload: Json) -> Events:
        self.session_id = self.spec.session_of(payload) or self.session_id
        if event == "pre_tool":
            tool = text(payload, "tool_name")
            self.last_call_asks = tool.endswith("ask_user_question")
            words = tool.rpartition(".")[2].replace("_", " ")  # from file_system.write_file
            self.last_call = brief(describe_tool(words, payload.get("tool_input")))
            if not (self.title_works and self.facts.working):
                yield ev.Working()
            owner = text(payload, "session_id")
            call_asks.note_call(self, owner, words, payload.get("tool_input"))
        elif event == "post_agent" and not payload.get("parent_session_id"):
            self.receipts.append((Receipt.TURN, ""))  # the title may never show this turn
            self.ending_is_open = False
            self.ended_at, self.last_call = self.now, ""
            self.defer_title(SKEW * 2)  # a queued prompt keeps the title busy
            yield ev.TurnEnded()

    def read_title(self, title: str) -> str:
        if title.startswith((">> ", "? ")):
            return BUSY if title[0] == ">" else ASKS
        return RESTS if title else SILENT

    def unnamed_dialog(self) -> tuple[Reason, str]:
        if not self.last_call:
            return super().unnamed_dialog()
        return Reason.QUESTION if self.last_call_asks else Reason.PERMISSION, self.last_call

    def on_title(self, title: str) -> Events:
        if title == _PLAIN_TITLE and self.title_has_name:  # the only sign of /clear
            self.session_id = ""
            yield ev.Reset()
        name = title.removeprefix(">> ").removeprefix("? ")
        # Until the title has been busy, it may be the shell's.
        self.title_has_name = self.title_works and name not in ("", _PLAIN_TITLE)
        if self.title_works and name:
            self.title = name if self.title_has_name else ""
        yield from super().on_title(title)
        if self.title_says != RESTS:
            self.ending_is_open = False
        if self.now > self.ended_at + SKEW:  # else the title may be from before `post_agent`
            yield from self.follow_title()

    def follow_title(self) -> Events:
        if self.title_says == BUSY:
            if not self.facts.working:
                self.screen_ending = ""  # what the screen showed was about the last turn
            yield ev.Working()
        else:
            yield from super().follow_title()

    def ending(self) -> Events:
        if not self.screen_ending:
            if not self.ending_is_open:
                self.after(1.6, "unread")
            self.ending_is_open = True
            return
        self.ending_is_open = self.screen_was_silent = False
        if self.screen_ending == Sign.FAILED.value:
            yield ev.TurnFailed(self.screen_detail)
        else:
            yield ev.TurnEnded() if self.screen_ending == Sign.AT_REST.value else ev.Interrupted()

    def on_sign(self, match: Match | None) -> Events:
        yield from super().on_sign(match)
        yield from self._note_ending(match)

    def on_sole_sign(self, match: Match | None) -> Events:
        yield from super().on_sole_sign(match)
        yield from self._note_ending(match)

    def _note_ending(self, match: Match | None) -> Events:
        self.screen_ending = self.screen_detail = ""
        if match and match.rule.sign in _ENDINGS:
            self.screen_ending, self.screen_detail = match.rule.sign.value, brief(match.detail)
            failed_unseen = match.rule.sign is Sign.FAILED and not self.facts.working
            if self.ending_is_open or failed_unseen:
                yield from self.ending()

    def on_timer(self, name: str) -> Events:
        if name == "unread" and self.ending_is_open:
            self.ending_is_open, self.screen_was_silent = False, True
            yield ev.Interrupted()
        else:
            yield from super().on_timer(name)
