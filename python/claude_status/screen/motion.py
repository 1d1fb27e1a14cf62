"""Tells new output from a screen that only moves: a spinner, a clock, a changing word for work."""

from __future__ import annotations

import re

_TIME = r"\b(?:\d+(?:\.\d+)? ?(?:h|m|min|s|sec|ms)\b|\d+:\d\d(?::\d\d)?)"
# Such as `✻ Baking… (12s · ↓ 300 tokens)`. All of it may change, but only the count is news.
_STATUS_LINE = re.compile(rf"(?m)^(?=.*(?:…|\.\.\.|(?i:\besc\b)))(?:.*\(.*{_TIME}.*|\W .*…)$")
_TOKENS = re.compile(r"[\d.,]+k? tokens")
_MOVING = re.compile(rf"{_TIME}|[^\w.]|(?<!\.)\.{{1,3}}(?!\.)")  # a longer row of dots is output


def digest(screen: str) -> int:
    """The same for two screens that differ only in such motion."""
    text = _STATUS_LINE.sub(lambda line: " ".join(_TOKENS.findall(line[0])), screen)
    return hash(_MOVING.sub("", text))
