"""What tmux itself does for `restore`. This is on the loading path, so it imports little."""

from __future__ import annotations

from claude_status.tmux.gateway import Command, is_set, script

# Closed panes

_NAME = "@_claude_recorded"  # the recorder's name for this server, once it has had an agent
_LOCK = "claude-status-recorded"
_TELL = (
    f"#{{@_claude_hook}} tmux closed #{{{_NAME}}}"
    " left=#{S:#{W:#{P:#{pane_id}}}} exited=#{@_claude_exited} >/dev/null 2>&1 || true"
)
# kill-server runs these hooks too, and looks just like the closing of the last pane. But it first
# drops every wait-for lock, so that unlocking fails and skips the rest. The last call is not in the
# background, or the server would end it as it exits.
_LAST = script(["set-option", "-gu", "@_claude_locked"], ["wait-for", "-U", _LOCK])
_LAST = script(
    ["if-shell", "-F", "#{@_claude_locked}", f"{_LAST} ; {script(['run-shell', _TELL])}"]
)
_CLOSED = script(["if-shell", "-F", "#{S:1}", script(["run-shell", "-b", _TELL]), _LAST])
HOOKS = dict.fromkeys(
    ("after-kill-pane", "window-unlinked"), script(["if-shell", "-F", is_set(_NAME), _CLOSED])
)


def arm(name: str) -> list[Command]:
    """Makes a server tell of its closed panes."""
    lock = script(["set-option", "-g", "@_claude_locked", "1"], ["wait-for", "-L", _LOCK])
    return [["set-option", "-g", _NAME, name], ["if-shell", "-F", "#{@_claude_locked}", "", lock]]


# tmux-resurrect evaluates one option as shell code, so ours goes in front of the user's.

RESURRECT = "@resurrect-hook-post-restore-all"
_CALL = 'eval "$(tmux show-option -gqv @_claude_resurrect)"; '
IS_CHAINED = f"#{{m:*@_claude_resurrect*,#{{{RESURRECT}}}}}"
CONTINUUM = "#{&&:#{==:#{@continuum-restore},on},#{@resurrect-restore-script-path}}"
# Loaded ahead of us by `run-shell`, tmux-continuum holds the config up until it has restored.
_CATCH_UP = script(
    ["run-shell", "-b", "#{@_claude_command} restore --catch-up >/dev/null 2>&1 || true"]
)


def after_resurrect(command: str) -> str:
    """Shell code for inside its restore script, which knows its file and how long it has run."""
    arguments = '"$(last_resurrect_file)" "$((SECONDS))"'
    return f"({command} restore --resurrected {arguments} &) </dev/null >/dev/null 2>&1"


def chain(options: dict[str, str]) -> list[Command]:
    """tmux itself joins the two, because the user's config may be setting theirs right now."""
    if _CALL in options.get(RESURRECT, ""):
        return []
    join = script(["set-option", "-gF", RESURRECT, f"{_CALL}#{{{RESURRECT}}}"])
    commands: list[Command] = [["if-shell", "-F", IS_CHAINED, "", join]]
    if "@_claude_resurrect" not in options:
        commands.append(["if-shell", "-F", f"#{{&&:{CONTINUUM},#{{S:1}}}}", _CATCH_UP])
    return commands


def undo(options: dict[str, str]) -> list[Command]:
    """Gives the user's hook back, and lets go of the lock that `arm` took."""
    commands: list[Command] = [["wait-for", "-U", _LOCK]] if "@_claude_locked" in options else []
    if _CALL in options.get(RESURRECT, ""):
        theirs = options[RESURRECT].replace(_CALL, "")
        commands.append(
            ["set-option", *(["-g", RESURRECT, theirs] if theirs else ["-gu", RESURRECT])]
        )
    return commands
