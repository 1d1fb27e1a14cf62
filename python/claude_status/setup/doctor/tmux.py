"""Checks the links from tmux's options to the drawn badge, and changes nothing in tmux."""

from __future__ import annotations

import os
import re
import shlex
import shutil

from claude_status.core.errors import UserError
from claude_status.core.states import BADGED
from claude_status.setup import running, tmux_config
from claude_status.setup.doctor import Finding, Findings
from claude_status.setup.doctor.options import check_tmux_options
from claude_status.setup.targets import targets, this_machine
from claude_status.system import paths
from claude_status.system.invocation import quoted
from claude_status.tmux import formats, hooks, wiring
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.language import value
from claude_status.tmux.options import Settings
from claude_status.tmux.snapshot import Snapshot, parse_version

_OLDEST = (3, 1)
_REFERENCE = re.compile(r"#\{[ET]:(@[\w-]+)\}")
_LOAD = f"run `{shlex.quote(os.path.join(paths.ROOT, 'claude-status.tmux'))}` inside tmux"


def check_tmux() -> Findings:
    if not os.environ.get("TMUX") and not shutil.which("tmux"):
        yield Finding("tmux", "warning", "not on PATH", "for tab badges, install tmux 3.1 or later")
        return
    try:
        tmux = Tmux.here()
    except UserError:
        yield _version(Tmux("").run(["-V"]).strip().removeprefix("tmux "))
        fix = "run this inside tmux"
        yield Finding("tmux", "warning", "no server answers, so its tabs were not checked", fix)
        yield from _check_config()
        return
    version = _version(_expand(tmux, "#{version}"))
    yield version
    if version.level == "ok":
        yield from _check_config()
        yield from _check_server(tmux, wiring.Survey.of(tmux))


def _version(version: str) -> Finding:
    if parse_version(version) < _OLDEST:
        fix = "install tmux 3.1 or later, and restart the server"
        return Finding("tmux", "broken", f"version {version} is too old", fix)
    return Finding("tmux", "ok", f"version {version}")


def _check_config() -> Findings:
    target = targets()["tmux"]
    status, integration = target.install_status(), target.integration()
    if status in ("provided", "current"):
        source = integration.provided_by or integration.edits[0].path
        yield Finding("tmux config", "ok", f"{source} loads us")
    else:
        message = "it does not load us, so a new server is set up only once an agent starts"
        yield Finding("tmux config", "warning", message, f"run {quoted('setup tmux')}")
    for loader in tmux_config.loaders(this_machine()):
        if loader.loads == "nothing":
            message = f"a line in {loader.path} leads nowhere: {loader.line.strip()}"
            yield Finding("tmux config", "warning", message, "delete that line")


def _check_server(tmux: Tmux, survey: wiring.Survey) -> Findings:
    if running.shell_plugin_remains(survey):
        message = f"this server has loaded {tmux_config.SHELL_PLUGIN}, a plugin of the same name"
        yield Finding("shell plugin", "broken", message, f"run {quoted('setup')} to replace it")
    missing = [hook for hook in hooks.HOOKS if survey.our_slot(hook) is None]
    program = (shlex.split(survey.options.get("@_claude_hook", "")) or [""])[-1]
    if not program:
        yield Finding("tmux hooks", "broken", "this server has not loaded us", _LOAD)
    elif not os.access(program, os.X_OK):
        yield Finding("tmux hooks", "broken", f"they call {program}, which is gone", _LOAD)
    elif missing:
        fix = f"{_LOAD}; in your config, add to those hooks with `set-hook -ga`"
        yield Finding("tmux hooks", "broken", f"ours are gone from {', '.join(missing)}", fix)
    else:
        yield Finding("tmux hooks", "ok", "in place")
    if program:
        yield from _check_formats(tmux, survey.settings)
        yield from _check_keys(survey)
    yield from _check_display(tmux, survey.settings)
    yield from check_titles(Snapshot.of(tmux))
    ours = [*formats.fragments(survey.settings), "@claude_status"]
    yield from check_tmux_options(survey.options, ours)


