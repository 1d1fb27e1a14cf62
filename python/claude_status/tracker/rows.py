"""The board's rows. A row is rebuilt only when it is needed and its agent has changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from claude_status.core.board import Row, by_urgency
from claude_status.core.text import MAX_TITLE, one_line
from claude_status.system.checkouts import Checkouts
from claude_status.tmux.server import Server
from claude_status.tracker.agent import Agent


class Rows:
    def __init__(self, servers: Mapping[str, Server], checkouts: Checkouts) -> None:
        self._checkouts = checkouts
        self.remote: Mapping[str, Sequence[Row]] = {}
        self.have_changed = False
        self._servers = servers
        self._local: dict[str, Row] = {}
        self._outdated: dict[str, Agent] = {}
        self._board: list[Row] | None = None

    def renew(self, agent: Agent) -> None:
        self._outdated[agent.id] = agent

    def drop(self, agent: Agent) -> Row:
        """Returns the agent's last row."""
        self._outdated.pop(agent.id, None)
        self._board, self.have_changed = None, True
        return self._local.pop(agent.id, None) or self.row_of(agent)

    def set_remote(self, rows: Mapping[str, Sequence[Row]]) -> None:
        self.remote, self._board = rows, None

    def local(self) -> Mapping[str, Row]:
        outdated, self._outdated = self._outdated, {}
        for id, agent in outdated.items():
            row = self.row_of(agent) if agent.is_on_board else None
            if row == self._local.get(id):
                continue
            self._board, self.have_changed = None, True
            if row:
                self._local[id] = row
            else:
                del self._local[id]
        return self._local

    def board(self) -> list[Row]:
        local = self.local()
        if self._board is None:
            remote = [row for rows in self.remote.values() for row in rows]
            self._board = by_urgency([*local.values(), *remote])
        return self._board

    def row_of(self, agent: Agent) -> Row:
        server = self._servers.get(agent.server)
        pane = server.snapshot.panes.get(agent.pane) if server else None
        project, branch, *_ = self._checkouts.of(agent.reader.cwd)
        # Some agents call a conversation after its folder until they have a name for it.
        own_name = "" if agent.reader.cwd.endswith("/" + agent.reader.title) else agent.reader.title
        activity, activity_since = agent.activity
        return Row(
            agent.id,
            agent.stands_for or agent.spec.name,
            *agent.status,
            since=round(agent.since, 3),
            pane=agent.pane or None,
            window=pane.window_name if pane else None,
            session=pane.session_name if pane else None,
            cwd=agent.reader.cwd or None,
            session_id=agent.reader.session_id or None,
            pid=agent.pid or None,
            socket=server.tmux.socket if server and server.has_socket else None,
            window_id=pane.window_id if pane else None,
            window_index=pane.window_index if pane else None,
            parked=agent.parked,
            queued=agent.queued,
            title=one_line(agent.given_name or own_name, MAX_TITLE) or None,
            title_is_private=bool(own_name and not agent.given_name and not agent.safe_title),
            project=one_line(project, MAX_TITLE) or None,
            branch=one_line(branch, MAX_TITLE) or None,
            activity=activity,
            activity_since=activity_since,
            context=agent.context,
            resets_at=agent.resets_at,
            **agent.row_members,
        )
