"""Whether an agent's program starts. `restart` and `update` check before they touch an agent."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Mapping

from claude_status.core.errors import UserError
from claude_status.core.text import one_line

_TIMEOUT = 60.0  # Node can be slow to start


def find(program: str, env: Mapping[str, str], cwd: str = ".") -> str:
    """The program's path. A script counts only if its interpreter is there too."""
    search = os.pathsep.join(os.path.join(cwd, folder) for folder in os.get_exec_path(env))
    path = shutil.which(program, path=search)
    if path is None:
        raise UserError(f"the program {program} is missing")
    if os.access(path, os.R_OK):
        with open(path, "rb") as stream:
            named = re.match(rb"#! *(?:\S*/env +(?:-S +)?)?([^\s=-][^\s=]*)\s", stream.read(512))
        if named and not shutil.which(os.fsdecode(named[1]), path=search):
            raise UserError(f"the interpreter of {program}, {os.fsdecode(named[1])}, is missing")
    return path


def check_starts(program: str, env: Mapping[str, str], cwd: str = ".") -> None:
    """An install that skipped its last step may leave a placeholder that only complains."""
    try:
        done = subprocess.run(
            [find(program, env, cwd), "--version"],
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"`{program} --version` does not end") from None
    except OSError as error:
        raise UserError(f"{program} does not start ({error.strerror})") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip().partition("\n")[0]
        why = one_line(said) or f"status {done.returncode}"
        raise UserError(f"{program} does not start ({why})")
