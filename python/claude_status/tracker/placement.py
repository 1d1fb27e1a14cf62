"""Decides which agent a hook came from, and which pane that agent may paint.

An environment is inherited, so TMUX_PANE is only a claim. The process tree can overrule it.
"""

from __future__ import annotations

import os
import re
import time
from bisect import bisect_left

from claude_status import paths
from claude_status.adapters import adapters, recognise
from claude_status.adapters.base import Adapter, Environment, Role
from claude_status.tmux.gateway import parse_variable
from claude_status.tracker import processes
from claude_status.tracker.agent import Agent
from claude_status.tracker.hub import Tracker
from claude_status.tracker.inbox import Message, to_pid
from claude_status.tracker.processes import Process
from claude_status.tracker.server import Server

_TERMINAL_VARIABLES = ("TERM_PROGRAM", "LC_TERMINAL", "ITERM_SESSION_ID")
_ZELLIJ_VARIABLES = ("ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID", "PATH")


class Placement:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self._has_hosted = False
        self._senders: dict[tuple[object, ...], str] = {}  # agent ids; empty for a nested agent
        tracker.on_look.append(self._check_panes)
        tracker.on_add.append(self._note_role)

    def _note_role(self, agent: Agent) -> None:
        self._has_hosted |= agent.role is Role.HOSTED

    def sender(self, message: Message) -> Agent | None:
        """The agent whose event this is, or None if the event is to be ignored."""
        env, kinds = message.env, adapters()
        claimants = (kind for kind in kinds.values() if kind.claims(env, message.payload))
        kind = next(claimants, kinds.get(message.agent))
        if kind is None:
            return None
        pid = to_pid(env.get(kind.pid_variable, "")) or message.parent
        session = kind.session_of(message.payload)
        process = processes.find(pid)
        if process is None:  # it has died since, but its last words still count
            known = (a for a in self.tracker.agents.values() if type(a.adapter) is kind)
            return next((a for a in known if a.pid == pid and a.role is not Role.HOSTED), None)
        key = (kind.name, pid, process.started, env.get("TMUX"), env.get("TMUX_PANE"))
        known_id = self._senders.get(key)
        if known_id == "" or known_id in self.tracker.agents:
            return self.tracker.agents.get(known_id or "")

        if not env.get(kind.pid_variable):
            process = _owner_of(process, kind)
        role = kind.role(env, processes.argv(process.pid))
        if role is Role.HOSTED:
            agent = self.tracker.agents.get(f"{kind.name}:{session}")
            if agent and agent.pid != process.pid:  # its server has been restarted
                agent.adapter.pid, agent.started = process.pid, process.started
            if not agent and session:
                agent = self._create(f"{kind.name}:{session}", kind, process, role, env)
            return agent
        agent = self.admit(kind, process, role, env)
        if len(self._senders) > 8192:
            self._senders.clear()
        self._senders[key] = agent.id if agent else ""
        return agent

    def admit(
        self, kind: type[Adapter], process: Process, role: Role, env: Environment
    ) -> Agent | None:
        """The agent that a process is; None for one that another agent started."""
        lineage = list(processes.ancestors(process))
        server, pane, terminal = self._place(kind, process, lineage, env)
        place = (server.key if server else "", pane)
        id = f"{kind.name}:{process.pid}" + (f":{server.tmux.pid}{pane}" if server else "")
        known = self.tracker.agents.get(id)
        if known and (known.started, known.server) == (process.started, place[0]):
            return known
        if known:
            self.tracker.remove(known)

        above = {ancestor.pid for ancestor in lineage}
        for other in list(self.tracker.agents.values()):
            beside = (other.server, other.pane) == place and not other.is_script
            if other.role is Role.HOSTED and other.pid in above:
                return None
            if not beside or other.adapter.facts.exited:
                continue
            launcher = not other.adapter.hooked and type(other.adapter) is kind
            if other.pid == process.pid or (launcher and _same_job(other, process)):
                self.tracker.remove(other)
            elif other.pid in above or (role is Role.HEADLESS and pane and _is_active(other)):
                return None
        if pane and server and _under_another_agent(kind, process, lineage, server.tmux.pid):
            return None

        agent = self._create(id, kind, process, role, env)
        if agent:
            agent.server, agent.pane = place
            agent.terminal = terminal
            if server:
                server.look()
        return agent

    def _create(
        self, id: str, kind: type[Adapter], process: Process, role: Role, env: Environment
    ) -> Agent | None:
        inherited = {**processes.environment(process.pid), **env}
        kept = {name: inherited[name] for name in kind.config_variables if inherited.get(name)}
        cwd = processes.cwd(process.pid) or env.get("PWD", "")
        adapter = kind(pid=process.pid, env={"HOME": paths.home().rstrip("/"), **kept}, cwd=cwd)
        agent = Agent(id, adapter, role, process.started, since=self.tracker.clock())
        return agent if self.tracker.add(agent) else None

    def _place(
        self, kind: type[Adapter], process: Process, lineage: list[Process], env: Environment
    ) -> tuple[Server | None, str, dict[str, str]]:
        pids = [process.pid, *(ancestor.pid for ancestor in lineage)]
        hints = {name: env[name] for name in _TERMINAL_VARIABLES if env.get(name)}
        for server in self.tracker.servers.values():
            if server.tmux.pid in pids:
                shell = pids[pids.index(server.tmux.pid) - 1]
                for pane in server.snapshot.panes.values():
                    if pane.pid == shell and pane.id == env.get("TMUX_PANE", pane.id):
                        return server, pane.id, hints
        # Zellij's server is no child of the tmux around it, but a tmux inside Zellij is our parent.
        in_tmux = (parse_variable(env.get("TMUX", "")) or ("", 0))[1] in pids
        if env.get("ZELLIJ_PANE_ID") and not in_tmux:
            return None, "", {name: env.get(name, "") for name in _ZELLIJ_VARIABLES}
        claimed = env.get("TMUX_PANE", "")
        # An editor opened from a pane hands that pane's variables to its own terminals.
        stray = not in_tmux and process.tty and kind.recognises(processes.argv(process.pid))
        if stray or not re.fullmatch(r"%[0-9]{1,9}", claimed):
            return None, "", hints
        found = self.tracker.server_for(env.get("TMUX", ""), env.get("PATH", ""))
        return (found, claimed, hints) if found else (None, "", {})

    def _check_panes(self, server: Server) -> None:
        for agent in self.tracker.agents_of(server):
            if agent.pane not in server.snapshot.panes and agent.added_at < server.looked_at:
                self.tracker.leave_pane(agent)

    def pair_hosted(self) -> None:
        """Give each hosted session the pane of the process that shows it, if one does."""
        if not self._has_hosted:
            return
        agents = self.tracker.agents.values()
        hosted = [agent for agent in agents if agent.role is Role.HOSTED]
        self._has_hosted = bool(hosted)
        viewers = [a for a in agents if (a.adapter.shows or a.lent) and a.role is not Role.HOSTED]
        shown_by, lenders = _viewers_by_session(viewers, hosted), set()
        for agent in hosted:
            viewer = shown_by.get(agent.id)
            place = (viewer.server, viewer.pane) if viewer else ("", "")
            lenders.add(viewer)
            if place != (agent.server, agent.pane):
                agent.server, agent.pane = place
                agent.terminal = viewer.terminal if viewer else {}
                agent.title, agent.added_at = None, time.monotonic()
                self.tracker.touch(agent)
        for viewer in viewers:
            if viewer.lent != (viewer in lenders):
                viewer.lent = not viewer.lent
                self.tracker.touch(viewer)


