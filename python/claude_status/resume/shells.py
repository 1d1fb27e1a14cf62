"""Types a command into a pane, but only if a shell there waits for one."""

from __future__ import annotations

import os
import re
import termios
import unicodedata
from itertools import groupby

from claude_status.resume.panes import Pane
from claude_status.tmux.gateway import Tmux
from claude_status.tracker import processes

_EDITORS = ("bash", "zsh", "fish")
_PLAIN = ("sh", "dash", "ash", "ksh")  # these may have no line editor
_TAKES_VALUE = ("--rcfile", "--init-file", "-C", "--init-command", "-o", "-O")
_SIGN = "[$#%>❯›»λ]"
# What a shell shows for the rest of an unfinished command, and fish for its `read`.
_CONTINUATION = {"fish": r"read> *", "zsh": r"[a-z ]+> *"}
_QUESTION = re.compile(r"([:?]|[\[(]y(es)?/no?[\])]) *$", re.IGNORECASE)


def interactive_shell(pane: Pane) -> str:
    """The name of the shell that has the terminal, unless it runs a script or a -c command."""
    process = processes.find(pane.pid)
    program, *words = (processes.argv(process.foreground) if process else None) or [""]
    name = os.path.basename(program).lstrip("-")
    for before, word in zip(["", *words], words):
        if before not in _TAKES_VALUE and re.match(r"[^-]|-[a-zA-Z]*c|--command", word):
            return ""
    return name if name in _EDITORS + _PLAIN else ""


def at_prompt(tmux: Tmux, pane: Pane) -> str:
    """The shell's name if it waits at an empty prompt."""
    shell = interactive_shell(pane)
    if not shell or (shell in _EDITORS and not _is_editing(pane.tty, shell)):
        return ""
    output = tmux.run(
        ["display-message", "-p", "-t", pane.id, "#{cursor_x} #{cursor_y} #{pane_width}"],
        ["capture-pane", "-p", "-t", pane.id],
        check=False,
    )
    cursor, *lines = output.split("\n")
    if not re.fullmatch(r"\d+ \d+ \d+", cursor):
        return ""
    x, y, width = map(int, cursor.split())
    before, after = _split_at(lines[y], x)
    if y and x < 2 and _split_at(lines[y - 1], width - 1)[1]:  # the prompt just wrapped
        before = lines[y - 1] + before
    return shell if not after[:2].strip() and looks_like_prompt(before, shell) else ""


def looks_like_prompt(text: str, shell: str) -> bool:
    """Judges the text before the cursor. Some prompts end in a folder's name and a space."""
    if shell in _PLAIN:
        return bool(re.search(r"[$#] +$", text))
    if re.fullmatch(_CONTINUATION.get(shell, r"> *"), text) or _QUESTION.search(text):
        return False
    if re.search(f"{_SIGN} *$", text):
        return True
    return bool(text.strip()) and text.endswith(" ") and not re.search(rf"{_SIGN} +\S", text)


def _is_editing(tty: str, shell: str) -> bool:
    """A line editor leaves marks on the terminal that `read`, even for one key, does not."""
    try:
        descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            input_modes, _, _, local_modes, *_ = termios.tcgetattr(descriptor)
        finally:
            os.close(descriptor)
    except (OSError, termios.error):
        return False
    marked = input_modes & termios.INLCR if shell == "zsh" else not input_modes & termios.ICRNL
    return bool(marked) and not local_modes & termios.ICANON


def _split_at(line: str, column: int) -> tuple[str, str]:
    used = 0
    for index, character in enumerate(line):
        if unicodedata.category(character) not in ("Mn", "Me", "Cf"):
            if used >= column:
                return line[:index], line[index:]
            used += 2 if unicodedata.east_asian_width(character) in "WF" else 1
    return line + " " * (column - used), ""


def quote(word: str, shell: str) -> str:
    """fish reads backslashes even in single quotes, and a control character would act as a key."""
    if re.fullmatch(r"[\w/.-][\w/.,:=@+-]*", word, re.ASCII):
        return word
    pieces = []
    for (plain, printable), run in groupby(word, lambda c: (c not in "\\'", c.isprintable())):
        text = "".join(run)
        if printable:
            pieces.append(f"'{text}'" if plain else "".join("\\" + c for c in text))
        else:
            codes = "".join(f"\\x{byte:02x}" for byte in os.fsencode(text))
            pieces.append(codes.replace("x", "X") if shell == "fish" else f"$'{codes}'")
    return "".join(pieces) or "''"


def command_line(cwd: str, env: dict[str, str], argv: list[str], shell: str) -> str:
    """No `env` or `exec`, so that the user's alias for the agent works and the shell stays."""
    assignments = [f"{name}={quote(value, shell)}" for name, value in env.items()]
    words = [*assignments, *(quote(word, shell) for word in argv)]
    return f"cd {quote(cwd, shell)} && {' '.join(words)}"


def type_line(tmux: Tmux, pane: Pane, line: str) -> None:
    """A paste, unlike keys, escapes abbreviations, copy mode and synchronize-panes.

    Ctrl-U first clears any text that passed for the prompt; the space spares it a bell.
    """
    buffer = f"claude-status-{os.getpid()}"
    commands = []
    for text, flags in ((" \x15", "-d"), (line, "-dp"), ("\r", "-d")):
        commands.append(["set-buffer", "-b", buffer, "--", text])
        commands.append(["paste-buffer", flags, "-b", buffer, "-t", pane.id])
    tmux.run(*commands)