def _check_formats(tmux: Tmux, settings: Settings) -> Findings:
    bar = tmux.run(["show-options", "-Av", *_here(), "status-format"])
    if "@claude_badge_fmt" in bar:
        yield Finding("badge", "ok", "status-format has the fragment")
        return
    if "window-status-" not in bar:
        fix = f"put {formats.BADGE} after the window's name in status-format"
        yield Finding("badge", "broken", "your status-format ignores the window formats", fix)
        return
    for name in hooks.WINDOW_FORMATS:
        theme = _inline(tmux, _expand(tmux, value(name))).replace("%", "%%")  # stops a clock
        # The state is put into a copy of the format, so that no window's state is changed.
        copies = (theme.replace("#{@claude_status}", state) for state in ("", *BADGED))
        drawn = {_expand(tmux, copy.replace("#{@_claude_shade}", "")) for copy in copies}
        if any("@claude_status" in text for text in drawn):
            fix = f"write it as {formats.BADGE}, with the `E:`"
            yield Finding("badge", "broken", f"{name} shows the fragment as raw text", fix)
        elif len(drawn) > 1:
            yield Finding("badge", "ok", f"{name} draws it")
        elif settings.is_on("@claude_badge_auto_append") and "@claude_status" not in theme:
            yield Finding("badge", "broken", f"{name} lacks the fragment", _LOAD)
        else:
            kind = "colour" if settings["@claude_badge_style"] == "colour" else "badge"
            fix = f"put #{{E:@claude_{kind}_fmt}} in it, where it is always shown"
            yield Finding("badge", "broken", f"{name} draws no state", fix)


def _inline(tmux: Tmux, theme: str, depth: int = 3) -> str:
    """The format, with each option that leads to our state replaced by that option's value."""

    def contents(reference: re.Match[str]) -> str:
        text = _inline(tmux, _expand(tmux, value(reference[1])), depth - 1)
        return text if "@claude_" in text else reference[0]

    return _REFERENCE.sub(contents, theme) if depth else theme


def _check_display(tmux: Tmux, settings: Settings) -> Findings:
    if _expand(tmux, "#{status}") == "off":
        yield Finding("status line", "broken", "it is off", "run `tmux set status on`")
    plain = all(settings.glyph(state).isascii() for state in BADGED)
    clients = tmux.run(["list-clients", "-F", "#{client_utf8}"], check=False).split()
    if "0" in clients and not plain:
        fix = "attach with `tmux -u`, or set @claude_badge_icons to ascii"
        yield Finding("status line", "warning", "a client without UTF-8 shows badges as _", fix)


def check_titles(snapshot: Snapshot) -> Findings:
    panes = snapshot.panes
    if locked := [id for id, pane in panes.items() if pane.title_is_locked]:
        where = "" if len(locked) == len(panes) else f" in pane {', '.join(locked[:5])}"
        message = (
            f"allow-set-title is off{where}, so agents' titles tell nothing: badges rest on hooks "
            "and screens, and some conversations get no name"
        )
        scope = f"-p -t {locked[0]}" if where else "-g"
        fix = f"run `tmux set {scope} allow-set-title on`, and change it in your config"
        yield Finding("pane titles", "warning", message, fix)


def _check_keys(survey: wiring.Survey) -> Findings:
    for option, key in survey.refused_keys().items():
        message = f"prefix {key} is already bound, so we left it"
        yield Finding("keys", "warning", message, f"set {option} to a free key, or to off")
    for option, key in survey.unbound_keys().items():
        fix = f"check the spelling in {option}, then {_LOAD}"
        yield Finding("keys", "warning", f"prefix {key} is not bound", fix)


def _here() -> list[str]:
    return ["-t", os.environ["TMUX_PANE"]] if os.environ.get("TMUX_PANE") else []


def _expand(tmux: Tmux, template: str) -> str:
    return tmux.run(["display-message", "-p", *_here(), "--", template]).removesuffix("\n")
