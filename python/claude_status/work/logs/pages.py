"""Joins a log's prompts and words into a page of turns, whose size has a limit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from claude_status.agents.log_format import Prompt, Said, Undone, Words
from claude_status.core.work import Turn, Turns

# In characters. One takes at most 12 bytes of JSON, so a page fits a line from another machine.
MAX_PROMPT = 110_000  # its start is kept
MAX_REPLY = 200_000  # its end is kept
MAX_PAGE = 500_000
MAX_TURNS = 1000
CUT_PROMPT, CUT_REPLY = "\n[The rest is left out.]", "[Earlier words are left out.]\n\n"
GONE = "its conversation has changed meanwhile; open it again"
NO_LOG = "there is no log of this conversation, as before its first prompt"
_LATE = 1.0  # seconds

Placed = tuple[Said, str]  # with the `before` that would read on from this piece


def page(pieces: Iterable[Placed], count: int) -> Turns:
    """`pieces` come the latest first, and are read only as far as the page needs."""
    found: list[Turn] = []
    room, count = MAX_PAGE, min(max(count, 1), MAX_TURNS)
    reply, start = _Reply(), ""
    for piece, place in _in_order(_standing(pieces)):
        if isinstance(piece, Prompt) and piece.needs_reply and not reply.size:
            continue
        start = start or place
        if len(found) == count:
            return Turns(found[::-1], start)
        if isinstance(piece, Words):
            reply.prepend(piece)
            continue
        prompt = piece.text.strip()
        prompt = prompt if len(prompt) <= MAX_PROMPT else prompt[:MAX_PROMPT] + CUT_PROMPT
        turn = Turn(piece.at, prompt, reply.text())
        room -= len(turn.prompt) + len(turn.reply)
        if room < 0:
            return Turns(found[::-1], start)
        found.append(turn)
        reply, start = _Reply(), ""
    if reply.size:  # something other than the user began the conversation
        found.append(Turn(0.0, "", reply.text()))
    return Turns(found[::-1])


def _standing(pieces: Iterable[Placed]) -> Iterator[tuple[Prompt | Words, str]]:
    """Without the turns that were undone, and without empty words."""
    undone = 0
    for piece, place in pieces:
        if isinstance(piece, Undone):
            undone += piece.turns
        elif undone:
            undone -= isinstance(piece, Prompt)
        elif isinstance(piece, Prompt) or (isinstance(piece, Words) and piece.text.strip()):
            yield piece, place


def _in_order(pieces: Iterable[tuple[Prompt | Words, str]]) -> Iterator[tuple[Prompt | Words, str]]:
    """Puts a prompt that was logged late ahead of its reply."""
    late: tuple[Prompt, str] | None = None
    for piece, place in pieces:
        if late and isinstance(piece, Words) and 0 < piece.at - late[0].at < _LATE:
            yield piece, late[1]
            continue
        if late:
            yield late
        late = (piece, place) if isinstance(piece, Prompt) and piece.may_be_late else None
        if not late:
            yield piece, place
    if late:
        yield late


class _Reply:
    def __init__(self) -> None:
        self.size = 0
        self._parts: list[str] = []  # the latest first
        self._keys: set[str] = set()

    def prepend(self, words: Words) -> None:
        if self.size > MAX_REPLY or words.key in self._keys:
            return
        if words.key:
            self._keys.add(words.key)
        self._parts.append(words.text.lstrip("\n").rstrip()[-MAX_REPLY - 1 :])
        self.size += len(self._parts[-1]) + (2 if self.size else 0)

    def text(self) -> str:
        whole = "\n\n".join(reversed(self._parts))
        return whole if self.size <= MAX_REPLY else CUT_REPLY + whole[-MAX_REPLY:]
