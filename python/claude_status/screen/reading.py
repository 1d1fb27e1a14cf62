"""Classifies a screen by an agent's rules and layout. A screen that fits neither is unknown."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from claude_status.core.text import without_colours
from claude_status.screen import menus, rules
from claude_status.screen.box import draft_in
from claude_status.screen.layout import PLAIN_BOX, Layout
from claude_status.screen.model import Kind, Screen
from claude_status.screen.panels import without_panel
from claude_status.screen.rules import Match, ScreenRule, Sign

_DIALOGS = (Sign.START_DIALOG, Sign.PERMISSION, Sign.QUESTION, Sign.PLAN)
_AT_WORK = (Sign.RUNNING, Sign.RETRYING, Sign.COMPACTING)
_RULE = re.compile(r"[\s\u2500-\u259f]*")
_SIDES = re.compile(r"^(?: *[│┃])+ ?|(?: *[│┃█])+$")


def read(
    agent_rules: Sequence[ScreenRule],
    layout: Layout,
    coloured: str,
    cursor_line: int | None = None,
    is_starting: bool = True,
) -> Screen:
    """`coloured` is a capture whose only escapes are colours."""
    if layout.panel_edge:
        coloured = without_panel(coloured, layout.panel_edge)
    lines = without_colours(coloured).split("\n")
    text = "\n".join(line.rstrip(" ") for line in lines).rstrip("\n")
    plain = rules.plain(text)
    match = rules.match(agent_rules, plain)
    sign = match.rule.sign if match else None
    is_menu = bool(_search(layout.menu, text))
    boxes = (_search(box, text) for box in (layout.box or PLAIN_BOX * bool(match), layout.low_box))
    line = cursor_line if layout.has_cursor else None
    box = None if is_menu else next((box for box in boxes if box and _is_in_draft(box, line)), None)
    draft = draft_in(box, layout, coloured) if box else None
    if match and match.rule.sign in _DIALOGS:
        if draft and layout.holds_dialogs:
            return Screen(Kind.DIALOG, draft)
        return _dialog(match, layout, text, coloured, is_starting)
    if rules.draft_rules(agent_rules):
        draft = rules.draft(agent_rules, plain)
    if sign in _AT_WORK:
        kind = Kind.WORKING
    elif draft or (draft == "" and (layout.box or sign is not Sign.OWN_MENU)):
        kind = Kind.PROMPT
    elif is_menu or sign is Sign.OWN_MENU:
        return Screen(Kind.MENU, subject=unframed(text))
    else:
        return Screen(Kind.UNKNOWN)
    is_inserting, is_commanding = _search(layout.inserting, text), _search(layout.commanding, text)
    return Screen(kind, draft, bool(is_inserting), bool(is_commanding))


def _dialog(match: Match, layout: Layout, text: str, coloured: str, is_starting: bool) -> Screen:
    lines = text.split("\n")
    menu = menus.find(layout, coloured.split("\n")[: len(lines)])
    above = "\n".join(lines[: menu.first_line if menu else None])
    tops = list(re.finditer(layout.top, above, re.MULTILINE)) if layout.top else []
    if match.rule.sign is Sign.START_DIALOG:
        # A start-up dialog fills the screen. After a turn, its rule has matched some other dialog.
        tops, has_top = [], is_starting
    else:
        has_top = bool(tops) or not layout.top
    start = tops[-1].start() if tops else 0
    subject = above[start:]
    command = _search(layout.command, subject)
    pieces = re.split(layout.cut or "\0", command[1], flags=re.MULTILINE) if command else []
    if pieces and not has_top:
        pieces.insert(0, "")  # the command's start may be above the top of the pane
    screen = Screen(
        Kind.DIALOG,
        subject=unframed(re.sub(layout.clocks or "\0", "", subject, flags=re.MULTILINE)),
        is_whole=has_top and not _search(layout.cut, text[start:]),
        command=[unframed(piece) for piece in pieces],
        may_be_edit=not pieces and bool(_search(layout.edit or "^", subject)),
        sign=match.rule.sign.value,
    )
    return screen._replace(items=menu.items, picking=menu.picking) if menu else screen


def _is_in_draft(box: re.Match[str], cursor_line: int | None) -> bool:
    first, end = (box.string.count("\n", 0, offset) for offset in box.span("draft"))
    return cursor_line is None or first <= cursor_line <= end


def unframed(text: str) -> str:
    """Rules and boxes are as wide as the pane, and would wrap into a tangle anywhere else."""
    bare = ("" if _RULE.fullmatch(line) else _SIDES.sub("", line) for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", textwrap.dedent("\n".join(bare))).strip("\n")


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.MULTILINE) if pattern else None
