"""Writes escape sequences to terminals, without waiting and without leaving one open."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial

from claude_status.system.loop import Loop
from claude_status.system.terminals import Terminal

# CAN drops a sequence; ST ends it where CAN is not known. Outside one, both do nothing.
END_SEQUENCE = b"\x18\x1b\\"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.2


class Writer:
    """A busy terminal takes only the start of a write, and then swallows whatever follows.

    We end that sequence as soon as there is room. We never send the rest of it: tmux may have
    written in between, and the rest would then be printed as text.
    """

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.cut_short: set[Terminal] = set()

    def write(self, terminal: Terminal, text: str) -> bool:
        """Whether the whole text went in one write. If not, the caller may send it again later."""
        descriptor = None if terminal in self.cut_short else terminal.open()
        if descriptor is None:
            return False
        data, written = text.encode("utf-8", "replace"), 0
        with suppress(OSError):
            written = os.write(descriptor, data)
        if 0 < written < len(data):
            self.cut_short.add(terminal)
            self._end_sequence(terminal, descriptor, _FIRST_PAUSE)
        else:
            os.close(descriptor)
        return written == len(data)

    def _end_sequence(self, terminal: Terminal, descriptor: int, pause: float) -> None:
        try:
            is_over = os.write(descriptor, END_SEQUENCE) == len(END_SEQUENCE)
        except BlockingIOError:
            is_over = False
        except OSError:  # the terminal has closed
            is_over = True
        if is_over:
            self.cut_short.discard(terminal)
            os.close(descriptor)
        else:
            longer = min(pause * 2, _LONGEST_PAUSE)
            self.loop.later(pause, partial(self._end_sequence, terminal, descriptor, longer))
