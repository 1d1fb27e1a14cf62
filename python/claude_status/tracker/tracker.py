"""The agents and tmux servers, and the one way in which an agent changes.

source ─▶ `feed` ─▶ reader ─▶ events ─▶ machine ─▶ transition ─▶ features
                                                 └─▶ row ─▶ board ─▶ features
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence

from claude_status.agents import specs
from claude_status.agents.reader import Events
from claude_status.agents.spec import SCRIPT, Role
from claude_status.core.board import Row
from claude_status.core.conversations import Entry
from claude_status.core.events import Died, Event, Unread
from claude_status.core.states import WAITING
from claude_status.core.text import one_line
from claude_status.core.transitions import Transition
from claude_status.system.beat import Beat
from claude_status.system.checkouts import Checkouts
from claude_status.system.log import contained, log
from claude_status.system.loop import Loop, Paced
from claude_status.system.processes import ProcessTable
from claude_status.tmux.gateway import Tmux, parse_variable
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Pane
from claude_status.tracker.agent import Agent
from claude_status.tracker.inbox import Inbox
from claude_status.tracker.interface import AgentView, Feature
from claude_status.tracker.rows import Rows
from claude_status.tracker.store import Storage, Store

MAX_AGENTS = 2000
# Seconds between two boards, so that a burst is one. Each costs in proportion to the agents.
_BOARD_PAUSE, _BOARD_PAUSE_PER_AGENT = 0.03, 0.0005


class Tracker:
    def __init__(self, loop: Loop, processes: ProcessTable, inbox: Inbox, store: Store) -> None:
        self.loop, self.processes, self.inbox, self.store = loop, processes, inbox, store
        self.beat = Beat(loop)
        self.awaited_output: set[str] = set()  # the terminals whose next output a source would read
        self.agents: dict[str, Agent] = {}
        self.servers: dict[str, Server] = {}
        self.settings = Settings.load()  # the config file's, for agents outside tmux
        self.refused = 0  # agents that were turned away at the limit
        self.features: list[Feature] = []
        # For the sources, which unlike features may change an agent.
        self.on_snapshot: list[Callable[[Server], None]] = []
        self.on_change: list[Callable[[Agent], None]] = []
        self.checkouts = Checkouts(loop, self._renew_rows_in)
        self._rows = Rows(self.servers, self.checkouts)
        self._changed: dict[str, Agent] = {}
        self._panes: dict[str, dict[str, Pane]] = {}  # in each server's last snapshot
        self._publishing = Paced(loop, self.publish)
        self._boards = Paced(loop, self._send_board, delay=0.005)  # so that badges go first
        loop.on_clock_set_back.append(self.set_clock_back)
        store.on_change = self.beat.stay_awake  # every change of an agent is stored

    # Signals

    def feed(
        self, agent: Agent, label: str, read: Callable[[], Events], at: float | None = None
    ) -> None:
        """Apply the events that `read` gives for a signal. `explain` shows the `label`."""
        agent.set_clock(self.loop.time() if at is None else at)
        before = agent.status
        changes: list[Event] = []
        with contained():
            try:
                agent.apply(read(), changes)
            except Exception:
                agent.signal_warnings["fault"] = f"we failed on its {one_line(label, 40)}"
                raise
        if changes or at is not None:  # `explain` lists a timed signal even if it changed nothing
            agent.note_evidence(label, changes)
            agent.news_at = self.loop.monotonic()
        self.touch(agent)
        if changes:
            agent.note_change_from(before)
            if agent.status.state in WAITING:  # its turn may have made a branch
                self.checkouts.renew(agent.reader.cwd)
            transition = Transition(agent.now, before, agent.status, tuple(changes))
            self._tell(lambda feature: feature.on_transition(agent, transition))

    def apply(self, id: str, label: str, *events: Event) -> None:
        """For events that no reader gave, such as a visit."""
        if agent := self.agents.get(id):
            self.feed(agent, label, lambda: events)

    def set_clock_back(self, seconds: int) -> None:
        """Move every stored time with the clock, so that none is left in the future."""
        for server in self.servers.values():
            server.set_clock_back(seconds)
        for agent in self.agents.values():
            agent.set_clock_back(seconds)
            self.touch(agent)
        self._tell(lambda feature: feature.on_clock_set_back(seconds))

    def touch(self, agent: Agent) -> None:
        """Call after every change to an agent: this saves the agent and renews its row."""
        if self.agents.get(agent.id) is agent:
            self.store.put_agent(agent.id, agent.to_json)
            self._renew_row(agent)
            for callback in self.on_change:
                callback(agent)

    # Agents

    def add(self, agent: Agent) -> bool:
        if len(self.agents) >= MAX_AGENTS and not self._make_room():
            self.refused += 1
            if self.refused == 1:
                log(f"more than {MAX_AGENTS} agents: further ones get no badge")
            return False
        self.agents[agent.id] = agent
        agent.added_at = self.loop.monotonic()
        self.touch(agent)
        return True

    def _make_room(self) -> bool:
        """A shared server's sessions pile up, so remove the session that has been idle longest."""
        spare = [a for a in self.agents.values() if a.role is Role.HOSTED and not a.is_on_board]
        if spare:
            self.remove(min(spare, key=lambda agent: agent.since).id)
        return bool(spare)

    def remove(self, id: str) -> None:
        if agent := self.agents.pop(id, None):
            row = self._rows.drop(agent)
            self.store.drop_agent(id)
            self._changed.pop(id, None)
            self._publishing.ask(0)
            self._tell(lambda feature: feature.on_departure(agent, row))

    def script_in(self, server: Server, pane: str) -> Agent | None:
        """The agent that holds a state that a script puts on a pane. None at the limit."""
        id = f"{SCRIPT.name}:{server.tmux.pid}{pane}"
        if id not in self.agents:
            self.add(Agent(id, SCRIPT, server=server.key, pane=pane))
        return self.agents.get(id)

    def stand_in_for(self, dead: AgentView, detail: str) -> str:
        """Add a row with no process for an agent that died. Returns its id; empty at the limit."""
        return self.stand_in(f"died:{dead.id}", dead, dead.pane, Died(detail))

    def stand_in(self, id: str, dead: AgentView | None, pane: str, event: Event) -> str:
        """The same for any agent that has gone. The `event` gives the row its state."""
        agent = Agent(id, SCRIPT, stands_for="agent", since=self.loop.time())
        if dead:
            server = self.servers.get(dead.server)
            agent.server = dead.server if server else ""
            agent.pane = pane if server and pane in server.snapshot.panes else ""
            agent.stands_for, agent.given_name = dead.stands_for or dead.spec.name, dead.given_name
            agent.reader.session_id, agent.reader.cwd = dead.reader.session_id, dead.reader.cwd
            agent.reader.title, agent.env = dead.safe_title, dead.env  # which leads to its log
        self.remove(id)
        if not self.add(agent):
            return ""
        self.apply(id, "process ended", event)
        return id

    def leave_pane(self, agent: Agent) -> None:
        """The agent's pane is gone. Only a hosted session or a dead agent's row outlives a pane."""
        if agent.role is Role.HOSTED:
            agent.server = agent.pane = ""
            self.touch(agent)
        elif not agent.stands_for or agent.server not in self.servers:
            self.remove(agent.id)
        elif agent.pane:
            agent.pane = ""
            self.touch(agent)

    def mark_offered(self, id: str) -> None:
        self.agents[id].offered = True
        self.touch(self.agents[id])

    def show_on_row(self, id: str, **members: object) -> None:
        """Set members of a row that only a feature knows. The next tracker starts without them."""
        agent = self.agents.get(id)
        if agent and agent.row_members != {**agent.row_members, **members}:
            agent.row_members.update(members)
            self._rows.renew(agent)
            self._publishing.ask(0)

    def give_names_back(self, id: str, entry: Entry) -> None:
        """Give a resumed conversation the name and title that it had."""
        agent = self.agents[id]
        agent.given_name = agent.given_name or entry.given_name
        agent.reader.title = agent.reader.title or entry.title
        if entry.title_is_checked and not entry.given_name:
            agent.title_check.passed = agent.title_check.passed or entry.title
        self.touch(agent)

    def park(self, id: str) -> None:
        self.agents[id].parked = True
        self.feed(self.agents[id], "park", lambda: (), self.loop.time())

    def unpark(self, id: str) -> None:
        """This also puts an idle agent's `done` back."""
        self.agents[id].parked = self.agents[id].offered = False
        self.apply(id, "unread", Unread())

    def name_conversation(self, id: str, session_id: str) -> None:
        """For an agent that was resumed, and sends no hook before its first prompt."""
        self.agents[id].reader.session_id = session_id
        self.touch(self.agents[id])

    def agents_of(self, server: Server) -> list[Agent]:
        return [agent for agent in self.agents.values() if agent.server == server.key]

    def agents_in(self, server: Server, pane: str) -> list[Agent]:
        """The pane's agents that are on the board, most urgent first."""
        found = (self.agents[row.id] for row in self.board() if row.pane == pane and not row.host)
        return [agent for agent in found if agent.server == server.key]

    def viewer_of(self, id: str) -> Agent | None:
        """The process that shows a hosted session."""
        if self.agents[id].is_listed:
            return None
        place = self.agents[id].server, self.agents[id].pane
        viewers = (agent for agent in self.agents.values() if agent.is_viewer)
        return next((viewer for viewer in viewers if (viewer.server, viewer.pane) == place), None)

    # Servers

    def server_for(self, variable: str, search_path: str = "", key: str = "") -> Server | None:
        """The live server that a value of TMUX names, if `key` fits. A new server is set up."""
        socket, pid = parse_variable(variable) or ("", 0)
        at_socket = [server for server in self.servers.values() if server.tmux.socket == socket]
        if not pid:  # a script made the variable up, and knew only the socket
            return next((server for server in at_socket if server.has_socket), None)
        process = self.processes.find(pid)
        if process is None or key not in ("", f"{pid}:{process.started}"):
            return None
        key = f"{pid}:{process.started}"
        if key not in self.servers:
            if "tmux" not in " ".join(self.processes.argv(pid)[:2]):  # its pid has been reused
                return None
            tmux = Tmux(socket, pid, search_path)
            new = Server(self.loop, tmux, process.started, self._take_snapshot, self._renew_rows)
            self.servers[key] = new
            self._save_servers()
            for server in [new, *at_socket]:  # older servers find that their socket is taken
                server.refresh()
        return self.servers[key]

    def drop_server(self, server: Server) -> None:
        del self.servers[server.key]
        self._panes.pop(server.key, None)
        server.close()
        for agent in self.agents_of(server):
            self.leave_pane(agent)
        self._save_servers()
        self.redraw()

    def _take_snapshot(self, server: Server) -> None:
        """The rows go first: a callback can set off a drawing, which must fit this snapshot."""
        panes = server.snapshot.panes
        before, self._panes[server.key] = self._panes.get(server.key, {}), panes
        for agent in self.agents_of(server):
            if panes.get(agent.pane) != before.get(agent.pane):
                self._renew_row(agent)
            else:  # the pane is unchanged, but the git branch may not be
                self._rows.renew(agent)
        for callback in self.on_snapshot:
            with contained():
                callback(server)
        self._tell(lambda feature: feature.on_snapshot(server))
        self.redraw()

    # The board

    @property
    def remote(self) -> Mapping[str, Sequence[Row]]:
        return self._rows.remote

    def show_remote(self, rows: Mapping[str, Sequence[Row]]) -> None:
        """Other machines' rows, by host."""
        self._rows.set_remote(rows)
        self.redraw()

    def board(self) -> list[Row]:
        return self._rows.board()

    def local_rows(self) -> Mapping[str, Row]:
        """By id, in no order. A row that has not changed stays the same object."""
        return self._rows.local()

    def row_of(self, agent: Agent) -> Row:
        return self._rows.row_of(agent)

    def redraw(self) -> None:
        """Tell the features of the rows, even if none has changed."""
        self._rows.have_changed = True
        self._publishing.ask(0)

    def publish(self) -> None:
        """Runs after a whole burst of signals, so that no state in between is ever drawn."""
        agents, self._changed = list(self._changed.values()), {}
        if agents:
            self._tell(lambda feature: feature.on_agents(agents))
        self._rows.local()
        if self._rows.have_changed:  # most events, such as a tool's end, change no row
            self._rows.have_changed = False
            self._tell(lambda feature: feature.on_rows())
        self.send_board_soon()

    def send_board_soon(self) -> None:
        self._boards.ask(max(_BOARD_PAUSE, len(self.agents) * _BOARD_PAUSE_PER_AGENT))

    def has_news(self) -> bool:
        """Whether a change has yet to be published to the features."""
        return self._publishing.is_due or self._boards.is_due or bool(self.checkouts.being_read)

    def _renew_row(self, agent: Agent) -> None:
        self._rows.renew(agent)
        self._changed[agent.id] = agent
        self._publishing.ask(0)

    def _renew_rows(self, server: Server) -> None:
        for agent in self.agents_of(server):
            self._renew_row(agent)
        self.redraw()

    def _renew_rows_in(self, folder: str) -> None:
        for agent in self.agents.values():
            if agent.reader.cwd == folder:
                self._renew_row(agent)

    def _send_board(self) -> None:
        self._tell(lambda feature: feature.on_board(self.board()))

    def _tell(self, call: Callable[[Feature], None]) -> None:
        for feature in self.features:
            with contained():
                call(feature)

    # From one tracker to the next

    def storage(self, name: str) -> Storage:
        return self.store.storage(name)

    def load(self) -> None:
        self.inbox.skip(self.storage("handled").get({}))
        for key, (variable, binary, *_) in self.storage("servers").get({}).items():
            self.server_for(variable, os.path.dirname(binary), key)
        for stored in self.store.found_agents:
            with contained():
                if stored["kind"] in (SCRIPT.name, *specs()):  # a user's file may have gone
                    self.add(Agent.from_json(stored))

    def save(self) -> None:
        """Events leave the inbox only after this, so a tracker that is killed loses none."""
        if self.inbox.handled:
            self.storage("handled").set(self.inbox.handled)
        self.store.save()
        if self.store.is_failing:
            self.beat.stay_awake()  # nothing would tell us that the disk has room again
        self.inbox.empty_handled()  # on a full disk too, where new events need the room

    def forget_everything(self) -> None:
        """For `uninstall`. The features have closed, and are not told."""
        for id in self.agents:
            self.store.drop_agent(id)
        self.storage("servers").set({})

    def _save_servers(self) -> None:
        servers = {key: [s.tmux.variable, s.tmux.binary] for key, s in self.servers.items()}
        self.storage("servers").set(servers)
