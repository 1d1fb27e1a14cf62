"""A dialog's choices and questions in the dashboard. Only the last key makes an action."""

from __future__ import annotations

from typing import NamedTuple

from rich.segment import Segment

from claude_status.answering.shown import Action, Answer, Shown, Verb
from claude_status.core.asks import Question
from claude_status.views import words
from claude_status.views.dashboard.text_field import TextField
from claude_status.views.words import ACCENT, BOLD, DIM, PLAIN, Line

_DIGITS = tuple("123456789")  # later entries have no number, or `12` would pick the first


class _Entry(NamedTuple):
    label: str
    description: str = ""
    field: TextField | None = None  # if the entry takes text
    choice: int | None = None  # in `Shown.choices`; None for an answer to a question


class _Step:
    """One question of a form, or else a dialog's plain choices."""

    def __init__(self, question: Question | None, choices: list[_Entry]) -> None:
        self.question, self.own_answer = question, TextField()
        self.picked: set[int] = set()
        self.takes_several = bool(question and question.takes_several)
        answers = [_Entry(*option) for option in question.options] if question else []
        if question and question.takes_text:
            answers.append(_Entry("Your own answer", field=self.own_answer))
        self.entries = answers + choices
        self.digits = _DIGITS[: len(answers or choices)]

    @property
    def answer(self) -> Answer:
        text = self.own_answer.text if self.own_answer.text.strip() else ""
        return Answer(tuple(sorted(self.picked)), text)


class Chooser:
    def __init__(self, shown: Shown) -> None:
        choices = []
        for index, choice in enumerate(shown.choices):
            label, _, description = choice.label.partition("\n")
            field = TextField() if choice.takes_text else None
            choices.append(_Entry(label, description, field, index))
        self._steps = [_Step(each, choices) for each in shown.questions] or [_Step(None, choices)]
        self.position = 0  # among the questions
        self.pointer: int | None = None  # only the user's arrows set the pointer
        self._open: _Entry | None = None  # the entry whose field takes the keys

    @property
    def _step(self) -> _Step:
        return self._steps[self.position]

    @property
    def field(self) -> TextField | None:
        return self._open.field if self._open else None

    @property
    def field_label(self) -> str:
        return self._open.label if self._open else ""

    def close_field(self) -> None:
        self._open = self.pointer = None

    def ignores_enter(self) -> bool:
        """So that `2` and then Enter, typed out of habit, are one answer."""
        if self.field:
            return not self.field.text.strip()
        return self.pointer is None and not any(self._step.answer)

    def takes(self, key: str) -> bool:
        if self.field:
            return key == "enter"
        return key in (*self._step.digits, "up", "down", "left", "enter", "space")

    def press(self, key: str) -> Action | None:
        step, pointer = self._step, self.pointer
        if self._open:
            return self._submit(self._open)
        if key in step.digits:
            self.pointer = None
            return self._pick(step.digits.index(key))
        if key in ("up", "down"):
            moved = 0 if pointer is None else pointer + (1 if key == "down" else -1)
            self.pointer = max(0, min(moved, len(step.entries) - 1))
        elif key == "left":
            self.position, self.pointer = max(0, self.position - 1), None
        elif key == "space":
            if step.takes_several and pointer is not None and step.entries[pointer].choice is None:
                return self._pick(pointer)
        elif pointer is None or (step.picked and self._is_tick_box(step.entries[pointer])):
            return self._go_on()
        else:
            return self._pick(pointer)
        return None

    def _is_tick_box(self, entry: _Entry) -> bool:
        return self._step.takes_several and entry.choice is None and not entry.field

    def _pick(self, index: int) -> Action | None:
        step = self._step
        entry = step.entries[index]
        if entry.field:
            self._open = entry
        elif entry.choice is not None:
            return Action(Verb.CHOOSE, entry.choice)
        elif step.takes_several:
            step.picked ^= {index}
        else:
            step.picked, step.own_answer.text = {index}, ""
            return self._go_on()
        return None

    def _submit(self, entry: _Entry) -> Action | None:
        assert entry.field
        if entry.choice is not None:
            return Action(Verb.CHOOSE, entry.choice, entry.field.text)
        if not self._step.takes_several:
            self._step.picked = set()
        return self._go_on()

    def _go_on(self) -> Action | None:
        if not self._step.takes_several and self._step.picked:
            self._step.own_answer.text = ""
        if self._step is self._steps[-1]:
            return Action(Verb.FILL, answers=tuple(step.answer for step in self._steps))
        self.position += 1
        self.close_field()
        return None

    def hints(self) -> dict[str, str]:
        step = self._step
        is_last = step is self._steps[-1]
        if self._open:
            sends = is_last or self._open.choice is not None
            return {"Enter": "send" if sends else "next", "^J": "new line"}
        digits = f"1-{len(step.digits)}" if len(step.digits) > 1 else "1"
        back = {"←": "previous"} if self.position else {}
        if step.takes_several:
            onward = "send" if is_last else "next"
            return {digits: "tick", "Enter": onward, **back, "↑↓ Space": "tick"}
        return {digits: "pick", **back, "↑↓ Enter": "pick"}

    def draw(self, width: int, is_active: bool) -> tuple[list[Line], int]:
        """Returns the lines, and the index of the pointed entry's last line."""
        step, pointed_line = self._step, 0
        lines: list[Line] = []
        if question := step.question:
            count = f"{self.position + 1}/{len(self._steps)}" if len(self._steps) > 1 else ""
            heading = " ".join(filter(None, (count, question.header)))
            lines += words.block(": ".join(filter(None, (heading, question.text))), width, BOLD)
        for index, entry in enumerate(step.entries):
            is_pointed_at = is_active and (index == self.pointer or entry is self._open)
            number = f"{step.digits[index]}." if index < len(step.digits) else " ·"
            lead = f"{'❯' if is_pointed_at else ' '} {number} {self._mark(index)}"
            label = entry.label + "…" * bool(entry.field and entry.label[-1:] not in ".…")
            first, *rest = words.block(label or " ", width, BOLD if is_pointed_at else PLAIN, lead)
            lines += [[Segment(lead, ACCENT if is_active else DIM), *first[1:]], *rest]
            lines += words.block(entry.description, width, DIM, " " * len(lead))
            pointed_line = len(lines) - 1 if is_pointed_at else pointed_line
        return lines, pointed_line

    def _mark(self, index: int) -> str:
        step = self._step
        entry = step.entries[index]
        if entry.choice is not None:
            return ""
        is_picked = bool(step.answer.text) if entry.field else index in step.picked
        return ("[x] " if is_picked else "[ ] ") if step.takes_several else "✓ " * is_picked
