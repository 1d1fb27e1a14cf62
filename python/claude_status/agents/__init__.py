"""What a spec and a reader are. The agents themselves are in `builtin/`, and are found by name.

Users add agents, and correct ours, with files of their own: see `user/`.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from claude_status.agents.payloads import Environment, Json
from claude_status.agents.spec import Spec
from claude_status.agents.user.files import UserFiles


@cache
def built_in() -> dict[str, Spec]:
    found = (import_module(module).SPEC for module in _modules().values())
    return {spec.name: spec for spec in found}


def built_in_named(name: str) -> Spec | None:
    """Imports only this one, for a command that needs no other."""
    module = _modules().get(name)
    return import_module(module).SPEC if module else None


def _modules() -> dict[str, str]:
    """By the name of each agent, which is that of its file or folder."""
    entries = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "builtin")))
    inside = (each[:-3] if each.endswith(".py") else f"{each}.spec" for each in entries)
    return {m.partition(".")[0]: f"{__name__}.builtin.{m}" for m in inside if m[0].isalpha()}


@cache
def user_files() -> UserFiles:
    """The user's agent files, as they were at the last `read`."""
    files = UserFiles(built_in())
    files.read()
    return files


def specs() -> dict[str, Spec]:
    """The built-in agents, then the user's."""
    return user_files().all_specs


def recognise(argv: Sequence[str]) -> Spec | None:
    return next((spec for spec in specs().values() if spec.recognises(argv)), None)


def sender_of(named: str, env: Environment, payload: Json) -> Spec | None:
    """The agent that ran a hook which was installed for `named`. Some run others' hooks too."""
    owner = specs().get(named)
    if owner and owner.ignores.fits(env, payload):
        return None
    return next((spec for spec in specs().values() if spec.claims.fits(env, payload)), owner)


def hook_variables() -> list[str]:
    """What the hook must pass on from its environment, for any agent."""
    return sorted({name for spec in specs().values() for name in spec.hook_variables})