def _viewers_by_session(viewers: list[Agent], hosted: list[Agent]) -> dict[str, Agent]:
    """By the hosted agent's id. A prefix that fits two sessions names neither."""
    sessions = sorted((agent.adapter.session_id, agent.adapter.name, agent.id) for agent in hosted)
    shown_by: dict[str, Agent] = {}
    for viewer in viewers:
        if prefix := viewer.adapter.shows:
            first = bisect_left(sessions, (prefix,))
            fits = [each for each in sessions[first : first + 2] if each[0].startswith(prefix)]
            if len(fits) == 1 and fits[0][1] == viewer.adapter.name:
                shown_by.setdefault(fits[0][2], viewer)
    return shown_by


def _owner_of(process: Process, kind: type[Adapter]) -> Process:
    """The hook's parent is the agent, unless the agent's shell or helper stands in between."""
    program, *words = processes.argv(process.pid) or [""]
    name = os.path.basename(program)
    between = name in kind.helpers or (name.endswith("sh") and "c" in "".join(words[:1]))
    parent = processes.find(process.parent) if between else None
    if parent is None or not kind.recognises(processes.argv(parent.pid)):
        return process
    return _owner_of(parent, kind) if kind.helpers else parent


def _same_job(agent: Agent, process: Process) -> bool:
    """A launcher shares its job with the program that it starts; a tool call gets a new one."""
    other = processes.find(agent.pid)
    return other is not None and other.group == process.group


def _is_active(agent: Agent) -> bool:
    return not agent.adapter.facts.suspended and processes.find(agent.pid) is not None


def _under_another_agent(
    kind: type[Adapter], process: Process, lineage: list[Process], server_pid: int
) -> bool:
    """Catches a parent that we do not track yet."""
    for ancestor in lineage:
        if ancestor.pid == server_pid:
            return False
        found = recognise(processes.argv(ancestor.pid)) if ancestor.tty else None
        if found and (found is not kind or ancestor.group != process.group):
            return server_pid in (later.pid for later in lineage)
    return False
