"""Checks that each agent has our hooks, and that its signals reach the tracker."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from claude_status.agents import specs, user_files
from claude_status.agents.checks import HooksOff, JsonSetting, StrictJson, Trust
from claude_status.agents.integration import Edit, Integration
from claude_status.agents.payloads import dig, objects
from claude_status.agents.recipes import fill
from claude_status.agents.spec import Spec
from claude_status.core.board import Row
from claude_status.protocol import AgentReport
from claude_status.setup import Refusal, changes, disk, outdated, profiles, shell_plugin
from claude_status.setup.doctor import Finding, Findings, Level
from claude_status.setup.editors.json_members import is_ours
from claude_status.setup.editors.jsonc import Document
from claude_status.setup.targets import Target, targets, this_machine
from claude_status.setup.tmux_config import SHELL_PLUGIN
from claude_status.setup.update.policy import read_json
from claude_status.system import paths
from claude_status.system.invocation import as_typed, quoted

_DISABLE = "CLAUDE_STATUS_DISABLE"


def check_agents(live: Sequence[AgentReport]) -> Findings:
    """`live` is the tracker's report on the agents that run."""
    if os.environ.get(_DISABLE) == "1":
        message = f"{_DISABLE}=1 silences every agent started from this shell"
        yield Finding("agents", "broken", message, f"unset {_DISABLE}")
    if places := shell_plugin.places(this_machine()):
        message = f"{SHELL_PLUGIN} is installed, and fights us over the badges: {'; '.join(places)}"
        yield Finding("shell plugin", "broken", message, f"run {quoted('setup')} to replace it")
    live = [report for report in live if "process" in report["signals"]]  # not those behind ssh
    running = {report["row"]["agent"] for report in live}
    known = (target for target in targets().values() if target.name in specs())
    installed = [target for target in known if target.name in running or target.is_installed()]
    if not installed:
        example = next(name for spec in specs().values() for name in spec.config_variables)
        fix = f"if you have one, set its config folder's variable, such as {example}"
        yield Finding("agents", "warning", "no agent is on PATH or has a config folder", fix)
    behind = outdated.among(live)
    for target in installed:
        reports = [report for report in live if report["row"]["agent"] == target.name]
        by_files = {profile.files(): profile for profile in profiles.of(target, reports)}
        used = [profiles.profile_of(target, report) for report in reports]
        known_as = {each: by_files.get(each.files(), target) for each in set(used)}
        theirs = [known_as[each] for each in used]
        for profile in by_files.values():
            own = [report for report, its in zip(reports, theirs) if its == profile]
            if specs()[target.name].install:
                yield from _check_integration(profile, own)
            is_set_up = profile.install_status() != "missing"
            for report in own:
                yield from _check_signals(report, behind.get(report["row"]["id"], ""), is_set_up)


def _check_integration(target: Target, running: Sequence[AgentReport]) -> Findings:
    heard = any("hooks" in report["signals"] for report in running)
    name, status, integration = target.name, target.install_status(), target.integration()
    setup = f"run `{profiles.setup_command(target)}`"
    subject = f"its profile {as_typed(integration.folder)}" if target.env else "it"
    where = f" in {subject}" if target.env else ""
    has_ours = any(_is_there(edit) for edit in integration.edits)
    # An agent that keeps a status file has badges without any hook.
    has_status_file = bool(specs()[name].status_files)
    level: Level = "warning" if has_status_file else "broken"
    try:
        fault = target.too_old()
    except Refusal as refusal:
        fault = ""
        yield Finding(name, "warning", str(refusal), "check that it starts")
    if fault:
        if has_ours:
            fault += "; they can make it ignore its settings"
        fix = f"update it, then {setup}"
        yield Finding(name, "broken" if has_ours else "warning", fault, fix)
        return
    if status == "missing":  # which may be the user's choice
        if heard:
            yield Finding(name, "ok", "its hooks are heard, though `setup` did not add them")
        elif has_status_file:
            message = f"{subject} has none of our hooks, so its badges rest on its status file"
            yield Finding(name, "warning", message, f"for plans, loops and details, {setup}")
        else:
            yield Finding(
                name, "warning", f"{target.label} is not set up", f"to follow it, {setup}"
            )
        return
    if status == "provided":
        yield Finding(name, "ok", f"hooks come from {integration.provided_by}{where}")
        if has_ours:
            yield Finding(name, "warning", "hooks from `setup` run as well, for nothing", setup)
    elif status == "outdated" and target.fits_only_this_home():
        message = f"our hooks in {integration.edits[0].path} work, but only in this home"
        yield Finding(name, "warning", message, f"so that other machines can share them, {setup}")
    elif status == "outdated":
        yield Finding(name, level, f"our hooks{where} are incomplete or outdated", setup)
    elif status != "current":
        was_set_up = any("claude-status" in disk.read_or_empty(e.path) for e in integration.edits)
        fix = f"repair that file, then {setup}"
        yield Finding(name, level if was_set_up else "warning", status, fix)
    elif not os.access(hook := paths.current("scripts", "hook"), os.X_OK):
        yield Finding(name, "broken", f"its hooks call {hook}, which is gone", setup)
    elif heard or not running:  # else the agent may have rejected the hooks: see _check_signals
        yield Finding(name, "ok", f"set up in {integration.edits[0].path}")
    yield from _check_settings(specs()[name], integration)


