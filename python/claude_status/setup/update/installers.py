"""Tells from a program's real path what installed it, and asks that for the newest version."""

from __future__ import annotations

import os
import re

from claude_status.agents.payloads import objects, text
from claude_status.agents.spec import Spec
from claude_status.core.errors import UserError
from claude_status.setup.editors.jsonc import Document
from claude_status.setup.targets import this_machine
from claude_status.setup.update.installer import Installer, ask, by_hand, checked_version, tool
from claude_status.setup.update.npm import Npm
from claude_status.setup.update.policy import Policy, read_json

_HOMEBREW = re.compile(
    r"(?P<prefix>.*?)/(?P<kind>Caskroom|Cellar)/(?!node[@/])(?P<name>\w[^/]*)/(?P<version>[^/]*)"
)
_NPM = re.compile(r"(?P<folder>.*?)/node_modules/(?P<package>(@[\w.-]+/)?\w[\w.-]*)/")


def installer_of(spec: Spec, program: str) -> Installer:
    """Homebrew comes first, because some of its formulas hold an npm package."""
    real = os.path.realpath(program)
    if found := _HOMEBREW.match(real):
        return _Homebrew(**found.groupdict())
    if found := _NPM.match(real):
        return Npm(found["folder"], found["package"], spec)
    home = os.path.realpath(this_machine().env["HOME"])
    # These folders are those of version managers, such as mise, asdf and Volta.
    is_managed = re.search(r"/(installs|shims|\.volta)/", f"{program} {real}")
    if spec.updates.subcommand and real.startswith(home + "/") and not is_managed:
        return _OwnUpdater(spec, program)
    raise UserError(f"{real} is not from npm, Homebrew or its own installer; {by_hand()}")


class _Homebrew(Installer):
    name = "Homebrew"

    def __init__(self, prefix: str, kind: str, name: str, version: str) -> None:
        self._brew, is_cask = tool("brew", f"{prefix}/bin"), kind == "Caskroom"
        # A bare name means Homebrew's own package of that name, even if a tap's is installed.
        receipt = (
            f"{prefix}/{kind}/{name}/{'.metadata' if is_cask else version}/INSTALL_RECEIPT.json"
        )
        tap = text(read_json(receipt), "source", "tap")
        is_tapped = re.fullmatch(r"(?!homebrew/)\w[\w.-]*/[\w.-]+", tap)
        self._which = ["--cask" if is_cask else "--formula", f"{tap}/{name}" if is_tapped else name]

    def newest(self, policy: Policy) -> str:
        """The package's name chooses the channel."""
        ask([self._brew, "update", "--quiet"])  # or `info` answers from an old index
        info = Document.or_empty(ask([self._brew, "info", "--json=v2", *self._which])).get()
        versions = [text(cask, "version").partition(",")[0] for cask in objects(info, "casks")]
        versions += [text(formula, "versions", "stable") for formula in objects(info, "formulae")]
        return checked_version("".join(versions[:1]))

    def commands(self, version: str) -> list[list[str]]:
        return [[self._brew, "upgrade", *self._which]]


class _OwnUpdater(Installer):
    name = "its own installer"

    def __init__(self, spec: Spec, program: str) -> None:
        self._updates, self._program = spec.updates, program

    def newest(self, policy: Policy) -> str:
        url = self._updates.newest_url.format(channel=policy.channel)
        return url and checked_version(ask(["curl", "-fsSL", "--max-time", "20", url]))

    def commands(self, version: str) -> list[list[str]]:
        return [[self._program, self._updates.subcommand]]
