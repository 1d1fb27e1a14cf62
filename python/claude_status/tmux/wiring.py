"""Sets a tmux server up, or takes us out of it: fragments, window formats, hooks and keys.

Send QUERY, read the answer as a `Survey`, and send what `wire` or `unwire` returns. On a server
that is set up, `wire` returns nothing.
"""

from __future__ import annotations

import os
import zlib

from claude_status.system import paths
from claude_status.tmux import hooks, restore_hooks, slots
from claude_status.tmux.formats import SUMMARY_FRAGMENTS, fragments
from claude_status.tmux.gateway import RECORD, Command, Tmux, quote, record_format, records
from claude_status.tmux.language import choose, equal, value, when
from claude_status.tmux.launcher import own_command
from claude_status.tmux.options import OPTIONS, Settings
from claude_status.tmux.splice import splice, unsplice, with_summary

FIRST_SLOT = 700  # clear of the slots that `set-hook -a` fills
_CONTROLS = bytes.maketrans(b"abfnrstv", b"\a\b\f\n\r \t\v")
_WINDOW = ("window_id", "session_id", "session_last_attached", *hooks.WINDOW_FORMATS)
# How the options that we read start.
_OURS = ("@claude_", hooks.MARK)
_OPTIONS = (*_OURS, "window-status-", hooks.STATUS_FORMAT, restore_hooks.RESURRECT)
SURVEY: list[Command] = [
    *slots.QUERY,  # which lists the options too
    # Run directly, list-keys would start a server if ours had just gone. Each of these two can
    # fail, with no prefix table or no session yet, and must not stop the other.
    when("1", [["list-keys", "-T", "prefix"]]),
    when("1", [["list-windows", "-aF", record_format("window", map(value, _WINDOW))]]),
]
# The signature is taken first, so that a change made while we plan shows as a change.
QUERY: list[Command] = [["set-option", "-gF", "@_claude_wired", hooks.SIGNATURE], *SURVEY]


class Survey:
    """What a server has now."""

    def __init__(self, output: str) -> None:
        self.options: dict[str, str] = {}
        self.keys: dict[str, str] = {}
        self.has_placed_summary = False  # in a theme's module, or on a second status line
        listing = output.partition(RECORD)[0]
        self.slots = slots.parse(listing)
        for line in listing.split("\n"):
            name, _, rest = line.partition(" ")
            if name == "bind-key":
                key, _, command = rest.partition("prefix")[2].strip().partition(" ")
                self.keys[_spelling(_unescape(key))] = command
            elif name.startswith(_OPTIONS):
                self.options[name] = _unescape(rest)
            if name.startswith(("@", "status-format")) and not name.startswith(_OURS):
                self.has_placed_summary |= any(each in rest for each in SUMMARY_FRAGMENTS)
        whole = [fields for fields in records(output, "window") if len(fields) == len(_WINDOW)]
        self.windows = [dict(zip(_WINDOW, fields)) for fields in whole]
        self.settings = Settings.load(self.options)

    @staticmethod
    def of(tmux: Tmux) -> Survey:
        """Blocks, and changes nothing."""
        return Survey(tmux.run(*SURVEY, check=False))

    def our_slot(self, hook: str) -> str | None:
        ours = slots.holding(self.slots, hooks.MARK)
        return next((slot for slot in ours if slot.startswith(hook + "[")), None)

    def wanted_keys(self) -> dict[str, str]:
        """The key for each option. The next two methods have the same shape."""
        return {option: self.settings[option] for option in hooks.KEYS if self.settings[option]}

    def refused_keys(self) -> dict[str, str]:
        """The wanted keys that somebody else has bound."""
        theirs = {key for key, command in self.keys.items() if hooks.MARK not in command}
        return {name: key for name, key in self.wanted_keys().items() if _spelling(key) in theirs}

    def unbound_keys(self) -> dict[str, str]:
        wanted = self.wanted_keys()
        return {name: key for name, key in wanted.items() if _spelling(key) not in self.keys}


