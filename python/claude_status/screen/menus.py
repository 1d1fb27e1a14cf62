"""Lists the items of the menu at the foot of a dialog, in the styles that the spec names."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from claude_status.core.text import without_colours
from claude_status.screen.layout import Layout, MenuStyle
from claude_status.screen.model import Item, Picking

_FRAME = re.compile("[\u2500-\u259f]")  # borders and scroll bars
# Grok has a radio button or a tick box in place of the full stop, and a `z` for an own answer.
_NUMBER = r"\[?(?P<key>\d{1,2}|z(?= ))(?:[.\]]| \((?:○|(?P<dot>●))\)|(?= \[.\])) +(?=\S)"
_TICK_BOX = re.compile(r"\[(?: |(?P<bracket>[xX✓✔]))\] +|(?:[•○☐]|(?P<mark>[✓✔◉☑])) ")
_BUTTON = "[A-Z][a-z]+(?: [a-z]+)*"
_BUTTON_ROW = re.compile(rf" *{_BUTTON}(?:   {_BUTTON})+")
_BACKGROUND, _COLOURS = r"\x1b\[(?:4|10)\d[\d;:]*m", r"(?:\x1b\[[\d;:]*m)*"
_LIT_BUTTON = re.compile(rf"{_BACKGROUND} {_COLOURS}({_BUTTON}){_COLOURS} {_BACKGROUND}")
_LETTER_HINT = re.compile(r"(?<!\S)([a-z]):([a-z]+(?: [a-z]+)*)(?=  |$)")
_LETTER_BUTTONS = re.compile(r" *[a-z] [a-z ]+(?:\|  [a-z] [a-z ]+)+")
_LETTER_LINE = re.compile(r" *([A-Z]\w+,(?: \w+)+) {4,}([a-z])")
_ANY_HINT = re.compile(r"\w:\w")
_NO_ANSWER = re.compile("comment|copy|select|edit")  # these leave the dialog open
_MARKS = "○◉☐☑"
_EMPTY_FIELD = re.compile(r"^ *>\n+ *enter submit .*(?:\n.*){0,8}\Z", re.MULTILINE)  # Pi's
_WORD = r"\(([A-Z])\)([a-z' ]*[a-z])"
_TYPED_ANSWERS = re.compile(rf"{_WORD}(?:/{_WORD})+(?= *\[\w+\]:\Z)")
_FOOT = 7  # lines with text that may follow a menu: hints, a field, a status line
_SIDE = 24  # columns to the right of a label, from which text is a side panel's


class Menu(NamedTuple):
    items: list[Item]
    first_line: int
    picking: Picking


def find(layout: Layout, coloured: list[str]) -> Menu | None:
    lines = [_FRAME.sub(" ", without_colours(line)).rstrip() for line in coloured]
    for style in layout.menus:
        menu = _STYLES[style](lines, coloured, layout.pointers)
        if menu and menu.items and sum(item.is_pointed_at for item in menu.items) <= 1:
            return menu._replace(items=[_described(item, layout) for item in menu.items])
    return None


def _described(item: Item, layout: Layout) -> Item:
    if tick := _TICK_BOX.match(item.label):
        item = item._replace(label=item.label[tick.end() :], is_ticked=bool(tick.lastgroup))
    takes_text = bool(layout.field and re.fullmatch(layout.field, item.label.partition("\n")[0]))
    return item._replace(takes_text=takes_text, approves=not re.match(layout.refusal, item.label))


def _numbered(lines: list[str], coloured: list[str], pointers: str) -> Menu | None:
    menu = _keyed(lines, coloured, pointers)
    if menu and (menu.picking is Picking.UP_AND_DOWN or menu.items[0].key != "1"):
        return menu._replace(picking=Picking.UP_AND_DOWN)  # the pointer may be above the pane
    return None


def _keyed(lines: list[str], coloured: list[str], pointers: str) -> Menu | None:
    """A menu that scrolls can start at any number, and has an arrow where the pointer would be."""
    numbered = re.compile(rf" *(?:(?P<pointer>[{pointers}]) *|[↑↓] *)?{_NUMBER}")
    items: list[Item] = []
    below: list[str] = []
    first = indent = 0
    for y, line in enumerate(lines):
        if found := numbered.match(line):
            if not (items and _follows(found["key"], items[-1].key)):
                items, first = [], y
            label = _label(_without_panel(line, found.end()))
            items.append(Item(label, found["key"], bool(found["pointer"] or found["dot"])))
            indent, below = found.start("key"), []
        elif not line:
            below += [""] * bool(items)
        elif items and not below and _continues_label(line, indent):
            label = _label(f"{items[-1].label}\n{_without_panel(line, 0)}")
            items[-1] = items[-1]._replace(label=label)
        else:
            below.append(line)
    is_pointed = any(item.is_pointed_at for item in items)
    # A numbered list in the conversation is no menu if a pointer shows below the list.
    has_rival = not is_pointed and any(re.match(rf" *[{pointers}]\s\S", line) for line in below)
    # Nor is a list in the sample of Markdown with which Vibe previews a theme.
    is_sample = not is_pointed and "Preview" in map(str.strip, lines[:first])
    is_too_high = sum(map(bool, below)) > _FOOT
    if has_rival or is_sample or is_too_high or not (is_pointed or len(items) > 1):
        return None
    return Menu(items, first, Picking.UP_AND_DOWN if is_pointed else Picking.KEY)


def _without_panel(line: str, start: int) -> str:
    """Text far to the right of a label is a side panel's."""
    return re.sub(rf"(?<=\S) {{{2 * _SIDE},}}.*", "", line[start:])


