"""A conversation's log that is rows in SQLite, read so that the agent never waits for us."""

from __future__ import annotations

import glob
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from urllib.parse import quote

from claude_status.agents.log_format import Database, Session
from claude_status.agents.payloads import Environment, Json
from claude_status.core.errors import UserError
from claude_status.core.work import Edit
from claude_status.work.logs.backwards import MAX_LINE, parse
from claude_status.work.logs.pages import GONE, NO_LOG, Placed

_BUSY_TIME = 2.0  # seconds that we wait, as while the agent recovers its journal


class DatabaseLog:
    def __init__(self, form: Database, session_id: str, env: Environment) -> None:
        self._id, fault = session_id, NO_LOG
        for path in _paths(form, env):
            try:
                with ExitStack() as unless_found:
                    self._connection = unless_found.enter_context(closing(_connect(path)))
                    for layout in form.layouts:
                        if _rows_if_any(self._connection, layout.has_session, id=session_id):
                            self._layout = layout
                            unless_found.pop_all()
                            return
            except sqlite3.Error as error:
                fault = f"cannot read its database: {error}"
        raise UserError(fault)

    def close(self) -> None:
        self._connection.close()

    def said(self, before: str) -> Iterator[Placed]:
        session, _, position = before.partition(":")
        if before and (session != self._id or not position.isascii()):
            raise UserError(GONE)
        for entry in self._entries(self._layout.said_query, before=position or None):
            place = f"{self._id}:{entry['position']}"
            yield from ((piece, place) for piece in self._layout.said(entry))

    def edits(self, since: float) -> Iterator[Edit]:
        for entry in self._entries(self._layout.edits_query, since=since * 1000):
            yield from reversed(list(self._layout.edited(entry)))

    def _entries(self, query: str, **values: object) -> Iterator[Json]:
        try:
            rows = self._connection.execute(query, {"id": self._id, **values})
            names = [column[0] for column in rows.description]
            for row in rows:
                yield {name: _value(name, value) for name, value in zip(names, row)}
        except sqlite3.Error as error:
            raise UserError(f"cannot read its database: {error}") from None


def sessions(form: Database, env: Environment) -> Iterator[Session]:
    for path in _paths(form, env):
        with suppress(sqlite3.Error), closing(_connect(path)) as connection:
            for layout in form.layouts:
                for row in _rows_if_any(connection, layout.sessions):
                    yield Session(*(str(_value("", value) or "") for value in row))


def _paths(form: Database, env: Environment) -> list[str]:
    paths = glob.glob(os.path.join(glob.escape(form.folder(env)), "*.db"))
    return sorted(filter(os.path.isfile, paths))


def _rows_if_any(
    connection: sqlite3.Connection, query: str, **values: str
) -> list[tuple[object, ...]]:
    """There are none in a table or a column that only another version has."""
    try:
        return connection.execute(query, values).fetchall()
    except sqlite3.OperationalError as error:
        if str(error).startswith("no such "):
            return []
        raise


def _value(name: str, value: object) -> object:
    if not isinstance(value, bytes):
        return value
    if name.endswith("data"):
        return parse(value) if len(value) <= MAX_LINE else {}
    return value.decode(errors="replace")


def _connect(path: str) -> sqlite3.Connection:
    """A reader of a write-ahead log holds no writer up.

    Without that log, a reader would either make one or take a lock that does. `immutable` does
    neither.
    """
    path = os.path.realpath(path)
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    uri = f"file:{quote(os.fsencode(path))}?{mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=_BUSY_TIME)
    connection.text_factory = bytes  # bad UTF-8 would end the query
    return connection
