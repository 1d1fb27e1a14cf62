"""Becomes the one tracker, or leaves quickly. Only the winner imports the tracker itself."""

from __future__ import annotations

import fcntl
import os
import resource
import sys
from contextlib import suppress

from claude_status.service import handover
from claude_status.service.interpreter import note_python
from claude_status.system import paths
from claude_status.system.copies import Copies, Copy
from claude_status.system.log import log

WAKE_FD = 9  # scripts/hook looks for the wake pipe on this descriptor
_DESCRIPTORS = 4096  # system/alarm.py holds one for each process or file that it watches
# The starter is often an agent, whose keys and tokens are not ours to pass on.
_KEPT_VARIABLES = (
    "HOME", "PATH", "USER", "LOGNAME", "SHELL", "LANG", "LC_", "TZ", "TMPDIR", "TMUX_TMPDIR",
    "XDG_", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_", "SSH_AUTH_SOCK", "ZELLIJ_SOCKET_DIR",
    "PYTHONPATH",  # a wrapper may have put our libraries there
)  # fmt: skip


def launch() -> int:
    is_successor = handover.VARIABLE in os.environ
    _leave_starter_behind()
    if not os.path.isdir(paths.home()):  # a last hook can outlive a throwaway home
        return 0
    os.makedirs(paths.state(), exist_ok=True)
    os.chdir(paths.state())
    if os.stat(".").st_uid != os.geteuid():
        return 1
    os.chmod(".", 0o700)
    if is_successor:
        lock = handover.take_lock()
    else:
        lock = os.open("tracker.pid", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return 0
    _open_inbox()
    _announce(lock, str(os.getpid()))
    if sys.platform == "linux":
        with suppress(OSError):  # a batch process does not take the core of the hook that woke it
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))

    copies = Copies()
    copies.register()
    try:
        _serve(lock, copies, is_successor)
    except (Exception, SystemExit) as error:
        import traceback

        log(traceback.format_exc())
        if is_successor:
            raise  # the old tracker reads this, and goes on
        copies.note_failure(copies.running, f"{type(error).__name__}: {error}")
        if other := copies.best_other():
            _announce(lock, "")
            os.execv(other.command, [other.command, "--tracker"])  # which frees the lock
        return 1
    return 0


def _serve(lock: int, copies: Copies, is_successor: bool) -> None:
    """Run the tracker until another copy takes over, or no tracker is needed."""
    # shutil would load two compression libraries, in case we wanted an archive.
    sys.modules.update(dict.fromkeys(("bz2", "lzma")))  # type: ignore[arg-type]
    from claude_status.service.main import Service

    def started() -> None:
        copies.note_start()
        note_python()
        if is_successor:
            handover.confirm()

    successor = None if is_successor else copies.better_copy()
    while not (successor and _hand_over(successor, lock, copies)):
        leaving = Service(lock, WAKE_FD, copies).run(started)
        successor = leaving.successor
        if successor is None:
            _free_lock(lock, may_have_events=leaving.idle)
            return


def _hand_over(successor: Copy, lock: int, copies: Copies) -> bool:
    cause = handover.hand_over(successor.command, lock)
    if cause is not None:
        _announce(lock, str(os.getpid()))
        copies.note_failure(successor, cause)
    return cause is None


def _free_lock(lock: int, *, may_have_events: bool) -> None:
    """A hook that came just before started no tracker, so we start one for its event."""
    _announce(lock, "")
    fcntl.flock(lock, fcntl.LOCK_UN)
    if may_have_events and any(name.endswith(".head") for name in os.listdir("inbox")):
        os.execv(paths.COMMAND, [paths.COMMAND, "--tracker"])


def _open_inbox() -> None:
    os.makedirs("inbox", exist_ok=True)
    with suppress(FileExistsError):
        os.mkfifo("wake")
    wake = os.open("wake", os.O_RDWR | os.O_NONBLOCK)
    os.dup2(wake, WAKE_FD, inheritable=False)
    os.close(wake)


def _leave_starter_behind() -> None:
    if os.getpgrp() != os.getpid():
        os.setsid()
    os.umask(0o077)
    most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]  # the hook lowered the soft limit
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _DESCRIPTORS:  # a Mac starts with 256
        wanted = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    os.closerange(3, WAKE_FD)
    os.closerange(WAKE_FD + 1, 1024)
    for name in [name for name in os.environ if not name.startswith(_KEPT_VARIABLES)]:
        del os.environ[name]


def _announce(lock: int, pid: str) -> None:
    with suppress(OSError):
        os.pwrite(lock, f"{pid:<10}\n".encode(), 0)  # in place, which works on a full disk
        os.unlink("starting.pid")
