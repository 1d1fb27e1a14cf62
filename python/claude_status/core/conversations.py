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
    server: str  # with `pane`, its place while that server lives
    pane: str
    session: str  # with the next three, its place in a later server
    window_index: int
    window_name: str  # empty if tmux chose it
    position: int  # among its window's panes, without sidebars
    todo: str = ""  # the reason of the badge that it comes back with
    cut_at: float = 0.0  # 0 while it runs
    typed: bool = False  # `restore` has typed its command into `pane`
    program: str = ""  # its path, if its name alone would not find it
    missing: Sequence[str] = []  # what it had, and a resume cannot give it
    salt: str = ""
    variables: Mapping[str, str] = {}  # fingerprints of those that choose its endpoint and account
    held: Sequence[str] = []  # what the last check found missing; with `typed`, what it may lack
    layout: str = ""  # its window's, as tmux describes it
    sidebar: int = -1  # which of that layout's panes is a sidebar
    restarting: bool = False  # `restart` ends it, so that no way of ending counts as the user's
    is_empty: bool = False  # nothing has been said in it. It is recorded only while `restarting`
    title: str = ""  # as on its row
    given_name: str = ""  # by `rename`
    checkout: str = ""  # its project and branch
    parked: bool = False
    title_is_checked: bool = False  # it is no prompt. 1.6.0 stored those too
    has_credentials: bool = False  # `variables` covers those of other tools too, as 1.6.0's did not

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
