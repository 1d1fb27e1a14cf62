"""Follows agents behind ssh or in a container, of which we can see nothing but the screen."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import partial

from claude_status.agents import specs
from claude_status.agents.spec import Role, Spec
from claude_status.core import events as ev
from claude_status.core.fields import Fields
from claude_status.screen import rules
from claude_status.screen.rules import Match
from claude_status.system.processes import Process
from claude_status.tmux.captures import MAX_PANES, Captures
from claude_status.tmux.server import Server
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources.output import Output
from claude_status.tracker.sources.screens import tell
from claude_status.tracker.tracker import Tracker

_PROGRAMS = re.compile(r"ssh|mosh-client|et|docker(-compose)?|podman(-remote)?|nerdctl|kubectl|oc")
_GONE = 3.0  # an agent whose screen fits none of its rules for this many seconds has exited
_TMUX_STATUS_LINE = re.compile(r"\n\[[^\n]+\] \d+:[^\n]*\Z")  # of a tmux on the other side


class _Relay(Fields):
    process: Process
    words: set[str]  # the relay's arguments, which include the host
    output: Output
    agent_id: str = ""
    missed_since: float = 0.0


class Relays:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self._relays: dict[tuple[str, str], _Relay] = {}  # by server and pane
        self._captures = Captures()
        self._hurried_at = float("-inf")
        tracker.on_change.append(self._adopt)

    def consider(self, server: Server, pane: str, process: Process, argv: Sequence[str]) -> None:
        """Called for each process in the foreground of a pane that has no agent."""
        is_known = (server.key, pane) in self._relays
        if argv and not is_known and _PROGRAMS.fullmatch(os.path.basename(argv[0])):
            self._add(server.key, pane, process)

    def _adopt(self, agent: Agent) -> None:
        """Take over a relayed agent that an earlier tracker found."""
        if agent.role is not Role.RELAYED or (agent.server, agent.pane) in self._relays:
            return
        if process := self.tracker.processes.find(agent.pid):
            self._add(agent.server, agent.pane, process).agent_id = agent.id

    def _add(self, server: str, pane: str, process: Process) -> _Relay:
        words = " ".join(self.tracker.processes.argv(process.pid)[1:]).split()
        words += [word.rpartition("@")[2] for word in words]
        self._relays[server, pane] = relay = _Relay(process, set(words), Output(self.tracker))
        return relay

    def are_polled(self) -> bool:
        return self.tracker.loop.monotonic() < self._hurried_at + 1

    def read_agents(self) -> None:
        """A relayed agent has only its screen, so the screen is read as often as titles are."""
        if self.are_polled():
            self.read(only_agents=True)

    def read(self, only_agents: bool = False) -> None:
        tracker, due = self.tracker, dict[Server, list[str]]()
        for (key, pane_id), relay in list(self._relays.items()):
            has_agent = relay.agent_id in tracker.agents
            if only_agents and not has_agent:
                continue
            server, process = tracker.servers.get(key), tracker.processes.find(relay.process.pid)
            if not (server and process and process.started == relay.process.started):
                del self._relays[key, pane_id]
            elif (pane := server.snapshot.panes.get(pane_id)) and not process.stopped:
                self._drop_if_host_reports(relay)
                if relay.output.is_unread(pane.tty):
                    due.setdefault(server, []).append(pane_id)
                    if has_agent:
                        self._hurried_at = tracker.loop.monotonic()
        for server in filter(self._captures.is_free, due):
            panes = sorted(due[server], key=lambda id: self._relays[server.key, id].output.read_at)
            for pane_id in panes[:MAX_PANES]:
                self._relays[server.key, pane_id].output.note_reading()
            self._captures.read(server, panes, partial(self._take_screens, server))

    def _take_screens(self, server: Server, texts: dict[str, str]) -> None:
        for pane, text in texts.items():
            if relay := self._relays.get((server.key, pane)):
                self._take_screen(server, pane, relay, _TMUX_STATUS_LINE.sub("", rules.plain(text)))

    def _take_screen(self, server: Server, pane: str, relay: _Relay, text: str) -> None:
        now, agent = self.tracker.loop.monotonic(), self.tracker.agents.get(relay.agent_id)
        if agent and (match := rules.match(agent.spec.screen, text)):
            relay.missed_since = 0.0
            tell(self.tracker, agent, match)
        elif found := _identify(text):
            self._drop_agent(relay)
            self._add_agent(server, pane, relay, *found)
        elif agent:
            relay.missed_since = relay.missed_since or now
            if now - relay.missed_since > _GONE:
                self._drop_agent(relay)

    def _add_agent(
        self, server: Server, pane: str, relay: _Relay, spec: Spec, match: Match
    ) -> None:
        tracker, process = self.tracker, relay.process
        if self._host_reports(relay, spec) or tracker.agents_in(server, pane):
            return
        id = f"{spec.name}:{process.pid}:{server.tmux.pid}{pane}"
        agent = Agent(id, spec, Role.RELAYED, process.pid, process.started)
        agent.server, agent.pane, agent.since = server.key, pane, tracker.loop.time()
        if tracker.add(agent):
            relay.agent_id, relay.missed_since = id, 0.0
            tell(tracker, agent, match)

    def _drop_agent(self, relay: _Relay) -> None:
        self.tracker.apply(relay.agent_id, "screen: gone", ev.Exited())  # so not shown as a death
        self.tracker.remove(relay.agent_id)

    def _drop_if_host_reports(self, relay: _Relay) -> None:
        agent = self.tracker.agents.get(relay.agent_id)
        if agent and self._host_reports(relay, agent.spec):
            self._drop_agent(relay)

    def _host_reports(self, relay: _Relay, spec: Spec) -> bool:
        """A host in @claude_hosts knows its agents better than their screens do."""
        remote = self.tracker.remote
        hosts = [host for host in remote if host.rpartition("@")[2] in relay.words]
        return any(row.agent == spec.name for host in hosts for row in remote[host])


def _identify(text: str) -> tuple[Spec, Match] | None:
    for spec in specs().values():
        match = rules.match(spec.screen, text)
        if match and match.rule.identifies:
            return spec, match
    return None
