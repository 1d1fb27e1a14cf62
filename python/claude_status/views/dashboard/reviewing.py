"""The pages for reviewing an agent's work: its diff, and its turns."""

from __future__ import annotations

import time
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from claude_status import work
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.work import Turn
from claude_status.views import words
from claude_status.views.dashboard import pages, patches, prose
from claude_status.views.dashboard.pager import AGENT_HINTS, Block, Menu, Page, blank, sentence
from claude_status.views.dashboard.worker import Worker
from claude_status.views.words import ACCENT, DIM, WARNING, Line

_TURNS_AT_ONCE = 5
_LEAVING = ("escape", "enter", "right", "ctrl+c", "ctrl+x", "ctrl+o", "ctrl+f")


class DiffPage(Page):
    row: Row

    def __init__(self, row: Row, worker: Worker) -> None:
        super().__init__("", row=row)
        self._worker = worker
        self._diffs: dict[bool, patches.Diff | str | None] = {}  # a str is a failure
        self._diff: patches.Diff | None = None
        self._files: Menu | None = None  # while the list of files covers the diff
        self._choose(whole=False)

    def _choose(self, whole: bool) -> None:
        self._is_whole = whole
        if whole not in self._diffs:
            self._diffs[whole] = None
            take, row = partial(self._take, whole), self.row
            shared = row.overlap_files or ()
            self._worker.load(lambda: patches.diff(work.changes(row, whole), shared), take, take)
        found = self._diffs[whole]
        self._diff = found if isinstance(found, patches.Diff) else None
        self.title = f"{'All changes' if whole else 'Latest turn'} · {self.row.name}"
        if isinstance(found, str):
            self.fail(found)
        else:
            self.show(found.blocks if found else [sentence("Loading…", DIM)])
            self.title = self.title.replace(" · ", f": {found.summary} · " if found else " · ", 1)

    def _take(self, whole: bool, found: patches.Diff | str) -> None:
        self._diffs[whole] = found
        if whole == self._is_whole:
            self._choose(whole)

    @property
    def _file(self) -> int:
        """The index of the file at the top. The blank line before a file counts as the file's."""
        return max(0, bisect_right(self._diff.starts if self._diff else (), self._top + 1) - 1)

    @property
    def _top(self) -> int:
        return self.pager.top[0]

    def press(self, key: str) -> bool:
        starts = self._diff.starts if self._diff else ()
        if self._files:
            if key == "f" or not self._files.press(key):
                self._files = None
        elif key == "a":
            self._choose(not self._is_whole)
        elif key == "f" and self._diff and self._diff.entries:
            self._files = Menu(self.title, self._diff.entries, self._go_to)
            self._files.pager.resize(self.pager.width - 1, self.pager.height)
            if starts:
                self._files.point_at(str(self._file))
        elif key == "n" and self._file + 1 < len(starts):
            self.pager.top = starts[self._file + 1], 0
        elif key == "n":
            self.pager.top = max(self.pager.top, self.pager.end())
        elif key == "p":
            earlier = bisect_left(starts, self._top)
            self.pager.top = starts[earlier - 1] if earlier > 1 else 0, 0
        else:
            return self.pager.press(key) or key not in (*_LEAVING, "ctrl+t")
        return True

    def _go_to(self, key: str) -> bool:
        assert self._diff
        self.pager.top = self._diff.starts[int(key)], 0
        return False

    def click(self, y: int) -> bool:
        if self._files and not self._files.click(y):
            self._files = None
        return True

    def scroll(self, down: int) -> None:
        (self._files or self).pager.move(down)

    def hints(self) -> dict[str, str]:
        if self._files:
            return self._files.hints()
        scope = {"a": "last" if self._is_whole else "all"}
        files = {"n p": "file", "f": "list"} if self._diff and self._diff.entries else {}
        return files | scope | {"→": "answer", "^T": "turns"} | AGENT_HINTS | {"Esc": "back"}

    def draw(self, width: int, height: int) -> list[Line]:
        return self._files.draw(width, height) if self._files else super().draw(width, height)

    def _status(self, width: int) -> Line:
        """Names the file at the top, whose heading may have scrolled away."""
        counts = self.pager.out_of_sight()
        if not (self._diff and self._diff.paths):
            return counts
        place = f" {self._file + 1}/{len(self._diff.paths)} "
        counts = counts[-1:] if width < 70 else counts
        room = width - len(place) - Segment.get_line_length(counts)
        return [Segment(place + words.fit_end(self._diff.paths[self._file], room), DIM), *counts]


