"""Finds the shell plugin, dop-amine/tmux-claude-status, in config files, and switches it off.

That plugin has our name and writes our tmux options, so the two cannot run together. This module is
also the editor for `Retirement`, whose `remove` switches the shell plugin on again.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from claude_status.agents.integration import InstallContext
from claude_status.agents.payloads import dig, objects, text
from claude_status.setup import disk, tmux_config
from claude_status.setup.editors import json_members
from claude_status.setup.editors.jsonc import Document, Keys

NAME = "shell-plugin"
TARGETS = ("tmux", "claude")  # where the shell plugin is installed
_RETIRED = "# replaced by claude-status setup: "
# A line that does nothing else, and so can become a comment.
_ONE_COMMAND = re.compile(r"\s*(set(-option)?\s+(-\w+\s+)*@plugin|run(-shell)?)\s[^;&|]*")
_CALL = re.compile(
    r"claude-status(\.sh)?['\"]?\s+(start|prompt|clear|ask|plan|busy|stop|done|failed|end|unset"
    r"|agent-start|agent-stop|loop-arm|cron-add|cron-del)(?![\w-])"
)
_ONE_CALL = re.compile(r"[^;&|\n]*(2>&1)?\s*(\|\|\s*(true|:))?\s*")


class Retirement(NamedTuple):
    """What to switch off of the shell plugin in one file."""

    path: str
    lines: tuple[str, ...] = ()  # of tmux's config
    plugins: tuple[str, ...] = ()  # in Claude's settings
    commands: tuple[str, ...] = ()  # of the hooks in those settings


def places(context: InstallContext) -> list[str]:
    """Where the shell plugin is installed, in words."""
    found = [f"a line in {loader.path}" for loader in _loaders(context)]
    if enabled_plugins(context):
        found.append("its Claude Code plugin")
    if _hook_commands(context):
        found.append(f"hooks in {_settings(context)}")
    return list(dict.fromkeys(found))


def retirements(context: InstallContext) -> list[Retirement]:
    """An edit for each file that has the shell plugin, or may have had it before `setup`."""
    loaders = _loaders(context)
    edits = []
    for path in tmux_config.files(context):
        lines = [each.line for each in loaders if each.path == path]
        if lines or _RETIRED in context.read(path):
            edits.append(Retirement(path, lines=tuple(filter(_ONE_COMMAND.fullmatch, lines))))
    if context.read(_settings(context)):
        only_calls = tuple(filter(_ONE_CALL.fullmatch, _hook_commands(context)))
        edits.append(Retirement(_settings(context), (), enabled_plugins(context), only_calls))
    return edits


def enabled_plugins(context: InstallContext) -> tuple[str, ...]:
    """The shell plugin's entries in Claude's settings. Our plugin's name and marketplace match."""
    folder = os.path.dirname(_settings(context))
    settings = Document.or_empty(context.read(_settings(context))).get()
    installed = Document.or_empty(context.read(f"{folder}/plugins/installed_plugins.json")).get()
    found = []
    for name, is_on in _members(settings, "enabledPlugins").items():
        plugin, _, marketplace = name.partition("@")
        if plugin == "tmux-claude-status" and is_on is True:
            source = dig(settings, "extraKnownMarketplaces", marketplace, "source")
            copies = [text(each, "installPath") for each in objects(installed, "plugins", name)]
            kinds = [tmux_config.plugin_in(c) for c in [*copies, text(source, "path")] if c]
            kinds.append("shell plugin" if tmux_config.SHELL_PLUGIN in str(source) else "us")
            if next(kind for kind in kinds if kind != "nothing") == "shell plugin":
                found.append(name)
    return tuple(found)


def install(content: str, edit: Retirement) -> str:
    if edit.plugins or edit.commands:
        document = Document(content)
        for name in edit.plugins:
            document.replace(("enabledPlugins", name), False)
        while found := [keys for keys, command in _handlers(document) if command in edit.commands]:
            is_alone = len(document.get(found[0][:-1])) == 1
            json_members.delete(document, [found[0][:-2] if is_alone else found[0]], None)
        return document.text
    lines = content.split("\n")
    return "\n".join(_RETIRED + line if line.rstrip("\r") in edit.lines else line for line in lines)


def remove(content: str, edit: Retirement, original: str | None) -> str:
    if not edit.path.endswith(".json"):
        return re.sub(rf"(?m)^{_RETIRED}", "", content)
    if not original:
        return content
    document, earlier = Document(content), Document.or_empty(original)
    for name, was_on in _members(earlier.get(), "enabledPlugins").items():
        is_off = document.get(("enabledPlugins", name)) is False
        if name.startswith("tmux-claude-status@") and was_on is True and is_off:
            document.replace(("enabledPlugins", name), True)
    present = {(keys[1], command) for keys, command in _handlers(document)}
    for keys, command in _handlers(earlier):
        if _calls_shell_plugin(command) and (keys[1], command) not in present:
            group = {**earlier.get(keys[:3]), "hooks": [earlier.get(keys)]}
            json_members.append(document, ("hooks", str(keys[1])), group)
    return document.text


def snippet(edit: Retirement) -> str:
    plugins = [f"{json.dumps(name)}: true" for name in edit.plugins]
    return "".join(f"{line}\n" for line in [*edit.lines, *plugins, *edit.commands])


def _settings(context: InstallContext) -> str:
    return context.folder("CLAUDE_CONFIG_DIR", ".claude") + "/settings.json"


def _hook_commands(context: InstallContext) -> list[str]:
    handlers = _handlers(Document.or_empty(context.read(_settings(context))))
    return [command for _, command in handlers if _calls_shell_plugin(command)]


def _loaders(context: InstallContext) -> list[tmux_config.Loader]:
    return [each for each in tmux_config.loaders(context) if each.loads == "shell plugin"]


def _members(value: Any, name: str) -> dict[str, Any]:
    found = dig(value, name)
    return found if isinstance(found, dict) else {}


def _handlers(settings: Document) -> Iterator[tuple[Keys, str]]:
    """Each hook's place and command."""
    for event, groups in _members(settings.get(), "hooks").items():
        for index, group in enumerate(groups if isinstance(groups, list) else []):
            handlers = dig(group, "hooks")
            for number, handler in enumerate(handlers if isinstance(handlers, list) else []):
                yield ("hooks", event, index, "hooks", number), text(handler, "command")


def _calls_shell_plugin(command: str) -> bool:
    """A verb that reaches our own bin/claude-status does no harm, and stays."""
    if not _CALL.search(command):
        return False
    with suppress(ValueError):
        for word in shlex.split(command):
            if word.endswith(("claude-status", "claude-status.sh")):
                program = os.path.expanduser(os.path.expandvars(word))
                script = os.path.realpath(shutil.which(program) or program)
                is_ours = tmux_config.plugin_in(os.path.dirname(os.path.dirname(script))) == "us"
                is_gone = os.path.isabs(program) and not os.path.exists(program)
                return is_gone or (not is_ours and "@claude_status" in disk.read_or_empty(script))
    return False