def _is_there(edit: Edit) -> bool:
    with suppress(Refusal):
        return changes.install_status(edit) != "missing"
    return False


def _check_signals(report: AgentReport, why_outdated: str, is_set_up: bool) -> Findings:
    row, signals = Row.from_json(report["row"]), report["signals"]
    which = f"the one in pane {row.pane}" if row.pane else f"the one with pid {row.pid}"
    for warning in report["signal_warnings"]:
        fix = f"update claude-status; if this stays, report it with {quoted('explain')}"
        if row.agent in user_files().specs:
            fix = f"try the rules in your file with {quoted('explain --screen')}"
        yield Finding(row.agent, "warning", f"{which} may be shown wrongly: {warning}", fix)
    if why_outdated:
        fix = f"run {quoted('restart --outdated')}, which keeps its conversation"
        yield Finding(row.agent, "warning", f"{which} is outdated: {why_outdated}", fix)
    elif "hooks" not in signals and not is_set_up:
        pass  # a prompt would not help, and its profile's own finding has the fix
    elif "hooks" not in signals and (specs()[row.agent].hooks or specs()[row.agent].install):
        message = f"no hook has come from {which}, so its state rests on: {', '.join(signals)}"
        fix = "send it a prompt; restart it if it is older than `setup`; trust its folder"
        yield Finding(row.agent, "warning", message, fix)
    if specs()[row.agent].status_files and "status file" not in signals:
        message = f"{which} has no status file that we can read, so approvals show late"
        yield Finding(row.agent, "warning", message, "update the agent and claude-status")


def _check_settings(spec: Spec, integration: Integration) -> Findings:
    """Checks the settings with which a user can silence hooks that are in place."""

    def path_of(template: str) -> str:
        return os.path.abspath(fill(template, {"folder": integration.folder}))

    for check in spec.checks:
        if isinstance(check, JsonSetting):
            for path in dict.fromkeys(map(path_of, check.paths)):
                value = dig(read_json(path), *check.member.split("."))
                if repr(value) in map(repr, check.values):  # since 0 == False
                    fix = f"remove {check.member} in {path}"
                    yield Finding(spec.name, check.level, check.message, fix)
            continue
        path = path_of(check.path)
        if isinstance(check, HooksOff) and re.search(check.pattern, _read_toml(path)):
            fix = f"remove {check.setting} in {path}"
            yield Finding(spec.name, "broken", "all hooks are off", fix)
            return
        if isinstance(check, StrictJson) and integration.provided_by and (flaw := _flaw_of(path)):
            message = f"{path} {flaw}, so {spec.label} skips it and loads no plugin"
            yield Finding(spec.name, "broken", message, "repair that file")
        if isinstance(check, Trust):
            groups = objects(read_json(path_of(check.hooks_path)), "hooks", check.event)
            ours = [index for index, group in enumerate(groups) if is_ours(group)]
            if any(check.record.format(index=index) not in _read_toml(path) for index in ours):
                message = "our hooks do not run until you trust them"
                yield Finding(spec.name, "warning", message, check.fix)


def _flaw_of(path: str) -> str:
    try:
        return "has comments" if Document(disk.read_or_empty(path)).has_comments() else ""
    except Refusal as refusal:
        return str(refusal)


def _read_toml(path: str) -> str:
    """The file's text, without comments."""
    return re.sub(r"(?m)^\s*#.*", "", disk.read_or_empty(path))
