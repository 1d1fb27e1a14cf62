"""The ways in which agents take hooks. A recipe is data, and becomes an edit on each machine.

A `path` is a template. So is every string in an `entry`, which is written once for each hook
event, with `{event}`, `{command}` and `{matcher}`. An empty member is left out.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, Union

from claude_status.agents import integration as edits
from claude_status.agents.hooks import Hooks
from claude_status.agents.payloads import Json

_HERE = os.path.dirname(__file__)
_LONGEST_WAIT = 14 * 24 * 3600  # seconds. The hook itself ends with its dialog
_HANDLER = {"type": "object", "properties": {"command": {"type": "string"}}}
_GROUP = {"type": "object", "properties": {"hooks": {"type": "array", "items": _HANDLER}}}
_EVENTS = {"type": "object", "patternProperties": {"^[A-Z]": {"type": "array", "items": _GROUP}}}
GROUPED_HOOKS = {"type": "object", "properties": {"hooks": _EVENTS}}
_TABLE = {"type": "object", "required": ["command"]}
_TOML_HOOKS = {"type": "object", "properties": {"hooks": {"type": "array", "items": _TABLE}}}


class SharedHooks(NamedTuple):
    """In the user's JSON file, a `group` is added to `hooks.EVENT`."""

    path: str
    entry: Json
    comments: bool = False  # whether the agent accepts them in this file
    by_position: bool = False  # the agent stops trusting a group that moves
    head: Json = {}  # noqa: RUF012 (never changed). Members that the file must have


class NamedHooks(NamedTuple):
    """In the user's JSON file, one member is ours, and has a list for each event."""

    path: str
    entry: Json
    member: str


class HookFile(NamedTuple):
    """A JSON file of our own: the members of `head`, then `hooks`."""

    path: str
    entry: Json
    head: Json = {}  # noqa: RUF012 (never changed)
    by_event: bool = True  # `hooks` has a list for each event, or else is one list


class TomlHooks(NamedTuple):
    """In the user's TOML file, a `[[hooks]]` table is added for each event."""

    path: str
    entry: Json


class Shim(NamedTuple):
    """A plugin of our own that runs the hook, for an agent that has no command hooks."""

    path: str
    source: str  # a file under builtin/. It follows send.js, which all shims share
    needs: tuple[str, ...] = ()  # more such files, which come between the two


Recipe = Union[SharedHooks, NamedHooks, HookFile, TomlHooks, Shim, edits.TomlList]


def fill(template: str, values: Mapping[str, Any]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], "")), template)


def edit_for(
    recipe: Recipe,
    agent: str,
    hook_by_event: Mapping[str, Hooks],
    context: edits.InstallContext,
    values: Mapping[str, str],
) -> edits.Edit:
    path = fill(recipe.path, values)
    if isinstance(recipe, edits.TomlList):
        return recipe._replace(path=path)
    if isinstance(recipe, Shim):
        return edits.OwnFile(path, _shim_text(recipe, agent, context))

    entries = {}
    for event, hooks in hook_by_event.items():
        command = context.command(agent, event, hooks.reply, hooks.waits)
        words = {"event": event, "command": command, "matcher": hooks.matcher}
        entries[event] = _fill_json(recipe.entry, words)
        if hooks.waits:
            entries[event]["hooks"][0]["timeout"] = _LONGEST_WAIT
    by_event = {event: [entry] for event, entry in entries.items()}

    if isinstance(recipe, SharedHooks):
        items: dict[tuple[str, ...], Json] = {("hooks", event): entries[event] for event in entries}
        head: dict[tuple[str, ...], Any] = {(key,): value for key, value in recipe.head.items()}
        return edits.JsonMembers(
            path, items, head, GROUPED_HOOKS, recipe.comments, recipe.by_position
        )
    if isinstance(recipe, NamedHooks):
        schema = {"type": "object", "properties": {recipe.member: {"type": "object"}}}
        return edits.JsonMembers(path, {}, {(recipe.member,): by_event}, schema)
    if isinstance(recipe, TomlHooks):
        return edits.TomlTables(path, tuple(map(_toml_table, entries.values())), _TOML_HOOKS)
    content = {**recipe.head, "hooks": by_event if recipe.by_event else list(entries.values())}
    schema = {"type": "object", "required": list(content)}
    return edits.OwnFile(path, json.dumps(content, indent=2) + "\n", schema)


def group(handler: Json) -> Json:
    """An entry in Claude Code's layout, which several agents have copied."""
    command = {"type": "command", "command": "{command}", **handler}
    return {"matcher": "{matcher}", "hooks": [command]}


def _fill_json(template: Any, values: Json) -> Any:
    if isinstance(template, dict):
        members = {key: _fill_json(member, values) for key, member in template.items()}
        return {key: member for key, member in members.items() if member}
    if isinstance(template, list):
        return [_fill_json(item, values) for item in template]
    return fill(template, values) if isinstance(template, str) else template


def _toml_table(entry: Json) -> str:
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in entry.items()]
    return "[[hooks]]\n" + "".join(lines)


def _shim_text(shim: Shim, agent: str, context: edits.InstallContext) -> str:
    """A plugin in one file, since the agent would load a second file as another plugin."""
    hook = json.dumps(context.hook.removeprefix("~"))
    hook = f'(process.env.HOME ?? "") + {hook}' if context.hook.startswith("~") else hook
    head = (
        "// Written by `claude-status setup`; `claude-status uninstall` removes it.\n"
        f"const HOOK = {hook};\nconst AGENT = {json.dumps(agent)};\n"
    )
    files = ["send.js", *(f"builtin/{file}" for file in (*shim.needs, shim.source))]
    parts = (context.read(f"{_HERE}/{file}") for file in files)
    return "\n".join([head, *parts])
