"""Tells from a program's real path what installed it, and asks that for the newest version."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from claude_status.agents.payloads import objects, text
from claude_status.agents.spec import Spec
from claude_status.cli.setup import disk
from claude_status.cli.setup.jsonc import Document
from claude_status.cli.setup.targets import this_machine
from claude_status.core.errors import UserError
from claude_status.core.text import one_line

_PATIENCE = 120.0
_VERSION = re.compile(r"\d+(\.\d+)+([-+][\w.-]+)?", re.ASCII)
_HOMEBREW = re.compile(r"(?P<prefix>.*?)/(?P<kind>Caskroom|Cellar)/(?!node[@/])(?P<name>\w[^/]*)/")
_NPM = re.compile(r"(?P<folder>.*?)/node_modules/(?P<package>(@[\w.-]+/)?\w[\w.-]*)/")
_BY_HAND = "update it the way you installed it, then run `claude-status restart --outdated`"
_CLAUDE_RELEASES = "https://downloads.claude.ai/claude-code-releases"
# The subcommand with which each updates a copy that its own installer has put in the user's home.
_OWN_UPDATERS = {
    "claude": "update",
    "codex": "update",
    "copilot": "update",
    "grok": "update",
    "omp": "update",
    "opencode": "upgrade",
}


class Installer(NamedTuple):
    name: str
    newest: Callable[[], str]  # empty if only the updater knows. Offline, it is a UserError
    command: Callable[[str], list[str]]  # that installs this version


def installer_of(spec: Spec, program: str) -> Installer:
    """Homebrew comes first, because some of its formulas hold an npm package."""
    real = os.path.realpath(program)
    if found := _HOMEBREW.match(real):
        brew = _tool("brew", f"{found['prefix']}/bin")
        which = ["--cask" if found["kind"] == "Caskroom" else "--formula", found["name"]]
        newest = partial(_newest_in_homebrew, brew, which)
        return Installer("Homebrew", newest, lambda _: [brew, "upgrade", *which])
    if found := _NPM.match(real):
        return _npm(found["folder"], found["package"])
    home = os.path.realpath(this_machine().env["HOME"])
    # These folders are those of version managers, such as mise, asdf and Volta.
    is_managed = re.search(r"/(installs|shims|\.volta)/", f"{program} {real}")
    if spec.name in _OWN_UPDATERS and real.startswith(home + "/") and not is_managed:
        command = [program, _OWN_UPDATERS[spec.name]]
        newest = partial(_newest_claude, spec) if spec.name == "claude" else partial(str)
        return Installer("its own installer", newest, lambda _: command)
    raise UserError(f"{real} is not from npm, Homebrew or its own installer; {_BY_HAND}")


def _npm(folder: str, package: str) -> Installer:
    """pnpm, Yarn and Bun also fill node_modules, and npm must keep out of theirs."""
    is_global = folder.endswith("/lib") and "/.volta/" not in folder
    if not is_global and not os.path.exists(f"{folder}/package-lock.json"):
        raise UserError(f"{folder} is kept by another package manager than npm; {_BY_HAND}")
    prefix = os.path.dirname(folder) if is_global else folder
    npm = _tool("npm", f"{prefix}/bin")

    def command(version: str) -> list[str]:
        if not os.access(f"{folder}/node_modules", os.W_OK):
            raise UserError(f"you may not write to {folder}/node_modules")
        scope = ["--global"] if is_global else []
        return [npm, "install", *scope, "--prefix", prefix, f"{package}@{version}"]

    return Installer("npm", partial(_newest_in_npm, npm, package), command)


def _newest_in_npm(npm: str, package: str) -> str:
    with tempfile.TemporaryDirectory() as empty:  # offline, npm would answer from its cache
        flags = [f"--cache={empty}", "--fetch-retries=0", "--fetch-timeout=20000"]
        flags += ["--no-update-notifier", "--no-json"]
        return _version(_ask([npm, "view", *flags, f"{package}@latest", "version"]))


def _newest_in_homebrew(brew: str, which: Sequence[str]) -> str:
    _ask([brew, "update", "--quiet"])  # or `info` answers from an old index
    info = Document.or_empty(_ask([brew, "info", "--json=v2", *which])).get()
    versions = [text(cask, "version").partition(",")[0] for cask in objects(info, "casks")]
    versions += [text(formula, "versions", "stable") for formula in objects(info, "formulae")]
    return _version("".join(versions[:1]))


def _newest_claude(spec: Spec) -> str:
    settings = disk.read_or_empty(f"{spec.folder(this_machine().env)}/settings.json")
    is_stable = text(Document.or_empty(settings).get(), "autoUpdatesChannel") == "stable"
    url = f"{_CLAUDE_RELEASES}/{'stable' if is_stable else 'latest'}"
    return _version(_ask(["curl", "-fsSL", "--max-time", "20", url]))


def _tool(name: str, folder: str) -> str:
    """The one beside the agent comes first: a machine can have several."""
    return shutil.which(name, path=folder) or name


def _ask(command: Sequence[str]) -> str:
    name = os.path.basename(command[0])
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE
        )
    except OSError:
        raise UserError(f"{name} is not on PATH") from None
    except subprocess.TimeoutExpired:
        raise UserError(f"{name} got no answer; are you offline?") from None
    if done.returncode:
        complaint = one_line(done.stderr.decode(errors="replace").strip().partition("\n")[0])
        raise UserError(f"{name} cannot get the newest version ({complaint}); are you offline?")
    return done.stdout.decode(errors="replace")


def _version(answer: str) -> str:
    if not _VERSION.fullmatch(answer.strip()):
        raise UserError(f"the answer {json.dumps(answer[:40])} is no version; are you offline?")
    return answer.strip()
