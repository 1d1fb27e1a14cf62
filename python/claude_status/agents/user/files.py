"""Reads the files in ~/.config/claude-status/agents. A bad file harms no other."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from claude_status.agents.spec import Spec
from claude_status.screen import time_limit

SUFFIX = ".ini"
MAX_FILES = 50
MAX_SIZE = 64 * 1024
_PARSE_LIMIT = 1.0  # seconds; some patterns are slow even to compile


def folder() -> str:
    return os.path.expanduser("~/.config/claude-status/agents")


def path_of(name: str) -> str:
    return f"{folder()}/{name}{SUFFIX}"


class UserFiles:
    def __init__(self, built_in: Mapping[str, Spec]) -> None:
        self._built_in = built_in
        self._stamps: dict[str, object] = {}  # these three are by the agent's name
        self.specs: dict[str, Spec] = {}  # a file that goes bad keeps its last good spec
        self.faults: dict[str, str] = {}
        self.all_specs = dict(built_in)

    def read(self) -> bool:
        """Takes in the files that have changed, and says if there were any."""
        stamps = {name: _stamp(path_of(name)) for name in _names()}
        if stamps == self._stamps:
            return False
        self.specs = {name: spec for name, spec in self.specs.items() if name in stamps}
        self.faults = {name: fault for name, fault in self.faults.items() if name in stamps}
        for index, name in enumerate(stamps):
            if index >= MAX_FILES:
                self.faults[name] = f"only the first {MAX_FILES} files are read"
            elif stamps[name] != self._stamps.get(name) or self._clashes_with_another(name):
                self._take(name)
        self._stamps = stamps
        self.all_specs = {**self._built_in, **self.specs}
        return True

    def paths(self) -> list[str]:
        """Those in which a change would matter."""
        return [folder(), *map(path_of, self._stamps)]

    def _clashes_with_another(self, name: str) -> bool:
        """Whether a change to another file can mend this one."""
        fault = self.faults.get(name, "")
        return "[agent] " in fault or fault.startswith("only the first")

    def _take(self, name: str) -> None:
        from claude_status.agents.user import ini  # most users never need it loaded

        others = [spec for other, spec in self.specs.items() if other != name]
        try:
            parse = partial(ini.parse, name, _text(path_of(name)), self._built_in, others)
            self.specs[name] = time_limit.within(_PARSE_LIMIT, parse)
            self.faults.pop(name, None)
        except ini.Fault as fault:
            self.faults[name] = str(fault)
        except time_limit.TooSlow:
            self.faults[name] = "its patterns take too long to compile"
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self.faults[name] = f"line {line}: it is not UTF-8"
        except OSError as error:
            self.faults[name] = error.strerror or str(error)


def _names() -> list[str]:
    """Editors keep their drafts under names that start with a dot."""
    with suppress(OSError):
        files = (file for file in os.listdir(folder()) if not file.startswith("."))
        return sorted(file.removesuffix(SUFFIX) for file in files if file.endswith(SUFFIX))
    return []


def _stamp(path: str) -> object:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_ctime_ns
    return "unreadable"


def _text(path: str) -> str:
    if os.path.getsize(path) > MAX_SIZE:
        raise OSError(f"it is larger than {MAX_SIZE // 1024} KiB")
    if not os.path.isfile(path):  # a pipe would block us
        raise OSError("it is not a plain file")
    with open(path, encoding="utf-8-sig") as stream:
        return stream.read()
