"""Text that is typed in the dashboard, and is kept until all of it has been sent."""

from __future__ import annotations

import re

from claude_status.answering.shown import MAX_TEXT
from claude_status.core.errors import UserError
from claude_status.core.text import visible
from claude_status.views import words
from claude_status.views.words import DIM, PLAIN, Line

_CHARACTERS = {"ctrl+j": "\n", "tab": "\t"}
EDITING_KEYS = (*_CHARACTERS, "backspace", "ctrl+w", "ctrl+u")


class TextField:
    def __init__(self) -> None:
        self.text = ""

    def edit(self, key: str, text: str) -> None:
        """Applies one of EDITING_KEYS, or else adds the text."""
        if key == "backspace":
            self.text = self.text[:-1]
        elif key == "ctrl+w":
            kept = self.text.rstrip()
            self.text = kept.removesuffix(kept.rsplit(None, 1)[-1]) if kept else ""
        elif key == "ctrl+u":
            self.text = ""
        else:
            # A terminal pastes each line break as a carriage return.
            longer = self.text + re.sub(r"\r\n?", "\n", _CHARACTERS.get(key, text))
            if len(longer.encode(errors="replace")) > MAX_TEXT:
                raise UserError(f"the text would be longer than {MAX_TEXT // 1024} KiB")
            self.text = longer

    def draw(self, label: str, width: int, room: int) -> list[Line]:
        """The end of the text, in at most `room` lines."""
        end = self.text[-width * room :]
        lines = words.block(f"{visible(end)}▏", width, PLAIN, " > ")
        if len(lines) <= room:
            return lines if self.text else [lines[0] + words.paragraph(label, width - 4, DIM)[0]]
        size = words.count(self.text.count("\n") + 1, "line")
        summary = words.paragraph(f"… {size}, {len(self.text)} characters", width, DIM)[:1]
        return (summary + lines[len(lines) + 1 - room :]) if room > 1 else lines[-1:]
