"""The tmux hooks and keys that tell the tracker what the user does.

Each hook decides inside tmux whether there is anything to tell, so most start no process. They
keep their state in the @_claude_ options, which __init__.py lists.
"""

from __future__ import annotations

from claude_status.tmux import restore_hooks
from claude_status.tmux.gateway import Command, script
from claude_status.tmux.language import (
    both,
    choose,
    differ,
    equal,
    for_each,
    in_background,
    is_set,
    matches,
    value,
    when,
)
from claude_status.tmux.launcher import POPUP
from claude_status.tmux.options import OPTIONS

MARK = "@_claude_"  # in every hook and binding of ours
WINDOW_FORMATS = ("window-status-format", "window-status-current-format")
STATUS_FORMAT = "status-format[0]"  # the whole status line


def _tell(words: str) -> Command:
    return in_background("#{@_claude_hook} tmux " + words)


def _run(words: str) -> Command:
    return in_background("#{@_claude_command} " + words)


# A visit is a change in which terminals view a window. That covers arriving and leaving by any
# route. A client with no terminal is a program, and tmux names it client-PID. Until a terminal
# first attaches, a script is driving, and each current window is in view.
_TERMINALS = "#{s/client-[0-9]+|,//:window_active_clients_list}"
_VIEWERS = choose("@_claude_attached", _TERMINALS, "#{window_active_sessions}")
_FIRST_ATTACH = when(
    choose("@_claude_attached", "", for_each("session", _TERMINALS)),
    [["set-option", "-g", "@_claude_attached", "1"], ["set-option", "-g", "@_claude_views", ""]],
)
# @_claude_views holds each session's current window and its viewers, as in <@3=/dev/pts/1><@7=>.
_VIEW = "<#{window_id}=" + _VIEWERS + ">"
RECORD_VIEWS = ["set-option", "-gF", "@_claude_views", for_each("session", _VIEW)]
_HAS_SAME_VIEWERS = matches(f"*{_VIEW}*", "#{@_claude_views}")
_HAD_VIEWERS = matches("*<#{window_id}=[1-9/]*", "#{@_claude_views}")

# A visit is told as @3:+%4/, or as @3:%5+%5/ if that pane is zoomed and hides the others. The
# active pane follows a + on entering, and a - on leaving. A change of pane is told as +%4/-%5/.
_WINDOW = "#{window_id}:#{?window_zoomed_flag,#{pane_id},}"
_ENTERED, _LEFT = "+#{pane_id}/", "-#{pane_id}/"
_IF_ENTERED = choose(_HAS_SAME_VIEWERS, "", _WINDOW + _ENTERED)
_IF_LEFT = choose(_HAD_VIEWERS, _WINDOW + _LEFT)
_IF_VISITED = choose(_VIEWERS, _IF_ENTERED, _IF_LEFT)

# Only a visit to a window that shows `done`, or where an agent died, is worth telling.
_PANE_STATE = "#{@claude_pane_status}#{s/^died$/done/:@_claude_agent}"
_VISIBLE_STATES = choose("window_zoomed_flag", _PANE_STATE, for_each("pane", _PANE_STATE))
_SET_BY_HAND = choose(equal("#{@claude_status}", "#{@_claude_window}"), "", "#{@claude_status}")
_SHOWS_DONE = matches("*done*", _VISIBLE_STATES + _SET_BY_HAND)
_VISITS = for_each("session", for_each("window", choose(_SHOWS_DONE, _IF_VISITED)))

# The option's live value wins over the one that the tracker last read.
_CLEARS = "#{@claude_badge_clear_on_visit}"
_CLEARS_NOW = choose(equal(_CLEARS, ""), "#{@_claude_clears}", _CLEARS)
_KEEPS_DONE = value(f"m/ri:^(0|off|no|false)$,{_CLEARS_NOW}")


def _tell_visits(visits: str) -> list[Command]:
    return [
        ["set-option", "-gF", "@_claude_seen", visits],
        when(choose(_KEEPS_DONE, "", "#{@_claude_seen}"), [_tell("visit #{@_claude_seen}")]),
    ]


CHECK_VISITS = [*_tell_visits(_VISITS), RECORD_VIEWS]
_IF_FOCUS_MOVED = choose("pane_active", _ENTERED, choose("pane_last", _LEFT))
_FOCUS_MOVES = for_each("pane", choose(matches("*done*", _PANE_STATE), _IF_FOCUS_MOVED))
_CHECK_FOCUS = _tell_visits(choose(_VIEWERS, _FOCUS_MOVES))

# For `last`, @_claude_trail holds the agents' panes that were visited, latest first: %5/%2/.
_IS_LATEST = matches("#{pane_id}/*", "#{@_claude_trail}")
_EXTEND_TRAIL = when(
    choose(_IS_LATEST, "", both("#{@_claude_agent}", _VIEWERS)),
    [["set-option", "-gF", "@_claude_trail", "#{pane_id}/#{=60:@_claude_trail}"]],
)

