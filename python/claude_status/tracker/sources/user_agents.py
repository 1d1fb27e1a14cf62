"""Applies a change of the user's agent files to the agents that run."""

from __future__ import annotations

from claude_status.agents import specs, user_files
from claude_status.core import events as ev
from claude_status.tracker.sources.discovery import Discovery
from claude_status.tracker.tracker import Tracker


def follow_user_files(tracker: Tracker, discovery: Discovery) -> None:
    if not user_files().read():
        return
    for agent in list(tracker.agents.values()):
        spec = specs().get(agent.spec.name)
        if agent.is_script or spec is agent.spec:
            continue
        if spec is None or (agent.spec.resume and not spec.resume):
            tracker.apply(
                agent.id, "its file has changed", ev.Exited()
            )  # so this is not shown as a death
            tracker.remove(agent.id)
        else:
            agent.spec, agent.title, agent.signal_warnings = spec, None, {}
            agent.screen_rule = agent.reader.title_rule = ""
            agent.reader.last_turn = None  # new rules find other text, and that is no new turn
            # Like any signal, this makes the tracker read the screen again.
            tracker.feed(agent, "its file has changed", lambda: (), tracker.loop.time())
    discovery.scan_again()
