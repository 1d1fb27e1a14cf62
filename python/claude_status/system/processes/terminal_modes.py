"""What a pseudo-terminal tells of the program that uses it. No input is taken, and no mode set."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from typing import NamedTuple

_IS_LINUX = sys.platform.startswith("linux")
_LINUX_PTS_MAJOR = 136


class Modes(NamedTuple):
    takes_lines: bool  # False while a program such as an editor takes each key
    echoes: bool
    has_reader: bool | None  # a process is blocked in a read of it. Only Linux tells

    @property
    def is_for_password(self) -> bool:
        return self.takes_lines and not self.echoes


def path_of(device: int) -> str:
    """The path that the device would have as a pseudo-terminal."""
    if _IS_LINUX:
        return f"/dev/pts/{(os.major(device) - _LINUX_PTS_MAJOR) * 256 + os.minor(device)}"
    return f"/dev/ttys{os.minor(device):03}"


def read(path: str, device: int) -> Modes | None:
    """None unless the path leads to that device, and we may open it."""
    import termios  # most commands have no use for it

    with suppress(OSError, termios.error):
        info = os.stat(path)
        is_pseudo = not _IS_LINUX or os.major(device) >= _LINUX_PTS_MAJOR  # opening resets a modem
        if stat.S_ISCHR(info.st_mode) and info.st_rdev == device and is_pseudo:
            descriptor = os.open(path, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                flags = termios.tcgetattr(descriptor)[3]
                has_reader = _has_reader(descriptor) if _IS_LINUX else None
                return Modes(bool(flags & termios.ICANON), bool(flags & termios.ECHO), has_reader)
            finally:
                os.close(descriptor)
    return None


def _has_reader(descriptor: int) -> bool:
    """Linux lets one reader in at a time, so even a read of no bytes would have to wait."""
    try:
        os.read(descriptor, 0)
    except BlockingIOError:
        return True
    return False
