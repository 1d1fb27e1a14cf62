"""The tree of all processes, for a caller that asks again and again.

An update lists the pids, and reads only the processes that are new. What a process has open is
read again only once the process has run.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from claude_status.system.processes.table import OpenFiles, Process, ProcessTable


class Program(NamedTuple):
    """A process as it is now."""

    process: Process
    name: str
    has_operand: bool  # an argument that is no flag, such as a shell's script
    flags: frozenset[str]
    files: OpenFiles | None


class Member:
    """One process, from the update that first found it."""

    def __init__(self, census: Census, process: Process) -> None:
        self.pid, self.parent = process.pid, process.parent
        self._census, self._first = census, process
        self._program: Program | None = None
        self.stamp: object = None  # the table's `run_stamp`, when `program` was read
        self._read_at = -1.0
        self.changed_at = census.updated_at  # when a descendant last began or ended

    @cached_property
    def started_at(self) -> float:
        """By the census's clock."""
        return self._census.clock() - self._census.table.age(self._first)

    @cached_property
    def variables(self) -> frozenset[str]:
        """The values in its environment that could be ids. Keys and tokens are not kept."""
        found = self._census.table.environment(self.pid)
        return frozenset(value for name, value in found.items() if name.endswith("_ID"))

    @property
    def program(self) -> Program | None:
        """No older than the last update. None once the process has gone."""
        table = self._census.table
        if self._read_at != self._census.updated_at:
            self._read_at, stamp = self._census.updated_at, table.run_stamp(self.pid)
            if stamp is None or stamp != self.stamp:
                self.stamp, self._program = stamp, self._read(table)
        return self._program

    def _read(self, table: ProcessTable) -> Program | None:
        process = table.find(self.pid)
        if process is None or process.started != self._first.started:
            return None
        first, *others = table.argv(self.pid) or [""]
        name = os.path.basename(first).partition(" ")[0].lstrip("-")[:40]
        has_operand = any(not word.startswith("-") for word in others)
        flags = frozenset(word[:20].partition("=")[0] for word in others if word.startswith("-"))
        return Program(process, name, has_operand, flags, table.open_files(process))


class Census:
    def __init__(self, table: ProcessTable, clock: Callable[[], float]) -> None:
        self.table, self.clock = table, clock
        self.updated_at = float("-inf")
        self.members: dict[int, Member] = {}
        self._children: dict[int, dict[int, Member]] = {}

    def update(self) -> list[Member]:
        """Returns the members that are new."""
        pids, self.updated_at = self.table.pids(), self.clock()
        for pid in self.members.keys() - pids:
            parent = self.members.pop(pid).parent
            self._note_change_below(parent)
            self._children.get(parent, {}).pop(pid, None)
            self._children.pop(pid, None)
        found = map(self.table.find, sorted(pids - self.members.keys()))
        new = [Member(self, process) for process in found if process]
        for member in new:
            self.members[member.pid] = member
            self._children.setdefault(member.parent, {})[member.pid] = member
            self._note_change_below(member.parent)
        return new

    def _note_change_below(self, pid: int) -> None:
        while (member := self.members.get(pid)) and member.changed_at != self.updated_at:
            member.changed_at, pid = self.updated_at, member.parent

    def children(self, pid: int) -> list[Member]:
        return list(self._children.get(pid, {}).values())

    def family(self, member: Member) -> Iterator[Member]:
        """A member and its descendants, each before its children."""
        found = [member]
        for each in found:
            yield each
            found += (child for child in self.children(each.pid) if child is not member)