# Any event starts a tracker, which corrects the badges that a dead one left.
_RESTART_TRACKER = when(
    is_set("@_claude_tracker_gone"),
    [["set-option", "-gu", "@_claude_tracker_gone"], _tell("revive")],
)


def note_tracker_gone(server_pid: int) -> Command:
    """Checks the pid, because another server may have the socket by the time this runs."""
    is_ours = equal("#{pid}", str(server_pid))
    return when(is_ours, [["set-option", "-g", "@_claude_tracker_gone", "1"]])


# The signature changes whenever an option does, or a theme drops or doubles the badge.
# @_claude_wired holds it as it was when we last set the server up.
HAS_TINT = [matches("*@_claude_tint*", value(name)) for name in WINDOW_FORMATS]
_TWO_BADGES = "*@claude_badge_fmt*@claude_badge_fmt*"
_HAS_TWO_BADGES = [matches(_TWO_BADGES, value(name)) for name in WINDOW_FORMATS]
_HAS_SUMMARY = matches("*@_claude_summary*", value(STATUS_FORMAT))
SIGNATURE = "|".join(
    [*HAS_TINT, *_HAS_TWO_BADGES, _HAS_SUMMARY, restore_hooks.IS_CHAINED, *map(value, OPTIONS)]
)
IS_OUTDATED = differ("#{E:@_claude_signature}", "#{@_claude_wired}")
# @_claude_wired stays empty until the tracker comes, so a whole config file costs one process.
_REWIRE = [["set-option", "-g", "@_claude_wired", ""], _tell("load")]
# No format tells an empty glyph from an unset one, but from 3.2 the hook knows what was set.
_SETS_GLYPH = matches("@claude_badge_*", "#{hook_argument_0}")
_CHECK_WIRING = when(choose("@_claude_wired", value(f"||:{IS_OUTDATED},{_SETS_GLYPH}")), _REWIRE)

_NOTE_EXIT = ["set-option", "-gF", "@_claude_exited", "#{hook_pane}#{=4000:@_claude_exited}"]
ASK_EXITS = ["display-message", "-p", "#{@_claude_exited}"]
HOOKS = {
    "session-window-changed": script(*CHECK_VISITS, _EXTEND_TRAIL, _RESTART_TRACKER),
    "client-session-changed": script(*CHECK_VISITS, _EXTEND_TRAIL, _RESTART_TRACKER),
    "client-attached": script(_FIRST_ATTACH, *CHECK_VISITS, _tell("client")),
    "client-detached": script(*CHECK_VISITS, _tell("client")),
    "session-created": script(*CHECK_VISITS, _CHECK_WIRING, _tell("layout")),
    "window-pane-changed": script(*_CHECK_FOCUS, _EXTEND_TRAIL, _RESTART_TRACKER),
    "window-layout-changed": script(when(is_set("@_claude_window"), [_tell("layout")])),
    # A new pane may hold an agent that sends no hook until a dialog has been answered.
    "after-new-window": script(_tell("layout")),
    "after-split-window": script(_tell("layout")),
    # Not `window-renamed`, which also fires for each frame of a spinner in an automatic name.
    "after-rename-window": script(_tell("layout")),
    "after-rename-session": script(_tell("layout")),
    # Not fired by kill-pane, so it tells an agent that crashed from one that the user closed.
    "pane-exited": script(_NOTE_EXIT),
    "after-set-option": script(_CHECK_WIRING),
    "after-set-hook": script(when(is_set("@_claude_wired"), _REWIRE)),
    **restore_hooks.HOOKS,
}

_CLIENT = "#{q:client_name}"
_PRESSED_IN = _CLIENT + " #{q:session_id} #{pane_id}"
# From 3.3, tmux opens the popup by itself, which saves starting Python twice.
_IS_BEFORE_3_3 = "#{m/r:^3[.][012]([^0-9]|$),#{version}}"
_POPUP = ["run-shell", "-C", " ".join(["display-popup", *POPUP, "#{@_claude_dash}" + _CLIENT])]
_OPEN_DASHBOARD = when(_IS_BEFORE_3_3, [_run(f"dash --popup --client {_CLIENT}")], [_POPUP])
_TOGGLED = "Finished turns " + choose(_KEEPS_DONE, "stay marked", "clear on a visit")
KEYS = {
    "@claude_next_key": script(_tell(f"next {_PRESSED_IN}")),
    "@claude_last_key": script(_tell(f"last {_PRESSED_IN} " + "#{@_claude_trail}")),
    "@claude_dash_key": script(_OPEN_DASHBOARD),
    "@claude_sidebar_key": script(_run(f"sidebar --client {_CLIENT}")),
    "@claude_badge_toggle_key": script(
        ["set-option", "-gF", "@claude_badge_clear_on_visit", choose(_KEEPS_DONE, "1", "0")],
        _run(f"--message '{_TOGGLED}' {_CLIENT}"),
    ),
}
