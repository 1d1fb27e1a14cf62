"""Options that have no effect: in tmux, and in the config file."""

from __future__ import annotations

import difflib
import glob
import os
from collections.abc import Iterable

from claude_status.setup.doctor import Finding, Findings
from claude_status.system import paths
from claude_status.tmux import config_file
from claude_status.tmux.options import OPTIONS, Settings

_CHECK = "options"


def check_config_file() -> Findings:
    path, found = paths.config_file(), config_file.read(OPTIONS)
    for fault in found.faults:
        fix = "correct it; docs/configuration.md describes the format"
        yield Finding(_CHECK, "warning", f"{path}: {fault}", fix)
    for line, name in found.unknown.items():
        similar = _similar_option("@claude_" + name[1:].replace("-", "_").removeprefix("claude_"))
        # A word that resembles no option may be a stray secret, so it is not printed.
        subject = name if similar or name.startswith("@claude") else "its first word"
        fix = f"use {similar}" if similar else "docs/configuration.md lists them"
        yield Finding(_CHECK, "warning", f"{path}: line {line}: {subject} is not an option", fix)
    for name, setting in found.settings.items():
        if not setting.value and OPTIONS[name].accepts not in ("text", "key"):
            message = f"{path}: line {setting.line}: {name} has no value"
            yield Finding(_CHECK, "warning", message, _wanted(name))
        yield from _check_values({name: setting.value}, f"{path}: line {setting.line}: ")
    elsewhere = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "/", "claude-status", "config")
    for other in [] if os.path.exists(path) else [*glob.glob(glob.escape(path) + ".*"), elsewhere]:
        if os.path.isfile(other):
            yield Finding(_CHECK, "warning", f"{other} is not read", f"move it to {path}")


def check_tmux_options(given: dict[str, str], others_of_ours: Iterable[str]) -> Findings:
    yield from _check_values(given)
    for name in sorted(given.keys() - {*OPTIONS, *others_of_ours}):
        if name.startswith("@claude_") and (similar := _similar_option(name)):
            yield Finding(_CHECK, "warning", f"{name} is not an option", f"use {similar}")


def _check_values(given: dict[str, str], place: str = "") -> Findings:
    for name, value in sorted(Settings(given).invalid.items()):
        message = f'{place}{name} is "{value}", so its default applies'
        yield Finding(_CHECK, "warning", message, _wanted(name))


def _wanted(name: str) -> str:
    accepts = OPTIONS[name].accepts
    wanted = f"a {accepts}" if isinstance(accepts, str) else "one of " + ", ".join(accepts)
    return f"set it to {wanted}"


def _similar_option(name: str) -> str:
    return "".join(difflib.get_close_matches(name, OPTIONS, n=1, cutoff=0.8))