def wire(survey: Survey) -> list[Command]:
    settings = survey.settings
    home = f"HOME={quote(paths.home().rstrip('/') or '/')}"
    our_command = f"{home} {quote(paths.COMMAND)}"
    refused = survey.refused_keys()
    keys = {option: key for option, key in survey.wanted_keys().items() if option not in refused}
    everything = repr((hooks.HOOKS, hooks.KEYS, keys, *map(_note, keys)))
    checksum = str(zlib.crc32(os.fsencode(everything)))
    outdated = survey.options.get("@_claude_wiring_checksum") != checksum
    wanted = {
        **fragments(settings),
        "@_claude_hook": f"{home} {quote(paths.HOOK)}",
        "@_claude_command": our_command,
        "@_claude_dash": quote(own_command("dash", "--client") + " "),
        "@_claude_resurrect": restore_hooks.after_resurrect(our_command),
        "@_claude_resurrect_save": restore_hooks.after_save(our_command),
        "@_claude_clears": settings["@claude_badge_clear_on_visit"],
        "@_claude_signature": hooks.SIGNATURE,
        "@_claude_wiring_checksum": checksum,
    }
    if any(window["session_last_attached"].strip("0") for window in survey.windows):
        wanted["@_claude_attached"] = "1"
    changed = [name for name in wanted if survey.options.get(name) != wanted[name]]
    commands: list[Command] = [["set-option", "-g", name, wanted[name]] for name in changed]
    commands += _formats(survey, settings.is_on("@claude_badge_auto_append"))
    commands += restore_hooks.chain(survey.options)
    if "@_claude_views" not in survey.options:
        commands.append(hooks.RECORD_VIEWS)
    for hook, command in hooks.HOOKS.items():
        slot = survey.our_slot(hook)
        if slot is None or outdated:
            slot = slot or slots.free(survey.slots, hook, FIRST_SLOT)
            commands.append(["set-hook", "-g", slot, command])
    if commands:
        # Our own changes are no reason to call the tracker. Its next survey renews the signature.
        commands.insert(0, ["set-option", "-g", "@_claude_wired", ""])
    if outdated:
        commands += _unbind(survey)
    # A key that tmux does not know fails alone inside if-shell.
    return commands + [
        when("1", [["bind-key", "-N", _note(option), "--", key, hooks.KEYS[option]]])
        for option, key in keys.items()
        if outdated or _spelling(key) not in survey.keys
    ]


def unwire(survey: Survey, panes: list[str]) -> list[Command]:
    """Leaves the options that the user set, and nothing else."""
    # While this is set, a change to any hook calls the tracker back.
    commands: list[Command] = [["set-option", "-gqu", "@_claude_wired"]]
    commands += [["set-hook", "-gu", slot] for slot in map(survey.our_slot, hooks.HOOKS) if slot]
    commands += _formats(survey, False) + _unbind(survey) + restore_hooks.undo(survey.options)
    ours = {name for name in survey.options if name.startswith(hooks.MARK)}
    ours |= {*fragments(survey.settings), "@_claude_old", "@_claude_new"}
    commands += [["set-option", "-gqu", name] for name in sorted(ours)]
    for window in dict.fromkeys(window["window_id"] for window in survey.windows):
        for name in ("@claude_status", "@_claude_window", "@_claude_shade", "@_claude_title"):
            commands.append(["set-option", "-wqu", "-t", window, name])
    for session in dict.fromkeys(window["session_id"] for window in survey.windows):
        commands.append(["set-option", "-qu", "-t", session, "@_claude_elsewhere"])
    for pane in panes:
        for name in ("@claude_pane_status", "@_claude_agent"):
            commands.append(["set-option", "-pqu", "-t", pane, name])
    return commands


def _formats(survey: Survey, append: bool) -> list[Command]:
    change = splice if append else unsplice
    commands: list[Command] = []
    line = survey.options.get(hooks.STATUS_FORMAT, "")
    has_summary = survey.settings["@claude_summary"] != "off" and not survey.has_placed_summary
    if (new_line := with_summary(line, append and has_summary)) != line:
        commands.append(["set-option", "-g", hooks.STATUS_FORMAT, new_line])
    for name in hooks.WINDOW_FORMATS:
        shared = survey.options.get(name, "")
        own = {each["window_id"]: each[name] for each in survey.windows if each[name] != shared}
        for window, theme in own.items():
            if change(theme) != theme:
                commands.append(["set-option", "-wq", "-t", window, name, change(theme)])
        if change(shared) == shared:
            continue
        if own:  # a window's own format could answer for the global one in the comparison below
            commands.append(["set-option", "-gw", name, change(shared)])
            continue
        # A theme may be writing it at this moment: replace only the value that we read.
        swap = choose(equal(value(name), "#{@_claude_old}"), "#{@_claude_new}", value(name))
        commands += [
            ["set-option", "-g", "@_claude_old", shared],
            ["set-option", "-g", "@_claude_new", change(shared)],
            ["set-option", "-gwF", name, swap],
        ]
    return commands


def _note(option: str) -> str:
    """What `prefix ?` says of a key."""
    return "Agents: " + OPTIONS[option].help.replace("`", "")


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
        elif len(piece) > 2 and not piece[:3].strip(b"01234567") and piece[:1] < b"4":  # octal
            raw += [bytes([int(piece[:3], 8)]), piece[3:]]
        else:
            raw += [piece[:1].translate(_CONTROLS), piece[1:]]
    return b"".join(raw).decode("utf-8", "surrogateescape")
