"""Finds an agent's other profiles: the config folders that a variable such as CODEX_HOME chooses.

A folder counts if an agent runs with it or has left its mark there, a shell's start-up file names
it, or `setup` has been there. Its name alone does not count: other tools have similar folders.
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from claude_status import client
from claude_status.agents import specs
from claude_status.core.errors import UserError
from claude_status.protocol import AgentReport, Ping
from claude_status.setup import ledger, path
from claude_status.setup.targets import Target, targets, this_machine
from claude_status.system import paths
from claude_status.system.invocation import as_typed, command
from claude_status.system.processes import processes

_TIMEOUT = 5.0  # a tracker that hangs must not hold up the first screen for long
# In an alias, a function or an export. fish has a space for the equals sign.
_ASSIGNMENT = r"""(?m)^[^#\n]*\b{}[= ]\\?["']?(~|\$HOME|\$\{{HOME\}})?\\?["']?(/[^\s"'\\;]+)"""


def to_set_up(named: Sequence[Target]) -> list[Target]:
    """The named targets, or else all that are installed, each followed by its other profiles."""
    running: list[AgentReport] = []
    with suppress(UserError, OSError):
        running = client.ask(Ping(), start=False, timeout=_TIMEOUT)["agents"]
    found, in_use = [], {*ledger.load().profiles, *(each["row"]["agent"] for each in running)}
    for target in named or [each for each in targets().values() if not each.extra]:
        is_wanted = bool(named) or target.is_installed()
        found += [target] if is_wanted else []
        # A variable alone is no sign of an agent, since two agents may read the same one.
        is_known = is_wanted or target.name in in_use
        if is_known and not target.extra and not (named and _is_singled_out(target)):
            found += of(target, running)[1:]
    return found


def to_remove(chosen: Iterable[Target], *, are_named: bool) -> list[Target]:
    groups = ([each] if are_named and _is_singled_out(each) else of(each) for each in chosen)
    return [target for group in groups for target in group]


def of(target: Target, running: Sequence[AgentReport] = ()) -> list[Target]:
    """The target as this shell has it, and then each other profile whose folder exists."""
    ours = (report for report in running if report["row"]["agent"] == target.name)
    others = [
        *(target.within(env) for env in ledger.load().profiles.get(target.name, ())),
        *map(target.within, _in_start_up_files(target.variables)),
        *map(target.within, _marked(target)),
        *(profile_of(target, report) for report in ours),
    ]
    found = {target.files(): target}
    for other in dict.fromkeys(others if target.variables else ()):
        folder = other.integration().folder
        if os.path.isabs(folder) and os.path.isdir(folder):
            found.setdefault(other.files(), other._replace(label=_label(target, folder)))
    return list(found.values())


def profile_of(target: Target, report: AgentReport) -> Target:
    """That of a running agent. Ours, if its variables cannot be read or it has another home."""
    pid = report["row"].get("pid")
    env = processes.environment(pid) if pid and "process" in report["signals"] else {}
    return target.within(env) if env.get("HOME") == this_machine().env["HOME"] else target


def setup_command(target: Target) -> str:
    """Sets this profile up, even once its agents have ended."""
    changed = {name: value for name, value in target.env if value != os.environ.get(name, "")}
    settings = [f"{name}={value and as_typed(value)} " for name, value in changed.items()]
    return "".join(settings) + command(f"setup {target.name}")


def _is_singled_out(target: Target) -> bool:
    """Whether this shell's variables choose a profile other than the usual one."""
    return target.files() != target.within({}).files()


def _label(target: Target, folder: str) -> str:
    return f"{target.label} in {as_typed(folder)}"


def _marked(target: Target) -> Iterator[Mapping[str, str]]:
    """The folders beside the usual one, with a name like it, in which the agent has run."""
    spec = specs().get(target.name)
    if spec and spec.profile_mark:
        usual = glob.escape(spec.folder({"HOME": this_machine().env["HOME"]}))
        for mark in sorted(glob.glob(f"{usual}[-_]*/{spec.profile_mark}")):
            yield {spec.config_variables[0]: os.path.dirname(mark)}


def _in_start_up_files(variables: Sequence[str]) -> Iterator[Mapping[str, str]]:
    context = this_machine()
    text = "\n".join(map(context.read, path.start_up_files(context) if variables else ()))
    for name in variables:
        for home, rest in re.findall(_ASSIGNMENT.format(name), text):
            yield {**os.environ, name: (paths.home().rstrip("/") if home else "") + rest}
