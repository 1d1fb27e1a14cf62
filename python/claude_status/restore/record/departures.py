"""Drops a departed agent's entry, or marks it as cut off, by the tables in endings.py."""

from __future__ import annotations

import time
from functools import partial

from claude_status.core.conversations import Entry
from claude_status.restore.record import endings
from claude_status.restore.record.endings import GRACE, Action, Fate, Goodbye, Verdict
from claude_status.restore.record.last_badges import EXIT_TIME
from claude_status.restore.record.live_entries import LiveEntries, PaneProcess, key_of
from claude_status.restore.record.records import Records
from claude_status.system.processes import processes
from claude_status.tracker.interface import AgentView, Tracking

_KEYSTROKE = 3.0  # from Enter to the goodbye; tmux counts a client's activity in whole seconds
_TMUX_DELAY = 2.0  # tmux may tell of a closed pane this long after its agent has gone


class Departures:
    def __init__(self, tracker: Tracking, records: Records, live: LiveEntries) -> None:
        self._tracker, self._records, self._live = tracker, records, live
        self._just_gone: dict[str, tuple[AgentView, PaneProcess, float]] = {}  # by key
        # The entries that count as ended after GRACE, with the server that must live on, if any.
        self._undecided: dict[str, str] = {}

    def on_goodbye(self, agent: AgentView, at: float) -> None:
        process = self._live.processes.get(key_of(agent))
        if process and agent.facts.by_user:
            self._drop(process)
        elif process and agent.facts.by_user is None:
            self._ask_if_typed(agent, process, at)

    def on_departure(self, agent: AgentView) -> None:
        key, loop = key_of(agent), self._tracker.loop
        process = self._live.processes.pop(key, None)
        entry = process.record.entries.get(key) if process else None
        if not process or not entry:
            return
        entry = self._live.at_departure(entry, agent, process)
        self._records.put(process.record, key, entry and entry._replace(cut_at=loop.time()))
        self._records.trim(process.record)
        self._just_gone[key] = agent, process, self._live.stop_of(agent).goodbye_at
        loop.later(_TMUX_DELAY, lambda: self._just_gone.pop(key, None))
        self._judge(*self._just_gone[key])

    def on_panes_closed(self, at: float, name: str, left: set[str], exited: set[str]) -> None:
        ours = [found for found in self._records.in_panes() if found[-1].server == name]
        fates = {key: self._fate(key, entry, at, left, exited) for _, key, entry in ours}
        recent = {entry.pane for *_, entry in ours if not entry.cut_at or entry.cut_at > at - GRACE}
        booted_at = time.time() - time.clock_gettime(time.CLOCK_MONOTONIC)
        shutdown = at < booted_at or bool(recent & exited)
        for record, key, entry in ours:
            action = endings.action_for(fates[key], panes_left=bool(left), shutdown=shutdown)
            process = self._live.processes.get(key)
            if action is Action.FORGET_PANE:
                self._records.put(record, key, entry._replace(pane=""))
            elif action is Action.DROP:
                self._records.put(record, key, None)
                if process:
                    process.killed_at = self._tracker.loop.monotonic()
            elif action is Action.NOTE_LAST_PANE and process:
                process.last_pane_closed_at = at
            elif action is Action.NOTE_LAST_PANE and key in self._just_gone:
                agent, process, goodbye_at = self._just_gone[key]
                process.last_pane_closed_at = at
                self._judge(agent, process, goodbye_at)

    def seems_ended(self, key: str) -> bool:
        """Whether the entry is undecided, and its tmux or the tracker has outlived it so far."""
        if key not in self._undecided:
            return False
        server = self._tracker.servers.get(self._undecided[key])
        return not self._undecided[key] or bool(server and processes.find(server.tmux.pid))

    def needs_tracker(self) -> bool:
        return "" in self._undecided.values()

    def _fate(self, key: str, entry: Entry, at: float, left: set[str], exited: set[str]) -> Fate:
        if entry.pane not in exited:
            return Fate.OPEN if entry.pane in left else Fate.GONE
        is_recent = key in self._live.processes or entry.cut_at >= at - GRACE
        return Fate.EXITED if is_recent else Fate.EXITED_EARLIER

    def _judge(self, agent: AgentView, process: PaneProcess, goodbye_at: float) -> None:
        closed_at = process.last_pane_closed_at
        if agent.facts.exited:
            ended_first = goodbye_at < closed_at - EXIT_TIME
        else:  # a pane closes when its command ends
            ended_first = process.is_pane_command and processes.find(agent.pid) is None
        goodbye = _goodbye_of(agent)
        verdict = endings.judge(goodbye, last_pane_closed=bool(closed_at), ended_first=ended_first)
        if verdict is Verdict.CUT_OFF or _is_restarting(process):
            return
        if verdict is Verdict.ENDED or process.exit_was_typed:
            self._drop(process)
            return
        self._undecided[process.key] = agent.server if verdict is Verdict.IF_TMUX_LIVES else ""
        self._tracker.loop.later(GRACE, partial(self._decide, process))
        self._ask_if_typed(agent, process, goodbye_at or self._tracker.loop.time())

    def _decide(self, process: PaneProcess) -> None:
        if self.seems_ended(process.key) and process.key not in self._live.processes:
            self._drop(process)
        self._undecided.pop(process.key, None)

    def _ask_if_typed(self, agent: AgentView, process: PaneProcess, at: float) -> None:
        """An exit is the user's if they were typing in its pane at that moment."""
        loop, pane, server = self._tracker.loop, agent.pane, self._tracker.servers.get(agent.server)
        if server is None:
            return

        def check() -> None:
            # A server that is itself going down gives no new snapshot, and so proves nothing.
            is_fresh = loop.monotonic() - server.refreshed_at < loop.time() - at
            last_keys = [c.activity for c in server.snapshot.clients if c.pane_id == pane]
            if is_fresh and any(abs(at - key_at) < _KEYSTROKE for key_at in last_keys):
                process.exit_was_typed = True
                if process.key in self._undecided:
                    self._drop(process)

        server.refresh(check)

    def _drop(self, process: PaneProcess) -> None:
        if not _is_restarting(process):
            self._records.put(process.record, process.key, None)


def _is_restarting(process: PaneProcess) -> bool:
    entry = process.record.entries.get(process.key)
    return bool(entry and entry.restarting)


def _goodbye_of(agent: AgentView) -> Goodbye:
    if agent.facts.by_user is not None:
        return Goodbye.BY_USER if agent.facts.by_user else Goodbye.BY_SIGNAL
    would_say = agent.has_hooks and not agent.is_viewer and agent.spec.says_goodbye
    return Goodbye.MISSING if would_say and not agent.facts.exited else Goodbye.NO_REASON
