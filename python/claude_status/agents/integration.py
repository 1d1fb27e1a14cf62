"""The edits that install our hooks into an agent. `setup` does the reading and writing."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Union

WAIT = "--wait"  # the argument with which scripts/hook waits for an answer


class InstallContext(NamedTuple):
    """The machine that is being set up."""

    env: Mapping[str, str]
    hook: str  # a path to scripts/hook that survives updates. With `~/`, it fits every machine
    read: Callable[[str], str]  # a file's text, or "" if there is none

    @property
    def program(self) -> str:
        """Our command, which is beside the hook, as a word for a shell."""
        return _word(self.hook.removesuffix("hook") + "claude-status")

    def folder(self, variable: str, default: str) -> str:
        """The folder that a variable names, or else `default` under HOME."""
        return self.env.get(variable) or f"{self.env['HOME']}/{default}"

    def command(self, agent: str, event: str, reply: str = "", waits: bool = False) -> str:
        """A hook command for sh, bash, zsh or fish that stays harmless once we are deleted.

        It holds no `$`, which Grok would expand. With `exec`, the hook's parent is the agent.
        """
        hook = _word(self.hook)
        answer = f"echo {shlex.quote(reply)}; " if reply else ""
        words = f"{agent} {event} {WAIT}" if waits else f"{agent} {event}"
        return f"{answer}test -x {hook} && exec {hook} {words}; cat >/dev/null; exit 0"


def _word(path: str) -> str:
    return "~/" + shlex.quote(path[2:]) if path.startswith("~/") else shlex.quote(path)


class OwnFile(NamedTuple):
    """A file that is wholly ours. If it is JSON, `schema` describes it."""

    path: str
    text: str
    schema: Mapping[str, Any] | None = None


class JsonMembers(NamedTuple):
    """Additions to a JSON file that the user owns, each under its path of keys.

    `items` are appended to arrays and `values` are set. The hook's path marks ours.
    """

    path: str
    items: Mapping[tuple[str, ...], Any]
    values: Mapping[tuple[str, ...], Any]
    schema: Mapping[str, Any]
    comments: bool = False  # whether the agent accepts them in this file
    by_position: bool = False  # the agent stops trusting an item that moves


class TomlList(NamedTuple):
    """A list in a TOML file that must hold `items`; the agent uses `default` while it is unset."""

    path: str
    keys: tuple[str, ...]
    items: tuple[str, ...]
    default: tuple[str, ...] = ()


class TomlTables(NamedTuple):
    """`[[hooks]]` tables at the end of a TOML file. The hook's path marks ours."""

    path: str
    tables: tuple[str, ...]  # the text of each
    schema: Mapping[str, Any]


class TextBlock(NamedTuple):
    """Lines between marker comments at the end of a text file."""

    path: str
    text: str
    name: str = ""  # in its markers, so that one file can hold several


Edit = Union[OwnFile, JsonMembers, TomlList, TomlTables, TextBlock]


class OptionalSetting(NamedTuple):
    """A member of the JSON file that holds our hooks, which `setup NAME` sets to true."""

    name: str
    label: str
    does: str  # ends the sentence "`setup NAME` ..."
    member: str
    step: str  # what is left to the user


class Integration(NamedTuple):
    folder: str  # the agent's config folder: if it exists, the agent counts as installed
    edits: Sequence[Edit]
    steps: Sequence[str] = ()  # what is left to the user after a change
    provided_by: str = ""  # what makes the edits needless here, such as the Claude plugin
