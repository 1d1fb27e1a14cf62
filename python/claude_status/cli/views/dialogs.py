"""Reads a pane's text: is there a dialog, where does it start, and is it still the same one?

It knows no agent, only what their dialogs have in common. In doubt, it says that more is part of
the dialog, and that the dialog has changed.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

from claude_status.cli.views import drafts

_COLOUR = re.compile(r"\x1b\[[\d;:]*m")
_NOT_COLOUR = re.compile(
    r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b(?!\[[\d;:]*m)|[\0-\x08\v-\x1a\x1c-\x1f\x7f-\x9f]"
    r"|[\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BORDER = re.compile("[\u2500-\u257f]")
_RULE = re.compile("╭?─{20}")
_OPTION = re.compile(r" *(?P<pointer>[❯›] *)?\d+\. ")
# What moves within one dialog. Each is matched only where it belongs, as a command can hold it too.
# A pointer, a spinner, a blinking dot, or a drawing in Braille such as Vibe's moving logo:
_POINTER = re.compile(r"^ *(?:[\u2800-\u28ff][ \u2800-\u28ff]*|[^\w\s!-~]+|>(?= ))")
_TICK_BOX = re.compile(r"^ *(\d+\.? +)?[\[(][ xX*✓✔•●○][\])] ")
_TIME = r"(?:\d+[hm] )*\d+(?:\.\d)?[hms]\b"
_CLOCK = re.compile(rf"(?<=[·•] ){_TIME}|(?<=\s\(){_TIME}|\b{_TIME}(?= [·•])")
_GROK_CLOCKS = re.compile(r"(?: +\d[\d.hm]*[ms]){1,2}(?= ⇣\S+ (?:\[↓])?\[stop] *$)")
_COPILOT_CLOCK = re.compile(rf"(^ \$ Shell .*? |\S {{8}}) *{_TIME} *$")  # at the right edge
_KEY = r"(?:[↑↓←→/]+|(?:shift\+|ctrl[+-])\w+|tab|esc|enter|space)"
_HINTS = re.compile(rf" *(?:{_KEY} to [a-z ]+(?:· +|$))+", re.IGNORECASE)  # a whole line of them
_HINT_LINES = 2  # at the foot


def harmless(screen: str) -> str:
    """Text and colours, and nothing else that a terminal would obey."""
    return _NOT_COLOUR.sub("", screen)


def first_cells(line: str, count: int) -> str:
    """The start of a line, filled up with spaces to `count` of the terminal's cells."""
    for index, character in enumerate(line):
        if not unicodedata.combining(character):
            if count <= 0:
                return line[:index]
            count -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
    return line + " " * count


def without_colours(screen: str) -> str:
    return _COLOUR.sub("", screen)


def plain_lines(screen: str) -> list[str]:
    return without_colours(screen).split("\n")


def unboxed_lines(screen: str) -> list[str]:
    """With spaces for borders and scroll bars."""
    return [re.sub("[\u2500-\u259f]", " ", line) for line in plain_lines(screen)]


def has_menu(screen: str) -> bool:
    """An agent draws its dialog a moment before the board knows of it.

    A prompt that starts with `1.` looks like a menu, in its box and in the conversation above that.
    """
    lines = plain_lines(screen)
    return _menu_start(lines) is not None and drafts.find_box(lines) is None


def has_tick_boxes(screen: str) -> bool:
    return any(_TICK_BOX.match(_POINTER.sub("", line)) for line in plain_lines(screen))


def first_line(screen: str, asked: str) -> int:
    """The dialog starts at a rule that has both `asked` and a menu below it, or else at the top."""
    lines = plain_lines(screen)
    opening = "".join(asked.rstrip("…").split())[:40]
    menu = _menu_start(lines)
    if opening and menu:
        for index in reversed(range(menu)):
            below = "".join(words("\n".join(lines[index:menu])))
            if _RULE.match(lines[index]) and opening in below:
                return index
    return 0


def is_same(before: str, after: str) -> bool:
    """A moved pointer, a tick and a running clock are no change."""
    return words(before) == words(after) and before.count(">") == after.count(">")


def starts_typing(before: str, after: str, character: str, left_of_cursor: str) -> bool:
    """Whether the one change is this character in a text field, perhaps over a placeholder."""
    old, new = plain_lines(before), plain_lines(after)
    length = max(len(old), len(new))
    pairs = zip(old + [""] * (length - len(old)), new + [""] * (length - len(new)))
    changed = [(was, now) for was, now in pairs if _text(was) != _text(now)]
    changed = [pair for pair in changed if not all(map(_HINTS.fullmatch, pair))]
    if len(changed) != 1 or character.isspace():
        return False
    was, now = changed[0]
    label = _text(now).removesuffix(character)
    if label == _text(now) or not _text(was).startswith(label):
        return False
    if _BORDER.sub(" ", now).lstrip().startswith(("❯", "›", "●")):
        return True
    replaced = _text(was).removeprefix(label)
    return now.rstrip() == left_of_cursor and (not replaced or replaced.startswith("Type"))


def is_echo(before: str, after: str, typed: str, erased: int) -> bool:
    """Whether a text field has only gained from `typed`, and lost at most `erased` characters."""
    new = "".join(words(after))
    lines = before.split("\n")
    for scrolled in range(4):  # a field that grows pushes lines off the top
        removed, added = _difference("".join(words("\n".join(lines[scrolled:]))), new)
        # In any order: if the text after the field starts as the typed text does, `added` is askew.
        if len(removed) <= erased and not Counter(added) - Counter(typed):
            return True
    return False


def _menu_start(lines: list[str]) -> int | None:
    """The first option of the last menu: numbered lines, one of which has the pointer."""
    count, has_pointer = 0, False
    for index in reversed(range(len(lines))):
        if option := _OPTION.match(_BORDER.sub(" ", lines[index])):
            count += 1
            has_pointer |= bool(option["pointer"])
            if option[0].strip(" ❯›") == "1.":
                if has_pointer and count > 1:
                    return index
                count, has_pointer = 0, False
    return None


def words(screen: str) -> list[str]:
    lines = [line for line in map(_steady, plain_lines(screen)) if line.strip()]
    foot = [line for line in lines[-_HINT_LINES:] if not _HINTS.fullmatch(line)]
    return " ".join(lines[:-_HINT_LINES] + foot).split()


def _steady(line: str) -> str:
    line = _POINTER.sub("", _BORDER.sub(" ", line))
    line = _COPILOT_CLOCK.sub(r"\1", _GROK_CLOCKS.sub("", line))
    return _CLOCK.sub("", _TICK_BOX.sub(r"\1", line))


def _text(line: str) -> str:
    return "".join(_steady(line).split())


def _difference(old: str, new: str) -> tuple[str, str]:
    """What was removed and what was added, between their common start and their common end."""
    start = _common_length(old, new)
    old, new = old[start:], new[start:]
    end = _common_length(old[::-1], new[::-1])
    return old[: len(old) - end], new[: len(new) - end]


def _common_length(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other)) if a != b)
    return next(differences, min(len(one), len(other)))
