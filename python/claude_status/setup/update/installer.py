"""What every way of installing has in common."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.setup.update.policy import Policy
from claude_status.system.invocation import quoted

_VERSION = re.compile(r"\d+(\.\d+)+([-+][\w.-]+)?", re.ASCII)
_NO_NETWORK = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ECONN|ETIMEDOUT|E(NET|HOST)UNREACH|FETCH_ERROR"
    r"|resolve|such host|to connect|unable to access|timed out"
)


class Installer:
    name: str

    def newest(self, policy: Policy) -> str:
        """The newest version, or "" if only the updater knows. Raises UserError when offline."""
        raise NotImplementedError

    def commands(self, version: str) -> list[list[str]]:
        """The commands that install this version."""
        raise NotImplementedError

    def rehearse(self, version: str) -> None:
        """A UserError if the commands are known to leave a program that does not start."""


def tool(name: str, folder: str) -> str:
    """A machine can have several copies of a tool, so prefer the copy beside the agent."""
    return shutil.which(name, path=folder) or name


def ask(
    command: Sequence[str], timeout: float = 120.0, env: Mapping[str, str] | None = None
) -> str:
    """What a command prints."""
    name = os.path.basename(command[0])
    try:
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except OSError:
        raise UserError(f"{name} is not on PATH") from None
    except subprocess.TimeoutExpired:
        raise UserError(f"{name} got no answer; are you offline?") from None
    if done.returncode:
        said = re.sub(r"(?im)^npm warn.*|^npm err(or|!)", "", done.stderr.decode(errors="replace"))
        hint = "; are you offline?" if _NO_NETWORK.search(said) else ""
        raise UserError(f"{name} failed ({one_line(said.strip(), 240)}){hint}")
    return done.stdout.decode(errors="replace")


def checked_version(answer: str) -> str:
    if not _VERSION.fullmatch(answer.strip()):
        raise UserError(f"the answer {json.dumps(answer[:40])} is no version; are you offline?")
    return answer.strip()


def by_hand() -> str:
    return f"update it the way you installed it, then run {quoted('restart --outdated')}"
