"""Puts rows and screens in the form that the page shows. All of it is plain text."""

from __future__ import annotations

import re
import textwrap

from claude_status.cli.views.replies import KEYS, Shown
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import BADGED, MID_TURN, State
from claude_status.protocol import Json
from claude_status.system.web_server import page_id
from claude_status.tmux.options import ICONS

_END = 40  # characters
_GLYPHS: dict[State, str] = dict(zip(BADGED, ICONS["symbols"]))
_RULE = re.compile(r"[\s\u2500-\u259f]*")
_BOX_SIDES = re.compile(r"^ *[│┃] ?| *[│┃]? *$")
# With these, a browser would show a command's characters in another order than they run in.
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_BEFORE_LABEL = re.compile(r"^\s*[❯›→●>▶]?\s*(\[?\d+([.\]]| \(.\)) )?")
_FILLER = re.compile(r"([ ─])\1{39,}")  # before text that is aligned to the right


def card(row: Row) -> Json:
    is_at_work = row.state is not State.IDLE and not row.parked
    place = row.place if row.pane or row.host else ""
    return {
        "id": page_id(row.id),
        "name": row.name,
        "state": "died" if row.urgency is not row.state else row.state,
        "glyph": _GLYPHS.get(row.urgency, "·"),
        "group": "waiting" if row.waits else "working" if is_at_work else "resting",
        "words": row.words,
        "about": [part for part in (row.agent, row.checkout, place) if part not in ("", row.name)],
        "since": row.since,
        "parked": row.parked,
        "hasPane": bool(row.pane),
        "canInterrupt": row.state in MID_TURN or row.reason is Reason.RETRYING,
    }


def reading(shown: Shown, has_buttons: bool) -> Json:
    labels = [choice.label for choice in shown.choices if has_buttons]
    return {
        "name": shown.name,
        "isDialog": shown.is_dialog,
        "takesPrompt": shown.takes_prompt,
        "request": _marked(shown.request) if _is_cut_off(shown.request, shown.lines) else "",
        "draft": _marked(shown.draft or ""),
        "screen": _marked(_without_frames(_without_menu(shown.lines, labels))),
        "message": _marked(shown.message),
        "choices": [{"label": _marked(c.label), "takesText": c.takes_text} for c in shown.choices],
        "keys": KEYS if shown.is_dialog else [],
    }


def _is_cut_off(request: str, lines: list[str]) -> bool:
    """The screen has one end of it, so it is this dialog's, but not all of it."""
    wanted, screen = _RULE.sub("", request), _RULE.sub("", "".join(lines))
    return wanted not in screen and (wanted[:_END] in screen or wanted[-_END:] in screen)


def _without_menu(lines: list[str], labels: list[str]) -> list[str]:
    """Leaves out the lines that the buttons repeat word for word, and only if they all do."""
    unmatched, kept = " ".join(" ".join(labels).split()), []
    for line in reversed(lines):
        words = " ".join(_BEFORE_LABEL.sub("", _BOX_SIDES.sub("", line)).split())
        if words and f" {unmatched}".endswith(f" {words}"):
            unmatched = unmatched.removesuffix(words).rstrip()
        else:
            kept.append(line)
    return lines if unmatched else kept[::-1]


def _without_frames(lines: list[str]) -> str:
    """Rules, boxes and gaps are as wide as the pane, and would wrap into a tangle."""
    bare = ("" if _RULE.fullmatch(line) else _BOX_SIDES.sub("", line) for line in lines)
    text = _FILLER.sub(r"\1\1", textwrap.dedent("\n".join(bare)))
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def _marked(text: str) -> str:
    return _DIRECTION_MARKS.sub("\ufffd", text)
