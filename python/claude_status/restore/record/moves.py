"""What to record of a pane whose agent has moved its conversation to the background.

Claude does so at ←. The process in the pane becomes a viewer, and its own conversation goes stale.
A hosted session with a new id goes on, but has a transcript only from its first turn.
"""

from __future__ import annotations

import re

from claude_status.core.reasons import Reason
from claude_status.restore.record.launch import Launch
from claude_status.system import peeking
from claude_status.tracker.interface import AgentView, ReaderView

_OTHER_FLAGS = "the flags that it had in the background"


def has_moved(in_pane: AgentView) -> bool:
    resume = in_pane.spec.resume
    return bool(resume and resume.moved_to and in_pane.reader.shown_session)


def conversation(agent: AgentView, in_pane: AgentView) -> ReaderView:
    """The reader with the id and the transcript that would resume what the pane shows."""
    resume = agent.spec.resume
    if resume and has_moved(in_pane) and agent.status.reason is Reason.FRESH:
        is_the_move = agent.reader.session_id.startswith(in_pane.reader.shown_session)
        if is_the_move and not re.search(resume.message, peeking.head(agent.reader.log_path), re.M):
            return in_pane.reader
    return agent.reader


def launch_of(agent: AgentView, in_pane: AgentView, viewers: Launch) -> Launch:
    """A job that the viewer has only opened was started elsewhere, and we cannot tell how."""
    if not has_moved(in_pane) or agent.reader.job in ("", in_pane.reader.shown_session):
        return viewers
    cwd, missing = agent.reader.cwd or viewers.cwd, [*viewers.missing, _OTHER_FLAGS]
    return viewers._replace(cwd=cwd, arguments=[], missing=missing)
