"""Finds out how a running agent was started. Its prompt and its secrets are left out."""

from __future__ import annotations

import os
import shutil
from typing import NamedTuple

from claude_status.agents import built_in, flags
from claude_status.agents.spec import Spec, without_nix_suffix
from claude_status.restore import modes, wrappers
from claude_status.restore.record.record_file import digest
from claude_status.system import peeking
from claude_status.system.invocation import command
from claude_status.system.processes import processes
from claude_status.tracker.interface import AgentView

_UNREADABLE = "its surroundings, which could not be read"
_SALT = os.urandom(8).hex()  # one for all agents, so that each value is hashed slowly only once


class Launch(NamedTuple):
    cwd: str
    arguments: list[str] | None  # None if unreadable. Never stored
    is_exact: bool
    resumed: str  # the conversation that its arguments name
    program: str  # its path, if its name alone would not find it
    missing: list[str]  # wrappers and sandboxes
    salt: str
    variables: dict[str, str]  # fingerprints
    spec: Spec  # the one in force at the inspection. A user's file can change

    @property
    def is_whole(self) -> bool:
        return self.arguments is not None and _UNREADABLE not in self.missing


def inspect(agent: AgentView, pane_pid: int, server_pid: int, before: Launch | None) -> Launch:
    """What was known `before` stands if the process can no longer be read."""
    spec, resume = agent.spec, agent.spec.resume
    assert resume
    chain = _chain(agent.pid, pane_pid)
    commands = {pid: processes.argv(pid) for pid in chain or [agent.pid]}

    names = [wrappers.wrapper(spec, commands[pid]) for pid in chain[1:] if commands[pid]]
    missing = [f"its wrapper {name}" for name in dict.fromkeys(names) if name]
    limits = processes.confinement(agent.pid) - processes.confinement(server_pid)
    if limits and not missing:
        missing.append("its sandbox")
    starter = server_pid if chain[:1] == [pane_pid] else pane_pid
    if not missing and _has_lower_limits(agent.pid, starter):
        missing.append("its ulimit")

    # An agent's own launcher adds variables for its child, and would do so again.
    outermost = [pid for pid in commands if pid == agent.pid or spec.recognises(commands[pid])]
    env = processes.environment(outermost[-1])
    if not (chain and env and all(commands.values())):
        if before and before.is_whole:
            return before
        missing.append(_UNREADABLE)
    arguments = spec.arguments(commands[agent.pid])
    if arguments is None:
        script = peeking.shell_script(resume.command[0], env.get("PATH", ""))
        arguments = wrappers.arguments_behind(script, commands[agent.pid])
    lists_flags = spec.name not in built_in() and bool(resume.kept or resume.private)
    if lists_flags and processes.has_set_title(agent.pid):  # built-in specs have other means
        missing.append("its flags, which it has overwritten with a title")
    cwd = processes.cwd(agent.pid) or agent.reader.cwd
    resumed = flags.read(resume, arguments or []).resumed
    if not resume.has_id:
        resumed = folder_id(spec, cwd) if resume.command[-1] in (arguments or []) else ""
    return Launch(
        cwd=cwd,
        arguments=arguments,
        is_exact=processes.has_exact_argv(),
        resumed=resumed,
        program=_program(spec, commands[outermost[-1]], env),
        missing=missing,
        salt=_SALT,
        variables=wrappers.fingerprints(spec, env, _SALT),
        spec=spec,
    )


def folder_id(spec: Spec, cwd: str) -> str:
    """Stands for the id of a conversation that is resumed by its folder."""
    return f"{spec.name}-{digest(cwd)}"


def flags_now(agent: AgentView, started: Launch, shown: list[str]) -> tuple[list[str], list[str]]:
    """The flags that give a conversation its present power, and what no flag can give."""
    resume, reader = agent.spec.resume, agent.reader
    assert resume
    if resume.hides_flags and reader.told_flags is not None:
        kept, missing = map(list, reader.told_flags)
    elif resume.hides_flags:
        kept, missing = [], [f"its flags (run `{command('setup')}`, so that it tells them)"]
    elif started.arguments is None:
        kept, missing = [], [flags.UNREADABLE]
    elif started.is_exact:
        kept, missing, _ = flags.read(
            resume, started.arguments, lambda path: os.path.exists(os.path.join(started.cwd, path))
        )
    else:
        reported = [*reader.modes, *reader.first_modes]
        kept, missing, _ = flags.read_inexact(resume, started.arguments, reported)
    kept, lost_modes = modes.follow(resume, kept, reader.modes, shown)
    return kept, [*missing, *lost_modes, *started.missing]


def _chain(pid: int, pane_pid: int) -> list[int]:
    """From the agent up to the pane's own process. Empty if the agent is not in that pane."""
    pids = [process.pid for process in processes.lineage(pid)]
    return pids[: pids.index(pane_pid) + 1] if pane_pid in pids else []


def _has_lower_limits(pid: int, starter: int) -> bool:
    usual = processes.hard_limits(starter)
    return any(limit < usual.get(name, 0) for name, limit in processes.hard_limits(pid).items())


def _program(spec: Spec, argv: list[str], env: dict[str, str]) -> str:
    """An alias or npx can start an agent that the shell's PATH does not have."""
    assert spec.resume
    name = spec.resume.command[0]
    search = env.get("PATH", "")
    if "npm_command" in env:  # npx has put its own folders first
        folders = search.split(":")
        found = shutil.which(name, path=":".join(f for f in folders if "node_modules" in f))
        own = shutil.which(name, path=":".join(f for f in folders if "node_modules" not in f))
        return found if found and not own else ""
    if shutil.which(name, path=search):
        return ""
    own_words = [word for word in argv[:3] if os.path.isabs(word) and spec.recognises([word])]
    paths = [without_nix_suffix(word) for word in own_words] + own_words
    return next((path for path in paths if os.access(path, os.X_OK)), "")
