"""The shells that wait for an agent to end, and would then run the rest of their commands.

That rest may be a clean-up, as in `claude; rm -rf scratch`. A shell that takes commands from the
user drops the rest of its line on SIGINT. A script or a subshell cannot be stopped without taking
the agent with it, so an agent under either is left alone.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence

from claude_status.core.errors import UserError
from claude_status.system.processes import Process, processes
from claude_status.tmux.shells import shell_name

_TYPABLE = r"(\S*/)?(bash|zsh|fish|sh|dash|ash|ksh)"  # the shells that we can type a command into
_ANY_SHELL = re.compile(rf"{_TYPABLE}|(\S*/)?(t?csh|nu|mksh|xonsh|elvish|pwsh)")
_SHELL_VARIABLE = r'"?\$\{?SHELL\}?"?'
# As in `tmux new-window 'claude; exec zsh'`, which only keeps the pane open.
_THEN_A_SHELL = re.compile(rf"; *(exec +)?({_TYPABLE}|{_SHELL_VARIABLE})( +-[il]+| +--login)*$")
_PREPARATION = re.compile(r"((cd|export|unset|clear)\b[^;&|\n`()]*(;|&&) *)*")


def waiting_shell(pid: int, pane_pid: int, programs: Sequence[str]) -> Process | None:
    """The user's shell that started an agent. None if the agent is the pane's own command."""
    lineage = processes.lineage(pid)
    pids = [process.pid for process in lineage]
    if pane_pid in pids:
        for child, parent in zip(lineage, lineage[1 : pids.index(pane_pid) + 1]):
            if shell_name(parent.pid) and parent.group != child.group:
                return parent  # a subshell would share the job's process group
            argv = processes.argv(parent.pid) or [""]
            name = os.path.basename(argv[0]).lstrip("-")
            if not _ANY_SHELL.fullmatch(name) or ends_with_agent(argv, programs):
                continue
            if parent.group != child.group and not re.fullmatch(_TYPABLE, name):
                break
            raise UserError(f"a script or subshell ({name}) waits for it, and would run its rest")
        else:
            if lineage[0].group == pane_pid:
                return None
    raise UserError("it was not started from bash, zsh, fish or sh")


def ends_with_agent(argv: Sequence[str], programs: Sequence[str]) -> bool:
    """Whether a shell was given, with -c, one command that names the agent, and nothing after."""
    scripts = [word for flag, word in zip(argv, argv[1:]) if re.fullmatch(r"-[a-z]*c", flag)]
    script = _THEN_A_SHELL.sub("", "".join(scripts[:1]).strip())
    command = _PREPARATION.sub("", script, count=1)
    unquoted = re.sub(r"""\\.|'[^']*'|"(\\.|[^"\\`])*"|\d?>&\d""", "", command)
    if re.search(r"""[;&|\n`(){}'"]""", unquoted) or "$(" in command:
        return False
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    # Any other first word could be a function of the user's, with a clean-up inside.
    words = [w for w in words if not re.fullmatch(r"\w+=.*|exec|command", w, re.DOTALL)]
    launchers = ("env", "npx", "bunx", "uvx", "nice", "caffeinate")
    return bool(words) and os.path.basename(words[0]) in (*programs, *launchers)


def starts_a_shell(command: str) -> bool:
    """Whether a command for a new pane names a shell that we can type into."""
    return bool(re.search(rf"""(^|[ '"])({_TYPABLE}|{_SHELL_VARIABLE})($|[ '"])""", command))
