"""Badges for Zellij: in tab names from 0.44, and before that in zjstatus and pane titles.

Zellij has no hooks, so a session is polled, but only while it has a badge.
"""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial

from claude_status import paths
from claude_status.core import events as ev
from claude_status.core.board import Row
from claude_status.core.states import BADGED, RANK, State
from claude_status.core.text import one_line
from claude_status.outputs import Output
from claude_status.outputs import zellij_cli as cli
from claude_status.outputs.terminal import Terminal, surroundings, terminal_of
from claude_status.outputs.zellij_cli import Job, Pane
from claude_status.tracker.agent import Agent
from claude_status.tracker.hub import Tracker

_POLL_FOR_VISITS = 2.0
_POLL = 10.0  # for a pane that has moved, or a tab that the user has renamed
_MAX_FAILURES = 3  # in a row, before a session with no agent counts as gone
_SOCKET_VARIABLES = ("ZELLIJ_SOCKET_DIR", "XDG_RUNTIME_DIR", "TMPDIR")


@dataclass
class _Marks:
    """What we have put in a session. It is saved, so that the next tracker can take it out."""

    env: dict[str, str]
    badges: dict[str, list[str]] = field(default_factory=dict)  # by tab; two during a rename
    titles: dict[str, tuple[Terminal, str]] = field(default_factory=dict)  # by pane
    summary: str = ""

    def __bool__(self) -> bool:
        return bool(self.badges or self.titles or self.summary)


class _Session:
    def __init__(self, tracker: Tracker, marks: _Marks) -> None:
        self.tracker, self.marks = tracker, marks
        self.rows: dict[str, Row] = {}  # those with a badge, by pane
        self.drawn: object = None
        self.busy = False
        self.failures = 0
        self.polled_at = float("-inf")
        self.visible: set[str] = set()
        self.waiters: list[Callable[[], object]] = []
        self._knows_tab_ids: bool | None = None
        self._names: dict[str, str] = {}  # by tab, at the last poll
        self._sightings: dict[tuple[str, float], bool] = {}  # whether each `done` was in view

    def glyph(self, state: State) -> str:
        return one_line(re.sub(r"#\[[^]]*\]", "", self.tracker.settings.glyph(state)))

    def sync(self, look: bool) -> Job[bool]:
        rows, self.visible = self.rows, set()
        if self._knows_tab_ids is None:
            self._knows_tab_ids = yield from cli.knows_tab_ids()
        panes = (yield from cli.list_panes()) if self._knows_tab_ids else {}
        if panes is None or self._knows_tab_ids is None:
            return False
        if look and (visible := (yield from cli.in_view(panes))) is not None:
            self.visible = visible
            self._clear_seen(rows)
        return (yield from self._name_tabs(rows, panes) if panes else self._fall_back(rows))

    def _clear_seen(self, rows: dict[str, Row]) -> None:
        """As in tmux, arriving and leaving count, and sitting there does not."""
        tracker, before = self.tracker, self._sightings
        done = {pane: row for pane, row in rows.items() if row.state is State.DONE}
        self._sightings = {(row.id, row.since): pane in self.visible for pane, row in done.items()}
        for (id, since), in_view in self._sightings.items():
            agent = tracker.agents.get(id)
            visited = before.get((id, since), in_view) != in_view
            same_turn = agent is not None and round(agent.since, 3) == since
            clears = tracker.settings.is_on("@claude_badge_clear_on_visit")
            if agent and visited and same_turn and clears:
                tracker.apply(agent, "visit", ev.Seen())

    def _name_tabs(self, rows: dict[str, Row], panes: dict[str, Pane]) -> Job[bool]:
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
            titled = ("".join(name.rsplit(ours, 1)) if ours else name) + badge
            if titled != name:
                badges[tab] = [ours, badge]
                self.tracker.unsaved = True
                if not (yield from cli.rename_tab(tab, titled)):
                    return False
                self._names[tab] = titled
            badges.pop(tab, None)
            if badge:
                badges[tab] = [badge]
        return True

    def _fall_back(self, rows: dict[str, Row]) -> Job[bool]:
        marks = self.marks
        titles: dict[str, tuple[Terminal, str]] = {}
        for pane, row in rows.items():
            agent = self.tracker.agents.get(row.id)
            untitled = agent and not (agent.adapter.reads_title or agent.adapter.sets_title)
            if agent and untitled and (terminal := terminal_of(agent)):
                titles[pane] = terminal, f"{row.agent} {self.glyph(row.state)}"
        blanks = {pane: (terminal, "") for pane, (terminal, _) in marks.titles.items()}
        for pane, (terminal, title) in {**blanks, **titles}.items():
            if marks.titles.get(pane) != (terminal, title):
                terminal.write(f"\x1b]2;{title}\a")
        marks.titles = titles
        counts = Counter(row.state for row in rows.values())
        shown = (state for state in BADGED if counts[state] and self.glyph(state))
        summary = " ".join(f"{self.glyph(state)}{counts[state]}" for state in shown)
        if summary != marks.summary and not (yield from cli.pipe_to_zjstatus(summary)):
            return False
        marks.summary = summary
        return True


