"""Things that go wrong under load. Each takes a Fleet, and some return how to undo themselves."""

import os
import shlex
import signal
import subprocess
from contextlib import suppress

from support.waiting import wait_for

# Added to a copy of the plugin: its tracker's clock runs ahead by what a file says.
_SHIFTED_CLOCK = """
import os, time
def _shifted(real=time.time, file={file!r}):
    return real() + os.path.getsize(file) * 3600
time.time = _shifted
"""


def prepare(sandbox):
    """Use a copy of the plugin that has a clock to jump, and is old enough to be replaced."""
    (sandbox.folder / "hours").write_text("")
    sandbox.root = _copy(sandbox, "0.0.1")


def _copy(sandbox, version):
    root = sandbox.copy_plugin(f"plugin {version}", version)
    with open(root / "python/claude_status/__init__.py", "a") as package:
        package.write(_SHIFTED_CLOCK.format(file=str(sandbox.folder / "hours")))
    return root


def kill_tracker(fleet):
    with suppress(ProcessLookupError):
        if pid := fleet.sandbox.tracker_pid():
            fleet.sandbox.kill(pid)


def stop_server(fleet):
    os.kill(fleet.server.pid, signal.SIGSTOP)
    return lambda: os.kill(fleet.server.pid, signal.SIGCONT)


def kill_another_server(fleet):
    other = fleet.sandbox.tmux()
    other.cli("set", "error", "--pane", "%0")
    os.kill(other.pid, signal.SIGKILL)


def jump_clock(fleet):
    """Eight hours ahead, as after a night's sleep, and then back, as after a correction."""
    hours = fleet.sandbox.folder / "hours"
    hours.write_text("." * 8)
    return lambda: hours.write_text("")


def add_newer_version(fleet):
    if len(fleet.roots) < 4:
        fleet.roots.append(_copy(fleet.sandbox, f"0.{len(fleet.roots)}.0"))


ANY_USER = [kill_tracker, stop_server, kill_another_server, jump_clock, add_newer_version]


def mount_small_disk(sandbox):
    """Needs root. Returns how to undo it."""
    folder = sandbox.home / ".local/state"
    folder.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder], check=True)
    return lambda: subprocess.run(["umount", "-l", folder], check=True)


def fill_disk(fleet):
    filler = fleet.sandbox.home / ".local/state/filler"
    assert os.path.ismount(filler.parent)
    wait_for(lambda: not os.listdir(fleet.sandbox.state / "inbox"))  # or emptying it makes room
    fleet.sandbox.run("sh", "-c", f"cat /dev/zero >{shlex.quote(str(filler))}")
    return filler.unlink
