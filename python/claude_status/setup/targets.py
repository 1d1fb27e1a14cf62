"""What can be set up: each agent, tmux, and the status line in Claude Code."""

from __future__ import annotations

import glob
import os
import re
import shlex
import shutil
from collections.abc import Callable
from typing import NamedTuple

from claude_status import paths
from claude_status.adapters import adapters
from claude_status.adapters.integration import Integration, JsonMembers, Site, TextBlock
from claude_status.setup import Refusal, changes, disk, json_members, text_block
from claude_status.setup.jsonc import Document

STATUSLINE = "statusline"
# With `~`, the line needs no quoting and also works in dotfiles that several machines share.
_ENTRY = "~/.local/share/claude-status/current/claude-status.tmux"
_LOADS_US = re.compile(r"@(plugin|tpm_plugins)\s.*tmux-claude-status|\brun.*claude-status\.tmux")
_SOURCES = re.compile(r"""\bsource(?:-file)?\s+(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|([^\s"';]+))""")
_OH_MY_TMUX = re.compile(r"# (:|cat) <<.{0,500}gpakosz/\.tmux", re.DOTALL)  # it is a script too
_MAX_SOURCED = 100
_STATUSLINE_SCHEMA = {
    "type": "object",
    "properties": {"statusLine": {"type": "object", "required": ["type", "command"]}},
}


class Target(NamedTuple):
    name: str
    label: str
    programs: tuple[str, ...]
    describe: Callable[[Site], Integration]

    def integration(self) -> Integration:
        """As the files are now."""
        env = {**os.environ, "HOME": os.path.expanduser("~")}
        return self.describe(Site(env, paths.current("scripts", "hook"), disk.read_or_empty))

    def is_installed(self) -> bool:
        return any(map(shutil.which, self.programs)) or os.path.isdir(self.integration().folder)

    def standing(self) -> str:
        """One of provided, current, outdated and missing, or else what is wrong with a file."""
        integration = self.integration()
        if integration.provided_by:
            return "provided"
        found = set()
        for edit in integration.edits:
            try:
                found.add(changes.standing(edit))
            except Refusal as refusal:
                return f"{edit.path} {refusal}"
        return "outdated" if len(found) > 1 else found.pop() if found else "current"


def targets() -> dict[str, Target]:
    found = [Target("tmux", "tmux", ("tmux",), _tmux)]
    found += [Target(a.name, a.label, a.programs, a.integration) for a in adapters().values()]
    found.append(Target(STATUSLINE, "Claude Code status line", ("claude",), _statusline))
    return {target.name: target for target in found}


def _tmux(site: Site) -> Integration:
    home = site.env["HOME"]
    folders = (site.folder("XDG_CONFIG_HOME", ".config"), f"{home}/.config")
    configs = [f"{home}/.tmux.conf", *(f"{folder}/tmux/tmux.conf" for folder in folders)]
    # Oh my tmux's own file is a link into its clone, and not to be edited.
    editable = [
        f"{path}.local" if _OH_MY_TMUX.match(site.read(path)) else path
        for path in configs
        if os.path.lexists(path)
    ]
    ours = [path for path in editable if text_block.BEGIN in site.read(path)]
    path = [*ours, *editable, configs[0]][0]
    loader = _loader(site, [*configs, *editable])
    reload = shlex.quote(path.removesuffix(".local"))
    return Integration(
        "",
        [TextBlock(path, f"run-shell 'test ! -x {_ENTRY} || {_ENTRY}'")],
        steps=[f"To load it in a running tmux: tmux source-file {reload}"],
        provided_by=f"a line in {loader}" if loader else "",
    )


def _loader(site: Site, configs: list[str]) -> str:
    """The file, among these and those that they source, in which the user loads us."""
    queue = list(dict.fromkeys(configs))
    for path in queue:
        for line in site.read(path).replace("\\\n", " ").splitlines():
            if line.lstrip().startswith("#") or f"test ! -x {_ENTRY}" in line:
                continue
            if _LOADS_US.search(line.partition(" # ")[0]):
                return path
            for words in _SOURCES.findall(line):
                name = "".join(words).replace("#{d:current_file}", os.path.dirname(path))
                pattern = os.path.join(
                    site.env["HOME"], os.path.expanduser(os.path.expandvars(name))
                )
                found = [other for other in sorted(glob.glob(pattern)) if other not in queue]
                queue += found[: _MAX_SOURCED - len(queue)]
    return ""


def _statusline(site: Site) -> Integration:
    folder = site.folder("CLAUDE_CONFIG_DIR", ".claude")
    settings = f"{folder}/settings.json"
    program = shlex.quote(paths.current("scripts", "claude-status"))
    value = {
        "type": "command",
        "command": f"test -x {program} && exec {program} statusline; exit 0",
    }
    try:
        existing = Document(site.read(settings)).get(["statusLine"])
    except Refusal:
        existing = None  # the edit will say why
    theirs = existing is not None and not json_members.is_ours(existing)
    return Integration(
        folder,
        [JsonMembers(settings, {}, {("statusLine",): value}, _STATUSLINE_SCHEMA)],
        provided_by="your own status line" if theirs else "",
    )
