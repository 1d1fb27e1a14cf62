"""Finds the background job that a viewer has opened from its list of jobs.

Claude's viewer names only the job that it sent to the background itself. But each job reports
whether it is watched, and the pane's title is the name of the job on screen.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from claude_status.core.digests import one_way
from claude_status.tmux.server import Server
from claude_status.tracker.interface import AgentView, ReaderView


def opened_jobs(
    hosted: Sequence[AgentView],
    others: Sequence[AgentView],
    servers: Mapping[str, Server],
    before: Mapping[str, str],
) -> dict[str, str]:
    """Each viewer's job. The job from `before` stands until another opens, even after it ends."""
    watched = [each.reader for each in hosted if each.reader.is_watched]
    unwatched = {each.reader.job for each in hosted if not each.reader.is_watched}
    opened = {}
    for viewer in (each for each in others if each.reader.shown_session):
        server, own = servers.get(viewer.server), viewer.reader.shown_session
        pane = server.snapshot.panes.get(viewer.pane) if server else None
        named = {each.job for each in watched if pane and _is_named(each, pane.title)}
        if len(named) == 1:
            opened[viewer.id] = named.pop()
        elif last := before.get(viewer.id):
            has_gone_back = last in unwatched and any(each.job == own for each in watched)
            opened[viewer.id] = own if has_gone_back else last
    return opened


def _is_named(job: ReaderView, title: str) -> bool:
    """The title is from when the job was opened, and can have a glyph before the name."""
    digests = tuple(job.job_names)
    return one_way(title).startswith(digests) or one_way(title[2:]).startswith(digests)
