"""What tmux itself does for `restore`. This is on the loading path, so it imports little."""

from __future__ import annotations

from claude_status.tmux.gateway import Command, script
from claude_status.tmux.language import (
    both,
    choose,
    equal,
    for_each,
    in_background,
    is_set,
    matches,
    value,
    when,
)

# Closed panes

_NAME = "@_claude_recorded"  # the recorder's name for this server, once it has had an agent
_LOCK = "claude-status-recorded"
_PANES = for_each("session", for_each("window", for_each("pane", "#{pane_id}")))
_TELL = f"#{{@_claude_hook}} tmux closed {value(_NAME)} left={_PANES} exited=#{{@_claude_exited}}"
_HAS_SESSIONS = for_each("session", "1")
# kill-server runs these hooks too, and looks just like the closing of the last pane. But it first
# drops every wait-for lock, so that unlocking fails and skips the rest. This call is not in the
# background, or the server would end it as it exits.
_UNLOCK_AND_TELL = [
    ["set-option", "-gu", "@_claude_locked"],
    ["wait-for", "-U", _LOCK],
    ["run-shell", f"{_TELL} >/dev/null 2>&1 || true"],
]
_CLOSED = when(
    _HAS_SESSIONS, [in_background(_TELL)], [when("#{@_claude_locked}", _UNLOCK_AND_TELL)]
)
# Before tmux 3.3, only `session-closed` runs when no session is left.
_CLOSINGS = ["after-kill-pane", "window-unlinked", "session-closed"]
HOOKS = dict.fromkeys(_CLOSINGS, script(when(is_set(_NAME), [_CLOSED])))


def arm(name: str) -> list[Command]:
    """Makes a server tell of its closed panes."""
    lock = [["set-option", "-g", "@_claude_locked", "1"], ["wait-for", "-L", _LOCK]]
    return [["set-option", "-g", _NAME, name], when("#{@_claude_locked}", [], otherwise=lock)]


# tmux-resurrect evaluates its hook options as shell code, so ours goes in front of the user's.

RESURRECT = "@resurrect-hook-post-"  # the prefix of the two options that we use
_RESTORED, _SAVED = RESURRECT + "restore-all", RESURRECT + "save-layout"
_CALLS = {
    _RESTORED: 'eval "$(tmux show-option -gqv @_claude_resurrect)"; ',
    _SAVED: 'eval "$(tmux show-option -gqv @_claude_resurrect_save)"; ',
}
_NO_HOOK = ":"  # tmux-resurrect appends a file's name to the save hook, which must not run
IS_CHAINED = "".join(matches("*@_claude_resurrect*", value(name)) for name in _CALLS)
CONTINUUM = both(equal("#{@continuum-restore}", "on"), "#{@resurrect-restore-script-path}")
# Loaded ahead of us by `run-shell`, tmux-continuum holds the config up until it has restored.
_CATCH_UP = in_background("#{@_claude_command} restore --catch-up")
# A variable of the server's while `attach` restores it. `attach` then resumes the conversations.
ATTACHING = "CLAUDE_STATUS_ATTACHING"
# This drops an autosave of one idle pane, if the last snapshot has more panes. The last field
# of a pane's line is `:COMMAND`.
_KEEP_GOOD_SNAPSHOT = (
    'if [ "$SCRIPT_OUTPUT" = quiet ] && [ "$(grep -c ^pane "$1")" -le 1 ]'
    ' && ! grep -q "^pane.*[^:]$" "$1" && [ "$(grep -c ^pane "$(last_resurrect_file)")" -gt 1 ];'
    ' then rm "$1"; exit; fi'
)


def after_save(command: str) -> str:
    """Shell code for inside tmux-resurrect's save script, where $1 is the new snapshot."""
    return f'{command} sidebar --omit-from "$1" </dev/null >/dev/null 2>&1; {_KEEP_GOOD_SNAPSHOT}'


def after_resurrect(command: str) -> str:
    """Shell code for inside tmux-resurrect's restore script, which knows its file and run time."""
    arguments = '"$(last_resurrect_file)" "$((SECONDS))"'
    return f"({command} restore --resurrected {arguments} &) </dev/null >/dev/null 2>&1"


def chain(options: dict[str, str]) -> list[Command]:
    """tmux itself joins our hook to the user's, which their config may be setting right now."""
    commands: list[Command] = []
    for name, call in _CALLS.items():
        if call not in options.get(name, ""):
            theirs = choose(name, value(name), _NO_HOOK if name == _SAVED else "")
            join = ["set-option", "-gF", name, call + theirs]
            commands.append(when(matches("*@_claude_resurrect*", value(name)), [], [join]))
    if "@_claude_resurrect" not in options:
        commands.append(when(both(CONTINUUM, _HAS_SESSIONS), [_CATCH_UP]))
    return commands


def undo(options: dict[str, str]) -> list[Command]:
    """Gives the user's hooks back, and lets go of the lock that `arm` took."""
    commands: list[Command] = [["wait-for", "-U", _LOCK]] if "@_claude_locked" in options else []
    for name, call in _CALLS.items():
        if call in options.get(name, ""):
            theirs = options[name].replace(call, "")
            words = ["-gu", name] if theirs in ("", _NO_HOOK) else ["-g", name, theirs]
            commands.append(["set-option", *words])
    return commands
