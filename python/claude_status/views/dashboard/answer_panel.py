"""The dashboard's lower part: draws what one agent shows, and turns keys into an action.

`answering.act` decides whether an action is safe. The panel adds the two rules that only a view can
keep: no key counts just after something new was drawn, and nothing is approved before all of the
request has been on show.
"""

from __future__ import annotations

import time

from rich.console import Console
from rich.segment import Segment

from claude_status.answering.shown import KEYS, Action, Outcome, Result, Shown, Verb
from claude_status.core.errors import UserError
from claude_status.screen.model import Kind
from claude_status.views import words
from claude_status.views.dashboard.choosing import Chooser
from claude_status.views.dashboard.preview import Preview
from claude_status.views.dashboard.text_field import EDITING_KEYS, TextField
from claude_status.views.words import DIM, WARNING, Line

READING_TIME = 0.5  # a key this soon after something new was meant for what came before
_STOP_KEYS = ("ctrl+right_square_bracket", "ctrl+c")
_PRESSED = {key.lower(): key for key in KEYS}  # by Textual's names
_MOVES = ("Up", "Down", "Left", "Right", "Space")
_NOTHING = Shown("", Kind.UNKNOWN)
_DESCRIPTIONS = {
    Verb.FILL: "your answers",
    Verb.PROMPT: "your prompt",
    Verb.INTERRUPT: "an interrupt",
    Verb.ESCAPE: "Esc",
    Verb.CLEAR_BOX: "clear its box",
    Verb.SEND_BOX: "the text in its box",
    Verb.LEAVE_COPY_MODE: "leave copy mode",
}


