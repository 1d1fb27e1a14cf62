"""Finds a conversation by its pane's title, since some agents resume one without telling us."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator

from claude_status.agents.log_format import Database, Folder, Lines, Session
from claude_status.agents.payloads import Environment
from claude_status.agents.spec import Spec
from claude_status.core.work import Conversation
from claude_status.system import peeking


def session_id(
    conversation: Conversation, spec: Spec, form: Lines | Folder | Database, env: Environment
) -> str:
    """Or its start. Empty unless the title fits exactly one session of the agent's folder."""
    if isinstance(form, Lines) and form.id_in_title:
        id = re.search(form.id_in_title, conversation.title)
        return id[0] if id else ""
    named = re.fullmatch(spec.name_in_title, conversation.title) if spec.name_in_title else None
    if not named or not named[1]:
        return ""
    start = re.sub(r"(…|\.\.\.)$", "", named[1])  # a long name is cut
    cwd = os.path.realpath(conversation.cwd)
    ids = {
        each.id
        for each in _sessions(spec, form, env)
        if each.name == named[1] or (start != named[1] and each.name.startswith(start))
        if each.cwd in (conversation.cwd, cwd)
    }
    return ids.pop() if len(ids) == 1 else ""


def _sessions(spec: Spec, form: Lines | Folder | Database, env: Environment) -> Iterator[Session]:
    if isinstance(form, Database):
        from claude_status.work.logs import database  # SQLite is slow to import

        yield from database.sessions(form, env)
    elif isinstance(form, Lines) and form.described:
        for path in glob.glob(os.path.join(glob.escape(spec.folder(env)), form.descriptions)):
            yield form.described(peeking.head(path))
