"""Sets a tmux server up, or takes us out of it: fragments, window formats, hooks and keys.

Send QUERY, read the answer as a `Survey`, and send what `wire` or `unwire` returns. On a server
that is set up, `wire` returns nothing.
"""

from __future__ import annotations

import os
import zlib

from claude_status import paths
from claude_status.options import Settings
from claude_status.resume import hooks as resume
from claude_status.tmux import hooks
from claude_status.tmux.formats import fragments
from claude_status.tmux.gateway import RECORD, Command, quote, record_format, records, script
from claude_status.tmux.launcher import own_command
from claude_status.tmux.splice import splice, unsplice

FIRST_SLOT = 700  # clear of the slots that `set-hook -a` fills
_CONTROLS = bytes.maketrans(b"abfnrstv", b"\a\b\f\n\r \t\v")
_WINDOW = ("#{window_id}", "#{session_last_attached}", *(f"#{{{f}}}" for f in hooks.WINDOW_FORMATS))
SURVEY: list[Command] = [
    ["show-options", "-gH"],
    ["show-options", "-gwH"],
    # Run directly, list-keys would start a server if ours had just gone. Each of these two can
    # fail, with no prefix table or no session yet, and must not stop the other.
    ["if-shell", "-F", "1", "list-keys -T prefix"],
    ["if-shell", "-F", "1", script(["list-windows", "-aF", record_format("window", _WINDOW)])],
]
# The signature is taken first, so that a change made while we plan shows as a change.
QUERY: list[Command] = [["set-option", "-gF", "@_claude_wired", hooks.SIGNATURE], *SURVEY]


class Survey:
    """What a server has now."""

    def __init__(self, output: str) -> None:
        self.options: dict[str, str] = {}
        self.hooks: dict[str, dict[int, str]] = {}
        self.keys: dict[str, str] = {}
        for line in output.partition(RECORD)[0].split("\n"):
            name, _, value = line.partition(" ")
            hook, _, slot = name.rstrip("]").partition("[")
            if name == "bind-key":
                key, _, command = value.partition("prefix")[2].strip().partition(" ")
                self.keys[_spelling(_unescape(key))] = command
            elif hook in hooks.HOOKS and slot:
                self.hooks.setdefault(hook, {})[int(slot)] = value
            elif name.startswith(("@claude_", "@_claude_", "window-status-", resume.RESURRECT)):
                self.options[name] = _unescape(value)
        self.windows = [row for row in records(output, "window") if len(row) == len(_WINDOW)]
        self.settings = Settings(self.options)

    def our_slot(self, hook: str) -> int | None:
        slots = self.hooks.get(hook, {})
        return next((slot for slot, command in slots.items() if hooks.MARK in command), None)

    def refused_keys(self) -> dict[str, str]:
        """The keys that we want and somebody else has bound, by option."""
        wanted = {option: self.settings[option] for option in hooks.KEYS}
        return {
            option: key
            for option, key in wanted.items()
            if hooks.MARK not in self.keys.get(_spelling(key), hooks.MARK)
        }

    def unbound_keys(self) -> dict[str, str]:
        """The keys that we want and nobody has bound, by option."""
        wanted = {option: self.settings[option] for option in hooks.KEYS}
        return {o: key for o, key in wanted.items() if key and _spelling(key) not in self.keys}


def wire(survey: Survey) -> list[Command]:
    settings = survey.settings
    home = f"HOME={quote(paths.home().rstrip('/') or '/')}"
    keys = {option: settings[option] for option in hooks.KEYS if settings[option]}
    keys = {option: key for option, key in keys.items() if option not in survey.refused_keys()}
    edition = str(zlib.crc32(os.fsencode(repr((hooks.HOOKS, hooks.KEYS, keys)))))
    outdated = survey.options.get("@_claude_edition") != edition
    wanted = {
        **fragments(settings),
        "@_claude_hook": f"{home} {quote(paths.HOOK)}",
        "@_claude_command": f"{home} {quote(paths.COMMAND)}",
        "@_claude_dash": quote(own_command("dash", "--client") + " "),
        "@_claude_resurrect": resume.after_resurrect(f"{home} {quote(paths.COMMAND)}"),
        "@_claude_clears": settings["@claude_badge_clear_on_visit"],
        "@_claude_signature": hooks.SIGNATURE,
        "@_claude_edition": edition,
    }
    if any(attached.strip("0") for _, attached, *_ in survey.windows):
        wanted["@_claude_attached"] = "1"
    commands: list[Command] = [
        ["set-option", "-g", name, value]
        for name, value in wanted.items()
        if survey.options.get(name) != value
    ]
    commands += _formats(survey, settings.is_on("@claude_badge_auto_append"))
    commands += resume.chain(survey.options)
    if "@_claude_views" not in survey.options:
        commands.append(hooks.RECORD_VIEWS)
    for hook, command in hooks.HOOKS.items():
        slot = survey.our_slot(hook)
        if slot is None or outdated:
            taken = survey.hooks.get(hook, {})
            free = min(set(range(FIRST_SLOT, FIRST_SLOT + len(taken) + 1)) - taken.keys())
            commands.append(
                ["set-hook", "-g", f"{hook}[{free if slot is None else slot}]", command]
            )
    if commands:
        # Our own changes are no reason to call the tracker. Its next look renews the signature.
        commands.insert(0, ["set-option", "-g", "@_claude_wired", ""])
    if outdated:
        commands += _unbind(survey)
    # A key that tmux does not know fails alone inside if-shell.
    return commands + [
        ["if-shell", "-F", "1", script(["bind-key", "--", key, hooks.KEYS[option]])]
        for option, key in keys.items()
        if outdated or _spelling(key) not in survey.keys
    ]


