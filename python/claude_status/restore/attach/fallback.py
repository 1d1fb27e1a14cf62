"""A terminal closes when its command ends. So when `attach` cannot attach, it becomes a shell."""

from __future__ import annotations

import os
import pwd
import sys
from contextlib import suppress

from claude_status.core.text import one_line
from claude_status.system.processes import processes
from claude_status.tmux.shells import shell_name

_MARK = "CLAUDE_STATUS_FALLBACK_SHELL"  # the pid of a shell that we became


def give_up(reason: str) -> int:
    """Returns only where there is no terminal, or the user's shell is waiting for us to end."""
    _explain(reason)
    if not shell_name(os.getppid()):
        _become_shell()
    return 1


def stay_inside() -> int:
    """A terminal that was opened from a pane has the pane's variables, and still needs a shell."""
    _explain("this is already inside tmux")
    parent = os.path.basename("".join(processes.argv(os.getppid())[:1]))
    if os.getsid(0) == os.getpid() or parent == "login":  # on a Mac, login leads the session
        _become_shell()
    return 0


def _explain(reason: str) -> None:
    print(f"claude-status: {one_line(reason, 1000)}", file=sys.stderr, flush=True)


def _become_shell() -> None:
    if not os.isatty(0):
        return
    if os.environ.get(_MARK) != str(os.getpid()):  # else the shell's start-up file has exec'd us
        os.environ[_MARK] = str(os.getpid())
        with suppress(OSError, KeyError):
            shell = os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell
            os.execlp(shell, "-" + os.path.basename(shell))
    os.execl("/bin/sh", "sh")
