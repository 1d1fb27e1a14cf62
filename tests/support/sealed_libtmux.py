"""libtmux, with the tmux under test and a sandbox's environment.

By itself libtmux runs the first tmux on PATH, in our own environment and with no deadline, and a
client of another version fails or hangs. Every command and every listing of its objects goes
through `tmux_cmd`, which has no setting for any of that, so we put our own in its place.
"""

import re
from dataclasses import dataclass

import libtmux
from libtmux.common import tmux_cmd
from libtmux.formats import FORMAT_SEPARATOR

from support.machine import TMUX

_sandboxes = {}  # by the flag that names the socket


@dataclass
class _Result:
    returncode: int
    stdout: list
    stderr: list


def server(sandbox, socket, config_file):
    """It starts with its first session."""
    _sandboxes[f"-S{socket}"] = sandbox
    return libtmux.Server(socket_path=socket, config_file=config_file)


def _run(*arguments, **options):
    # The socket is the first flag, or follows the config file.
    sandbox = _sandboxes.get(arguments[0]) or _sandboxes.get(arguments[1])
    if sandbox is None:
        return tmux_cmd(*arguments, **options)
    result = sandbox.run(TMUX, "-u", *arguments)
    output = result.stdout.rstrip("\n")
    # A row of a listing ends with the separator. Any other newline in it is part of a path.
    row_end = f"(?<={FORMAT_SEPARATOR})\n" if output.endswith(FORMAT_SEPARATOR) else "\n"
    rows = re.split(row_end, output) if output else []
    return _Result(result.returncode, rows, result.stderr.splitlines())


libtmux.server.tmux_cmd = libtmux.neo.tmux_cmd = _run
