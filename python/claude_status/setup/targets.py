"""What can be set up: each agent, tmux, and the extras."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

from claude_status.agents import specs
from claude_status.agents.integration import InstallContext, Integration
from claude_status.agents.spec import Spec
from claude_status.setup import (
    Refusal,
    changes,
    disk,
    ghostty,
    optional_settings,
    path,
    resurrect,
    shell_plugin,
    status_line,
    tmux_config,
)
from claude_status.system import paths
from claude_status.system.version import numbers

_HOOK = "~/.local/share/claude-status/current/scripts/hook"
_VERSION_DEADLINE = 45.0  # Node can be slow to start


class Extra(NamedTuple):
    """What makes a target optional. A bare `--yes` never applies it."""

    does: str  # ends the sentence "`setup NAME` ..."
    is_useful: Callable[[], bool]  # whether to offer the target
    goes_with: str = ""  # it is also offered when this target is named
    prepare: Callable[[], None] = lambda: None  # makes what the edits need, or raises Refusal
    clean_up: Callable[[], None] = lambda: None  # undoes `prepare`
    sends_data: bool = False  # to someone else, so it always has a question of its own


class Target(NamedTuple):
    name: str
    label: str
    programs: tuple[str, ...]
    describe: Callable[[InstallContext], Integration]
    least_version: str = ""
    extra: Extra | None = None
    variables: tuple[str, ...] = ()  # those that choose its profile
    env: tuple[tuple[str, str], ...] = ()  # their values, in place of this shell's. Empty is unset
    hook: str = _HOOK

    def integration(self) -> Integration:
        """As the files are now."""
        context = this_machine()
        unset = {name for name, value in self.env if not value}
        env = {
            name: value for name, value in [*context.env.items(), *self.env] if name not in unset
        }
        return self.describe(context._replace(env=env, hook=self.hook))

    def within(self, env: Mapping[str, str]) -> Target:
        """The profile that these variables choose."""
        return self._replace(env=tuple((name, env.get(name, "")) for name in self.variables))

    def profile(self) -> dict[str, str]:
        """The variables that are set."""
        env = dict(self.env or self.within(os.environ).env)
        return {name: value for name, value in env.items() if value}

    def files(self) -> tuple[str, ...]:
        return tuple(os.path.abspath(edit.path) for edit in self.integration().edits)

    def fits_only_this_home(self) -> bool:
        """Whether its entries work, but spell the home out as they did before 1.13.0."""
        return self._replace(hook=paths.current("scripts", "hook")).install_status() == "current"

    def program(self) -> str:
        """The program's path, or "". An older installer puts it under the config folder."""
        own = (f"{self.integration().folder}/local/{name}" for name in self.programs[:1])
        return next(filter(None, map(shutil.which, [*self.programs[:1], *own])), "")

    def too_old(self) -> str:
        """What is wrong with the installed version, if anything. See `version_of`."""
        if not self.least_version:
            return ""
        version = version_of(self.program())
        if version and numbers(version) < numbers(self.least_version):
            return f"version {version} is too old for our hooks, which need {self.least_version}"
        return ""

    def is_installed(self) -> bool:
        return any(map(shutil.which, self.programs)) or os.path.isdir(self.integration().folder)

    def install_status(self) -> str:
        """One of provided, current, outdated and missing, or else what is wrong with a file."""
        integration = self.integration()
        if integration.provided_by:
            return "provided"
        found = set()
        for edit in integration.edits:
            try:
                found.add(changes.install_status(edit))
            except Refusal as refusal:
                return f"{edit.path} {refusal}"
        return "outdated" if len(found) > 1 else next(iter(found), "current")


def version_of(program: str) -> str:
    """Empty if the program names no version. Raises Refusal if the program hangs."""
    try:
        said = subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_DEADLINE,
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise Refusal(f"`{program} --version` does not end") from None
    except OSError:
        return ""
    # A warning may come first, and name another version.
    found = re.search(r"(?m)^\d+\.\d+\.\d+", said) or re.search(r"\d+\.\d+\.\d+", said)
    return found[0] if found else ""


def this_machine() -> InstallContext:
    env = {**os.environ, "HOME": os.path.expanduser("~")}
    return InstallContext(env, _HOOK, disk.read_or_empty)


@cache
def targets() -> dict[str, Target]:
    found = {"tmux": Target("tmux", "tmux", ("tmux",), tmux_config.integration)}
    for spec in specs().values():
        describe = partial(_agent, spec)
        variables = tuple(dict.fromkeys([*spec.config_variables, *spec.profile_variables]))
        found[spec.name] = Target(
            spec.name, spec.label, spec.programs, describe, spec.least_version, variables=variables
        )
    host = found[status_line.AGENT]
    extras = {
        (status_line, status_line.LABEL): Extra(
            f"shows the folder, model and waiting agents in {host.label}",
            host.is_installed,
            goes_with=status_line.AGENT,
        ),
        (path, "PATH"): Extra(
            "puts `claude-status` on PATH for bash, zsh and fish",
            path.is_useful,
            prepare=path.make_link,
            clean_up=path.remove_link,
        ),
        (resurrect, "tmux-resurrect"): Extra(
            "saves tmux's layout for a reboot, with two plugins from GitHub",
            lambda: resurrect.is_useful(this_machine()),
            prepare=lambda: resurrect.fetch(this_machine()),
            clean_up=resurrect.remove_clones,
        ),
        (ghostty, "Ghostty"): Extra(
            "has each Ghostty window attach to tmux",
            lambda: ghostty.is_useful(this_machine()),
        ),
    }
    for (module, label), extra in extras.items():
        found[module.NAME] = Target(module.NAME, label, (), module.integration, extra=extra)
    found[status_line.NAME] = found[status_line.NAME]._replace(variables=host.variables)
    for spec in specs().values():
        agent = found[spec.name]
        for each in spec.optional_settings:
            describe = partial(optional_settings.integration, spec, each)
            extra = Extra(each.does, agent.is_installed, sends_data=True)
            found[each.name] = Target(
                each.name, each.label, (), describe, extra=extra, variables=agent.variables
            )
    return found


def is_setup_needed() -> bool:
    """Whether no agent has hooks of ours yet."""
    hooked = (targets()[name] for name, spec in specs().items() if spec.install)
    return not any(each.install_status() in ("current", "outdated", "provided") for each in hooked)


def _agent(spec: Spec, context: InstallContext) -> Integration:
    """The plugin in an agent's settings may be the shell plugin, which provides nothing."""
    integration = spec.integration(context)
    if spec.name in shell_plugin.TARGETS and shell_plugin.enabled_plugins(context):
        return integration._replace(provided_by="")
    return integration
