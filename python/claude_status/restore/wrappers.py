"""The wrappers, launcher scripts and variables that decide what an agent may do. No I/O."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from claude_status.agents.flags import Flag, only_flags, raises_power
from claude_status.agents.resuming import PROXIES, Resume
from claude_status.agents.spec import Spec
from claude_status.core.digests import one_way
from claude_status.restore import credentials
from claude_status.tmux.shells import SHELL_FLAGS_WITH_VALUE

_SHELLS = ("sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "tcsh", "csh", "nu")
# Launchers stay as the agent's parent, but put no limit on the agent.
_LAUNCHERS = re.compile(
    r"npx|npm|np[mx]-cli\.js|pnpx|pnpm(\.c?js)?|yarn(\.js)?|bunx|uv|uvx|pipx|volta(-shim)?|mise"
    r"|env|time|caffeinate|login|script|figterm|qterm|kiro-cli-term|reattach-to-user-namespace"
)
_RUNTIMES = re.compile(r"node(js)?|bun|[pP]ython[\d.]*")
_WORD = re.compile(r"""[^\s'";()]+""")  # of a shell script


def wrapper(spec: Spec, argv: Sequence[str]) -> str:
    """The name of a process between the pane and the agent; empty if it sets no limits."""
    first = argv[0] if argv else ""
    if spec.recognises(argv) and os.path.basename(first) not in _SHELLS:
        return ""  # the agent's own launcher. A shell script of that name may set limits
    # A program that sets its title, as npm does, has its whole command in the first word.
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


def arguments_behind(script: str, argv: Sequence[str]) -> list[str] | None:
    """The arguments of a program of another name, if this launcher script names that program."""
    named = {os.path.basename(word) for word in _WORD.findall(script)}
    for index, word in enumerate(argv):
        name = os.path.basename(word)
        if not word.startswith("-") and not _RUNTIMES.fullmatch(name):
            return list(argv[index + 1 :]) if name in named and name not in _SHELLS else None
    return None


def added_by(script: str, resume: Resume, flags: Sequence[str]) -> list[str]:
    """The flags in a launcher script that give more power than `flags` do."""
    words = []
    for line in re.sub(r"(?m)(^|\s)#.*|exec -a", "", script).splitlines():
        # A short flag is the agent's only in the line that passes the arguments on.
        words += [w for w in _WORD.findall(line) if "$@" in line or not re.match(r"-\w", w)]
    had = only_flags(resume, flags)
    return [
        flag.words[0].partition("=")[0]
        for flag in only_flags(resume, [word for word in words if word != "--"])
        if raises_power(resume, flag) and not any(_is_same(flag, other) for other in had)
    ]


def _is_same(in_script: Flag, given: Flag) -> bool:
    """A script's paths can hold variables, so only a mode's value is compared."""
    is_mode = in_script.treatment == "kept"
    return in_script.names == given.names and (not is_mode or in_script.values == given.values)


def fingerprints(
    spec: Spec, env: Mapping[str, str], salt: str, *, with_credentials: bool = True
) -> dict[str, str]:
    """For each variable that gives an endpoint, account, limit or access: enough to see a change.

    A weak value is quickly guessed from these, so only system/slow_hash.py's form is stored.
    """
    return {
        name: one_way(f"{salt} {name} {credentials.lasting_part(name, value)}")[:8]
        for name, value in env.items()
        if value
        if _is_agents_own(spec, name)
        or (with_credentials and credentials.is_credential(name, value))
    }


def changed_variables(spec: Spec, had: Mapping[str, str], has: Mapping[str, str]) -> list[str]:
    """A credential that has gone counts only if a stored login may take its place."""
    changes = []
    for name in sorted({*had, *has}):
        if name not in has:
            if _is_agents_own(spec, name) or credentials.chooses_login(name):
                changes.append(f"{name} (not set in this shell)")
        elif name not in had:
            changes.append(f"an unset {name} (this shell sets it)")
        elif had[name] != has[name]:
            changes.append(f"its {name} (this shell has another)")
    return changes


def _is_agents_own(spec: Spec, name: str) -> bool:
    globs = PROXIES + spec.config_variables + (spec.resume.variables if spec.resume else ())
    return any(fnmatchcase(name, glob) for glob in globs)
