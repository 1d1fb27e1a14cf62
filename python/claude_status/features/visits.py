"""What a visit clears.

- A finished turn clears when its window is entered or left.
- A turn that ended by asking, a still screen and an agent that died need the focus on their pane.
- A turn that was marked unread clears only when the focus arrives, and so survives leaving.
"""

from __future__ import annotations

import re
from functools import partial

from claude_status.core.events import Seen
from claude_status.core.reasons import Reason
from claude_status.features.badges import set_option
from claude_status.tmux import nesting
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Pane
from claude_status.tracker.interface import AgentView, Tracking


class Visit:
    """Reads the words that tmux/hooks.py describes."""

    def __init__(self, words: str) -> None:
        self.zoomed = dict(re.findall(r"(@\d+):?(%\d+)?", words))  # by window
        self.entered, self.left = re.findall(r"\+(%\d+)", words), re.findall(r"-(%\d+)", words)

    def shows(self, pane: Pane) -> bool:
        return self.zoomed.get(pane.window_id) in ("", pane.id)

    def clears(self, pane: Pane, reason: Reason) -> bool:
        if reason is Reason.UNREAD:
            return pane.id in self.entered
        if reason in (Reason.ASKS, Reason.DIED, Reason.STILL_SCREEN):
            return pane.id in self.entered + self.left
        return self.shows(pane)


def mark_seen(tracker: Tracking, agent: AgentView, visited_at: float) -> None:
    """Clears `done`, in tmux or Zellij, unless the turn ended after the visit."""
    ended_later = agent.since > visited_at + 0.02
    clock_was_set_back = agent.since > tracker.loop.time()
    if not ended_later or clock_was_set_back:
        tracker.apply(agent.id, "visit", Seen())


def apply_visit(tracker: Tracking, server: Server, words: str, at: float, depth: int = 0) -> None:
    visit, snapshot = Visit(words), server.snapshot
    for agent in tracker.agents.values():
        pane = snapshot.panes.get(agent.pane) if agent.server == server.key else None
        if pane and visit.clears(pane, agent.status.reason):
            mark_seen(tracker, agent, at)
    if depth < nesting.MAX_DEPTH:
        _visit_inner_clients(tracker, server, visit, at, depth)
    by_hand = [
        set_option(snapshot, (window, "@claude_status"), "")
        for window in visit.zoomed
        if snapshot.published.get((window, "@claude_status")) == "done"
        and snapshot.published.get((window, "@_claude_window")) != "done"
    ]
    if by_hand:
        server.send(by_hand)
        server.refresh()  # which repaints every window


def _visit_inner_clients(
    tracker: Tracking, outer: Server, visit: Visit, at: float, depth: int
) -> None:
    """Whoever visits a pane that holds a tmux client visits the window that it shows."""

    def visit_window(inner: Server, name: str, around: Pane) -> None:
        for client in inner.snapshot.clients:
            if client.name == name and (pane := inner.snapshot.panes.get(client.pane_id)):
                words = f"{pane.window_id}:{pane.id if pane.zoomed else ''}"
                words += f"+{pane.id}" if around.id in visit.entered else ""
                words += f"-{pane.id}" if around.id in visit.left else ""
                apply_visit(tracker, inner, words, at, depth + 1)

    for inner in tracker.servers.values():
        for client in inner.snapshot.clients:
            around = outer.snapshot.by_terminal.get(client.tty)
            if around and (visit.shows(around) or around.id in visit.entered):
                inner.refresh(partial(visit_window, inner, client.name, around))
