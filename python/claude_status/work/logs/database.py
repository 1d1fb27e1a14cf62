"""A conversation's log that is rows in SQLite, read so that the agent never waits for us."""

from __future__ import annotations

import glob
import os
import sqlite3
from collections.abc import Iterator
from urllib.parse import quote

from claude_status.agents.log_format import Database, Tables
from claude_status.agents.payloads import Environment, Json
from claude_status.core.errors import UserError
from claude_status.core.work import Edit
from claude_status.work.logs.backwards import MAX_LINE, parse
from claude_status.work.logs.pages import GONE, NO_LOG, Placed

_BUSY_TIME = 2.0  # seconds that we wait, as while the agent recovers its journal


class DatabaseLog:
    def __init__(self, form: Database, session_id: str, env: Environment) -> None:
        self._id, fault = session_id, NO_LOG
        paths = glob.glob(os.path.join(glob.escape(form.folder(env)), "*.db"))
        for path in sorted(filter(os.path.isfile, paths)):
            try:
                self._connection = _connect(path)
                if layout := self._layout_among(form.layouts):
                    self._layout = layout
                    return
            except sqlite3.Error as error:
                fault = f"cannot read its database: {error}"
        raise UserError(fault)

    def _layout_among(self, layouts: tuple[Tables, ...]) -> Tables | None:
        """Closes the database unless it has the session."""
        found = None
        try:
            found = next(filter(self._has_session, layouts), None)
        finally:
            if not found:
                self.close()
        return found

    def _has_session(self, layout: Tables) -> bool:
        try:
            return bool(self._connection.execute(layout.has_session, {"id": self._id}).fetchall())
        except sqlite3.OperationalError as error:
            if str(error).startswith("no such "):  # a table or column of another version
                return False
            raise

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
