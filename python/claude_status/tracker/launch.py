"""Becomes the one tracker, or leaves quickly. The rest is imported only by the winner."""

from __future__ import annotations

import fcntl
import os
import resource
import sys
from contextlib import suppress

from claude_status import paths

WAKE_FD = 9  # scripts/hook looks for the wake pipe on this descriptor
# The starter is often an agent, whose keys and tokens are not ours to pass on.
_KEPT_VARIABLES = (
    *("HOME", "PATH", "USER", "LOGNAME", "SHELL", "LANG", "LC_", "TZ", "TMPDIR", "TMUX_TMPDIR"),
    *("XDG_", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_", "SSH_AUTH_SOCK", "ZELLIJ_SOCKET_DIR"),
)


def launch() -> int:
    _leave_starter_behind()
    os.makedirs(paths.state(), exist_ok=True)
    os.chdir(paths.state())
    if os.stat(".").st_uid != os.geteuid():
        return 1
    os.chmod(".", 0o700)
    lock = os.open("tracker.pid", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return 0
    os.makedirs("inbox", exist_ok=True)
    with suppress(FileExistsError):
        os.mkfifo("wake")
    wake = os.open("wake", os.O_RDWR | os.O_NONBLOCK)
    os.dup2(wake, WAKE_FD, inheritable=False)
    os.close(wake)
    _announce(lock, str(os.getpid()))
    if sys.platform == "linux":
        with suppress(OSError):  # a batch process does not take the core of the hook that woke it
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))

    from claude_status.tracker.log import contained

    leaving = None
    with contained():
        from claude_status.tracker.main import serve

        leaving = serve(lock)
    if leaving is None:
        return 1

    # From here on, hooks start a new tracker. One that came just before has left us its event.
    _announce(lock, "")
    os.close(WAKE_FD)
    os.close(lock)
    mail = leaving.idle and any(name.endswith(".head") for name in os.listdir("inbox"))
    if leaving.successor or mail:
        command = os.path.join(leaving.successor or paths.ROOT, "scripts", "claude-status")
        os.execv(command, [command, "--tracker"])
    return 0


def _leave_starter_behind() -> None:
    if os.getpgrp() != os.getpid():
        os.setsid()
    os.umask(0o077)
    most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]  # the hook lowered it
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    os.closerange(3, WAKE_FD)
    os.closerange(WAKE_FD + 1, 1024)
    for name in [name for name in os.environ if not name.startswith(_KEPT_VARIABLES)]:
        del os.environ[name]


def _announce(lock: int, pid: str) -> None:
    with suppress(OSError):
        os.pwrite(lock, f"{pid:<10}\n".encode(), 0)  # in place, which works on a full disk
        os.unlink("starting.pid")
