"""How a spec describes the settings that can silence hooks which are in place. `doctor` looks.

Paths are templates. A relative path is in the folder where `doctor` runs.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, Union


class JsonSetting(NamedTuple):
    """A member of a JSON file that does harm with any of these values."""

    paths: tuple[str, ...]
    member: str  # its keys, with dots between
    values: tuple[object, ...]
    level: Literal["warning", "broken"]
    message: str


class HooksOff(NamedTuple):
    """Text in a TOML file that turns every hook off, which makes later checks pointless."""

    path: str
    pattern: str
    setting: str  # in words


class StrictJson(NamedTuple):
    """A file that the agent skips, and our plugin with it, unless it is JSON without comments."""

    path: str


class Trust(NamedTuple):
    """The agent runs a hook only when a TOML file says that the user trusts it."""

    hooks_path: str
    event: str  # the event that is checked, on behalf of all
    path: str
    record: str  # a template: `{index}` is the position of our hook among that event's hooks
    fix: str


Check = Union[JsonSetting, HooksOff, StrictJson, Trust]
