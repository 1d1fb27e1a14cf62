"""Finds the viewer of a hosted session when no title names that session.

A viewer with no title has only its screen, and the session has only its hooks. They are one
conversation if they begin a turn at the same moment in the same folder, and nothing else does.
"""

from __future__ import annotations

from weakref import WeakKeyDictionary, WeakSet

from claude_status.agents.spec import Role
from claude_status.agents.titles import TitleReader
from claude_status.tracker.admission import Admission
from claude_status.tracker.agent import Agent
from claude_status.tracker.tracker import Tracker

_SAME_MOMENT = 3.0  # seconds. A resting pane's screen is read this late at most
_RIVALS_LAG = 0.5  # by now a second turn that began with the first has been heard of


class UntitledViewers:
    def __init__(self, tracker: Tracker, admission: Admission) -> None:
        self.tracker, self.admission = tracker, admission
        self._working: WeakSet[Agent] = WeakSet()
        self._began_at: WeakKeyDictionary[Agent, float] = WeakKeyDictionary()
        tracker.on_change.append(self._note_turn)

    def _note_turn(self, agent: Agent) -> None:
        if not agent.facts.working:
            self._working.discard(agent)
        elif agent not in self._working and isinstance(agent.reader, TitleReader):
            self._working.add(agent)
            self._began_at[agent] = self.tracker.loop.monotonic()
            if _is_unshown(agent) or _is_untitled(agent):
                self.tracker.loop.later(_RIVALS_LAG, lambda: self._pair(agent))

    def _pair(self, agent: Agent) -> None:
        alike = [
            other
            for other, began_at in self._began_at.items()
            if self.tracker.agents.get(other.id) is other
            if abs(began_at - self._began_at[agent]) < _SAME_MOMENT
            if (other.spec, other.reader.cwd) == (agent.spec, agent.reader.cwd)
        ]
        sessions, viewers = [*filter(_is_unshown, alike)], [*filter(_is_untitled, alike)]
        # A session that has a pane accounts for the turn on that pane's screen.
        taken = {(other.server, other.pane) for other in alike if other.role is Role.HOSTED}
        viewers = [viewer for viewer in viewers if (viewer.server, viewer.pane) not in taken]
        if len(sessions) == len(viewers) == 1:
            viewers[0].reader.shown_session = sessions[0].reader.session_id
            self.tracker.touch(viewers[0])
            self.admission.pair_hosted()


def _is_unshown(agent: Agent) -> bool:
    return agent.role is Role.HOSTED and not agent.pane


def _is_untitled(agent: Agent) -> bool:
    return bool(agent.pane) and agent.has_only_screen and not agent.has_hooks
