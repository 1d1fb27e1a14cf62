"""Updates a package of npm's, once the same commands have worked in a scratch folder.

npm 12 runs no install script unless it is allowed to, and exits 0 all the same. Claude Code and
OpenCode ship a placeholder that their script replaces with the program.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from claude_status.agents.payloads import dig, text
from claude_status.agents.spec import Spec
from claude_status.core.errors import UserError
from claude_status.restore.restart.programs import check_starts
from claude_status.setup.update.installer import Installer, ask, by_hand, checked_version, tool
from claude_status.setup.update.policy import Policy, read_json
from claude_status.system import paths

_INSTALL_TIME = 900.0
_QUIET = ("--no-audit", "--no-fund", "--no-update-notifier", "--no-json")


class Npm(Installer):
    name = "npm"

    def __init__(self, folder: str, package: str, spec: Spec) -> None:
        """pnpm, Yarn and Bun also fill node_modules, and npm must keep out of theirs."""
        self._folder, self._package, self._spec = folder, package, spec
        self._is_global = folder.endswith("/lib") and "/.volta/" not in folder
        if not self._is_global and not os.path.exists(f"{folder}/package-lock.json"):
            raise UserError(f"{folder} is kept by another package manager than npm; {by_hand()}")
        own_name = text(read_json(f"{folder}/node_modules/{package}/package.json"), "name")
        if own_name not in ("", package):  # the registry's package of this name is a stranger's
            raise UserError(f"{package} is an alias of {own_name}; {by_hand()}")
        self._prefix = os.path.dirname(folder) if self._is_global else folder
        self._npm = tool("npm", f"{self._prefix}/bin")

    def newest(self, policy: Policy) -> str:
        version = self._resolve(policy.channel)
        return version if policy.allows(version) else self._resolve(f"<={policy.maximum}")

    def commands(self, version: str) -> list[list[str]]:
        if not os.access(f"{self._folder}/node_modules", os.W_OK):
            raise UserError(f"you may not write to {self._folder}/node_modules")
        install = self._install(self._prefix, version)
        if self._is_global or self._allowed is None:
            return [install]
        approve = ["approve-scripts", "--no-allow-scripts-pin", "--prefix", self._prefix]
        return [[self._npm, *approve, self._package], install]

    def rehearse(self, version: str) -> None:
        print("Trying it in a scratch folder first.", flush=True)
        with self._scratch() as (scratch, config):
            if self._is_global:
                os.mkdir(f"{scratch}/lib")
            else:  # as `approve-scripts` will leave it, where a denial stands
                theirs = dig(read_json(f"{self._prefix}/package.json"), "allowScripts")
                allowed = {self._package: True, **(theirs if isinstance(theirs, dict) else {})}
                with open(f"{scratch}/package.json", "w") as manifest:
                    json.dump({"allowScripts": allowed}, manifest)
            # Grok's script also installs into the agent's own folder, so that moves here too.
            homes = re.findall(r"(?m)^\{(\w+)\}$", "\n".join(self._spec.folders))
            env = {**os.environ, **dict.fromkeys(set(homes) - {"HOME"}, f"{scratch}/own")}
            ask([*self._install(scratch, version), config, *_QUIET], _INSTALL_TIME, env)
            folder = f"{scratch}/{'bin' if self._is_global else 'node_modules/.bin'}"
            found = (name for name in self._spec.programs if os.path.lexists(f"{folder}/{name}"))
            name = next(found, "")
            try:
                if not name:
                    raise UserError(f"it has no program {self._spec.programs[0]}")
                search = os.pathsep.join((folder, os.environ.get("PATH", os.defpath)))
                check_starts(f"{folder}/{name}", {**env, "PATH": search})
            except UserError as error:
                why = str(error).replace(f"{folder}/", "")
                raise UserError(f"in {version}, {why}; the installed one is untouched") from None

    def _install(self, prefix: str, version: str) -> list[str]:
        flags = ["--global"] if self._is_global else []
        flags += ["--prefix", prefix]
        if self._is_global and self._allowed is not None:  # the flag replaces the user's list
            flags.append(
                f"--allow-scripts={','.join(filter(None, (self._allowed, self._package)))}"
            )
        return [self._npm, "install", *flags, f"{self._package}@{version}"]

    @cached_property
    def _allowed(self) -> str | None:
        """The packages whose scripts the user allows. None if this npm knows no such list."""
        names = self._setting("allow-scripts")
        return None if names == "undefined" else names

    def _resolve(self, wanted: str) -> str:
        """Unlike `npm view`, an install keeps to `min-release-age`. It fetches no tarball here."""
        with self._scratch() as (scratch, config):
            flags = ["--package-lock-only", "--package-lock", "--ignore-scripts", "--no-global"]
            # Offline, npm would answer from its cache.
            flags += [f"--cache={scratch}/cache", "--fetch-retries=0", "--fetch-timeout=20000"]
            flags += ["--prefix", scratch, config, *_QUIET]
            ask([self._npm, "install", *flags, f"{self._package}@{wanted}"])
            where = "packages", f"node_modules/{self._package}", "version"
            return checked_version(text(read_json(f"{scratch}/package-lock.json"), *where))

    @contextmanager
    def _scratch(self) -> Iterator[tuple[str, str]]:
        """A folder with npm's settings of the real one, and a flag for those that it cannot hold.

        It is in the home, because /tmp may forbid running programs.
        """
        os.makedirs(paths.shared(), exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="update-", dir=paths.shared()) as scratch:
            if not self._is_global and os.path.exists(f"{self._prefix}/.npmrc"):
                shutil.copy(f"{self._prefix}/.npmrc", scratch)
            yield os.path.realpath(scratch), f"--globalconfig={self._global_config}"

    @cached_property
    def _global_config(self) -> str:
        return self._setting("globalconfig")

    def _setting(self, name: str) -> str:
        return ask([self._npm, "config", "get", "--prefix", self._prefix, *_QUIET, name]).strip()