class _Stretch(NamedTuple):
    """Some turns in a row."""

    blocks: Sequence[Block]
    starts: Sequence[int] = ()  # the index of each turn's first block
    earlier: str = ""


class TurnsPage(Page):
    """Opens at the end, and reads earlier turns as the user nears the top."""

    row: Row

    def __init__(self, row: Row, worker: Worker) -> None:
        super().__init__(f"Turns · {row.name}", row=row)
        self._worker = worker
        self._starts: list[int] = []
        self._earlier, self._is_loading, self._failure = "", True, ""
        worker.load(partial(_last_turns, row), self._take_last, self.fail)

    def _take_last(self, stretch: _Stretch) -> None:
        self.show(stretch.blocks)
        self.pager.press("end")
        self._starts, self._earlier, self._is_loading = [*stretch.starts], stretch.earlier, False
        self._read_on()

    def _take_earlier(self, stretch: _Stretch) -> None:
        self.pager.put_before(stretch.blocks)
        self._starts = [*stretch.starts, *(start + len(stretch.blocks) for start in self._starts)]
        self._earlier, self._is_loading = stretch.earlier, False
        self._read_on()

    def _take_failure(self, why: str) -> None:
        self._failure, self._is_loading = why, False

    def _read_on(self) -> None:
        if self._earlier and not self._is_loading and self.pager.top[0] < self.pager.height:
            self._is_loading, self._failure = True, ""
            read = partial(_turns, self.row, self._earlier)
            self._worker.load(read, self._take_earlier, self._take_failure)

    def press(self, key: str) -> bool:
        if key == "p":
            earlier = [start for start in self._starts if (start, 0) < self.pager.top]
            self.pager.top = max(earlier, default=0), 0
        elif key == "n":
            later = [(start, 0) for start in self._starts if (start, 0) > self.pager.top]
            self.pager.top = min([*later, self.pager.end()])
        elif not self.pager.press(key):
            return key not in (*_LEAVING, "ctrl+d")
        self._read_on()
        return True

    def click(self, y: int) -> bool:
        return True

    def scroll(self, down: int) -> None:
        super().scroll(down)
        self._read_on()

    def hints(self) -> dict[str, str]:
        keys = {"→": "answer", "^D": "diff", "p n": "turn", "↑↓": "scroll"}
        return keys | AGENT_HINTS | {"Esc": "back"}

    def _status(self, width: int) -> Line:
        if self._failure:
            return [Segment(" " + words.fit(f"No earlier turns: {self._failure}", width), WARNING)]
        counts = self.pager.out_of_sight()
        if not self._earlier:
            return counts
        earlier = Segment(" ↑ loading… " if self._is_loading else " ↑ earlier turns ", DIM)
        return [earlier, *(count for count in counts if "↓" in count.text)]


def _last_turns(row: Row) -> _Stretch:
    try:
        stretch = _turns(row, "")
    except UserError as error:
        why = sentence(f"No turns: {error}.", WARNING)
        return _Stretch([*pages.plan_or_message(row)[1], blank, why])
    is_empty = not (stretch.blocks or stretch.earlier)
    return _Stretch([sentence("It has had no turn yet.", DIM)]) if is_empty else stretch


def _turns(row: Row, before: str) -> _Stretch:
    found = work.turns(row, _TURNS_AT_ONCE, before)
    blocks: list[Block] = []
    starts = []
    for turn in found.turns:
        starts.append(len(blocks))
        blocks += _turn(turn)
    return _Stretch(blocks, starts, found.earlier)


def _turn(turn: Turn) -> list[Block]:
    prompt = [*prose.plain(turn.prompt.strip(), ACCENT, " ❯ "), blank] if turn.prompt else []
    reply = prose.rendered(turn.reply) if turn.reply.strip() else [sentence("(no reply)", DIM)]
    return [partial(_rule, _when(turn.at)), *prompt, *reply, blank]


def _when(at: float) -> str:
    if not 0 < at < 1e11:  # a log can say anything
        return ""
    then = time.localtime(at)
    return time.strftime(
        " %H:%M " if then[:3] == time.localtime()[:3] else " %a %d %b %H:%M ", then
    )


def _rule(label: str, width: int) -> list[Line]:
    return [[Segment(f"─{label}{'─' * (width - 1 - cell_len(label))}", DIM)]]
