"""Runs git so that it writes nothing in a repository, and runs nothing that the repository names.

A sandboxed agent can edit its repository's config, where a filter or a monitor would run outside
the sandbox. So every command that touches files runs in a git folder of our own, with our config.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from claude_status.core.errors import UserError

_DEADLINE = 30.0
# They say how this disk and this repository spell things, and name no program.
_HARMLESS = "core.(excludesfile|filemode|ignorecase|precomposeunicode|symlinks)"
_OBJECT_FORMAT = "extensions.objectformat"


class Repository(NamedTuple):
    """The user's own, which we only read."""

    folder: str  # has the index
    common: str  # has the objects, for all worktrees
    head: str  # empty before the first commit
    config: Mapping[str, str]

    @property
    def hash_name(self) -> str:
        return "sha256" if self.config.get(_OBJECT_FORMAT) == "sha256" else "sha1"


def repository(top: str) -> Repository:
    """Neither of these two commands reads the index or an object, so neither starts a program."""
    env = {**_without_git_variables(), "GIT_DIR": os.path.join(top, ".git")}
    where = ("rev-parse", "--git-dir", "--git-common-dir", "--verify", "--quiet", "HEAD")
    answer = os.fsdecode(_run(where, top, env, worst=1)).split("\n")
    if len(answer) < 3:
        raise UserError("git failed to find the repository")
    folder, common, head, *_ = answer
    asked = ("config", "-z", "--get-regexp", f"^({_HARMLESS}|{_OBJECT_FORMAT})$")
    listed = os.fsdecode(_run(asked, top, env, worst=1)).split("\0")[:-1]
    config = {name: value for name, _, value in (each.partition("\n") for each in listed)}
    return Repository(os.path.join(top, folder), os.path.join(top, common), head, config)


def run(*arguments: str, cwd: str, stdin: bytes = b"", worst: int = 0, **variables: str) -> bytes:
    """With no config but that of GIT_DIR. `worst` is the highest status that is no failure."""
    env = {**_without_git_variables(), "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
    env |= {"HOME": os.devnull, "XDG_CONFIG_HOME": os.devnull, "GIT_DIR": os.devnull}
    return _run(arguments, cwd, {**env, **variables}, stdin, worst)


def _run(
    arguments: tuple[str, ...], cwd: str, env: Mapping[str, str], stdin: bytes = b"", worst: int = 0
) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=cwd,
            env=env,
            input=stdin,
            capture_output=True,
            timeout=_DEADLINE,
            umask=0o077,
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"git took more than {_DEADLINE:.0f} s") from None
    except OSError as error:
        raise UserError(f"cannot run git: {error.filename}: {error.strerror}") from None
    if not 0 <= done.returncode <= worst:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"git failed: {said}")
    return done.stdout


def _without_git_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
