"""Turns a process into an agent, in the pane that `placement` chooses, and keeps that pane current.

No refusal is final. A process that has no pane, is nested or finds no room is considered again
when the snapshot or the agents have changed.
"""

from __future__ import annotations

from weakref import WeakKeyDictionary

from claude_status.agents import sender_of, witness
from claude_status.agents.flags import command_line
from claude_status.agents.reader import Environment
from claude_status.agents.spec import Role, Spec
from claude_status.core.reasons import Reason
from claude_status.system import paths
from claude_status.system.processes import Process
from claude_status.system.terminals import Terminal
from claude_status.tmux.server import Server
from claude_status.tracker import placement
from claude_status.tracker.agent import Agent
from claude_status.tracker.inbox import Message, to_pid
from claude_status.tracker.opened_jobs import NO_JOB, lister_of, opened_jobs, shows_list
from claude_status.tracker.placement import Place
from claude_status.tracker.tracker import Tracker

KEEP_UNSHOWN = 3600.0  # seconds for which an idle hosted session is kept with no viewer
_MAX_SENDERS = 8192
_TITLE_LAG = 0.3  # seconds by which a viewer's title can follow its job's status file


class Admission:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker, self.table = tracker, tracker.processes
        self._opened: dict[str, str] = {}  # see `opened_jobs`
        self._jobs: set[tuple[str, bool]] = set()  # each job's id, and whether it is watched
        self._senders: dict[tuple[object, ...], str] = {}  # a cache of each sender's agent id
        self._pane_pids: WeakKeyDictionary[Server, set[int]] = WeakKeyDictionary()
        self._has_hosted = False
        tracker.on_snapshot.append(self._check_places)
        tracker.on_change.append(self._note_role)

    def _note_role(self, agent: Agent) -> None:
        self._has_hosted |= agent.role is Role.HOSTED

    def sender(self, message: Message) -> Agent | None:
        """The agent whose hook this is. None if the event is to be ignored."""
        env, agents = message.env, self.tracker.agents
        spec = sender_of(message.agent, env, message.payload)
        if spec is None:
            return None
        if any(hooks.is_detached and hooks.fits(message.event, {}) for hooks in spec.hooks):
            return self._in_session(spec, spec.session_of(message.payload), env)
        pid = self._our_pid(message.namespace, sender_pid(message))
        process = self.table.find(pid)
        if process is None:  # the sender has died since, but its last hook still counts
            known = (agent for agent in agents.values() if agent.spec is spec and agent.pid == pid)
            return next((agent for agent in known if agent.role is not Role.HOSTED), None)
        key = (spec.name, pid, process.started, env.get("TMUX"), env.get("TMUX_PANE"))
        if self._senders.get(key) in agents:
            return agents[self._senders[key]]

        if not env.get(spec.pid_variable):
            process = placement.agent_behind(process, spec, self.table)
        role = self.role_of(spec, process, env)
        if role is Role.HOSTED:
            return self._hosted(spec, process, env, spec.session_of(message.payload))
        agent = self.admit(spec, process, role, env)
        if len(self._senders) > _MAX_SENDERS:
            self._senders.clear()
        if agent:
            self._senders[key] = agent.id
        return agent

    def _in_session(self, spec: Spec, session: str, env: Environment) -> Agent | None:
        """The agent with this session id. One conversation can be open in two panes."""
        for agent in self.tracker.agents.values():
            is_here = agent.pane in ("", env.get("TMUX_PANE"))
            if session and is_here and agent.spec is spec and agent.reader.session_id == session:
                return agent
        return None

    def _our_pid(self, namespace: str, pid: int) -> int:
        """Translates a sandbox's pid, which here names another process or none."""
        if namespace in ("", self.table.namespace):
            return pid
        known = (
            a for a in self.tracker.agents.values() if (a.namespace, a.own_pid) == (namespace, pid)
        )
        return next((agent.pid for agent in known), 0) or self.table.translate(namespace, pid)

    def role_of(self, spec: Spec, process: Process, env: Environment) -> Role:
        return spec.role(env, self.table.argv(process.pid), exact=self.table.has_exact_argv())

    def admit(self, spec: Spec, process: Process, role: Role, env: Environment) -> Agent | None:
        """The agent for a process. None if the process works for another agent, or at the limit."""
        place, server = self._place(spec, process, env)
        key = server.key if server and place.pane else ""
        for known in self.tracker.agents.values():
            is_same = (known.spec, known.pid, known.started) == (spec, process.pid, process.started)
            # Just after a restart the snapshot is empty, so the stored pane stands.
            if is_same and (not key or (known.server, known.pane) == (key, place.pane)):
                return known
        launchers = [old for old in self._replaced(spec, process, place, key) if old.spec is spec]
        if not self._make_way(spec, role, process, place, key):
            return None
        id = f"{spec.name}:{process.pid}" + (f":{place.server_pid}{place.pane}" if key else "")
        self.tracker.remove(id)  # an earlier process with this pid
        agent = self._new(id, spec, process, role, env)
        agent.server, agent.pane, agent.hints = key, place.pane, place.hints
        for launcher in launchers:
            if witness.has_own_dialog(launcher.facts):  # the dialog is still on the screen
                agent.facts = launcher.facts
        agent.terminal = None if place.pane else Terminal.of(process.pid, table=self.table)
        if not self.tracker.add(agent):
            return None
        if server:
            server.refresh()
        return agent

    def _place(self, spec: Spec, process: Process, env: Environment) -> tuple[Place, Server | None]:
        servers = {server.tmux.pid: server for server in self.tracker.servers.values()}
        snapshots = {pid: server.snapshot for pid, server in servers.items()}
        place = placement.find_place(spec, process, env, self.table, snapshots)
        server = servers.get(place.server_pid)
        if place.pane and not server:
            server = self.tracker.server_for(env.get("TMUX", ""), env.get("PATH", ""))
            place = place._replace(server_pid=server.tmux.pid) if server else Place()
        return place, server

    def _replaced(self, spec: Spec, process: Process, place: Place, key: str) -> list[Agent]:
        neighbours = self._neighbours(key, place.pane)
        return [old for old in neighbours if placement.replaces(spec, process, old, self.table)]

    def _make_way(self, spec: Spec, role: Role, process: Process, place: Place, key: str) -> bool:
        """Remove the agents that a process replaces. False if the process is itself nested."""
        for other in self._replaced(spec, process, place, key):
            self.tracker.remove(other.id)
        neighbours = self._neighbours(key, place.pane)
        hosts = [agent.pid for agent in self.tracker.agents.values() if agent.role is Role.HOSTED]
        return not placement.is_nested(spec, role, process, place, neighbours, hosts, self.table)

    def _neighbours(self, server: str, pane: str) -> list[Agent]:
        """The live agents in a pane. All agents with no pane count as one another's neighbours."""
        return [
            agent
            for agent in self.tracker.agents.values()
            if (agent.server, agent.pane) == (server, pane) and not agent.is_script
            if not agent.facts.exited
        ]

    def _new(self, id: str, spec: Spec, process: Process, role: Role, env: Environment) -> Agent:
        inherited = {**self.table.environment(process.pid), **env}
        config = {name: inherited[name] for name in spec.config_variables if inherited.get(name)}
        config["HOME"] = paths.home().rstrip("/")
        agent = Agent(id, spec, role, process.pid, process.started, config)
        agent.namespace, agent.own_pid = self.table.inside(process.pid)
        agent.since = self.tracker.loop.time()
        agent.reader.cwd = self.table.cwd(process.pid) or env.get("PWD", "")
        if spec.viewer_commands and spec.resume:
            words = spec.arguments(self.table.argv(process.pid)) or []
            line = command_line(spec.resume, words, exact=self.table.has_exact_argv())
            if line.subcommands & set(spec.viewer_commands):
                agent.reader.shown_session = NO_JOB
        return agent

    def _check_places(self, server: Server) -> None:
        """Take agents out of closed panes, and look in new panes for the agents that have none."""
        tracker, panes = self.tracker, server.snapshot.panes
        for agent in tracker.agents_of(server):
            if agent.pane not in panes and agent.added_at < server.refreshed_at:
                tracker.leave_pane(agent)
        pane_pids = {pane.pid for pane in panes.values()}
        has_new_panes = bool(pane_pids - self._pane_pids.get(server, set()))
        self._pane_pids[server] = pane_pids
        if has_new_panes:
            for agent in self._neighbours("", ""):
                self._place_again(agent)

    def _place_again(self, agent: Agent) -> None:
        process = self.table.find(agent.pid)
        if process is None or agent.role is Role.HOSTED:
            return
        place, server = self._place(agent.spec, process, agent.hints)
        if not (server and place.pane):
            return
        if self._make_way(agent.spec, agent.role, process, place, server.key):
            agent.server, agent.pane, agent.terminal = server.key, place.pane, None
            self.tracker.touch(agent)
        else:
            self.tracker.remove(agent.id)

    # Sessions in a shared server

    def _hosted(self, spec: Spec, host: Process, env: Environment, session: str) -> Agent | None:
        id = f"{spec.name}:{session}"
        if agent := self.tracker.agents.get(id):
            agent.pid, agent.started = host.pid, host.started  # the host may have been restarted
        elif session:
            self.tracker.add(self._new(id, spec, host, Role.HOSTED, env))
        return self.tracker.agents.get(id)

    def pair_hosted(self) -> None:
        """Give each hosted session its viewer's pane, and remove the sessions that have ended."""
        if not self._has_hosted:
            return
        tracker = self.tracker
        hosted = [agent for agent in tracker.agents.values() if agent.role is Role.HOSTED]
        others = [agent for agent in tracker.agents.values() if agent.role is not Role.HOSTED]
        self._has_hosted = bool(hosted)
        # A session that has ended must not hide the process that resumes it.
        showable = [agent for agent in hosted if agent.pane or not agent.facts.exited]
        viewers = [agent for agent in others if self._is_viewer(agent)]
        self._look_at_titles(hosted, viewers)
        self._opened = opened_jobs(showable, viewers, tracker.servers, self._opened)
        openers = placement.find_viewers(showable, viewers, self._opened)
        viewing = set()
        for agent in hosted:
            opener = tracker.agents.get(openers.get(agent.id, ""))
            viewer = opener or lister_of(agent, viewers, tracker.servers, self._opened)
            place = (viewer.server, viewer.pane, not opener) if viewer else ("", "", False)
            if place != (agent.server, agent.pane, agent.is_listed):
                agent.server, agent.pane, agent.is_listed = place
                agent.hints = viewer.hints if viewer else {}
                if opener and opener.given_name:  # given before the conversation's first hook
                    agent.given_name, opener.given_name = opener.given_name, ""
                agent.title, agent.added_at = None, tracker.loop.monotonic()
                tracker.touch(agent)
            if viewer:
                viewing.add(viewer.id)
            elif self._is_over(agent):
                tracker.remove(agent.id)
        for agent in others:
            if agent.is_viewer != (agent.id in viewing):
                agent.is_viewer = agent.id in viewing
                tracker.touch(agent)

    def _is_viewer(self, agent: Agent) -> bool:
        """A setting can make an agent start at its list, with no word of that in its arguments."""
        may_be_list = witness.is_starting(agent.facts) and not agent.status_file.is_readable
        if may_be_list and shows_list(agent, self.tracker.servers):
            agent.reader.shown_session = agent.reader.shown_session or NO_JOB
        return bool(agent.reader.shown_session)

    def _look_at_titles(self, hosted: list[Agent], viewers: list[Agent]) -> None:
        """When a job is begun, opened or left, only a new snapshot tells in which pane."""
        used = (a for a in hosted if a.reader.job and a.status.reason is not Reason.FRESH)
        jobs = {(agent.id, agent.reader.is_watched) for agent in used}
        if jobs - self._jobs:
            for key in {viewer.server for viewer in viewers} & self.tracker.servers.keys():
                self.tracker.loop.later(_TITLE_LAG, self.tracker.servers[key].refresh)
        self._jobs = jobs

    def _is_over(self, agent: Agent) -> bool:
        """Some sessions never report an exit, so a long idle time counts as the end too."""
        is_forgotten = self.tracker.loop.time() - max(agent.since, agent.now) > KEEP_UNSHOWN
        return agent.facts.exited or (is_forgotten and not agent.is_on_board)


def sender_pid(message: Message) -> int:
    spec = sender_of(message.agent, message.env, message.payload)
    return to_pid(message.env.get(spec.pid_variable if spec else "", "")) or message.parent
