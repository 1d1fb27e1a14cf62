"""A conversation as the recorder keeps it, and as `restore` gets it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

HELD = "Not resumed"  # starts the detail of the badge on a held conversation's pane


class Entry(NamedTuple):
    """A conversation. Of what was said in it, only its title is here."""

    kind: str
    session_id: str
    cwd: str
    flags: list[str]
    env: dict[str, str]  # the agent's config variables
    transcript: str
    pid: int
    started: str
    server: str  # with `pane`, where the agent is while that server lives
    pane: str
    session: str  # with the next three, where the agent belongs in a later server
    window_index: int
    window_name: str  # empty if tmux chose the name
    position: int  # among its window's panes, without sidebars
    todo: str = ""  # the `Reason` of the badge that a resume gives back
    cut_at: float = 0.0  # 0 while the agent runs
    typed: bool = False  # `restore` has typed its command into `pane`
    program: str = ""  # the program's path, if PATH would not find it
    missing: Sequence[str] = []  # limits and settings that a resume cannot give back
    salt: str = ""
    variables: Mapping[str, str] = {}  # fingerprints of the variables for endpoints and accounts
    held: Sequence[str] = []  # what the last check found missing; with `typed`, agreed to
    layout: str = ""  # the window's layout, as tmux describes it
    sidebar: int = -1  # which of that layout's panes is a sidebar
    restarting: bool = False  # `restart` is ending the agent, so no exit counts as the user's
    is_empty: bool = False  # nothing has been said yet. Recorded only while `restarting`
    title: str = ""  # as on its row
    given_name: str = ""  # by `rename`
    checkout: str = ""  # its project and branch
    parked: bool = False
    title_is_checked: bool = False  # the title is not a prompt; 1.6.0 stored prompts too
    has_credentials: bool = False  # `variables` covers other tools' credentials; not in 1.6.0

    @property
    def full_name(self) -> str:
        where = ", ".join(filter(None, (self.checkout, self.place)))
        return f"{self.title} ({where})" if self.title else where

    @property
    def place(self) -> str:
        return f"{self.session}:{self.window_index}"

    @classmethod
    def from_json(cls, members: dict[str, Any]) -> Entry:
        entry = cls(**{name: members[name] for name in cls._fields if name in members})
        for name, value, example in zip(cls._fields, entry, _EXAMPLE):
            if not isinstance(value, type(example)):
                raise TypeError(f"bad {name}")
        words = [*entry.flags, *entry.env.values(), *entry.missing, *entry.held]
        if not all(isinstance(word, str) for word in words):
            raise TypeError("a list holds what is no text")
        return entry


_EXAMPLE = Entry("", "", "", [], {}, "", 0, "", "", "", "", 0, "", 0)
