"""Reads turns and edit calls from the end of an agent's own log. Nothing is stored."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from claude_status import agents
from claude_status.agents.log_format import Database, Folder, Lines, Prompt
from claude_status.core.errors import UserError
from claude_status.core.work import Conversation, Edit, Turns
from claude_status.work.logs import pages, titles
from claude_status.work.logs.folder_log import FolderLog
from claude_status.work.logs.line_log import LineLog

if TYPE_CHECKING:
    from claude_status.work.logs.database import DatabaseLog

MAX_EDIT_TEXT = 64 << 20  # characters in one answer. Further edits only name their files
_SAFE_ID = re.compile(r"\w[\w.-]{0,200}")  # an id goes into paths and globs


def turns(conversation: Conversation, count: int, before: str = "") -> Turns:
    """There may be fewer than `count`, with more `earlier`: see the limits in pages.py."""
    with _opened(conversation) as log:
        return pages.page(log.said(before), count)


def edits(conversation: Conversation, since: float) -> list[Edit] | None:
    """Its subagents' too, oldest first. None if there is no log that tells of edits."""
    found: dict[Edit, None] = {}  # a log can repeat a call, and a subagent's can copy its parent's
    room = MAX_EDIT_TEXT
    try:
        with _opened(conversation) as log:
            for edit in log.edits(since):
                if edit.at < since or not edit.path or "\0" in edit.path:
                    continue
                edit = edit._replace(path=_absolute(edit.path, conversation))
                room -= 0 if edit in found else _size(edit)
                if room < 0 and edit not in found:
                    edit = edit._replace(before=None, after=None, replacements=())
                found[edit] = None
    except UserError:
        return None
    in_the_logs_order = reversed(found)  # which decides between the files of one call
    return sorted(in_the_logs_order, key=lambda edit: edit.at)


def last_prompt_at(conversation: Conversation) -> float:
    """When the user last gave a prompt. 0 if the log does not say."""
    try:
        with _opened(conversation) as log:
            prompts = (piece for piece, _ in log.said("") if isinstance(piece, Prompt))
            return next((prompt.at for prompt in prompts if not prompt.needs_reply), 0.0)
    except UserError:
        return 0.0


def format_named(name: str) -> Lines | Folder | Database:
    module, _, member = name.partition(":")
    found: Lines | Folder | Database = getattr(
        import_module(f"{agents.__name__}.builtin.{module}"), member
    )
    return found


@contextmanager
def _opened(conversation: Conversation) -> Iterator[LineLog | FolderLog | DatabaseLog]:
    spec = agents.built_in_named(conversation.agent)
    if not spec or not spec.log_format:
        label = spec.label if spec else conversation.agent
        raise UserError(f"{label} keeps no log that we can read")
    env, form = _environment(conversation), format_named(spec.log_format)
    id = conversation.session_id or titles.session_id(conversation, spec, form, env)
    conversation = conversation._replace(session_id=id if _SAFE_ID.fullmatch(id) else "")
    if not conversation.session_id and not conversation.log_path:
        raise UserError(f"{spec.label} has not named its conversation yet; a prompt makes it do so")
    try:
        if isinstance(form, Lines):
            yield LineLog(form, conversation, spec.folder(env))
        elif isinstance(form, Folder):
            yield FolderLog(form, conversation.session_id, spec.folder(env))
        else:
            from claude_status.work.logs.database import DatabaseLog  # SQLite is slow to import

            with closing(DatabaseLog(form, conversation.session_id, env)) as log:
                yield log
    except OSError as error:
        raise UserError(f"cannot read its log: {error.strerror}") from None


def _environment(conversation: Conversation) -> dict[str, str]:
    return {"HOME": os.path.expanduser("~"), **conversation.env}


def _absolute(path: str, conversation: Conversation) -> str:
    if path.startswith("~/"):
        path = _environment(conversation)["HOME"] + path[1:]
    return posixpath.normpath(posixpath.join(conversation.cwd, path))


def _size(edit: Edit) -> int:
    replaced = sum(len(each.old) + len(each.new) for each in edit.replacements)
    return len(edit.before or "") + len(edit.after or "") + replaced
