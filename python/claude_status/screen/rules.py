"""What an agent's screen says, by the rules in its spec. The first rule that matches decides.

Patterns see the screen with its blank lines, its margins and its boxes' sides taken off, and each
run of spaces as one. A space in a pattern also matches a line's end, so a rule holds at any width.
`^` and `$` are a line's start and end, and `\\Z` is the end of the screen.

A dialog can be quoted in the conversation, or shown by a pager or an editor. Then something else is
below it. So a rule must reach `\\Z`, through the things that the agent really draws down there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from claude_status.screen.time_limit import Searches

_MAX_TEXT = 6000  # characters, from the end
_SIDES = " │┃║▌▐█"  # the last is a scroll bar


class Sign(Enum):
    START_DIALOG = "start-up dialog"  # trust, login and the like, before the first prompt
    PERMISSION = "permission"
    QUESTION = "question"
    PLAN = "plan"
    RETRYING = "retrying"
    COMPACTING = "compacting"
    RUNNING = "running"
    FAILED = "failed"  # this and the next two have the prompt box, and no turn in progress
    INTERRUPTED = "interrupted"
    AT_REST = "at rest"
    OWN_MENU = "own menu"  # opened by the user, such as /model; says nothing of the turn


class ScreenRule(NamedTuple):
    """A group named `detail` in the pattern gives the words for the board.

    A group named `turn` holds text that differs from one turn's end to the next. For an agent that
    has only its screen, this reveals a turn that began and ended between two captures.

    In an AT_REST rule, a group named `draft` holds the unsent text of an unusual prompt box.
    """

    name: str
    sign: Sign
    pattern: str
    detail: str = ""  # if the pattern has no such group
    identifies: bool = True  # no other program draws this, so it names the agent behind ssh
    is_users: bool = False  # from a user's file, so the search has a time limit


class Match(NamedTuple):
    rule: ScreenRule
    detail: str
    turn: str = ""


def plain(screen: str) -> str:
    lines = (" ".join(line.split()).strip(_SIDES) for line in screen.splitlines())
    return "\n".join(line for line in lines if line)[-_MAX_TEXT:]


def match(rules: Sequence[ScreenRule], text: str) -> Match | None:
    """`text` comes from `plain`."""
    for rule, found in _matches(rules, text):
        groups = found.groupdict("")
        return Match(rule, groups.get("detail") or rule.detail, groups.get("turn", ""))
    return None


def draft_rules(rules: Sequence[ScreenRule]) -> list[ScreenRule]:
    return [rule for rule in rules if rule.sign is Sign.AT_REST and "(?P<draft>" in rule.pattern]


def draft(rules: Sequence[ScreenRule], text: str) -> str | None:
    """The unsent text. None if no rule that can tell matches."""
    for _, found in _matches(draft_rules(rules), text):
        start = max(0, found.start("draft"))
        mark = text[text.rfind("\n", 0, start) + 1 : start].strip()  # each line may repeat it
        first, *others = (found["draft"] or "").split("\n")
        return "\n".join([first, *(line.removeprefix(mark) for line in others)]).strip()
    return None


def _matches(rules: Sequence[ScreenRule], text: str) -> Iterator[tuple[ScreenRule, re.Match[str]]]:
    limited = Searches(text)
    for rule in rules:
        pattern = compiled(rule.pattern)
        found = limited.search(rule.pattern, pattern) if rule.is_users else pattern.search(text)
        if found:
            yield rule, found


@lru_cache(maxsize=8192)
def compiled(pattern: str) -> re.Pattern[str]:
    """A space is any white space, with or without a backslash before it."""
    spaced = re.sub(r"\\? |(\\.)", lambda found: found[1] or r"\s", pattern)
    return re.compile(spaced, re.MULTILINE)
