"""From each agent to the hook."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from claude_status import paths
from claude_status.adapters import adapters
from claude_status.adapters.base import Json, dig, objects
from claude_status.adapters.integration import Edit
from claude_status.core.board import Row
from claude_status.doctor import Finding, Findings, command
from claude_status.setup import Refusal, changes, disk
from claude_status.setup.json_members import is_ours
from claude_status.setup.jsonc import Document
from claude_status.setup.targets import Target, targets

_DISABLE = "CLAUDE_STATUS_DISABLE"


def check_agents(live: Sequence[Json]) -> Findings:
    """`live` is the tracker's account of the agents that run."""
    if os.environ.get(_DISABLE) == "1":
        message = f"{_DISABLE}=1 silences every agent started from this shell"
        yield Finding("agents", "broken", message, f"unset {_DISABLE}")
    running = {account["row"]["agent"] for account in live}
    known = (target for target in targets().values() if target.name in adapters())
    installed = [target for target in known if target.name in running or target.is_installed()]
    if not installed:
        fix = "if you have one, set its config folder's variable, such as CLAUDE_CONFIG_DIR"
        yield Finding("agents", "warning", "no agent is on PATH or has a config folder", fix)
    for target in installed:
        accounts = [account for account in live if account["row"]["agent"] == target.name]
        yield from _check_integration(target, any("hooks" in a["signals"] for a in accounts))
        for account in accounts:
            yield from _check_signals(Row.from_json(account["row"]), account["signals"])


def _check_integration(target: Target, heard: bool) -> Findings:
    name, standing, integration = target.name, target.standing(), target.integration()
    setup = f"run {command(f'setup {name}')}"
    if standing == "missing":
        if heard:
            yield Finding(name, "ok", "its hooks are heard, though `setup` did not add them")
        elif any(map(shutil.which, target.programs)):
            yield Finding(name, "broken", f"{target.label} has none of our hooks", setup)
        else:
            yield Finding(name, "warning", f"{integration.folder} has none of our hooks", setup)
        return
    if standing == "provided":
        yield Finding(name, "ok", f"hooks come from {integration.provided_by}")
        if any(_is_there(edit) for edit in integration.edits):
            yield Finding(name, "warning", "hooks from `setup` run as well, for nothing", setup)
    elif standing == "outdated":
        yield Finding(name, "broken", "our hooks are incomplete or outdated", setup)
    elif standing != "current":
        yield Finding(name, "broken", standing, f"repair that file, then {setup}")
    elif not os.access(hook := paths.current("scripts", "hook"), os.X_OK):
        yield Finding(name, "broken", f"its hooks call {hook}, which is gone", setup)
    else:
        yield Finding(name, "ok", f"set up in {integration.edits[0].path}")
    if name in _SWITCHES:
        yield from _SWITCHES[name](integration.folder)


def _is_there(edit: Edit) -> bool:
    with suppress(Refusal):
        return changes.standing(edit) != "missing"
    return False


def _check_signals(row: Row, signals: Sequence[str]) -> Findings:
    which = f"the one in pane {row.pane}" if row.pane else f"the one with pid {row.pid}"
    if "hooks" not in signals:
        message = f"no hook has come from {which}, so its state rests on: {', '.join(signals)}"
        fix = "send it a prompt; restart it if it is older than `setup`; trust its folder"
        yield Finding(row.agent, "warning", message, fix)
    if adapters()[row.agent]().status_path() and "status file" not in signals:
        message = f"{which} has no status file that we can read, so approvals show late"
        yield Finding(row.agent, "warning", message, "update the agent and claude-status")


def _settings(path: str) -> Any:
    with suppress(Refusal):
        return Document(disk.read_or_empty(path)).get()
    return {}


def _claude(folder: str) -> Findings:
    project = os.path.abspath(".claude")
    files = [
        f"{folder}/settings.json",
        f"{project}/settings.json",
        f"{project}/settings.local.json",
    ]
    for path in dict.fromkeys(files):
        settings = _settings(path)
        if dig(settings, "disableAllHooks") is True:
            yield Finding(
                "claude", "broken", "all hooks are off", f"remove disableAllHooks in {path}"
            )
        if str(dig(settings, "env", _DISABLE)) == "1":
            yield Finding("claude", "broken", "our hooks are off", f"remove {_DISABLE} in {path}")
    if targets()["claude"].integration().provided_by:
        try:
            if Document(disk.read_or_empty(files[0])).has_comments():
                raise Refusal("has comments")
        except Refusal as refusal:
            message = f"{files[0]} {refusal}, so Claude skips it and loads no plugin"
            yield Finding("claude", "broken", message, "repair that file")


def _codex(folder: str) -> Findings:
    path = f"{folder}/config.toml"
    config = re.sub(r"(?m)^\s*#.*", "", disk.read_or_empty(path))
    off = r"(?m)^\s*(\[features\].*(\n(?!\s*\[).*)*?\n\s*|features\.)hooks\s*=\s*false"
    if re.search(off, config):
        fix = f"remove `hooks = false` under [features] in {path}"
        yield Finding("codex", "broken", "all hooks are off", fix)
        return
    # Codex records its trust in a hook under that hook's position.
    groups = objects(_settings(f"{folder}/hooks.json"), "hooks", "Stop")
    ours = [index for index, group in enumerate(groups) if is_ours(group)]
    if any(f"/hooks.json:stop:{index}:" not in config for index in ours):
        fix = 'start Codex and trust them at "Hooks need review"'
        yield Finding("codex", "warning", "our hooks do not run until you trust them", fix)


def _gemini(folder: str) -> Findings:
    path = f"{folder}/settings.json"
    settings = _settings(path)
    if dig(settings, "hooksConfig", "enabled") is False:
        yield Finding(
            "gemini", "broken", "all hooks are off", f"remove hooksConfig.enabled in {path}"
        )
    for name, hiding in (("dynamicWindowTitle", False), ("hideWindowTitle", True)):
        if dig(settings, "ui", name) is hiding:
            message = "its title tells no state, so approvals and interrupts show late"
            yield Finding("gemini", "warning", message, f"remove ui.{name} in {path}")


# Settings with which a user can silence hooks that are in place.
_SWITCHES: dict[str, Callable[[str], Findings]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
}