class AnswerPanel:
    def __init__(self, console: Console, *, is_automatic: bool = False) -> None:
        self._console = console
        self._is_automatic = (
            is_automatic  # the dashboard came to this agent without a key from the user
        )
        self.shown, self.failure = _NOTHING, ""  # the failure says why there is nothing to show
        self.preview, self._chooser = Preview(console, _NOTHING), Chooser(_NOTHING)
        self._chooser_key: object = None  # the dialog that the chooser's text and ticks are for
        self.prompt = TextField()
        self.sending: Action | None = None
        self._moved_at = self._paused_at = -READING_TIME
        self._pause_reason, self._pause_stops_typing = "", False
        self._follows_pointer = False

    # What the agent shows

    def take(self, shown: Shown) -> bool:
        """Returns whether there is something new to draw."""
        before = self.shown
        if self.sending or (shown == before and not self.failure):
            return False
        if self.failure or (before is not _NOTHING and shown.fingerprint != before.fingerprint):
            is_own_move = time.monotonic() < self._moved_at + READING_TIME
            if is_own_move and _outline(shown) == _outline(before):
                self._moved_at = -READING_TIME
            else:
                self._pause("it shows something new; read it first", self._is_in_dialog_field)
                self.preview = Preview(self._console, shown)
        elif _request(shown) != _request(before):
            self.preview = Preview(self._console, shown)
        if self._is_automatic:
            self._is_automatic = False
            self._pause("this is the next agent; read it first", stops_typing=True)
        key = shown.fingerprint, _request(shown)
        if key != self._chooser_key and shown.kind is not Kind.UNKNOWN:  # maybe half drawn
            self._chooser, self._chooser_key = Chooser(shown), key
        self.shown, self.failure = shown, ""
        self.preview.update(shown)
        return True

    def finish(self, outcome: Outcome) -> str:
        """Returns what was sent, in words."""
        action, self.sending = self.sending, None
        assert action
        if outcome.result is Result.UNKNOWN:
            self._pause("the answer before this key may have arrived; look first", False)
        elif outcome.result is Result.REFUSED:
            self._pause(outcome.reason, stops_typing=False)
        elif action.verb is Verb.PROMPT:
            self.prompt.text = ""
        elif action.key in _MOVES:
            self._moved_at = time.monotonic()
        elif action.verb in (Verb.CHOOSE, Verb.FILL):
            self._chooser = Chooser(self.shown)
        if action.verb is Verb.CHOOSE:
            return self.shown.choices[action.choice].label.partition("\n")[0]
        return action.key or _DESCRIPTIONS[action.verb]

    # Keys

    def close_field(self) -> bool:
        """Returns whether a choice's field was open."""
        was_open = self._is_in_dialog_field
        self._chooser.close_field()
        return was_open

    def ignores(self, key: str) -> bool:
        """An Enter with nothing to send is no mistake, and gets no notice."""
        if key != "enter" or self.failure:
            return False
        if self._has_menu:
            return self._chooser.ignores_enter()
        return not (self.prompt.text or {Verb.SEND_BOX, Verb.PRESS} & {*self.shown.verbs})

    def press(self, key: str, text: str) -> Action | None:
        """A paste has no key. A UserError says why the input was refused.

        After a refusal no key counts until the user pauses, so the rest of a burst is refused too.
        """
        if self.sending:
            self._pause("your last answer was still on its way", stops_typing=True)
            return None
        try:
            self.sending = self._action_for(key, text)
        except UserError as error:
            self._pause(str(error), stops_typing=True)
            raise
        return self.sending

    def _action_for(self, key: str, text: str) -> Action | None:
        if self.failure or self.shown is _NOTHING:
            raise UserError(self.failure or "the agent is not on show yet")
        field, verb = self._field, self._verb_for(key)
        is_typing = bool(field and not verb and (text or key in EDITING_KEYS))
        is_paused = time.monotonic() < self._paused_at + READING_TIME
        if is_paused and (self._pause_stops_typing or not is_typing):
            raise UserError(self._pause_reason)
        if verb:
            action = Action(verb, key=_PRESSED[key] if verb is Verb.PRESS else "")
        elif field and is_typing:
            field.edit(key, text)
            return None
        elif self._has_menu and self._chooser.takes(key):
            if not (chosen := self._choose(key)):
                return None
            action = chosen
        elif field and key == "enter":
            action = Action(Verb.PROMPT, text=field.text)
        elif field and key not in _STOP_KEYS:
            return None
        else:
            raise UserError(self._why_not("a paste" if not key else "that key"))
        return self._checked(action)

    def _verb_for(self, key: str) -> Verb | None:
        verbs: tuple[Verb, ...] = ()
        if key in _STOP_KEYS:
            verbs = (Verb.INTERRUPT, Verb.ESCAPE)
        elif key == "ctrl+y":
            verbs = (Verb.LEAVE_COPY_MODE,)
        elif key == "ctrl+u" and not self._is_in_dialog_field:
            verbs = (Verb.CLEAR_BOX,)
        elif key in _PRESSED and not self._has_menu and not (self._field and self.prompt.text):
            verbs = (Verb.PRESS, Verb.SEND_BOX) if key == "enter" else (Verb.PRESS,)
        return next((verb for verb in verbs if verb in self.shown.verbs), None)

    def _choose(self, key: str) -> Action | None:
        position = self._chooser.position
        action = self._chooser.press(key)
        self._follows_pointer = key in ("up", "down")
        if position != self._chooser.position:
            self.preview.start_new_menu()
        return action

    def _checked(self, action: Action) -> Action:
        if action.verb not in self.shown.verbs and not (action.text and self._queues):
            raise UserError(self._why_not("a prompt" if action.verb is Verb.PROMPT else "that"))
        approves = action.verb in (Verb.FILL, Verb.PRESS) or (
            action.verb is Verb.CHOOSE and self.shown.choices[action.choice].approves
        )
        if approves and self.preview.unread:
            raise UserError("part of its dialog has not been on show; read on with PgDn")
        return action

    def _why_not(self, what: str) -> str:
        return self.shown.note or f"it does not take {what} now"

    def _pause(self, reason: str, stops_typing: bool) -> None:
        is_running = time.monotonic() < self._paused_at + READING_TIME
        self._pause_stops_typing = stops_typing or (is_running and self._pause_stops_typing)
        self._paused_at, self._pause_reason = time.monotonic(), reason

    @property
    def is_queueing(self) -> bool:
        return bool(self.sending and self.sending.verb is Verb.PROMPT and self._queues)

    @property
    def _has_menu(self) -> bool:
        return bool(self.shown.choices or self.shown.questions)

    @property
    def _queues(self) -> bool:
        """Whether a prompt waits for the turn's end. At a dialog, the keys are for the dialog."""
        return self.shown.kind is Kind.WORKING and self.shown.can_queue

    @property
    def _is_in_dialog_field(self) -> bool:
        return self._has_menu and bool(self._chooser.field)

    @property
    def _field(self) -> TextField | None:
        if self.shown.kind in (Kind.DIALOG, Kind.MENU):
            return self._chooser.field
        takes_prompt = self.shown.kind is Kind.PROMPT or Verb.PROMPT in self.shown.verbs
        return self.prompt if takes_prompt or self._queues or self.prompt.text else None

    # Drawing

    def hints(self) -> dict[str, str]:
        """The keys that do something now. The most useful come first."""
        if self.failure:
            return {"Esc": "back to the list"}
        hints = {"^Y": "leave copy mode"} if self._verb_for("ctrl+y") else {}
        if self._has_menu:
            hints |= self._chooser.hints()
        elif self._verb_for("enter") is Verb.PRESS:
            hints |= {"↑↓←→ Tab Space Enter": "press"}
        elif self._verb_for("enter"):
            hints |= {"Enter": "send its box"}
        elif Verb.PROMPT in self.shown.verbs or self._queues:
            hints |= {"Enter": "queue" if self._queues else "send"}
        if self._verb_for("ctrl+u"):
            hints |= {"^U": "clear its box"}
        if stop := self._verb_for("ctrl+c"):
            hints |= {"^]": "interrupt" if stop is Verb.INTERRUPT else "send Esc"}
        if hints.get("Enter") in ("queue", "send"):
            hints |= {"^J": "new line"}
        is_brief = self._is_in_dialog_field or self._queues  # so that the interrupt fits
        return hints | {"Esc": "back" if is_brief else "back to the list"}

    def height(self, width: int) -> int:
        """The lines that the whole request needs; 0 if there is no request."""
        if self.failure or not self.preview.is_request:
            return 0
        around = self._menu(width, False)[0] + self._note(width)
        return self.preview.height(width) + len(around)

    def draw(self, width: int, room: int, is_active: bool) -> list[Line]:
        if self.failure:
            return [[], *words.paragraph(f"No preview: {self.failure}.", width, DIM)]
        foot = self._note(width)
        if is_active and (field := self._field):
            label = "Prompt for when its turn has ended" if self._queues else "Next prompt"
            label = self._chooser.field_label or label
            foot += field.draw(label, width, max(1, min(8, room // 3)))
        menu, pointed_line = self._menu(width, is_active)
        if self._follows_pointer:
            self._follows_pointer = False
            self.preview.reveal(pointed_line)
        return self.preview.draw(width, max(0, room - len(foot)), menu) + foot

    def _menu(self, width: int, is_active: bool) -> tuple[list[Line], int]:
        """A rule comes first, so that a plan's last numbered list cannot pass for choices."""
        if not self._has_menu:
            return [], 0
        lines, pointed_line = self._chooser.draw(width, is_active)
        rule = [[Segment("╌" * width, DIM)]] if self.shown.parts else []
        return rule + lines, len(rule) + pointed_line

    def _note(self, width: int) -> list[Line]:
        note = self.shown.note
        return words.paragraph(note[0].upper() + note[1:], width, WARNING) if note else []


def _request(shown: Shown) -> object:
    return shown.title, shown.parts, shown.choices, shown.questions


def _outline(shown: Shown) -> object:
    """Unchanged when an arrow moves the agent's own pointer, or a space ticks a box."""
    return shown.kind, shown.title, [part.text.count("\n") for part in shown.parts]
