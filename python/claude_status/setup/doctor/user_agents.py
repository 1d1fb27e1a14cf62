"""Checks the files in which users describe agents."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from contextlib import suppress

from claude_status.agents import built_in, user_files
from claude_status.agents.user import files
from claude_status.screen import time_limit
from claude_status.screen.rules import ScreenRule, match
from claude_status.setup.doctor import Finding, Findings
from claude_status.system.invocation import quoted

_CHECK = "agent files"
_OTHER_FORMAT = re.compile(r"[^\W_][\w-]*(\.ini)?(\.(json|toml|ya?ml|conf|cfg|txt|py|INI))?")


def check_files(slow_patterns: Collection[str]) -> Findings:
    """`slow_patterns` are those that the running tracker has switched off for taking too long."""
    found = user_files()
    for name, fault in found.faults.items():
        fix = "correct it; docs/adding-an-agent.md describes the format"
        yield Finding(_CHECK, "broken", f"{files.path_of(name)}: {fault}", fix)
    for name, spec in found.specs.items():
        path = files.path_of(name)
        rules = {f"screen {rule.name}": rule for rule in spec.screen if rule.is_users}
        rules |= {f"title {rule.name}": rule for rule in spec.title}
        slow = [head for head, rule in rules.items() if _is_slow(rule, slow_patterns)]
        for head in slow:
            message = f"{path}: [{head}] pattern: it is too slow, and such a rule is switched off"
            fix = f"avoid a repeat inside a repeat; try it with {quoted('explain --screen')}"
            yield Finding(_CHECK, "broken", message, fix)
        if not slow:
            verb = "corrects" if name in built_in() else "describes"
            yield Finding(_CHECK, "ok", f"{path} {verb} {spec.label}")
    with suppress(OSError):
        for file in sorted(os.listdir(files.folder())):
            if _OTHER_FORMAT.fullmatch(file) and not file.endswith(files.SUFFIX):
                message = f"{files.folder()}/{file} is not read"
                yield Finding(_CHECK, "warning", message, "write it as NAME.ini")


def _is_slow(rule: ScreenRule, slow_patterns: Collection[str]) -> bool:
    """Most slow patterns choke on a long run of one letter that ends in something else."""
    letters = sorted(set(re.findall("[a-z0-9]", rule.pattern)) | {"a", "1"})
    match([rule], "\n".join(f"{letter * 40}\0" for letter in letters))
    return rule.pattern in slow_patterns or rule.pattern in time_limit.slow_patterns
