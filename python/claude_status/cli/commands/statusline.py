"""Print a status line for Claude Code, from the JSON that it sends on stdin.

It shows the folder, the model when that is not your default, and how many other agents wait.
It also tells the tracker the size of the context window, which no hook of a first turn does.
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

from claude_status import client, protocol
from claude_status.core.board import Row
from claude_status.core.text import one_line
from claude_status.protocol import Json
from claude_status.system import paths
from claude_status.system.version import numbers

_MAX_INPUT = 1024 * 1024
_TIMEOUT = 1.0  # seconds, for each of stdin, the settings and the tracker
_PILLS = {"opus": 183, "sonnet": 117, "haiku": 114, "fable": 218}  # background colours, of the 256
_OTHER_PILL = 215
_ALIASES = {
    "opusplan": ("opus", "sonnet"),
    # The account's own default depends on its plan, which the payload does not give.
    **dict.fromkeys(("", "default"), ("opus", "sonnet")),
    "best": ("fable", "opus"),
}
# What each family's alias means, from a version of Claude Code on. The payload lacks this too.
_ALIAS_VERSIONS = {
    (2, 1, 220): {"opus": (5,), "sonnet": (5,), "haiku": (4, 5), "fable": (5,)},
    (2, 1, 358): {"opus": (5, 6), "sonnet": (5,), "haiku": (4, 5), "fable": (5,)},
}
_OTHER_PROVIDERS = re.compile(r"CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+)")


def run(args: argparse.Namespace) -> int:
    payload: Any = {}
    with _or_leave_out():
        payload = {**json.loads(sys.stdin.buffer.read(_MAX_INPUT).decode(errors="replace"))}
    parts = []
    for part in (_folder, _pill):
        with _or_leave_out():
            parts.append(part(payload))
    with _or_leave_out():
        board = client.ask(protocol.ListBoard(cached=True), start=False)
        rows = [Row.from_json(row) for row in board["agents"]]
        parts.append(_others(payload, rows))
        _tell_window(payload, rows)
    print("  ".join(filter(None, parts)))
    return 0


@contextmanager
def _or_leave_out() -> Iterator[None]:
    """A part that is slow or fails is left out: Claude shows nothing for a command that fails."""

    def give_up(*_: object) -> NoReturn:
        raise RuntimeError

    signal.signal(signal.SIGALRM, give_up)
    with suppress(Exception):
        signal.setitimer(signal.ITIMER_REAL, _TIMEOUT)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)


def _folder(payload: Json) -> str:
    folder = (payload.get("workspace") or {}).get("current_dir") or payload.get("cwd")
    folder = re.sub(rf"^{re.escape(paths.home().rstrip('/'))}(?=/|$)", "~", folder or os.getcwd())
    return one_line(folder if len(folder) <= 40 else "…/" + os.path.basename(folder), 60)


def _pill(payload: Json) -> str:
    model = payload["model"]
    name = one_line(model.get("display_name") or model["id"], 30)
    known_as = f"{model.get('id', '')} {name}".lower()
    if _is_default(model.get("id", ""), known_as, str(payload.get("version") or "")):
        return ""
    colour = next((code for word, code in _PILLS.items() if word in known_as), _OTHER_PILL)
    return _styled(f"48;5;{colour};38;5;16", f" {name} ")


def _is_default(id: str, known_as: str, claude_version: str) -> bool:
    default = _plain(os.environ.get("ANTHROPIC_MODEL") or _model_setting())
    if default and not default.isalpha():
        return _plain(id) == default

    def is_what_alias_means(family: str) -> bool:
        if pinned := os.environ.get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL"):
            return _plain(id) == _plain(pinned)
        return family in known_as and not _is_older(family, known_as, claude_version)

    return any(map(is_what_alias_means, _ALIASES.get(default, (default,))))


def _is_older(family: str, known_as: str, claude_version: str) -> bool:
    """Whether the family's alias means a newer model. A cloud provider's aliases lag behind."""
    if any(value and _OTHER_PROVIDERS.fullmatch(name) for name, value in os.environ.items()):
        return False
    running = tuple(numbers(claude_version))
    releases = [release for release in _ALIAS_VERSIONS if not running or release <= running]
    newest = _ALIAS_VERSIONS[max(releases)].get(family, ()) if releases else ()
    found = re.search(r"\b\d\d?([-.]\d\d?)?\b", _plain(known_as))
    return found is not None and tuple(numbers(found[0])) < newest


def _model_setting() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or paths.home(".claude")
    try:
        with open(os.path.join(folder, "settings.json"), "rb") as stream:
            return str(json.loads(stream.read(_MAX_INPUT)).get("model") or "")
    except (OSError, ValueError):
        return ""


def _plain(model: str) -> str:
    """The model's name without a release date, or a context size such as `[1m]`."""
    return re.sub(r"[-@]\d{8}|\[.*\]", "", model.strip().lower())


def _is_this_agent(payload: Json, row: Row) -> bool:
    session, pid = payload.get("session_id", ""), os.environ.get("CLAUDE_PID")
    return not row.host and (row.session_id == session or str(row.pid) == pid)


def _tell_window(payload: Json, rows: list[Row]) -> None:
    size, model = int(payload["context_window"]["context_window_size"]), str(payload["model"]["id"])
    for row in rows:
        if _is_this_agent(payload, row) and (row.context and row.context["size"]) != size:
            client.ask(protocol.NoteWindow(id=row.id, size=size, model=model), start=False)


def _others(payload: Json, rows: list[Row]) -> str:
    count = sum(row.waits and not _is_this_agent(payload, row) for row in rows)
    return _styled("33", f"{count} agent{'s' * (count > 1)} waiting") if count else ""


def _styled(style: str, text: str) -> str:
    return text if os.environ.get("NO_COLOR") else f"\033[{style}m{text}\033[0m"
