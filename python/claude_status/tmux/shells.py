"""Types a command into a pane, but only if a shell there waits for one."""

from __future__ import annotations

import os
import re
import termios
import time
from functools import partial
from itertools import dropwhile, groupby
from typing import NamedTuple

from claude_status.core.errors import UserError
from claude_status.core.text import cell_width
from claude_status.screen.panels import first_cells
from claude_status.system.polling import wait_until
from claude_status.system.processes import Process, processes
from claude_status.tmux import keyboard
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.keyboard import Keyboard
from claude_status.tmux.snapshot import Pane

SHELL_FLAGS_WITH_VALUE = ("--rcfile", "--init-file", "-C", "--init-command", "-o", "-O")
LINE_EDITORS = ("bash", "zsh", "fish")
_PLAIN = ("sh", "dash", "ash", "ksh")  # these may have no line editor
_SIGN = "[$#%>❯›»λ]"
# What a shell shows for the rest of an unfinished command, and fish for its `read`.
_CONTINUATION = {"fish": r"read> *", "zsh": r"[a-z ]+> *"}
_QUESTION = re.compile(r"([:?]|[\[(]y(es)?/no?[\])]) *$", re.IGNORECASE)
_SIGNAL_TIME = 2.0  # seconds after which a Ctrl-C counts as missed
_ECHO_TIME = 3.0  # seconds in which a shell shows a line that it has read
_QUIET_TIME = 0.1  # how long fish must run nothing for its prompt to count as drawn
_POLL = 0.05


class _Prompt(NamedTuple):
    shell: str
    pid: int
    line: int  # counted from the start of the pane's history
    keys: Keyboard
    text: str


def shell_name(pid: int) -> str:
    """The name of the shell that a process is, unless it runs a script or a -c command."""
    program, *words = processes.argv(pid) or [""]
    name = os.path.basename(program).lstrip("-")
    for before, word in zip(["", *words], words):
        is_value = before in SHELL_FLAGS_WITH_VALUE
        if not is_value and re.match(r"[^-]|-[a-zA-Z]*c|--command", word):
            return ""
    return name if name in LINE_EDITORS + _PLAIN else ""


def interactive_shell(pane: Pane) -> str:
    """The name of the shell that gets the pane's keys, if one does."""
    process = keyboard.foreground(pane.pid)
    return shell_name(process.pid) if process else ""


def at_prompt(tmux: Tmux, pane: Pane) -> str:
    """The shell's name if the shell waits at an empty prompt."""
    prompt = _find_prompt(tmux, pane)
    return prompt.shell if prompt else ""


def prompt_text(tmux: Tmux, pane: Pane) -> str:
    """The last line of an empty prompt, up to the cursor."""
    prompt = _find_prompt(tmux, pane)
    return prompt.text if prompt else ""


def _find_prompt(tmux: Tmux, pane: Pane) -> _Prompt | None:
    process = keyboard.foreground(pane.pid)
    shell = shell_name(process.pid) if process else ""
    if not process or not shell:
        return None
    cursor = "#{cursor_x} #{cursor_y} #{pane_width} #{history_size}"
    try:
        if shell in LINE_EDITORS and not is_editing(process, shell):
            return None
        keys = Keyboard(tmux, pane.id, process.pid, process.started, is_shell=True)
        keys.check()
        output = tmux.run(
            ["display-message", "-p", "-t", pane.id, cursor], ["capture-pane", "-p", "-t", pane.id]
        )
    except UserError:
        return None
    numbers, *lines = output.split("\n")
    x, y, width, history = map(int, numbers.split())
    before, after = _split_at(lines[y], x)
    if y and x < 2 and _split_at(lines[y - 1], width - 1)[1]:  # the prompt just wrapped
        before = lines[y - 1] + before
    if after[:2].strip() or not looks_like_prompt(before, shell):
        return None
    return _Prompt(shell, process.pid, history + y, keys, before)


def looks_like_prompt(text: str, shell: str) -> bool:
    """Judges the text before the cursor. Some prompts end in a folder's name and a space."""
    if shell in _PLAIN:
        return bool(re.search(r"[$#] +$", text))
    if re.fullmatch(_CONTINUATION.get(shell, r"> *"), text) or _QUESTION.search(text):
        return False
    if re.search(f"{_SIGN} *$", text):
        return True
    return bool(text.strip()) and text.endswith(" ") and not re.search(rf"{_SIGN} +\S", text)


