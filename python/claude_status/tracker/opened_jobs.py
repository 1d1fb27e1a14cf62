"""Finds the background job that each viewer has open, and a viewer that lists each other job.

Claude's viewer names only the job that it sent to the background itself, and one that was started
as `claude agents` or `claude attach` names none. But each job reports whether it is watched, and
the pane's title is the name of the job on screen, or else the list's.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from claude_status.core.digests import one_way
from claude_status.core.reasons import Reason
from claude_status.tmux.server import Server
from claude_status.tracker.interface import AgentView, ReaderView

NO_JOB = "*"  # the `shown_session` of a viewer that has never had a conversation of its own


def opened_jobs(
    hosted: Sequence[AgentView],
    viewers: Sequence[AgentView],
    servers: Mapping[str, Server],
    before: Mapping[str, str],
) -> dict[str, str]:
    """Each viewer's job.

    A viewer that has moved its conversation keeps the job from `before` until another opens, even
    after that job ends: the conversation which it began with is stale.
    """
    watched = [each.reader for each in hosted if each.reader.is_watched]
    unwatched = {each.reader.job for each in hosted if not each.reader.is_watched}
    opened = {}
    for viewer in viewers:
        own, title = viewer.reader.shown_session, _title(viewer, servers)
        named = {each.job for each in watched if _is_named(each, title)}
        last = before.get(viewer.id)
        if len(named) > 1 and last not in named:  # jobs can share a name
            named -= set(before.values())
        if len(named) == 1:
            opened[viewer.id] = named.pop()
        elif last and own != NO_JOB:
            has_gone_back = last in unwatched and any(each.job == own for each in watched)
            opened[viewer.id] = own if has_gone_back else last
        elif last and last not in unwatched and not shows_list(viewer, servers):
            opened[viewer.id] = last
    return opened


def lister_of(
    job: AgentView,
    viewers: Sequence[AgentView],
    servers: Mapping[str, Server],
    opened: Mapping[str, str],
) -> AgentView | None:
    """The viewer in which the user can best reach a job that no pane has open."""
    # Claude keeps a process ready for the next job, and that is no session yet.
    is_unused = job.status.reason is Reason.FRESH
    if not job.reader.job or job.facts.exited or is_unused:
        return None

    def merits(viewer: AgentView) -> tuple[bool, ...]:
        has_it = (viewer.server, viewer.pane) == (job.server, job.pane)
        is_near = f"{job.reader.cwd}/".startswith(f"{viewer.reader.cwd}/")
        lists, only_views = shows_list(viewer, servers), viewer.reader.shown_session == NO_JOB
        # A title does not always name the job that is open.
        may_show_it = job.reader.is_watched and only_views and not (lists or viewer.id in opened)
        return may_show_it, lists, has_it, only_views, is_near

    home = job.spec.folder(job.env)  # each config folder has its own list
    fitting = (v for v in viewers if v.pane and v.spec is job.spec and v.spec.folder(v.env) == home)
    best = max(fitting, key=merits, default=None)
    return best if best and any(merits(best)[:-1]) else None


def shows_list(agent: AgentView, servers: Mapping[str, Server]) -> bool:
    pattern = agent.spec.list_title
    return bool(pattern and re.fullmatch(pattern, _title(agent, servers)))


def _title(agent: AgentView, servers: Mapping[str, Server]) -> str:
    server = servers.get(agent.server)
    pane = server.snapshot.panes.get(agent.pane) if server else None
    return pane.title if pane else ""


def _is_named(job: ReaderView, title: str) -> bool:
    """The title is from when the job was opened, and can have a glyph before the name."""
    digests = tuple(job.job_names)
    return bool(title) and any(one_way(name).startswith(digests) for name in (title, title[2:]))
