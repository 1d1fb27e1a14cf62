"""Hands each reader its pane's title."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from weakref import WeakKeyDictionary

from claude_status.core.states import State
from claude_status.tmux.gateway import record_format, records
from claude_status.tmux.server import Server
from claude_status.tracker.admission import Admission
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources.hooks import Hooks
from claude_status.tracker.sources.output import Output
from claude_status.tracker.sources.untitled import UntitledViewers
from claude_status.tracker.tracker import Tracker

_QUERY = ["list-panes", "-aF", record_format("title", ["#{pane_id}", "#{pane_title}"])]


class Titles:
    def __init__(self, tracker: Tracker, admission: Admission, hooks: Hooks) -> None:
        self.tracker, self.admission, self.hooks = tracker, admission, hooks
        self._asking: set[str] = set()  # server keys; a slow server must not pile up questions
        self._outputs: WeakKeyDictionary[Agent, Output] = WeakKeyDictionary()
        UntitledViewers(tracker, admission)
        tracker.on_snapshot.append(self._take_snapshot_titles)

    def are_polled(self) -> bool:
        return any(agent.has_title for agent in self.tracker.agents.values())

    def read_idle_too(self) -> None:
        self.read(skipped=())

    def read(self, skipped: Collection[State] = (State.IDLE, State.DONE)) -> None:
        wanted = {
            agent.server
            for agent in self.tracker.agents.values()
            if agent.has_title and agent.status.state not in skipped
            if agent.server not in self._asking and agent.reader.needs_title()
            if self._may_have_new_title(agent)
        }
        for key in wanted & self.tracker.servers.keys():
            server = self.tracker.servers[key]
            self._asking.add(key)
            server.send([_QUERY], partial(self._take_polled_titles, server))

    def _may_have_new_title(self, agent: Agent) -> bool:
        """A program sets its title by writing to its terminal."""
        server = self.tracker.servers.get(agent.server)
        pane = server.snapshot.panes.get(agent.pane) if server else None
        output = self._outputs.get(agent) or self._outputs.setdefault(agent, Output(self.tracker))
        if pane and output.is_unread(pane.tty):
            output.note_reading()
            return True
        return False

    def _take_polled_titles(self, server: Server, ok: bool, output: str) -> None:
        self._asking.discard(server.key)
        self._take_titles(server, {row[0]: row[1] for row in records(output, "title")})

    def _take_snapshot_titles(self, server: Server) -> None:
        self._take_titles(server, {id: pane.title for id, pane in server.snapshot.panes.items()})

    def _take_titles(self, server: Server, titles: dict[str, str]) -> None:
        agents = [a for a in self.tracker.agents_of(server) if a.has_title or a.spec.name_in_title]
        if not agents:
            return
        self.hooks.read()  # a hook that came before the title must be heard before it
        for agent in agents:
            title = None if agent.is_listed else titles.get(agent.pane)
            pane = server.snapshot.panes.get(agent.pane)
            if title and pane and pane.title_is_locked:
                title = ""
            if title is not None and title != agent.title and not agent.facts.suspended:
                agent.title = title
                agent.reader.title_works &= bool(title)
                agent.reader.take_name_from(title)
                if agent.has_title:
                    self.tracker.feed(agent, "title", partial(agent.reader.on_title, title))
                else:
                    self.tracker.touch(agent)
        self.admission.pair_hosted()