def unwire(survey: Survey, panes: list[str]) -> list[Command]:
    """Leaves the options that the user set, and nothing else."""
    commands: list[Command] = [
        ["set-hook", "-gu", f"{hook}[{survey.our_slot(hook)}]"]
        for hook in hooks.HOOKS
        if survey.our_slot(hook) is not None
    ]
    commands += _formats(survey, False) + _unbind(survey) + resume.undo(survey.options)
    ours = {name for name in survey.options if name.startswith(hooks.MARK)}
    ours |= {*fragments(survey.settings), "@_claude_old", "@_claude_new"}
    commands += [["set-option", "-gqu", name] for name in sorted(ours)]
    for window in dict.fromkeys(row[0] for row in survey.windows):
        for name in ("@claude_status", "@_claude_window", "@_claude_shade"):
            commands.append(["set-option", "-wqu", "-t", window, name])
    for pane in panes:
        for name in ("@claude_pane_status", "@_claude_agent"):
            commands.append(["set-option", "-pqu", "-t", pane, name])
    return commands


def _formats(survey: Survey, append: bool) -> list[Command]:
    change = splice if append else unsplice
    commands: list[Command] = []
    for index, name in enumerate(hooks.WINDOW_FORMATS):
        shared = survey.options.get(name, "")
        own = {row[0]: row[2 + index] for row in survey.windows if row[2 + index] != shared}
        for window, theme in own.items():
            if change(theme) != theme:
                commands.append(["set-option", "-wq", "-t", window, name, change(theme)])
        if change(shared) == shared:
            continue
        if own:  # a window's own format could answer for the global one in the comparison below
            commands.append(["set-option", "-gw", name, change(shared)])
            continue
        # A theme may be writing it at this moment: replace only the value that we read.
        swap = f"#{{?#{{==:#{{{name}}},#{{@_claude_old}}}},#{{@_claude_new}},#{{{name}}}}}"
        commands += [
            ["set-option", "-g", "@_claude_old", shared],
            ["set-option", "-g", "@_claude_new", change(shared)],
            ["set-option", "-gwF", name, swap],
        ]
    return commands


def _unbind(survey: Survey) -> list[Command]:
    return [["unbind-key", "--", key] for key, bound in survey.keys.items() if hooks.MARK in bound]


def _spelling(key: str) -> str:
    """One spelling for the several that tmux accepts."""
    key = "C-" + key[1:] if key.startswith("^") and len(key) > 1 else key
    modifiers: list[str] = []
    name = key
    while name[:2].upper() in ("C-", "M-", "S-") and name[2:]:
        modifiers, name = sorted([*modifiers, name[0].upper()]), name[2:]
    name = name.lower() if len(name) > 1 or "C" in modifiers else name
    spelt = "-".join([*modifiers, name])
    return {"C-i": "tab", "C-m": "enter", " ": "space"}.get(spelt, spelt)


def _unescape(shown: str) -> str:
    """Undoes the quoting of show-options and list-keys."""
    if len(shown) > 1 and shown[0] == shown[-1] and shown[0] in "'\"":
        shown = shown[1:-1]
    pieces = iter(shown.encode("utf-8", "surrogateescape").split(b"\\"))
    raw = [next(pieces)]
    for piece in pieces:
        if not piece:  # a doubled backslash, so plain text follows
            raw += [b"\\", next(pieces, b"")]
        elif len(piece) > 2 and not piece[:3].strip(b"01234567") and piece[:1] < b"4":
            raw += [bytes([int(piece[:3], 8)]), piece[3:]]
        else:
            raw += [piece[:1].translate(_CONTROLS), piece[1:]]
    return b"".join(raw).decode("utf-8", "surrogateescape")
