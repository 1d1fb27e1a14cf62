"""Lists the choices of the menu at the foot of a dialog, and says which has the pointer."""

from __future__ import annotations

import re
from typing import NamedTuple

from claude_status.cli.views import dialogs

_NUMBERED = re.compile(
    r" *(?P<pointer>[❯›●>▶→] *)?\[?(?P<number>\d{1,2})(?:[.\]]| \((?:○|(?P<dot>●))\)) +(?=\S)"
)
_POINTED = re.compile(r" *[❯›→] (?=\S)")
_TAKES_KEYS = re.compile(r" *[❯›→]\s\S")  # a pointer, or Claude's prompt with its no-break space
_BUTTON = "[A-Z][a-z]+(?: [a-z]+)*"
_BUTTON_ROW = re.compile(rf" *{_BUTTON}(?:   {_BUTTON})+")
_BACKGROUND, _COLOURS = r"\x1b\[(?:4|10)\d[\d;:]*m", r"(?:\x1b\[[\d;:]*m)*"
_LIT_BUTTON = re.compile(rf"{_BACKGROUND} {_COLOURS}({_BUTTON}){_COLOURS} {_BACKGROUND}")
_LETTER_HINT = re.compile(r"(?<!\S)([a-z]):([a-z]+(?: [a-z]+)*)(?=  |$)")
_TAKES_TEXT = re.compile(
    r"Type (something|here|your)|Tell \w+ what|Enter a custom|Other \(type", re.IGNORECASE
)
_OPENS_FIELD = "Type your own answer"  # OpenCode's
_WORD = r"\(([A-Z])\)([a-z' ]*[a-z])"
_TYPED_ANSWERS = re.compile(rf"{_WORD}(?:/{_WORD})+(?= *\[\w+\]:\Z)")
_FOOT = 6  # lines with text that may follow a menu: hints, a status line
_SIDE = 20  # columns to the right of a label, from which text is a side panel's


class Choice(NamedTuple):
    label: str  # what explains it is on further lines
    number: str = ""  # or letter, as the menu shows it
    is_pointed_at: bool = False
    takes_text: bool = False
    is_in_row: bool = False  # the pointer moves left and right
    is_typed: bool = False  # its letter needs an Enter


def choices(screen: str) -> list[Choice]:
    """Empty if the dialog has no menu that we can read, such as a form."""
    lines = dialogs.unboxed_lines(screen)
    menu = _typed(lines) or _side_by_side(screen) or _numbered(lines) or _unnumbered(lines)
    if len(menu) < 2:
        menu = _lettered(lines)
    pointers = sum(choice.is_pointed_at for choice in menu)
    if len(menu) < 2 or pointers > 1:
        return []
    return [choice._replace(takes_text=_takes_text(choice, bool(pointers))) for choice in menu]


def is_empty_field(right_of_cursor: str) -> bool:
    """Whether the cursor is in the field that a choice has opened."""
    return right_of_cursor.startswith(_OPENS_FIELD)


def _takes_text(choice: Choice, has_pointer: bool) -> bool:
    """Only where we can tell that the text goes into the field: by a pointer, or by the cursor."""
    return bool(_TAKES_TEXT.match(choice.label)) if has_pointer else is_empty_field(choice.label)


def _typed(lines: list[str]) -> list[Choice]:
    """Aider's `(Y)es/(N)o [Yes]:`, with nothing typed after it. It can wrap at any character."""
    found = _TYPED_ANSWERS.search("".join(line.rstrip() for line in lines))
    words = re.findall(_WORD, found[0]) if found else []
    return [Choice(letter + rest, letter.lower(), is_typed=True) for letter, rest in words]


def _side_by_side(screen: str) -> list[Choice]:
    """OpenCode's buttons. Only its background tells which one has the pointer."""
    foot = list(zip(screen.split("\n"), dialogs.unboxed_lines(screen)))[-_FOOT:]
    if any("⇆ select" in line for _, line in foot):
        for coloured, line in reversed(foot):
            lit, row = _LIT_BUTTON.search(coloured), _BUTTON_ROW.match(line)
            if lit and row:
                labels = row[0].strip().split("   ")
                return [Choice(each, "", each == lit[1], is_in_row=True) for each in labels]
    return []


def _lettered(lines: list[str]) -> list[Choice]:
    """Grok's plan has only hints such as `a:approve`. The last line is never the model's text."""
    hints = _LETTER_HINT.findall("\n".join(lines).rstrip().rpartition("\n")[2])
    return [Choice(words.capitalize(), letter) for letter, words in hints]


def _numbered(lines: list[str]) -> list[Choice]:
    found: list[Choice] = []
    below: list[str] = []
    indent = 0
    for line in filter(str.strip, lines):
        option = _NUMBERED.match(line)
        if option and option["number"] in ("1", str(len(found) + 1)):
            found = [] if option["number"] == "1" else found
            is_pointed_at = bool(option["pointer"] or option["dot"])
            found.append(Choice(_squeezed(line[option.end() :]), option["number"], is_pointed_at))
            indent, below = option.end(), []
        elif found and not below and indent <= len(line) - len(line.lstrip()) < indent + _SIDE:
            # It is wrapped, or explained.
            found[-1] = found[-1]._replace(label=_squeezed(f"{found[-1].label}\n{line}"))
        else:
            below.append(line)
    # A list is no menu if the real one, or a prompt box, is below it.
    return found if len(below) <= _FOOT and not any(map(_TAKES_KEYS.match, below)) else []


def _unnumbered(lines: list[str]) -> list[Choice]:
    """The lines next to the last pointer that start in the same column as its own text."""
    pointers = [(y, match) for y, line in enumerate(lines) if (match := _POINTED.match(line))]
    if not pointers:
        return []
    pointed, pointer = pointers[-1]
    aligned = re.compile(rf" {{{pointer.end()}}}\S")
    first = last = pointed
    while first and aligned.match(lines[first - 1]):
        first -= 1
    while last + 1 < len(lines) and aligned.match(lines[last + 1]):
        last += 1
    if sum(bool(line.strip()) for line in lines[last + 1 :]) > _FOOT:
        return []
    found: list[Choice] = []
    for y in range(first, last + 1):
        label = _squeezed(lines[y][pointer.end() :])
        if found and y != pointed and label[0].islower() and found[-1].label[0].isupper():
            found[-1] = found[-1]._replace(label=f"{found[-1].label} {label}")  # wrapped
        else:
            found.append(Choice(label, is_pointed_at=y == pointed))
    return found


def _squeezed(text: str) -> str:
    """A capital after a gap or a line's end starts an explanation, which gets its own line."""
    parts = re.split(r"(?:\n|  )\s*(?=[A-Z])", text.strip())
    return "\n".join(" ".join(part.split()) for part in parts)
