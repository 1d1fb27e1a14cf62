"""Puts rows, and what an agent shows and said, in the form that the page draws.

All text is plain. Markdown goes as the tree of views/markdown.py, in which a node is a list.
"""

from __future__ import annotations

import re

from claude_status.answering.shown import KEYS, Shown
from claude_status.core import typed_json
from claude_status.core.asks import Style
from claude_status.core.board import EVERY_AGENT, Row, by_urgency
from claude_status.core.follow_ups import FollowUp, Stage
from claude_status.core.reasons import Reason
from claude_status.core.states import BADGED, State
from claude_status.core.text import visible, without_colours
from claude_status.core.work import Turns
from claude_status.protocol import Board, Json
from claude_status.screen.reading import unframed
from claude_status.system.invocation import command
from claude_status.system.web_server import page_id
from claude_status.tmux.options import ICONS
from claude_status.views import markdown
from claude_status.views.notes import notes

_GLYPHS: dict[State, str] = dict(zip(BADGED, ICONS["symbols"]))
_FILLER = re.compile(r"([ ─])\1{39,}")  # before text that is aligned to the right
_GONE = (Reason.DIED, Reason.UNDELIVERED)  # such a row stands in for an agent
_STAND_IN = re.compile(rf"(?:^|(?<=/))(?:{'|'.join(each.value for each in _GONE)}):")  # in its id


def card(row: Row) -> Json:
    is_at_work = row.state is not State.IDLE and not row.parked
    place = row.place if row.pane or row.host else ""
    about = [part for part in (row.agent, row.checkout, place) if part not in ("", row.name)]
    context = row.context_words and f"context {row.context_words}"
    marks = (
        (row.follow_up_words, bool(row.undelivered)),
        (row.overlap_words, True),
        (context if row.is_nearly_full else "", True),
    )
    return {
        "id": page_id(row.id),
        "lineage": [page_id(name) for name in _lineage(row)],
        "name": _plain(row.name),
        "state": row.state_word,
        "glyph": _GLYPHS.get(row.urgency, "·"),
        "group": "waiting" if row.waits else "working" if is_at_work else "resting",
        "words": _plain(row.activity_words),
        "activitySince": row.activity_since if row.activity else None,
        "about": [_plain(part) for part in (*about, "" if row.is_nearly_full else context) if part],
        "marks": [{"text": _plain(text), "isLoud": is_loud} for text, is_loud in marks if text],
        "changes": row.changes_words,
        "overlaps": [page_id(other) for other in row.overlaps or ()],
        "overlapFiles": [visible(name) for name in row.overlap_files or ()],
        "resetsAt": row.resets_at,
        "hasFollowUps": bool(row.follow_up_words),
        "since": row.since,
        "parked": row.parked,
        "parkedAfter": row.parked_after and page_id(row.parked_after),
        "hasPane": bool(row.pane),
        "hasGone": row.has_gone,
        "canDismiss": row.reason is Reason.STILL_SCREEN
        or (row.urgency in (State.DONE, State.ERROR) and not row.is_mid_turn),
    }


def _lineage(row: Row) -> list[str]:
    """What a row has in common with the one that takes its place, after a death or a resume."""
    conversation = [f"{row.host} {row.agent} {row.session_id}"] if row.session_id else []
    return [_STAND_IN.sub("", row.id), *conversation]


def tour(board: Board) -> list[str] | None:
    """The order for "Next waiting", if it is not the board's."""
    if not board.get("newest_first"):
        return None
    rows = by_urgency(map(Row.from_json, board["agents"]), newest_first=True)
    return [page_id(row.id) for row in rows if row.waits]


def notes_on(board: Board) -> list[str | Json]:
    """A mute that will end goes in parts, so that the page can count down between them."""
    until = board.get("muted", {}).get(EVERY_AGENT)
    if not until:
        return [*map(_plain, notes(board))]
    mute = {"before": "Alerts are muted for ", "until": until, "after": f": {command('mute off')}"}
    return [*map(_plain, notes({**board, "muted": {}})), mute]


def reading(shown: Shown) -> Json:
    screen = _FILLER.sub(r"\1\1", unframed(visible(without_colours(shown.screen))))
    parts = [
        {"style": style, "text": markdown.parse(text) if style is Style.PLAN else text}
        for style, text in shown.parts
    ]
    plain = typed_json.dump(shown._replace(screen=screen))
    return {**plain, "said": markdown.parse(shown.said), "parts": parts, "keys": KEYS}


def turns(found: Turns) -> Json:
    """The newest turn comes first."""
    listed = [
        {"at": turn.at, "prompt": visible(turn.prompt), "reply": markdown.parse(turn.reply)}
        for turn in reversed(found.turns)
    ]
    return {"turns": listed, "earlier": found.earlier}


def follow_up(queued: FollowUp, with_text: bool) -> Json:
    return {
        "id": queued.id,
        "text": queued.text if with_text else None,
        "shown": visible(queued.text) if with_text else None,
        "words": _plain(queued.words),
        "hasFailed": queued.has_failed,
        "canWithdraw": queued.stage is not Stage.SENDING,
    }


def log_entry(entry: Json) -> Json:
    return {name: _plain(each) if isinstance(each, str) else each for name, each in entry.items()}


def _plain(text: str) -> str:
    """Without the marks that reorder or hide text. A window's or a folder's name can hold any."""
    return text if visible(text) == text else "".join(c for c in text if visible(c) == c)
