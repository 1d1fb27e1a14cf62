"""Leaves the process, and all that it starts, with loopback as the only network."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

MARK = "CLAUDE_STATUS_LIVE_SEALED"
UNSHARE = ["unshare", "--net", "--map-root-user"]
# No user is root, and Claude Code refuses some flags to root.
AS_USER = ["unshare", "--map-user=1000", "--map-group=1000"]
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def is_sealing():
    """Whether `seal` has started this process."""
    return MARK in os.environ


def seal(arguments):
    """Run Python again with `arguments` in a new network namespace; False if there can be none."""
    step = os.environ.pop(MARK, None)
    if step == "as a user":
        return True
    if step == "as root":  # which only raising loopback needs
        with socket.socket() as handle:
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        return _again(AS_USER, arguments, "as a user")
    if not shutil.which("unshare"):
        return False
    if subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode:
        return False
    return _again(UNSHARE, arguments, "as root")


def _again(wrapper, arguments, step):
    command = [*wrapper, sys.executable, *arguments]
    return os.execvpe(command[0], command, {**os.environ, MARK: step})
