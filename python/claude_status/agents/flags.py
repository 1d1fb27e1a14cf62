"""Reads an agent's arguments by its `Resume`. No prompt and no secret is in the result."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from claude_status.agents.resuming import Mode, Resume

UNREADABLE = "its flags, which could not be read exactly"
_MAX_VALUE = 1024
_MAY_BE_SECRET = re.compile(
    r"""(?ix)
    [\x00-\x1f] | \{\s*["'] | ^\s*[{\[]             # several lines, or inline JSON
    | ://[^/\s]*@ | ://\S*[?\#]                     # a URL with a user or a query
    | (key|token|secret|passw(or)?d|authorization)["']?\s*[=:]\s*[^*\s)] | bearer\s
    | --?[\w-]*(key|token|secret|passw(or)?d)\s+[^*\s)]
    | (?<![\w-])(sk|xai|gh[pousr]|github_pat|xox[a-z])[-_][\w-]{12}
    """
)


class Flag(NamedTuple):
    """One use of a flag."""

    words: list[str]  # as they were given
    names: list[str]  # every spelling of the flag
    values: list[str]
    treatment: str  # the list of `Resume` that has the flag; empty for an unknown flag
    takes: str = ""

    @property
    def spellings(self) -> set[str]:
        return {" ".join([name, *self.values]) for name in self.names}


class Reading(NamedTuple):
    flags: list[str]  # for the resume
    missing: list[str]  # what the agent had, and would not have again
    resumed: str  # the conversation that the agent was told to resume


class CommandLine(NamedTuple):
    flags: set[str]  # every spelling of each flag
    subcommands: set[str]  # for `grok agent leader`: "agent" and "agent leader"


def split(resume: Resume, arguments: Sequence[str]) -> Iterator[Flag | str]:
    """The flags, and the words that belong to none."""
    known = _known_flags(resume)
    words = list(arguments)
    while words:
        word = words.pop(0)
        if word == "--":
            yield from words
            return
        if not word.startswith("-") or word == "-":
            yield word
            continue
        name, joined, value = word.partition("=")
        flag = known.get(name, Flag([], [name], [], ""))
        values = [value] if joined else _take_values(flag.takes, words)
        yield flag._replace(words=[word] if joined else [word, *values], values=values)


def only_flags(resume: Resume, arguments: Sequence[str]) -> list[Flag]:
    return [part for part in split(resume, arguments) if isinstance(part, Flag)]


def command_line(resume: Resume, arguments: Sequence[str], *, exact: bool) -> CommandLine:
    """The flags and subcommands that are surely no flag's value and no prompt."""
    words = list(takewhile(lambda word: word != "--", arguments))
    if not exact:  # the first word that is no flag may begin a prompt
        leading_flags = list(takewhile(lambda word: word.startswith("-"), words))
        words = words[: len(leading_flags) + 1]
    names = {name for flag in only_flags(resume, words) for name in flag.names}
    plain: list[str] = []
    may_be_value = False
    for part in split(resume, words):
        if isinstance(part, Flag):
            may_be_value = not part.treatment and not part.values  # we do not know what it takes
        elif may_be_value:
            break
        else:
            plain.append(part)
    subcommands = takewhile(lambda word: " " not in word, plain)
    return CommandLine(names, set(accumulate(subcommands, "{} {}".format)))


def read(
    resume: Resume, arguments: Sequence[str], exists: Callable[[str], bool] = lambda path: False
) -> Reading:
    """`exists` tells a path with spaces from a prompt that a flag has swallowed."""
    kept: list[str] = []
    missing: list[str] = []
    for flag in only_flags(resume, arguments):
        if flag.treatment in ("kept", "widening") and _can_store(resume, flag, exists):
            kept += flag.words
        elif flag.treatment != "dropped":
            missing.append(_label(flag))
    return Reading(kept, list(dict.fromkeys(missing)), _resumed(resume, arguments))


def read_inexact(resume: Resume, arguments: Sequence[str], reported: Sequence[str]) -> Reading:
    """For words that `ps` joined with spaces, where a prompt can look like flags.

    The words count only if they are unambiguous. A flag that raises power must also match a mode
    that the agent has `reported`.
    """
    resumed = _resumed(resume, arguments)
    for part in split(resume, arguments):
        if isinstance(part, str):
            is_clear = part in (*resume.command, resumed)
        else:
            is_known = bool(part.treatment) and len(part.values) <= 1
            is_clear = is_known and not _raises_unreported(resume, part, reported)
        if not is_clear:
            return Reading([], [UNREADABLE], resumed)
    return read(resume, arguments)


@lru_cache(maxsize=32)
def _known_flags(resume: Resume) -> dict[str, Flag]:
    known = {}
    for treatment in ("kept", "widening", "dropped", "private"):
        for usage in getattr(resume, treatment):
            names = usage.split()
            takes = "" if names[-1].startswith("-") else names.pop()
            known.update(dict.fromkeys(names, Flag([], names, [], treatment, takes)))
    return known


def _take_values(takes: str, words: list[str]) -> list[str]:
    if not takes:
        # Some parsers read `--yolo false` as one flag.
        return [words.pop(0)] if words and words[0] in ("true", "false") else []
    values = [words.pop(0)] if words and not takes.startswith("[") else []
    while words and not words[0].startswith("-") and ("..." in takes or not values):
        values.append(words.pop(0))
    return values


def _can_store(resume: Resume, flag: Flag, exists: Callable[[str], bool]) -> bool:
    if not flag.takes:
        return not flag.values
    if not flag.values:
        return flag.takes.startswith("[")
    allowed = dict(resume.storable_values).get(flag.names[-1])
    for value in flag.values:
        if len(value) > _MAX_VALUE or value.startswith("-") or _MAY_BE_SECRET.search(value):
            return False
        if allowed:
            fits = bool(re.fullmatch(allowed, value))
        elif "PATH" in flag.takes:
            is_pipe = value.startswith(("/dev/", "/proc/"))
            fits = not is_pipe and (" " not in value or exists(value))
        else:
            # A rule such as `Bash(git push)` has its spaces in brackets. A sentence does not.
            fits = " " not in re.sub(r"\(.*?\)|, ", "", value)
        if not fits:
            return False
    return True


def _label(flag: Flag) -> str:
    """An unknown word that starts with a dash may be a prompt, or a letter glued to a key."""
    name = flag.words[0].partition("=")[0]
    if flag.treatment or re.fullmatch(r"--[a-zA-Z][a-zA-Z-]{0,50}|-[a-zA-Z]", name):
        return name
    return "a flag that we do not know"


def _resumed(resume: Resume, arguments: Sequence[str]) -> str:
    """The id follows the command's last word, which is a flag or a subcommand."""
    marker, plain = resume.command[-1], []
    for part in split(resume, arguments):
        if isinstance(part, str):
            plain.append(part)
        elif marker in part.names and part.values:
            return part.values[0]
    return plain[1] if len(plain) > 1 and plain[0] == marker else ""


def raises_power(resume: Resume, flag: Flag) -> bool:
    is_bypass = bool(flag.spellings & set(resume.bypasses))
    raises_mode = any(mode.raises for mode in _modes_of(resume, flag))
    return flag.treatment == "widening" or is_bypass or raises_mode


def _raises_unreported(resume: Resume, flag: Flag, reported: Sequence[str]) -> bool:
    modes = _modes_of(resume, flag)
    is_reported = bool(modes) and all(mode.name in reported for mode in modes)
    return not is_reported and raises_power(resume, flag)


def _modes_of(resume: Resume, flag: Flag) -> list[Mode]:
    return [m for group in resume.mode_groups for m in group if flag.spellings & {m.start, *m.also}]