def _follows(key: str, last: str) -> bool:
    return last.isdecimal() and key in ("z", str(int(last) + 1))


def _continues_label(line: str, indent: int) -> bool:
    """Whether a line continues or describes the label above it."""
    return indent <= len(line) - len(line.lstrip()) < indent + _SIDE + 3 and not (
        re.match(r" *(?:Press enter|[Ee]nter |[Tt]ab |[Ee]sc |[↑↓])", line)
    )


def _pointed(lines: list[str], coloured: list[str], pointers: str) -> Menu | None:
    """The lines next to the last pointer that start in the same column as its own text.

    Where each item has a radio button or a tick box, an indented line describes the item above.
    """
    if _EMPTY_FIELD.search("\n".join(lines)):
        first = max(y for y, line in enumerate(lines) if line.strip() == ">")
        return Menu([Item("Type your answer", is_pointed_at=True)], first, Picking.UP_AND_DOWN)
    for pointed in reversed(range(len(lines))):
        if not (pointer := re.match(rf" *[{pointers}] (?=\S)", lines[pointed])):
            continue
        has_marks = lines[pointed][pointer.end()] in _MARKS
        aligned = re.compile(rf" {{{pointer.end()}}}{' *' * has_marks}\S")
        first = last = pointed
        while first and aligned.match(lines[first - 1]):
            first -= 1
        while last + 1 < len(lines) and aligned.match(lines[last + 1]):
            last += 1
        if first == last:
            continue  # a text field has the same mark
        if sum(map(bool, lines[last + 1 :])) > _FOOT:
            return None
        items: list[Item] = []
        for y in range(first, last + 1):
            label = _label(lines[y][pointer.end() :])
            if has_marks and label[0] in _MARKS:
                items.append(Item(label.lstrip("○◉ "), is_pointed_at=y == pointed))
            elif has_marks and items:
                items[-1] = items[-1]._replace(label=f"{items[-1].label}\n{label}")
            elif has_marks:
                first += 1
            elif items and y != pointed and label[0].islower() and items[-1].label[0].isupper():
                items[-1] = items[-1]._replace(label=f"{items[-1].label} {label}")  # wrapped
            else:
                items.append(Item(label, is_pointed_at=y == pointed))
        return Menu(items, first, Picking.UP_AND_DOWN)
    return None


def _buttons(lines: list[str], coloured: list[str], pointers: str) -> Menu | None:
    for y in reversed(range(len(lines))[-_FOOT:]):
        lit, row = _LIT_BUTTON.search(coloured[y]), _BUTTON_ROW.match(lines[y])
        if lit and row:
            items = [Item(label, "", label == lit[1]) for label in row[0].strip().split("   ")]
            return Menu(items, y, Picking.LEFT_AND_RIGHT)
    return None


def _letters(lines: list[str], coloured: list[str], pointers: str) -> Menu:
    """Reads the hints on the last line, which is never the model's text, or the buttons above.

    A screen with no hints there is a start-up dialog, whose lines each end in their letter.
    """
    foot = [(y, line) for y, line in enumerate(lines) if line][-_FOOT:]
    hints = _LETTER_HINT.findall(lines[-1])
    rows = [line for _, line in foot if _LETTER_BUTTONS.fullmatch(line)]
    if rows and len(hints) > 1:  # else a text field has the keys
        hints = re.findall(r"([a-z]) ([a-z ]*[a-z])", rows[-1])
    if not hints and not _ANY_HINT.search(lines[-1]):
        listed = [(y, found) for y, line in foot if (found := _LETTER_LINE.fullmatch(line))]
        items = [Item(found[1], found[2]) for _, found in listed]
        return Menu(items, listed[0][0] if listed else 0, Picking.KEY)
    items = [Item(words.capitalize(), key) for key, words in hints if not _NO_ANSWER.match(words)]
    return Menu(items, len(lines) - 1, Picking.KEY)


def _typed(lines: list[str], coloured: list[str], pointers: str) -> Menu:
    """A question with nothing typed after it yet. The line can wrap anywhere."""
    found = _TYPED_ANSWERS.search("".join(lines))
    words = re.findall(_WORD, found[0]) if found else []
    items = [Item(letter + rest, letter.lower()) for letter, rest in words]
    return Menu(items, len(lines), Picking.KEY_AND_ENTER)


def _label(text: str) -> str:
    """A capital after a gap or a line's end starts an explanation, which gets its own line."""
    parts = re.split(r"(?:\n|  )\s*(?=[A-Z])", text.strip())
    return "\n".join(" ".join(part.split()) for part in parts)


_STYLES: dict[MenuStyle, Callable[[list[str], list[str], str], Menu | None]] = {
    MenuStyle.NUMBERED: _numbered,
    MenuStyle.KEYED: _keyed,
    MenuStyle.POINTED: _pointed,
    MenuStyle.BUTTONS: _buttons,
    MenuStyle.LETTERS: _letters,
    MenuStyle.TYPED: _typed,
}
