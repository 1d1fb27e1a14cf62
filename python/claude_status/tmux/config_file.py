"""Reads ~/.config/claude-status/config. Each line is a setting, a comment, or a named fault.

A fault never quotes a value, since a push URL is a secret. Loading the plugin comes through here,
and has no time to import `re`, so `shlex` is imported only for a value in quotes.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator

from claude_status.system import paths

MAX_BYTES = 64 * 1024
_SET = ("set", "set-option", "setw", "set-window-option")
_SHELL_LINE = "@claude_notify_command"
_STRAIGHT = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')


class Setting:
    def __init__(self, line: int, value: str) -> None:
        self.line, self.value = line, value


class _Fault(Exception):
    pass


class ConfigFile:
    """`names` are the options that exist. Of two lines for one option, the later counts."""

    def __init__(self, text: str, names: Collection[str]) -> None:
        self.settings: dict[str, Setting] = {}
        self.unknown: dict[int, str] = {}  # names that are no option, by line
        self.faults: list[str] = []
        for number, line in _lines(text):
            try:
                self._take(number, line, names)
            except _Fault as fault:
                self.faults.append(f"line {number}: {fault}")

    def _take(self, number: int, line: str, names: Collection[str]) -> None:
        flags, line = _without_set(line)
        name, *_ = line.replace("=", " ").replace(":", " ").split() or [""]
        rest = line.removeprefix(name).strip()
        rest = rest[1:].strip() if rest[:1] in ("=", ":") else rest
        option = "@" + name.strip("'\"").lower().removeprefix("@")
        if option not in names:
            if not option[1:].replace("-", "_").isidentifier() or rest.startswith("//"):
                raise _Fault("expected an option's name, then its value")
            self.unknown[number] = option
        elif unread := flags.strip("gqswoau"):
            raise _Fault(f"the flag -{unread[0]} works only in tmux's own config")
        elif "u" in flags:
            self.settings.pop(option, None)
        elif not ("o" in flags and option in self.settings):
            before = self.settings[option].value if "a" in flags and option in self.settings else ""
            self.settings[option] = Setting(number, before + _value(option, rest))


def read(names: Collection[str]) -> ConfigFile:
    try:
        return ConfigFile(_text(paths.config_file()), names)
    except OSError as error:
        empty = ConfigFile("", names)
        if os.path.lexists(paths.config_file()):
            empty.faults.append(error.strerror or str(error))
        return empty


def _text(path: str) -> str:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):  # a pipe would block us
        raise OSError("it is not a plain file")
    if status.st_size > MAX_BYTES:
        raise OSError(f"it is larger than {MAX_BYTES // 1024} KiB")
    with open(path, encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read()
    if "\0" in text:
        raise OSError("it is not UTF-8")
    return text


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank or comments. As in tmux, a final backslash continues a line."""
    start, held = 1, ""
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.endswith("\\"):
            held += line[:-1]
            continue
        whole = (held + line).strip()
        if whole and not whole.startswith(("#", ";", "//")):
            yield start, whole
        start, held = number + 1, ""


def _without_set(line: str) -> tuple[str, str]:
    """Takes off tmux's `set -g`, and returns the letters of its flags too."""
    flags, words = "", line.removeprefix("tmux ").split(None, 1)
    if words[0] not in _SET:
        return "", line
    while (words := "".join(words[1:]).split(None, 1)) and words[0].startswith("-"):
        flags += words[0].lstrip("-")
    return flags, " ".join(words)


def _value(option: str, text: str) -> str:
    if text[:1].translate(_STRAIGHT) != text[:1]:  # an editor has curled the quotes
        text = text.translate(_STRAIGHT)
    is_quoted = text[:1] in ("'", '"')
    # A colour or a style can start with #. With a space after it, a # is always a comment.
    may_start_with_hash = option.startswith(("@claude_colour_", "@claude_badge_"))
    kept = text[: _end(text, is_quoted, may_start_with_hash)].strip()
    if option == _SHELL_LINE and kept and not is_quoted:
        kept = text  # the shell knows its own comments
    elif text[len(kept) :].lstrip().startswith(";") and "@claude_" in text[len(kept) :]:
        raise _Fault("each option needs a line of its own")
    if "\ufffd" in kept:
        raise _Fault("it is not UTF-8")
    if not is_quoted:
        return kept
    import shlex

    try:
        words = shlex.split(kept)
    except ValueError:
        raise _Fault("a quote is not closed") from None
    return text if option == _SHELL_LINE and len(words) > 1 else " ".join(words)


def _end(text: str, is_quoted: bool, may_start_with_hash: bool) -> int:
    """Where a comment starts: at a word that begins with #, ; or //, outside any quotes."""
    quote, is_escaped = "", False
    for index, letter in enumerate(text):
        if is_escaped:
            is_escaped = False
        elif is_quoted and letter == "\\" and quote != "'":
            is_escaped = True
        elif is_quoted and letter in "'\"" and quote in ("", letter):
            quote = "" if quote else letter
        elif not quote and text.startswith(("#", ";", "//"), index):
            before, after = text[index - 1 : index], text[index + 1 : index + 2]
            is_format = after in ("[", "{") or not (before or after.isspace())
            starts_word = not before.strip() or (is_quoted and before in "'\"")
            if starts_word and not (may_start_with_hash and is_format):
                return index
    return len(text)
