"""Makes an agent's words short, and safe to show on any screen."""

from __future__ import annotations

import re

MAX_DETAIL = 200
MAX_TITLE = 80
# Controls, direction overrides and lone surrogates; \s covers the line separators.
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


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
