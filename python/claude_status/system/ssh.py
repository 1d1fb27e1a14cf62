"""The ssh command lines.

A host runs its command in the user's login shell, which may be fish or csh. So a command is
`sh -c` and words in single quotes, with no quote, backslash, `!` or newline inside them.
"""

from __future__ import annotations

import re

from claude_status.core.board import Row
from claude_status.core.errors import UserError

NOT_INSTALLED = 127
NO_PROMPT = {"SSH_ASKPASS_REQUIRE": "never"}  # ssh does not pass BatchMode on to a jump host
_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    # A host's entry in the user's config is written for logins.
    "ControlMaster=no",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
)
# Without a login, PATH rarely has what the user has installed.
_PATH = 'PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"'
_COPIES = (
    ".local/share/claude-status/current",
    ".tmux/plugins/tmux-claude-status",
    ".config/tmux/plugins/tmux-claude-status",
)
_IS_INSTALLED = (
    _PATH
    + "".join(f':"$HOME/{copy}/scripts"' for copy in _COPIES)
    + "; command -v claude-status >/dev/null"
)
_FIND = f"{_IS_INSTALLED} || exit {NOT_INSTALLED}"
# However the tracker ends, stdin closes, and that ends the watch and ssh.
_WATCH = (
    f"{_FIND}; exec 3<&0; (cat <&3; kill $$) >/dev/null 2>&1 & "
    "exec claude-status watch --json --local </dev/null 3<&-"
)
_MARK = f'{_FIND}; TMUX="$1,0,0" exec claude-status "$3" --pane "$2"'
_SERVE = f"{_FIND}; exec claude-status dash --serve"
_ATTACH = (
    f'{_PATH}; exec tmux -u -S "$1" select-pane -t "$2" ";" select-window -t "$2" ";" '
    'attach-session -t "$2"'
)
# The folders that we searched stay out of the PATH of a tmux server that `attach` starts.
_OPEN_TERMINAL = (
    f'us=$({_IS_INSTALLED} && command -v claude-status) && exec "$us" attach; '
    'echo "claude-status is not installed on this host" >&2; exec "${SHELL:-sh}" -l'
)


def is_host(name: str) -> bool:
    """A name or user@name that neither ssh nor a ProxyCommand can take for anything else."""
    return bool(re.fullmatch(r"\w[\w.@:+-]{0,252}", name, re.ASCII)) and "@-" not in name


def watch(host: str) -> list[str]:
    return _ssh("-Tax", host, _WATCH)


def serve(host: str) -> list[str]:
    """Previews and answers, on standard input and output."""
    return _ssh("-Tax", host, _SERVE)


def mark(row: Row, command: str) -> list[str]:
    """Runs `park` or `unread` on the row's own machine."""
    return _ssh("-Tax", row.host or "", _MARK, *_address(row), command)


def attach(row: Row) -> list[str]:
    return _ssh("-t", row.host or "", _ATTACH, *_address(row))


def open_terminal(host: str, *, mosh: bool) -> list[str]:
    """Runs `attach` on the host. As in any login, ssh may ask for a password and forward ports."""
    if mosh:  # mosh does the quoting itself
        return ["mosh", "--ssh=ssh -oRemoteCommand=none", "--", host, "sh", "-c", _OPEN_TERMINAL]
    return ["ssh", "-t", "-oRemoteCommand=none", "--", host, f"sh -c '{_OPEN_TERMINAL}'"]


def _address(row: Row) -> tuple[str, str]:
    if not row.pane:
        raise UserError(f"that agent is not in tmux on {row.host}")
    if not row.socket:
        raise UserError(f"the path of the tmux socket on {row.host} has unusual characters")
    return row.socket, row.pane


def _ssh(flags: str, host: str, script: str, *arguments: str) -> list[str]:
    command = " ".join(f"'{word}'" for word in (script, "sh", *arguments))
    return ["ssh", flags, *(f"-o{option}" for option in _OPTIONS), "--", host, f"sh -c {command}"]
