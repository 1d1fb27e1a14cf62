"""Makes an agent's words short, and safe to show on any screen."""

from __future__ import annotations

import re

MAX_DETAIL = 200
# Controls, direction overrides and lone surrogates; \s covers the line separators.
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
_ENDS_IN_QUESTION = re.compile(r"[?\uff1f][\s*_`\"')\]]*$")
_LIST_ITEM = re.compile(r"\s*([-*•]|\d+[.)]|[a-zA-Z]\))\s")


def one_line(text: object, limit: int = MAX_DETAIL) -> str:
    line = _BLANKS.sub(" ", "" if text is None else str(text)[: limit * 8]).strip()
    return line if len(line) <= limit else line[: limit - 1] + "…"


def summarise(message: str) -> tuple[bool, str]:
    """Whether a final message ends by asking something, and the words worth showing."""
    lines = [line for line in message[-2000:].splitlines() if line.strip()]
    for line in reversed(lines):
        if _ENDS_IN_QUESTION.search(line[-MAX_DETAIL:]):
            return True, one_line(line if len(line) < MAX_DETAIL else "…" + line[1 - MAX_DETAIL :])
        if not _LIST_ITEM.match(line):  # a question may be followed by its choices
            break
    return False, one_line(message)
