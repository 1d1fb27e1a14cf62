"""Talks to one Zellij session. Each job is a generator, which yields arguments and gets output.

Only 0.44 and later can name a tab by its id. Before that, `rename-tab` renames whichever
tab the user has focused, so older versions get no rename.
"""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from typing import NamedTuple, Optional, TypeVar

from claude_status.system.loop import Loop

T = TypeVar("T")
Job = Generator[list[str], Optional[str], T]  # a job is sent None when a command fails

_DEADLINE = 5.0


class ZellijPane(NamedTuple):
    tab: str
    tab_name: str
    fullscreen: bool
    hidden: bool


def knows_tab_ids() -> Job[bool | None]:
    version = re.search(r"(\d+)\.(\d+)", (yield ["--version"]) or "")
    return (int(version[1]), int(version[2])) >= (0, 44) if version else None


def list_panes() -> Job[dict[str, ZellijPane] | None]:
    """By the names that list-clients uses: plugins and terminals are numbered apart."""
    output = yield ["action", "list-panes", "--json"]
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        return {
            f"{'plugin' if entry['is_plugin'] else 'terminal'}_{entry['id']}": ZellijPane(
                str(int(entry["tab_id"])),
                str(entry["tab_name"]),
                bool(entry.get("is_fullscreen")),
                bool(entry.get("is_suppressed") or entry.get("is_floating")),
            )
            for entry in json.loads(output or "")
        }
    return None


def in_view(panes: Mapping[str, ZellijPane]) -> Job[set[str] | None]:
    """The focused panes and, if `panes` is known, the other visible panes on the same tabs."""
    output = yield ["action", "list-clients"]
    if output is None:
        return None
    focused = set(re.findall(r"^\d+\s+(\w+_\d+)", output, re.MULTILINE))
    tabs = {panes[name].tab for name in focused & panes.keys() if not panes[name].fullscreen}
    return focused | {name for name, pane in panes.items() if pane.tab in tabs and not pane.hidden}


def rename_tab(tab: str, name: str) -> Job[bool]:
    return (yield ["action", "rename-tab", "--tab-id", tab, "--", name]) is not None


def pipe_to_zjstatus(text: str) -> Job[bool]:
    return (yield ["pipe", f"zjstatus::pipe::pipe_claude_status::{text}"]) is not None


def start(
    loop: Loop, env: Mapping[str, str], job: Job[T], done: Callable[[T | None], object]
) -> None:
    """`done` is called whatever happens to the job."""

    def advance(output: str | None) -> None:
        try:
            arguments = job.send(output)
        except StopIteration as end:
            done(end.value)
        except Exception:
            done(None)
            raise
        else:
            loop.run(_argv(env, arguments), resume, timeout=_DEADLINE, env=env)

    def resume(status: int | None, output: str) -> None:
        advance(output if status == 0 else None)

    advance(None)


def finish(env: Mapping[str, str], job: Job[T]) -> None:
    """Blocks, for when the loop has stopped."""
    output = None
    with suppress(StopIteration, OSError, subprocess.SubprocessError):
        while True:
            argv = _argv(env, job.send(output))
            output = subprocess.check_output(argv, env=env, timeout=_DEADLINE, encoding="utf-8")


def _argv(env: Mapping[str, str], arguments: list[str]) -> list[str]:
    """`zellij pipe` spins for ever if its server dies, and we may be gone before our deadline."""
    limited = ["/bin/sh", "-c", f'ulimit -t {_DEADLINE:.0f}; exec zellij "$@"', "zellij"]
    return [*limited, "--session", env["ZELLIJ_SESSION_NAME"], *arguments]
