"""The command that resumes a conversation, and what it would lack.

Only the pane's shell knows its own variables. So the typed line first runs `restore --check` there,
and the agent starts only if that succeeds.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from claude_status.agents import specs
from claude_status.agents.flags import Flag, only_flags
from claude_status.agents.resuming import Resume
from claude_status.core.conversations import Entry
from claude_status.restore import modes, wrappers
from claude_status.system import paths, peeking, slow_hash
from claude_status.tmux.shells import quote


def argv(entry: Entry) -> list[str]:
    resume = _resume(entry)
    is_there = entry.program and os.path.exists(entry.program)
    program = entry.program if is_there else resume.command[0]
    how = [resume.new_session_flag] if entry.is_empty else resume.command[1:]
    session = [entry.session_id] if resume.has_id else []
    return [program, *how, *session, *_flags(entry)]


def plain_line(entry: Entry, shell: str) -> str:
    """As a person would type it: with no `env` or `exec`, so an alias works and the shell stays."""
    return in_folder(entry.cwd, _config(entry), argv(entry), shell)


def check_line(entry: Entry, shell: str, *, yes: bool) -> str:
    check = [paths.COMMAND, "restore", "--check", entry.session_id]
    return in_folder(entry.cwd, {}, [*check, "--yes"] if yes else check, shell)


def start_line(entry: Entry, shell: str) -> str:
    """`command` goes past an alias or function of the agent's name, which could add power."""
    return _command(_config(entry), ["command", *argv(entry)], shell)


def missing_settings(entry: Entry) -> list[str]:
    """What a resume would lack in any shell. Some agents skip a file of limits that has gone."""
    gone = [
        f"{flag.names[-1]} {value} (it has gone)"
        for flag, value, path in _files_of_limits(entry)
        if not os.path.exists(path)
    ]
    withheld = [f.words[0].partition("=")[0] for f in _given(entry) if f.treatment == "private"]
    return [*entry.missing, *withheld, *gone]


def missing_settings_in(entry: Entry, env: Mapping[str, str]) -> list[str]:
    """What a resume would lack in a shell with these variables."""
    program, *flags = argv(entry)
    script = peeking.shell_script(program, env.get("PATH", ""))
    added = dict.fromkeys(wrappers.added_by(script, _resume(entry), flags))
    starts = [f"a start without {flag} (the script {program} adds it)" for flag in added]
    return missing_settings(entry) + starts + _changed_variables(entry, env)


def needed_paths(entry: Entry) -> list[str]:
    """All that we look at before a resume."""
    spec = specs().get(entry.kind)
    limits = [path for *_, path in _files_of_limits(entry)] if spec and spec.resume else []
    return list(filter(None, [entry.cwd, entry.transcript, entry.program, *limits]))


def _changed_variables(entry: Entry, env: Mapping[str, str]) -> list[str]:
    if not entry.variables:  # the agent's environment is unknown, so nothing can be compared
        return []
    spec, had, env = specs()[entry.kind], entry.variables, {**env, **_config(entry)}
    has = wrappers.fingerprints(spec, env, entry.salt, with_credentials=entry.has_credentials)
    stored = [name for name in has if had.get(name, "").startswith(slow_hash.MARK)]
    slow = slow_hash.of((has[name], entry.salt) for name in stored)
    has.update({name: slow.get((has[name], entry.salt), "") for name in stored})
    return wrappers.changed_variables(spec, had, has)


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


def _given(entry: Entry) -> list[Flag]:
    return only_flags(_resume(entry), entry.flags)


def _flags(entry: Entry) -> list[str]:
    """A flag can have become private since it was recorded, with a release or a user's file."""
    resume = _resume(entry)
    words = [word for flag in _given(entry) if flag.treatment != "private" for word in flag.words]
    return modes.follow(resume, words, [], _logged_mode(resume, entry.transcript))[0]


def _files_of_limits(entry: Entry) -> list[tuple[Flag, str, str]]:
    """For each file of limits: its flag, its name as given, and its path."""
    return [
        (flag, value, os.path.join(entry.cwd, os.path.expanduser(value)))
        for flag in _given(entry)
        if flag.treatment == "kept" and "PATH" in flag.takes
        for value in flag.values
    ]


def _logged_mode(resume: Resume, transcript: str) -> list[str]:
    """An agent may write its last mode as it dies, when the tracker no longer listens."""
    if not resume.logged_mode:
        return []
    return re.findall(resume.logged_mode, peeking.tail(transcript), re.MULTILINE)[-1:]
