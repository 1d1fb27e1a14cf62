"""Badges for Zellij: in tab names from 0.44, and before that in zjstatus and pane titles.

Zellij has no hooks, so a session is polled, but only while it has a badge.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from claude_status.core.board import Row
from claude_status.core.fields import Fields, asdict, field
from claude_status.core.states import BADGED, RANK, State
from claude_status.core.text import one_line
from claude_status.features.tabs import zellij_cli as cli
from claude_status.features.tabs.zellij_cli import Job, ZellijPane
from claude_status.features.visits import mark_seen
from claude_status.system import paths
from claude_status.system.loop import Callback, Paced
from claude_status.system.terminal_writer import Writer
from claude_status.system.terminals import Terminal, surroundings
from claude_status.tracker.interface import AgentView, Feature, Tracking

_POLL_FOR_VISITS = 2.0
_POLL = 10.0  # for a pane that has moved, or a tab that the user has renamed
_MAX_FAILURES = 3  # in a row, before a session with no agent counts as gone
_SOCKET_VARIABLES = ("ZELLIJ_SOCKET_DIR", "XDG_RUNTIME_DIR", "TMPDIR")


class _Marks(Fields):
    """The badges that we have put in a session. Saved, so that the next tracker can remove them."""

    env: dict[str, str]
    badges: dict[str, list[str]] = field(default_factory=dict)  # by tab; two during a rename
    titles: dict[str, tuple[Terminal, str]] = field(default_factory=dict)  # by pane
    summary: str = ""

    def __bool__(self) -> bool:
        return bool(self.badges or self.titles or self.summary)


class _Session:
    def __init__(self, tracker: Tracking, marks: _Marks, remember: Callback) -> None:
        self.tracker, self.marks, self._remember = tracker, marks, remember
        self.writer = Writer(tracker.loop)
        self.rows: dict[str, Row] = {}  # by pane, for the agents that have a badge
        self.drawn: object = None
        self.busy = False
        self.failures = 0
        self.polled_at = float("-inf")
        self.visible: set[str] = set()
        self.waiters: list[Callback] = []
        self._knows_tab_ids: bool | None = None
        self._names: dict[str, str] = {}  # by tab, at the last poll
        self._in_view: dict[tuple[str, float], bool] = {}  # for each `done`, by agent and start

    def glyph(self, state: State) -> str:
        return one_line(re.sub(r"#\[[^]]*\]", "", self.tracker.settings.glyph(state)))

    def sync(self, ask_focus: bool) -> Job[bool]:
        rows, self.visible = self.rows, set()
        if self._knows_tab_ids is None:
            self._knows_tab_ids = yield from cli.knows_tab_ids()
        panes = (yield from cli.list_panes()) if self._knows_tab_ids else {}
        if panes is None or self._knows_tab_ids is None:
            return False
        if ask_focus and (visible := (yield from cli.in_view(panes))) is not None:
            self.visible = visible
            self._clear_visited(rows)
        return (yield from self._name_tabs(rows, panes) if panes else self._fall_back(rows))

    def _clear_visited(self, rows: dict[str, Row]) -> None:
        """As in tmux, arriving and leaving count, and sitting there does not."""
        tracker, before = self.tracker, self._in_view
        done = {pane: row for pane, row in rows.items() if row.state is State.DONE}
        self._in_view = {(row.id, row.since): pane in self.visible for pane, row in done.items()}
        for (id, since), in_view in self._in_view.items():
            visited = (id, since) in before and before[id, since] != in_view
            clears = tracker.settings.is_on("@claude_badge_clear_on_visit")
            if visited and clears and id in tracker.agents:
                mark_seen(tracker, tracker.agents[id], since)

    def _name_tabs(self, rows: dict[str, Row], panes: dict[str, ZellijPane]) -> Job[bool]:
        wanted: dict[str, str] = {}
        for name in sorted(rows.keys() & panes.keys(), key=lambda name: RANK[rows[name].state]):
            glyph = self.glyph(rows[name].state)
            wanted.setdefault(panes[name].tab, glyph and f" {glyph}")
        earlier, self._names = self._names, {pane.tab: pane.tab_name for pane in panes.values()}
        badges = self.marks.badges
        for tab in badges.keys() - self._names.keys():
            del badges[tab]
        for tab, name in list(self._names.items()):
            badge, old = wanted.get(tab, ""), badges.get(tab, [])
            if badge and old and earlier.get(tab, name) != name:
                continue  # the user may still be typing a new name
            ours = next((mark for mark in old if mark and mark in name), "")
            new_name = ("".join(name.rsplit(ours, 1)) if ours else name) + badge
            if new_name != name:
                badges[tab] = [ours, badge]
                self._remember()
                if not (yield from cli.rename_tab(tab, new_name)):
                    return False
                self._names[tab] = new_name
            badges.pop(tab, None)
            if badge:
                badges[tab] = [badge]
        return True

    def _fall_back(self, rows: dict[str, Row]) -> Job[bool]:
        marks = self.marks
        titles: dict[str, tuple[Terminal, str]] = {}
        for pane, row in rows.items():
            agent = self.tracker.agents.get(row.id)
            if agent and agent.terminal and not (agent.spec.reads_title or agent.spec.sets_title):
                titles[pane] = agent.terminal, f"{row.agent} {self.glyph(row.state)}"
        blanks = {pane: (terminal, "") for pane, (terminal, _) in marks.titles.items()}
        for pane, (terminal, title) in {**blanks, **titles}.items():
            if marks.titles.get(pane) != (terminal, title):
                self.writer.write(terminal, f"\x1b]2;{title}\a")
        marks.titles = titles
        counts = Counter(row.state for row in rows.values())
        shown = (state for state in BADGED if counts[state] and self.glyph(state))
        summary = " ".join(f"{self.glyph(state)}{counts[state]}" for state in shown)
        if summary != marks.summary and not (yield from cli.pipe_to_zjstatus(summary)):
            return False
        marks.summary = summary
        return True


class ZellijTabs(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self.sessions: dict[tuple[str, ...], _Session] = {}
        self._by_agent: dict[str, _Session] = {}
        self._paced_poll = Paced(tracker.loop, self._poll_all)
        self._storage = tracker.storage("zellij")
        for stored in self._storage.get([]):
            titles = {pane: (Terminal(*at), text) for pane, (at, text) in stored["titles"].items()}
            self._session(_Marks(**{**stored, "titles": titles}))

    def on_board(self, board: list[Row]) -> None:
        for session in self.sessions.values():
            session.rows = {}
        is_on = self.tracker.settings.is_on("@claude_terminal_tabs")
        for row in board:
            if is_on and row.state is not State.IDLE and not row.pane and not row.host:
                agent = self.tracker.agents[row.id]
                if own := self._session_of(agent):
                    own.rows.setdefault(_pane_of(agent), row)
        for key, session in list(self.sessions.items()):
            to_clean = session.marks and session.failures < _MAX_FAILURES
            if session.rows or to_clean or session.waiters or session.busy:
                self._poll(session)
            elif session not in self._by_agent.values():
                del self.sessions[key]
                self._remember()
        if any(session.rows or session.marks for session in self.sessions.values()):
            self._paced_poll.ask(_POLL_FOR_VISITS)

    def on_departure(self, agent: AgentView, row: Row) -> None:
        self._by_agent.pop(agent.id, None)

    def check_visible(self, agent: AgentView, then: Callable[[bool], object]) -> None:
        """Calls back with whether a Zellij client has this agent on screen."""
        if agent.id in self.tracker.agents and (session := self._session_of(agent)):
            session.waiters.append(lambda: then(_pane_of(agent) in session.visible))
            self._poll(session)
        else:
            then(False)

    def is_busy(self) -> bool:
        return any(session.marks or session.busy for session in self.sessions.values())

    def close(self, *, uninstalling: bool) -> None:
        for session in self.sessions.values():
            if uninstalling and session.marks:
                session.rows = {}
                cli.finish(session.marks.env, session.sync(ask_focus=False))
        self._remember()

    def _poll_all(self) -> None:
        self.on_board(self.tracker.board())

    def _poll(self, session: _Session) -> None:
        rows, now = session.rows, self.tracker.loop.monotonic()
        has_done = any(row.state is State.DONE for row in rows.values())
        wanted = {pane: (row.since, session.glyph(row.state)) for pane, row in rows.items()}
        pause = _POLL_FOR_VISITS if has_done or not rows else _POLL
        is_due = now - session.polled_at >= pause * 0.9
        if not session.busy and (is_due or wanted != session.drawn or session.waiters):
            waiters, session.waiters = session.waiters, []
            session.busy, session.drawn, session.polled_at = True, wanted, now
            job = session.sync(ask_focus=has_done or bool(waiters))
            done = partial(self._polled, session, waiters)
            cli.start(self.tracker.loop, session.marks.env, job, done)

    def _polled(self, session: _Session, waiters: list[Callback], ok: bool | None) -> None:
        session.busy = False
        session.failures = 0 if ok else session.failures + 1
        for then in waiters:
            then()
        self._remember()
        self.tracker.loop.later(0, self._poll_all)

    def _remember(self) -> None:
        self._storage.set([asdict(each.marks) for each in self.sessions.values() if each.marks])

    def _session_of(self, agent: AgentView) -> _Session | None:
        if not agent.hints.get("ZELLIJ_SESSION_NAME"):
            return None
        if agent.id not in self._by_agent:
            # Zellij finds a session's socket through variables, so we need the agent's values.
            own = {**surroundings(agent.pid, agent.started), **agent.hints}
            names = ("ZELLIJ_SESSION_NAME", "PATH", *_SOCKET_VARIABLES)
            env = {"HOME": paths.home(), **{name: own[name] for name in names if name in own}}
            self._by_agent[agent.id] = self._session(_Marks(env))
        return self._by_agent[agent.id]

    def _session(self, marks: _Marks) -> _Session:
        key = tuple(marks.env.get(name, "") for name in ("ZELLIJ_SESSION_NAME", *_SOCKET_VARIABLES))
        return self.sessions.setdefault(key, _Session(self.tracker, marks, self._remember))


def _pane_of(agent: AgentView) -> str:
    return "terminal_" + agent.hints["ZELLIJ_PANE_ID"]
