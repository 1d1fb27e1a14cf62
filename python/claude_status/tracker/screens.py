"""Hands each adapter the signals that only tmux can tell us: its pane's title and screen."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from claude_status.core import events as ev
from claude_status.core.states import State
from claude_status.tmux.gateway import FIELD, RECORD, Command, record_format, records
from claude_status.tracker.agent import Agent
from claude_status.tracker.senses import Senses
from claude_status.tracker.server import Server

STILL_SCREEN = 10.0  # seconds after which an agent that reports no interrupt counts as interrupted


class Screens:
    def __init__(self, senses: Senses) -> None:
        self.senses, self.tracker = senses, senses.tracker
        self._asking: set[tuple[str, str]] = set()
        self.tracker.on_look.append(self._titles_from_look)

    def polls_titles(self) -> bool:
        return any(agent.adapter.reads_title for agent in self.tracker.agents.values())

    def read_titles(self, *, idle_too: bool) -> None:
        for server in self.tracker.servers.values():
            panes = {
                agent.pane
                for agent in self.tracker.agents.values()
                if agent.adapter.reads_title
                and agent.server == server.key
                and (idle_too or agent.status.state not in (State.IDLE, State.DONE))
                and agent.adapter.needs_title()
            }
            if panes:
                query = [
                    "list-panes",
                    "-aF",
                    record_format("title", ["#{pane_id}", "#{pane_title}"]),
                ]
                self._ask(server, "titles", [query], self._titles_from_query)

    def _titles_from_query(self, server: Server, output: str) -> None:
        self._take_titles(server, {row[0]: row[1] for row in records(output, "title")})

    def _titles_from_look(self, server: Server) -> None:
        self._take_titles(server, {id: pane.title for id, pane in server.snapshot.panes.items()})

    def _take_titles(self, server: Server, titles: dict[str, str]) -> None:
        readers = [agent for agent in self.tracker.agents_of(server) if agent.adapter.reads_title]
        if readers:
            self.senses.read_inbox()
        for agent in readers:
            title = titles.get(agent.pane, agent.title)
            if title != agent.title and not agent.adapter.facts.suspended:
                agent.title = title
                self.tracker.signal(agent, "title", self.tracker.clock(), "title", title)
                self.senses.set_alarm(agent)
        if readers:
            self.senses.placement.pair_hosted()

    def read_screens(self) -> None:
        for server in self.tracker.servers.values():
            agents = [a for a in self.tracker.agents_of(server) if _wants_screen(a, server)]
            # Those read longest ago come first, since one call holds only so many.
            agents = sorted(agents, key=lambda agent: agent.screen_read_at)[:50]
            commands: list[Command] = []
            for agent in agents:
                agent.screen_read_at = time.monotonic()
                heading = ["display-message", "-p", RECORD + agent.pane[1:] + FIELD]
                commands += [heading, ["capture-pane", "-p", "-t", agent.pane]]
            if commands:
                self._ask(server, "screens", commands, partial(self._take_screens, agents))

    def _take_screens(self, agents: list[Agent], server: Server, output: str) -> None:
        screens = dict(part.partition(FIELD + "\n")[::2] for part in output.split(RECORD))
        now = time.monotonic()
        for agent in agents:
            screen = screens.get(agent.pane[1:])
            if not screen:
                continue
            if hash(screen) != agent.screen:
                # The first sight after a restart is no sign of life.
                if agent.screen or not agent.adapter.facts.stalled:
                    agent.screen_changed_at = now
                agent.screen = hash(screen)
                self.tracker.signal(agent, "screen", self.tracker.clock(), "screen", screen)
            if not agent.adapter.hears_interrupts():
                still = now - agent.screen_changed_at >= STILL_SCREEN
                label = "screen stands still" if still else "screen changes"
                self.tracker.apply(agent, label, ev.Stalled(still))

    def _ask(
        self,
        server: Server,
        what: str,
        commands: list[Command],
        then: Callable[[Server, str], None],
    ) -> None:
        """A slow server must not pile up questions."""

        def answered(ok: bool, output: str) -> None:
            self._asking.discard((server.key, what))
            then(server, output)

        if (server.key, what) not in self._asking:
            self._asking.add((server.key, what))
            server.send(commands, answered)


def _wants_screen(agent: Agent, server: Server) -> bool:
    adapter, facts = agent.adapter, agent.adapter.facts
    if facts.working and not facts.dialogs and not adapter.hears_interrupts():
        return agent.pane in server.snapshot.panes
    pane = server.snapshot.panes.get(agent.pane) if adapter.needs_screen() else None
    # What an adapter looks for follows a key press, so only where the user can be.
    return bool(pane and (server.snapshot.viewers(pane) or not server.snapshot.clients))
