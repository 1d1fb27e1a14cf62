"""Gives a program its standard input through a pipe, however little the pipe holds at once."""

from __future__ import annotations

import os


class Feed:
    """The program reads `reader`. Call `write` again whenever `writer` has room."""

    def __init__(self, data: bytes) -> None:
        self.reader, self.writer = os.pipe()
        os.set_blocking(self.writer, False)
        self._rest: bytes | None = data

    def write(self) -> bool:
        """Returns whether more is left. Closes `writer` after the last byte."""
        if self._rest is not None:
            try:
                self._rest = self._rest[os.write(self.writer, self._rest) :]
            except BlockingIOError:
                return True
            if not self._rest:
                self._close_writer()
        return self._rest is not None

    def close(self) -> None:
        os.close(self.reader)
        self._close_writer()

    def _close_writer(self) -> None:
        if self._rest is not None:
            os.close(self.writer)
            self._rest = None