class ZellijTabs(Output):
    def __init__(self, tracker: Tracker) -> None:
        super().__init__(tracker)
        self.sessions: dict[tuple[str, ...], _Session] = {}
        self._homes: dict[Agent, _Session] = {}
        self._ticking = False
        for stored in tracker.memory.get("zellij", []):
            titles = {pane: (Terminal(*at), text) for pane, (at, text) in stored["titles"].items()}
            self._session(_Marks(**{**stored, "titles": titles}))

    def update(self, board: list[Row]) -> None:
        for session in self.sessions.values():
            session.rows = {}
        for row in board if self.tracker.settings.is_on("@claude_terminal_tabs") else ():
            if row.state is not State.IDLE and not row.pane and not row.host:
                agent = self.tracker.agents[row.id]
                if home := self._home_of(agent):
                    home.rows.setdefault(_pane_of(agent), row)
        for key, session in list(self.sessions.items()):
            to_clean = session.marks and session.failures < _MAX_FAILURES
            if session.rows or to_clean or session.waiters or session.busy:
                self._poll(session)
            elif session not in self._homes.values():
                del self.sessions[key]
                self._remember()
        if not self._ticking and any(s.rows or s.marks for s in self.sessions.values()):
            self._ticking = True
            self.tracker.loop.later(_POLL_FOR_VISITS, self._tick)

    def departed(self, agent: Agent, row: Row) -> None:
        self._homes.pop(agent, None)

    def look(self, agent: Agent, then: Callable[[bool], object]) -> None:
        """Calls back with whether a Zellij client has this agent on screen."""
        session = self._home_of(agent) if agent.id in self.tracker.agents else None
        if session is None:
            then(False)
        else:
            session.waiters.append(partial(_tell_if_visible, session, _pane_of(agent), then))
            self._poll(session)

    def is_busy(self) -> bool:
        return any(session.marks or session.busy for session in self.sessions.values())

    def close(self, *, uninstalling: bool) -> None:
        for session in self.sessions.values():
            if uninstalling and session.marks:
                session.rows = {}
                cli.finish(session.marks.env, session.sync(look=False))
        self._remember()

    def _tick(self) -> None:
        self._ticking = False
        self.update(self.tracker.board())

    def _poll(self, session: _Session) -> None:
        look = any(row.state is State.DONE for row in session.rows.values())
        picture = {
            pane: (row.since, session.glyph(row.state)) for pane, row in session.rows.items()
        }
        pause = _POLL_FOR_VISITS if look or not session.rows else _POLL
        due = time.monotonic() - session.polled_at >= pause * 0.9
        if not session.busy and (due or picture != session.drawn or session.waiters):
            waiters, session.waiters = session.waiters, []
            session.busy, session.drawn, session.polled_at = True, picture, time.monotonic()
            job, done = session.sync(look or bool(waiters)), partial(self._polled, session, waiters)
            cli.start(self.tracker.loop, session.marks.env, job, done)

    def _polled(
        self, session: _Session, waiters: list[Callable[[], object]], ok: bool | None
    ) -> None:
        session.busy = False
        session.failures = 0 if ok else session.failures + 1
        for then in waiters:
            then()
        self._remember()
        self.tracker.loop.later(0, lambda: self.update(self.tracker.board()))

    def _remember(self) -> None:
        stored = [asdict(session.marks) for session in self.sessions.values() if session.marks]
        if stored != self.tracker.memory.get("zellij", []):
            self.tracker.memory["zellij"], self.tracker.unsaved = stored, True

    def _home_of(self, agent: Agent) -> _Session | None:
        if not agent.terminal.get("ZELLIJ_SESSION_NAME"):
            return None
        if agent not in self._homes:
            # Zellij finds a session's socket through variables in which we may differ.
            own = {**surroundings(agent.pid, agent.started), **agent.terminal}
            names = ("ZELLIJ_SESSION_NAME", "PATH", *_SOCKET_VARIABLES)
            env = {"HOME": paths.home(), **{name: own[name] for name in names if name in own}}
            self._homes[agent] = self._session(_Marks(env))
        return self._homes[agent]

    def _session(self, marks: _Marks) -> _Session:
        key = tuple(marks.env.get(name, "") for name in ("ZELLIJ_SESSION_NAME", *_SOCKET_VARIABLES))
        return self.sessions.setdefault(key, _Session(self.tracker, marks))


def _pane_of(agent: Agent) -> str:
    return "terminal_" + agent.terminal["ZELLIJ_PANE_ID"]


def _tell_if_visible(session: _Session, pane: str, then: Callable[[bool], object]) -> None:
    then(pane in session.visible)
