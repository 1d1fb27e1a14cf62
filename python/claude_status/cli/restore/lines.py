"""The command that resumes a conversation, and what it would lack.

Only the pane's shell knows its own variables. So the typed line first runs `restore --check` there,
and the agent starts only if that succeeds.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress

from claude_status.agents import modes, power, specs
from claude_status.agents.flags import only_flags
from claude_status.agents.resuming import Resume
from claude_status.cli.restore.shells import quote
from claude_status.core.conversations import Entry
from claude_status.system import paths

_TAIL = 64 * 1024


def argv(entry: Entry) -> list[str]:
    resume = _resume(entry)
    flags, _ = modes.follow(resume, entry.flags, [], _logged_mode(resume, entry.transcript))
    is_there = entry.program and os.path.exists(entry.program)
    program = entry.program if is_there else resume.command[0]
    how = [resume.anew] if entry.is_empty else resume.command[1:]
    session = [entry.session_id] if resume.has_id else []
    return [program, *how, *session, *flags]


def plain_line(entry: Entry, shell: str) -> str:
    """As a person would type it: with no `env` or `exec`, so an alias works and the shell stays."""
    return in_folder(entry.cwd, _config(entry), argv(entry), shell)


def check_line(entry: Entry, shell: str, *, yes: bool) -> str:
    check = [paths.COMMAND, "restore", "--check", entry.session_id]
    return in_folder(entry.cwd, {}, [*check, "--yes"] if yes else check, shell)


def start_line(entry: Entry, shell: str) -> str:
    """`command` goes past an alias or function of the agent's name, which could add power."""
    return _command(_config(entry), ["command", *argv(entry)], shell)


def lacks(entry: Entry) -> list[str]:
    """What it would lack in any shell. Some agents skip a file of limits that has gone."""
    gone = [
        f"{flag.names[-1]} {value} (it has gone)"
        for flag in only_flags(_resume(entry), entry.flags)
        if flag.treatment == "kept" and "PATH" in flag.takes
        for value in flag.values
        if not os.path.exists(os.path.join(entry.cwd, os.path.expanduser(value)))
    ]
    return [*entry.missing, *gone]


def lacks_in(entry: Entry, env: Mapping[str, str]) -> list[str]:
    """What it would lack in a shell with these variables."""
    if not entry.variables:  # the first release recorded none
        return lacks(entry)
    has = power.fingerprints(specs()[entry.kind], {**env, **_config(entry)}, entry.salt)
    return lacks(entry) + power.changed_variables(entry.variables, has)


def in_folder(cwd: str, env: dict[str, str], words: list[str], shell: str) -> str:
    return f"cd {quote(cwd, shell)} && {_command(env, words, shell)}"


def _command(env: dict[str, str], words: list[str], shell: str) -> str:
    assignments = [f"{name}={quote(value, shell)}" for name, value in env.items()]
    return " ".join(assignments + [quote(word, shell) for word in words])


def _resume(entry: Entry) -> Resume:
    resume = specs()[entry.kind].resume
    assert resume
    return resume


def _config(entry: Entry) -> dict[str, str]:
    known = specs()[entry.kind].config_variables
    return {name: value for name, value in entry.env.items() if name in known}


def _logged_mode(resume: Resume, transcript: str) -> list[str]:
    """An agent may write its last mode as it dies, when the tracker no longer listens."""
    if resume.logged_mode and os.path.isfile(transcript):
        with suppress(OSError), open(transcript, "rb") as stream:
            stream.seek(max(0, os.path.getsize(transcript) - _TAIL))
            tail = stream.read(_TAIL).decode(errors="replace")
            return re.findall(resume.logged_mode, tail, re.MULTILINE)[-1:]
    return []
