"""Makes an agent's words short, and safe to show on any screen."""

from __future__ import annotations

import re
import unicodedata

MAX_DETAIL = 200
MAX_TITLE = 80
# Controls, direction overrides and lone surrogates; \s covers the line separators.
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_HIDDEN = re.compile(
    r"[\0-\x08\v-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    r"\ud800-\udfff]"
)
_COLOUR = re.compile(r"\x1b\[[\d;:]*m")
_NOT_COLOUR = re.compile(
    r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b(?!\[[\d;:]*m)|[\0-\x08\v-\x1a\x1c-\x1f\x7f-\x9f]"
    r"|[\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def one_line(text: object, limit: int = MAX_DETAIL) -> str:
    line = _BLANKS.sub(" ", "" if text is None else str(text)[: limit * 8]).strip()
    return line if len(line) <= limit else line[: limit - 1] + "…"


class Excerpt(str):
    """The parts of a long message that may be stored. The whole is only ever in memory."""

    whole = ""

    @classmethod
    def of(cls, message: str) -> Excerpt:
        excerpt = cls(message if len(message) < 900 else f"{message[:250]}\n{message[-600:]}")
        excerpt.whole = message
        return excerpt


def whole(message: str) -> str:
    return message.whole if isinstance(message, Excerpt) else message


def without_colours(screen: str) -> str:
    return _COLOUR.sub("", screen)


def only_colours(screen: str) -> str:
    """Text and colours, and nothing else that a terminal would obey."""
    return _NOT_COLOUR.sub("", screen)


def visible(text: str) -> str:
    """Spells out what a screen would obey or hide, so that a command cannot pass for another."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def visible_line(text: str) -> str:
    """Like `visible`, for a file's name or anything else that must stay on its line."""
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")


def squeezed(text: str) -> str:
    """Without white space, so that text compares equal however a pane has wrapped it."""
    return "".join(text.split())


def cell_width(text: str) -> int:
    drawn = [each for each in text if unicodedata.category(each) not in ("Mn", "Me", "Cf")]
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in drawn)
