"""What stood around an agent, and must again: its wrappers and its variables. No I/O."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from claude_status.agents.resuming import PROXIES
from claude_status.agents.spec import Spec
from claude_status.core.digests import one_way

_SHELLS = ("sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "tcsh", "csh", "nu")
# They stay as the agent's parent, and take nothing from it.
_LAUNCHERS = re.compile(
    r"npx|npm|np[mx]-cli\.js|pnpx|pnpm(\.c?js)?|yarn(\.js)?|bunx|uv|uvx|pipx|volta(-shim)?|mise"
    r"|env|time|caffeinate|login|script|figterm|qterm|kiro-cli-term|reattach-to-user-namespace"
)
_RUNTIMES = re.compile(r"node(js)?|bun|[pP]ython[\d.]*")
SHELL_FLAGS_WITH_VALUE = ("--rcfile", "--init-file", "-C", "--init-command", "-o", "-O")


def wrapper(spec: Spec, argv: Sequence[str]) -> str:
    """The name of a process between the pane and the agent; empty if it is harmless."""
    first = argv[0] if argv else ""
    if spec.recognises(argv) and os.path.basename(first) not in _SHELLS:
        return ""  # its own launcher. A shell script of its name may be the user's, with limits
    # A program that sets its title, as npm does, has it all in the first word.
    name = os.path.basename(first if first.startswith("/") else first.partition(" ")[0])
    name = name.partition(" (")[0].lstrip("-")
    if name in _SHELLS:
        name = os.path.basename(_script_of(argv[1:]))
        if not name:
            return ""
    elif _RUNTIMES.fullmatch(name):
        script = next((word for word in argv[1:] if not word.startswith("-")), "")
        if (name, script) == ("bun", "x"):
            return ""
        name = os.path.basename(script) if "/" in script else name
    if _LAUNCHERS.fullmatch(name):
        return ""
    return name if re.fullmatch(r"[\w.+-]{1,40}", name) else "a program"


def _script_of(arguments: Sequence[str]) -> str:
    """Empty for a shell that takes commands from the user, or from -c."""
    for before, word in zip(["", *arguments], arguments):
        if before not in SHELL_FLAGS_WITH_VALUE:
            if re.match(r"-[a-zA-Z]*c|--command", word):
                return ""
            if not word.startswith(("-", "+")):
                return word
    return ""


def fingerprints(spec: Spec, env: Mapping[str, str], salt: str) -> dict[str, str]:
    """For each variable that chooses an endpoint, account or limit: enough to see a change."""
    globs = PROXIES + spec.config_variables + (spec.resume.variables if spec.resume else ())
    return {
        name: one_way(f"{salt} {name} {value}")[:8]
        for name, value in env.items()
        if value and any(fnmatchcase(name, glob) for glob in globs)
    }


def changed_variables(had: Mapping[str, str], has: Mapping[str, str]) -> list[str]:
    changes = []
    for name in sorted({*had, *has}):
        if name not in has:
            changes.append(f"{name} (not set in this shell)")
        elif name not in had:
            changes.append(f"an unset {name} (this shell sets it)")
        elif had[name] != has[name]:
            changes.append(f"its {name} (this shell has another)")
    return changes
