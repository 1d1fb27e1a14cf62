"""How a spec describes an agent's command line, its modes and its account, for `restore`.

This is data only. A flag is written as in `--help`: its names, then what it takes.

    "--verbose"               nothing
    "-m --model WORD"         one value
    "--debug [WORD]"          one value or none
    "--add-dir PATH..."       every value up to the next flag

A PATH must still be there on a resume. A flag that is in no list counts as missing, and holds the
conversation back, because that flag may have limited the agent.
"""

from __future__ import annotations

from typing import NamedTuple

PROXIES = ("*_PROXY", "*_proxy", "HOME")


def usages(flags: str) -> tuple[str, ...]:
    """A list of flags with commas between them, as a user's file writes it."""
    return tuple(flags.split(", "))


class Mode(NamedTuple):
    """How much the agent may do without asking. The user can change it inside a session."""

    name: str  # as the reader puts it in `modes`
    start: str | None  # the flags to resume with. None if no flag gives this mode
    also: tuple[str, ...] = ()  # other flags that give it
    sign: str = ""  # a pattern for the last lines of the screen
    raises: bool = False  # the agent does things that it would otherwise ask about
    is_saved: bool = False  # with the conversation, and no flag can change it
    is_any_other: bool = False  # the sign fits any mode, so it counts only after a known mode


class Resume(NamedTuple):
    """How to bring a conversation back: `command`, the session id, then the kept flags."""

    command: tuple[str, ...]
    kept: tuple[str, ...] = ()
    widening: tuple[str, ...] = ()  # kept too, and they give more power
    dropped: tuple[str, ...] = ()  # harmless to leave out
    private: tuple[str, ...] = ()  # needed, but their values are never stored
    storable_values: tuple[tuple[str, str], ...] = ()  # a flag's last name, and a pattern
    bypasses: tuple[str, ...] = ()  # flags, with their values, that turn the questions off
    mode_groups: tuple[tuple[Mode, ...], ...] = ()  # the modes of each setting, least power first
    logged_mode: str = ""  # a pattern for a line of the transcript that names a mode
    moved_to: str = ""  # a pattern for a line that names the conversation's successor
    message: str = ""  # with `moved_to`: a pattern for any line that holds a message
    variables: tuple[str, ...] = ()  # globs: those that choose the endpoint, account or limits
    has_id: bool = True  # without an id, `command` resumes the last conversation in its folder
    new_session_flag: str = ""  # gives a new conversation an id, to restart an empty conversation
    hides_flags: bool = False  # the agent overwrites its argv, so the reader sets `told_flags`
