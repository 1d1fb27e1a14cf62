"""Finds the running agents that a restart would bring up to date."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from claude_status.agents import specs
from claude_status.agents.payloads import text
from claude_status.agents.spec import Spec
from claude_status.core.board import Row
from claude_status.protocol import AgentReport
from claude_status.setup import Refusal, disk
from claude_status.setup.editors.jsonc import Document
from claude_status.setup.targets import targets, version_of
from claude_status.system import paths
from claude_status.system.processes import Process, processes
from claude_status.system.version import numbers

_SLACK = 1.0  # a process's age is known to within this


def among(reports: Iterable[AgentReport]) -> dict[str, str]:
    """Why each agent is outdated, by the id of its row."""
    _installed_version.cache_clear()  # `update` may just have installed another version
    found = {}
    for report in reports:
        row = Row.from_json(report["row"])
        # A restart replaces the process in the pane, and never a shared server.
        process = processes.find(report.get("viewer") or row.pid or 0)
        if process and row.pane and row.agent in specs() and "process" in report["signals"]:
            spec, started_at = specs()[row.agent], time.time() - processes.age(process)
            env = {"HOME": paths.home(), **(processes.environment(process.pid) or os.environ)}
            why = _older_program(spec, process.pid, env, started_at)
            if not why and "hooks" not in report["signals"] and _got_hooks(spec, env, started_at):
                why = "it started before it had our hooks"
            if why:
                found[row.id] = why
    return found


def _older_program(spec: Spec, pid: int, env: dict[str, str], started_at: float) -> str:
    """Where the agent does not say which version runs, its program's age has to tell."""
    name = spec.programs[0]
    own = (word for word in processes.argv(pid)[:2] if os.path.isabs(word) and name in word)
    program = shutil.which(name, path=env.get("PATH")) or shutil.which(name) or next(own, "")
    if not program:
        return ""
    file = f"{spec.status_folder(env)}/{pid}.json"
    status = disk.read_or_empty(file) if spec.status_files else ""
    if running := text(Document.or_empty(status).get(), "version"):
        installed = _installed_version(program)
        is_older = numbers(running) < numbers(installed)
        return f"it runs {running}, and {installed} is installed" if is_older else ""
    is_newer = _changed_at(program) > started_at + _SLACK
    return "its program has been replaced since it started" if is_newer else ""


def started_with_hooks(spec: Spec, process: Process) -> bool:
    env = {"HOME": paths.home(), **processes.environment(process.pid)}
    return 0 < _hooks_since(spec, env) <= time.time() - processes.age(process) - _SLACK


def _got_hooks(spec: Spec, env: dict[str, str], started_at: float) -> bool:
    return _hooks_since(spec, env) > started_at - _SLACK


def _hooks_since(spec: Spec, env: dict[str, str]) -> float:
    """When the file with our hooks last changed. 0 if an agent with these variables has none."""
    target = targets()[spec.name].within(env)
    integration = target.integration()
    if integration.folder != spec.folder(env) or not integration.edits:
        return 0.0
    status = target.install_status()
    is_installed = status in ("current", "provided") or target.fits_only_this_home()
    return _changed_at(integration.edits[0].path) if is_installed else 0.0


@cache
def _installed_version(program: str) -> str:
    with suppress(Refusal):
        return version_of(program)
    return ""


def _changed_at(path: str) -> float:
    """An installer sets a file's modification time as it likes, and may only move a link."""
    with suppress(OSError):
        return max(os.stat(path).st_ctime, os.lstat(path).st_ctime)
    return 0.0