def is_editing(process: Process, shell: str) -> bool:
    """A line editor leaves marks on the terminal that `read`, even for one key, does not."""
    input_modes, local_modes = keyboard.modes(keyboard.terminal_of(process))
    marked = input_modes & termios.INLCR if shell == "zsh" else not input_modes & termios.ICRNL
    return bool(marked) and not local_modes & termios.ICANON


def _split_at(line: str, column: int) -> tuple[str, str]:
    """At a screen column. A mark of no width there belongs to neither side."""
    before = first_cells(line, column)
    after = "".join(dropwhile(lambda character: not cell_width(character), line[len(before) :]))
    return before + " " * (column - cell_width(before)), after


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


def type_line(tmux: Tmux, pane: Pane, line: str) -> None:
    """Run a line at the pane's prompt. A refusal is a UserError.

    A key map can take a paste for commands, as fish does in vi's replace mode. So Enter follows
    only a line that shows whole.
    """
    prompt = _find_prompt(tmux, pane)
    if prompt is None:
        raise UserError("no shell waits at a prompt")
    for _ in range(2):
        cleared = _clear(tmux, pane, prompt)
        prompt.keys.paste(line)  # unlike keys, a paste expands no abbreviation
        if wait_until(partial(_shows, tmux, pane, cleared, line), _ECHO_TIME, _POLL):
            prompt.keys.press("Enter")
            return
    _clear(tmux, pane, prompt)
    raise UserError("its shell did not take the line as text")


def _clear(tmux: Tmux, pane: Pane, old: _Prompt) -> _Prompt:
    """Half-typed text can pass for a prompt.

    Only Ctrl-C drops all such lines in every shell and key map, and it ends vi's command mode.
    """
    deadline = time.monotonic() + keyboard.SHELL_TIMEOUT
    if old.shell == "fish":
        _let_fish_draw(old)
        for _ in range(2):  # in vi's visual mode, the first only ends the selection
            old.keys.press("C-c")
            _let_fish_draw(old)
    else:
        old.keys.press("C-c")
    press_again_at = time.monotonic() + _SIGNAL_TIME
    while time.monotonic() < deadline:
        time.sleep(_POLL)
        new = _find_prompt(tmux, pane)
        if new and new.pid == old.pid:
            if new.line != old.line or new.shell == "fish":  # fish clears its line in place
                return new
            if time.monotonic() > press_again_at:  # bash can miss a Ctrl-C just after a prompt
                old.keys.press("C-c")
                press_again_at = time.monotonic() + _SIGNAL_TIME
    raise UserError("its shell showed no new prompt after Ctrl-C")


def _let_fish_draw(prompt: _Prompt) -> None:
    """In vi mode fish runs its prompt again at each change of mode, with the old one on screen.

    A Ctrl-C would kill that run and leave no prompt, so we wait for its programs to end.
    """
    began_at = busy_at = time.monotonic()
    while time.monotonic() < min(busy_at + _QUIET_TIME, began_at + _SIGNAL_TIME):
        time.sleep(_POLL / 2)
        processes.refresh(lambda: None)
        if any(each.parent == each.group == prompt.pid for each in processes.everything()):
            busy_at = time.monotonic()


def _shows(tmux: Tmux, pane: Pane, prompt: _Prompt, line: str) -> bool:
    """Whether the line's characters are on screen in order, up to the cursor's row."""
    target = ["-t", pane.id]
    size = "#{history_size} #{cursor_y} #{pane_width} #{pane_height}"
    output = tmux.run(["display-message", "-p", *target, size], ["capture-pane", "-p", *target])
    numbers, *rows = output.split("\n")
    history, y, width, height = map(int, numbers.split())
    wraps = sum(map(cell_width, prompt.text + line)) // width
    if prompt.shell in _PLAIN or wraps + 2 > height:  # no key map, or no room for the whole line
        return True
    top = prompt.line - history  # an earlier copy of the line, above this row, does not count
    if top > y - len(line) // width:  # a full history has dropped rows, and so miscounts
        top = y - wraps - 1
    shown = iter("".join(rows[max(0, top) : y + 1]))
    return all(character in shown for character in line if "!" <= character <= "~")
