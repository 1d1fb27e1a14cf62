"""A page takes the board's place, and scrolls. It wraps only the blocks that come on show.

So a page of 200,000 lines opens, scrolls and resizes as fast as a short one. Textual's ScrollView
would need the height of the whole first.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import Row
from claude_status.views import words
from claude_status.views.words import ACCENT, BOLD, DIM, PLAIN, Line, fit

Block = Callable[[int], list[Line]]  # takes the width, and gives at least one line
AGENT_HINTS = {"→": "answer", "Enter": "jump"}
_HEAD = 2  # the title, and the line below it
_SHORT = 150  # blocks, which take no time worth saving


def blank(width: int) -> list[Line]:
    return [[]]


def sentence(text: str, style: Style = PLAIN) -> Block:
    return partial(words.paragraph, text, style=style)


class Pager:
    """A place in a text is a block's index, and a line within that block."""

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        self.blocks = blocks
        self.top = (0, 0)
        self.width, self.height = 80, 1  # as last drawn
        self._wrapped: dict[int, list[Line]] = {}

    def resize(self, width: int, height: int) -> None:
        if width != self.width:
            self._wrapped, self.top = {}, (self.top[0], 0)
        self.width, self.height = width, max(1, height)

    def put_before(self, blocks: Sequence[Block]) -> None:
        """What is on show stays on show."""
        self.blocks, self._wrapped = [*blocks, *self.blocks], {}
        self.top = min(self.end(), (self.top[0] + len(blocks), self.top[1]))

    def move(self, down: int) -> None:
        """A jump may have left the top past the place where scrolling stops."""
        self.top = min(self._moved(self.top, down), max(self.top, self.end()))

    def press(self, key: str) -> bool:
        """Returns whether the key scrolls."""
        page = max(1, self.height - 1)
        steps = {"down": 1, "up": -1, "pagedown": page, "space": page, "pageup": -page}
        if key in steps:
            self.move(steps[key])
        elif key in ("home", "end"):
            self.top = (0, 0) if key == "home" else self.end()
        return key in (*steps, "home", "end")

    def reveal(self, index: int) -> None:
        """Scrolls as little as it takes to show a block whole, or else from its start."""
        self.top = min((index, 0), max(self.top, self._moved((index + 1, 0), -self.height)))

    def on_show(self) -> list[tuple[int, Line]]:
        """Each line, with its block's index."""
        first, skipped = self.top
        lines = (
            (index, line) for index in range(first, len(self.blocks)) for line in self._lines(index)
        )
        return list(islice(lines, skipped, skipped + self.height))

    def out_of_sight(self) -> Line:
        """In a long text, a block that has not been on show counts as one line."""
        for index in range(len(self.blocks) if len(self.blocks) <= _SHORT else 0):
            self._lines(index)
        shown, (first, skipped) = len(self.on_show()), self.top
        folds = [(index, len(lines) - 1) for index, lines in self._wrapped.items()]
        above = first + skipped + sum(more for index, more in folds if index < first)
        below = len(self.blocks) + sum(more for _, more in folds) - above - shown
        return [Segment(f" {way} {n} more ", DIM) for way, n in (("↑", above), ("↓", below)) if n]

    def _lines(self, index: int) -> list[Line]:
        if index not in self._wrapped:
            self._wrapped[index] = self.blocks[index](self.width) or [[]]
        return self._wrapped[index]

    def end(self) -> tuple[int, int]:
        return self._moved((len(self.blocks), 0), -self.height)

    def _moved(self, place: tuple[int, int], down: int) -> tuple[int, int]:
        index, line = place[0], place[1] + down
        while line < 0 < index:
            index -= 1
            line += len(self._lines(index))
        while index < len(self.blocks) and line >= len(self._lines(index)):
            line -= len(self._lines(index))
            index += 1
        return index, max(0, line)


class Page:
    """Any key that does not scroll closes a plain page."""

    def __init__(self, title: str, blocks: Sequence[Block] = (), row: Row | None = None) -> None:
        self.title, self.row = title, row  # the agent that the page is about
        self.pager = Pager(blocks or [sentence("Loading…", DIM)])

    def show(self, blocks: Sequence[Block]) -> None:
        before, self.pager = self.pager, Pager(blocks)
        self.pager.resize(before.width, before.height)

    def fail(self, why: str) -> None:
        self.show([sentence(f"Nothing to show: {why}.")])

    def press(self, key: str) -> bool:
        """Returns whether the page stays open."""
        return self.pager.press(key)

    def click(self, y: int) -> bool:
        return False

    def scroll(self, down: int) -> None:
        self.pager.move(down)

    def hints(self) -> dict[str, str]:
        return (AGENT_HINTS if self.row else {}) | {"↑↓": "scroll", "Esc": "back"}

    def draw(self, width: int, height: int) -> list[Line]:
        self.pager.resize(width, height - _HEAD)
        head = [[Segment(" " + fit(self.title, width - 1), BOLD)], self._status(width)]
        return head + [line for _, line in self.pager.on_show()]

    def _status(self, width: int) -> Line:
        return self.pager.out_of_sight()


class Entry(NamedTuple):
    key: str  # empty if the pointer passes over it
    block: Block


class Menu(Page):
    """A page with a pointer. When the entry at the pointer goes, no other takes its place."""

    def __init__(self, title: str, entries: Sequence[Entry], pick: Callable[[str], bool]) -> None:
        """`pick` gets an entry's key, and returns whether the page stays open."""
        super().__init__(title)
        self._pick, self.pointed = pick, ""
        self.offer(entries)
        self.pointed = next(iter(self._places), "")

    def offer(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._places = {entry.key: index for index, entry in enumerate(entries) if entry.key}
        self.pointed = self.pointed if self.pointed in self._places else ""
        top = self.pager.top[0]
        self.show([entry.block for entry in entries])
        self.pager.top = max(0, min(top, len(entries) - 1)), 0

    def press(self, key: str) -> bool:
        if key == "enter":
            return not self.pointed or self._pick(self.pointed)
        keys = [*self._places]
        at = keys.index(self.pointed) if self.pointed else -1
        if key in ("up", "down") and 0 <= (at := at + (1 if key == "down" else -1)) < len(keys):
            self.point_at(keys[at])
        elif self.pager.press(key):
            in_sight = [each for n, _ in self.pager.on_show() if (each := self._entries[n].key)]
            if in_sight and (self.pointed not in in_sight or key in ("home", "end")):
                self.pointed = in_sight[-1 if key == "end" else 0]
        return key not in ("escape", "ctrl+c")

    def point_at(self, key: str) -> None:
        self.pointed = key
        self.pager.reveal(self._places[key])

    def click(self, y: int) -> bool:
        indexes = dict(enumerate((index for index, _ in self.pager.on_show()), _HEAD))
        key = self._entries[indexes[y]].key if y in indexes else ""
        self.pointed = key or self.pointed
        return not key or self._pick(key)

    def hints(self) -> dict[str, str]:
        return {"↑↓ Enter": "pick", "Esc": "back"}

    def draw(self, width: int, height: int) -> list[Line]:
        """The pointer has a column of its own."""
        lines = super().draw(width - 1, height)
        for y, (index, line) in enumerate(self.pager.on_show(), _HEAD):
            is_pointed_at = index == self._places.get(self.pointed)
            mark = "▌" if is_pointed_at else " "
            lines[y] = [Segment(mark, ACCENT), *line]
        return lines
