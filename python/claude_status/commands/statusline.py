"""Print a status line for Claude Code, from the JSON that it sends on stdin.

It shows the folder, the model when that is not your default, and how many other agents wait.
`claude-status setup statusline` installs it.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from claude_status import client, paths
from claude_status.core.states import WAITING
from claude_status.core.text import one_line

_MAX_INPUT = 1024 * 1024
_PATIENCE = 1.0  # seconds, for each of stdin, the settings and the tracker
_PILLS = {"opus": 183, "sonnet": 117, "haiku": 114}  # background colours, of the 256
_OTHER_PILL = 215
_ALIASES = {
    "opusplan": ("opus", "sonnet"),
    # The account's own default depends on its plan, and Claude does not tell it.
    **dict.fromkeys(("", "default", "best"), ("opus", "sonnet")),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    payload: Any = {}
    with _briefly():
        payload = {**json.loads(sys.stdin.buffer.read(_MAX_INPUT).decode(errors="replace"))}
    parts = []
    for part in (_folder, _pill, _others):
        with _briefly():
            parts.append(part(payload))
    print("  ".join(filter(None, parts)))
    return 0


@contextmanager
def _briefly() -> Iterator[None]:
    """A part that is slow or fails is left out: Claude shows nothing for a command that fails."""

    def give_up(*_: object) -> NoReturn:
        raise RuntimeError

    signal.signal(signal.SIGALRM, give_up)
    with suppress(Exception):
        signal.setitimer(signal.ITIMER_REAL, _PATIENCE)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)


def _folder(payload: dict[str, Any]) -> str:
    folder = (payload.get("workspace") or {}).get("current_dir") or payload.get("cwd")
    folder = re.sub(rf"^{re.escape(paths.home().rstrip('/'))}(?=/|$)", "~", folder or os.getcwd())
    return one_line(folder if len(folder) <= 40 else "…/" + os.path.basename(folder), 60)


def _pill(payload: dict[str, Any]) -> str:
    model = payload["model"]
    name = one_line(model.get("display_name") or model["id"], 30)
    known_as = f"{model.get('id', '')} {name}".lower()
    if _is_default(model.get("id", ""), known_as):
        return ""
    colour = next((code for word, code in _PILLS.items() if word in known_as), _OTHER_PILL)
    return _styled(f"48;5;{colour};38;5;16", f" {name} ")


def _is_default(id: str, known_as: str) -> bool:
    default = _plain(os.environ.get("ANTHROPIC_MODEL") or _model_setting())
    if default.isalpha() or not default:
        families = _ALIASES.get(default, (default,))
        pinned = (os.environ.get(f"ANTHROPIC_DEFAULT_{name.upper()}_MODEL") for name in families)
        is_pinned = _plain(id) in map(_plain, filter(None, pinned))
        return is_pinned or any(family in known_as for family in families)
    return _plain(id) == default


def _model_setting() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or paths.home(".claude")
    try:
        with open(os.path.join(folder, "settings.json"), "rb") as stream:
            return str(json.loads(stream.read(_MAX_INPUT)).get("model") or "")
    except (OSError, ValueError):
        return ""


def _plain(model: str) -> str:
    """Without a release date, or a context size such as `[1m]`."""
    return re.sub(r"[-@]\d{8}|\[.*\]", "", model.strip().lower())


def _others(payload: dict[str, Any]) -> str:
    board = client.request("list", start=False, cached=True)["agents"]
    session, pid = payload.get("session_id", ""), os.environ.get("CLAUDE_PID")
    count = sum(
        row["state"] in WAITING and not row["parked"]
        for row in board
        if row["host"] or not (row["session_id"] == session or str(row["pid"]) == pid)
    )
    return _styled("33", f"{count} agent{'s' * (count > 1)} waiting") if count else ""


def _styled(style: str, text: str) -> str:
    return text if os.environ.get("NO_COLOR") else f"\033[{style}m{text}\033[0m"
