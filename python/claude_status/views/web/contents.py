"""Puts rows, and what an agent shows, in the form that the page draws. All text is plain."""

from __future__ import annotations

import re

from claude_status.answering.shown import KEYS, Shown
from claude_status.core import typed_json
from claude_status.core.board import Row
from claude_status.core.states import BADGED, State
from claude_status.core.text import visible, without_colours
from claude_status.protocol import Board, Json
from claude_status.screen.reading import unframed
from claude_status.system.web_server import page_id
from claude_status.tmux.options import ICONS
from claude_status.views.notes import notes

_GLYPHS: dict[State, str] = dict(zip(BADGED, ICONS["symbols"]))
_FILLER = re.compile(r"([ ─])\1{39,}")  # before text that is aligned to the right


def card(row: Row) -> Json:
    is_at_work = row.state is not State.IDLE and not row.parked
    place = row.place if row.pane or row.host else ""
    return {
        "id": page_id(row.id),
        "name": row.name,
        "state": row.state_word,
        "glyph": _GLYPHS.get(row.urgency, "·"),
        "group": "waiting" if row.waits else "working" if is_at_work else "resting",
        "words": row.activity_words,
        "activitySince": row.activity_since if row.activity else None,
        "about": [part for part in (row.agent, row.checkout, place) if part not in ("", row.name)],
        "since": row.since,
        "parked": row.parked,
        "hasPane": bool(row.pane),
    }


def notes_on(board: Board) -> list[str]:
    return notes(board)


def reading(shown: Shown) -> Json:
    screen = _FILLER.sub(r"\1\1", unframed(visible(without_colours(shown.screen))))
    return {**typed_json.dump(shown._replace(screen=screen)), "keys": KEYS}
