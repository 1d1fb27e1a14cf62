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
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def seal(arguments):
    """Run Python again with `arguments` in a new network namespace; False if there can be none."""
    if os.environ.pop(MARK, None):
        with socket.socket() as handle:
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        return True
    if not shutil.which("unshare"):
        return False
    if subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode:
        return False
    command = [*UNSHARE, sys.executable, *arguments]
    return os.execvpe(command[0], command, {**os.environ, MARK: "1"})
