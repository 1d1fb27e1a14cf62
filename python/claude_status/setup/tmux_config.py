"""tmux's config: where our line goes, and what the lines with our name in them really load."""

from __future__ import annotations

import glob
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from claude_status.agents.integration import InstallContext, Integration, TextBlock
from claude_status.setup.editors import text_block

# With `~`, the line needs no quoting and also works in dotfiles that several machines share.
ENTRY = "~/.local/share/claude-status/current/claude-status.tmux"
SHELL_PLUGIN = "dop-amine/tmux-claude-status"
_TPM_LINE = re.compile(r"@(plugin|tpm_plugins)\s.*tmux-claude-status(?![\w-])")
_TPM_FOLDER = re.compile(r"""(?m)^[^#\n]*TMUX_PLUGIN_MANAGER_PATH['"]?[\s=]+['"]?([^'"\r\n]+)""")
_RUN_LINE = re.compile(r"\brun.*claude-status\.tmux")
_SOURCES = re.compile(r"""\bsource(?:-file)?\s+(?:-\w+\s+)*(?:"([^"]+)"|'([^']+)'|([^\s"';]+))""")
_OH_MY_TMUX = re.compile(r"# (:|cat) <<.{0,500}gpakosz/\.tmux", re.DOTALL)  # a config and a script
_MAX_SOURCED = 100

Loaded = Literal["us", "shell plugin", "nothing"]


class Loader(NamedTuple):
    path: str
    line: str
    loads: Loaded


def integration(context: InstallContext) -> Integration:
    path = own_file(context, "")
    found = list(loaders(context))
    working = [each.path for each in found if each.loads == "us"]
    steps = [
        f"This line in {each.path} leads nowhere, and can go: {each.line.strip()}"
        for each in found
        if each.loads == "nothing"
    ]
    return Integration(
        "",
        [TextBlock(path, f"run-shell 'test ! -x {ENTRY} || {ENTRY}'")],
        steps=steps,
        provided_by=f"a line in {working[0]}" if working else "",
    )


def own_file(context: InstallContext, block: str) -> str:
    """The config that has our block of this name, or else the config to put the block in."""
    ours = [path for path in editable(context) if text_block.is_in(context.read(path), block)]
    return [*ours, *editable(context), *configs(context)][0]


def how_to_reload(path: str) -> str:
    config = shlex.quote(path.removesuffix(".local"))
    return f"To load it in a running tmux: tmux source-file {config}"


def configs(context: InstallContext) -> list[str]:
    """Where tmux looks, in its order."""
    home = context.env["HOME"]
    folders = (context.folder("XDG_CONFIG_HOME", ".config"), f"{home}/.config")
    return [f"{home}/.tmux.conf", *(f"{folder}/tmux/tmux.conf" for folder in folders)]


def editable(context: InstallContext) -> list[str]:
    """Oh my tmux's main file is a link into its clone, so we edit its .local file instead."""
    found = filter(os.path.lexists, configs(context))
    return [f"{path}.local" if _OH_MY_TMUX.match(context.read(path)) else path for path in found]


def files(context: InstallContext) -> list[str]:
    """tmux's configs, and the files that they source."""
    queue = list(dict.fromkeys([*configs(context), *editable(context)]))
    for path in queue:
        for line in commands(context.read(path)):
            for words in _SOURCES.findall(line):
                pattern = os.path.join(context.env["HOME"], _expand("".join(words), path))
                found = [other for other in sorted(glob.glob(pattern)) if other not in queue]
                queue += found[: _MAX_SOURCED - len(queue)]
    return queue


def loaders(context: InstallContext) -> Iterator[Loader]:
    """The user's own lines that load a plugin of our name. The line from `setup` is left out."""
    for path in files(context):
        for line in commands(context.read(path)):
            command = line.partition(" # ")[0]
            if _TPM_LINE.search(command):
                yield Loader(path, line, _loaded_by_tpm(context, command))
            elif _RUN_LINE.search(command) and f"test ! -x {ENTRY}" not in command:
                yield Loader(path, line, _loaded_by_run(command, path))


def plugin_in(folder: str) -> Loaded:
    """Both plugins have the same names, so only a folder's content tells them apart."""
    if os.path.exists(f"{folder}/scripts/hook"):
        return "us"
    return "shell plugin" if os.path.exists(f"{folder}/bin/claude-status") else "nothing"


def commands(text: str) -> list[str]:
    lines = re.split(r"\r?\n", re.sub(r"\\\r?\n", " ", text))
    return [line for line in lines if not line.lstrip().startswith("#")]


def _expand(word: str, config: str) -> str:
    word = word.replace("#{d:current_file}", os.path.dirname(config))
    return os.path.expanduser(os.path.expandvars(word))


def plugin_folders(context: InstallContext) -> list[str]:
    """Where TPM may keep its clones, the likeliest first."""
    paths = files(context)
    chosen = [_expand(f, path) for path in paths for f in _TPM_FOLDER.findall(context.read(path))]
    beside = [
        f"{os.path.dirname(path)}/plugins" for path in configs(context)[1:] if context.read(path)
    ]
    return [*chosen, *beside, f"{context.env['HOME']}/.tmux/plugins"]


def _loaded_by_tpm(context: InstallContext, command: str) -> Loaded:
    """TPM runs whatever clone has the plugin's name, whichever owner the line gives."""
    for folder in plugin_folders(context):
        found = plugin_in(f"{folder}/tmux-claude-status")
        if found != "nothing":
            return found
    return "shell plugin" if SHELL_PLUGIN in command else "us"


def _loaded_by_run(command: str, config: str) -> Loaded:
    """tmux takes off one layer of quotes, and the shell another."""
    words = [command]
    with suppress(ValueError):
        for _ in range(3):  # and if-shell a third
            words += [part for word in words for part in shlex.split(word) if part not in words]
    scripts = [_expand(word, config) for word in words if word.endswith("claude-status.tmux")]
    for script in filter(os.path.exists, scripts):
        is_ours = plugin_in(os.path.dirname(os.path.realpath(script))) == "us"
        return "us" if is_ours else "shell plugin"
    # A path that only tmux or the shell can work out is taken on trust.
    is_computed = scripts and re.search(r"[$`*]|#\{", scripts[-1])
    is_plain = any(map(os.path.isabs, scripts)) and not is_computed
    return "nothing" if is_plain else "us"
