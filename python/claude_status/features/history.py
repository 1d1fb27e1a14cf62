"""Keeps what `log` lists, and says in one line what happened while the user was away."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress

from claude_status.core.board import Row, earlier_wait
from claude_status.core.events import Unread
from claude_status.core.history import Happening, digest, event_of
from claude_status.core.transitions import Transition
from claude_status.features.presence import Presence
from claude_status.features.status_line import show_until_read
from claude_status.system import paths, stored
from claude_status.system.files import write_private
from claude_status.system.log import log
from claude_status.system.loop import Paced
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Client
from claude_status.tracker.interface import AgentView, Feature, Tracking

FORMAT = stored.Format()
MAX_ENTRIES, MAX_DAYS = 1000, 14
_WRITE_PAUSE = 2.0


class History(Feature):
    def __init__(self, tracker: Tracking, presence: Presence) -> None:
        super().__init__(tracker)
        self._path = paths.state("history.json")
        self._entries = self._read()  # by wait, oldest first
        self._open = {wait for wait, entry in self._entries.items() if entry.waited is None}
        self._unlisted = tracker.storage("unlisted waits")  # so that a restart does not list them
        self._open |= set(self._unlisted.get([]))
        self._writing = Paced(tracker.loop, self._write)
        self._is_unsaved = False  # the last write failed
        presence.on_return.append(self._greet)

    def since(self, moment: float) -> list[Happening]:
        oldest = max(moment, self.tracker.loop.time() - MAX_DAYS * 86400)
        return sorted((e for e in self._entries.values() if e.at >= oldest), key=lambda e: e.at)

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        if transition.was_caused_by(Unread):
            self._open.add(_name_of_wait(agent.id, agent.status.state, agent.since))

    def on_agents(self, agents: Sequence[AgentView]) -> None:
        """A short wait can begin and end between two boards."""
        rows = self.tracker.local_rows()
        for agent in agents:
            row = rows.get(agent.id)
            if row and event_of(row):
                self._note(_name_of_wait(row.id, row.state, row.since), row)

    def on_board(self, board: list[Row]) -> None:
        now = self.tracker.loop.time()
        waits = {_name_of_wait(r.id, r.state, r.since): r for r in board if event_of(r)}
        for wait in self._open - waits.keys():
            if entry := self._entries.get(wait):
                self._put(wait, entry._replace(waited=round(max(0, now - entry.at), 1)))
        for wait, row in waits.items():
            self._note(wait, row)
        self._open = set(waits)
        self._unlisted.set([wait for wait in waits if wait not in self._entries])
        oldest = now - MAX_DAYS * 86400
        while self._entries:
            wait, entry = next(iter(self._entries.items()))
            if len(self._entries) <= MAX_ENTRIES and entry.at >= oldest:
                break
            del self._entries[wait]
            self._writing.ask(_WRITE_PAUSE)

    def on_clock_set_back(self, seconds: int) -> None:
        """Moves the open waits, like their rows, and any entry that would lie in the future."""
        local = (wait for wait in self._open if wait.rsplit(" ", 2)[0] in self.tracker.agents)
        names = {wait: earlier_wait(wait, seconds) for wait in local}
        before, self._entries, now = self._entries, {}, self.tracker.loop.time()
        for wait, entry in before.items():
            moves = wait in names or entry.at > now
            self._put(names.get(wait, wait), entry._replace(at=entry.at - seconds * moves))
        self._open = {names.get(wait, wait) for wait in self._open}

    def is_busy(self) -> bool:
        return self._is_unsaved

    def close(self, *, uninstalling: bool) -> None:
        if self._writing.is_due:
            self._write()

    def _note(self, wait: str, row: Row) -> None:
        # An open wait with no entry was put back by `unread` or `restore`, or was trimmed.
        if wait in self._entries or wait not in self._open:
            row = row.without_private_text()
            names = row.agent, row.name, row.title, row.project, row.branch, row.place
            self._put(wait, Happening(row.since, event_of(row), *names))
        self._open.add(wait)

    def _put(self, wait: str, entry: Happening) -> None:
        if self._entries.get(wait) != entry:
            self._entries[wait] = entry
            self._writing.ask(_WRITE_PAUSE)

    def _greet(self, server: Server, client: Client, left_at: float) -> None:
        news = digest(self.since(left_at + 1))  # tmux gives a key's time in whole seconds
        if news and server.settings["@claude_notify_via"] != "off":
            show_until_read(server, client.name, lambda: f"While you were away: {news}")

    def _read(self) -> dict[str, Happening]:
        try:
            entries = FORMAT.read(self._path)["entries"].items()
            found = {wait: Happening(**stored.known_members(Happening, e)) for wait, e in entries}
            return {wait: entry._replace(at=float(entry.at)) for wait, entry in found.items()}
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            log(f"{self._path} is set aside as {self._path}.unreadable: {error}")
            with suppress(OSError):
                os.replace(self._path, self._path + ".unreadable")
        return {}

    def _write(self) -> None:
        entries = {wait: entry._asdict() for wait, entry in self._entries.items()}
        try:
            write_private(self._path, json.dumps({"version": FORMAT.version, "entries": entries}))
            self._is_unsaved = False
        except OSError:  # the store reports a full disk
            self._is_unsaved = True
            self._writing.ask(_WRITE_PAUSE)


def _name_of_wait(id: str, state: str, since: float) -> str:
    return f"{id} {state} {round(since, 3)}"
