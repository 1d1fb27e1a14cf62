"""The tmux hooks and keys that tell the tracker what the user does.

Each hook decides inside tmux whether there is anything to tell, so most start no process.
"""

from __future__ import annotations

from claude_status.options import OPTIONS
from claude_status.resume import hooks as resume
from claude_status.tmux.gateway import Command, is_set, script
from claude_status.tmux.launcher import POPUP

MARK = "@_claude_"  # in every hook and binding of ours
WINDOW_FORMATS = ("window-status-format", "window-status-current-format")


def _shell(words: str) -> Command:
    return ["run-shell", "-b", f"{words} >/dev/null 2>&1 || true"]


def _tell(words: str) -> Command:
    return _shell("#{@_claude_hook} tmux " + words)


def _when(condition: str, *commands: Command) -> Command:
    return ["if-shell", "-F", condition, script(*commands)]


# A visit is a change in how many clients view a window. That covers arriving and leaving by any
# route. Until a client first attaches, a script is driving, and each current window is in view.
_VIEWERS = "#{?@_claude_attached,#{window_active_clients},#{window_active_sessions}}"
_VIEW = f"<#{{window_id}}={_VIEWERS}>"
RECORD_VIEWS = ["set-option", "-gF", "@_claude_views", f"#{{S:{_VIEW}}}"]
_STATES_IN_SIGHT = (
    "#{?window_zoomed_flag,#{@claude_pane_status},#{P:#{@claude_pane_status}}}"
    "#{?#{==:#{@claude_status},#{@_claude_window}},,#{@claude_status}}"  # one set by hand
)
_SIGHT = "#{window_id}:#{?window_zoomed_flag,#{pane_id},}/"
_IF_VISITED = (
    f"#{{?{_VIEWERS},#{{?#{{m:*{_VIEW}*,#{{@_claude_views}}}},,{_SIGHT}}},"
    f"#{{?#{{m:*<#{{window_id}}=[1-9]*,#{{@_claude_views}}}},{_SIGHT},}}}}"
)
_SEEN = f"#{{S:#{{W:#{{?#{{m:*done*,{_STATES_IN_SIGHT}}},{_IF_VISITED},}}}}}}"
# The option's live value wins over the one that the tracker last read.
_KEEPS_DONE = (
    "#{m/ri:^(0|off|no|false)$,#{?#{==:#{@claude_badge_clear_on_visit},},"
    "#{@_claude_clears},#{@claude_badge_clear_on_visit}}}"
)
CHECK_VISITS = [
    ["set-option", "-gF", "@_claude_seen", _SEEN],
    _when(f"#{{?{_KEEPS_DONE},,#{{@_claude_seen}}}}", _tell("visit #{@_claude_seen}")),
    RECORD_VIEWS,
]
# The agents' panes that were visited, latest first, for `last`.
_EXTEND_TRAIL = _when(
    f"#{{?#{{m:#{{pane_id}}/*,#{{@_claude_trail}}}},,#{{&&:#{{@_claude_agent}},{_VIEWERS}}}}}",
    ["set-option", "-gF", "@_claude_trail", "#{pane_id}/#{=60:@_claude_trail}"],
)
_FIRST_ATTACH = _when(
    "#{?@_claude_attached,,1}",
    ["set-option", "-g", "@_claude_attached", "1"],
    ["set-option", "-g", "@_claude_views", ""],
)

# Changes whenever an option does, or a theme drops or doubles the badge.
SPLICED = "".join(
    f"#{{m:*@_claude_tint*,#{{{name}}}}}#{{m:*@claude_badge_fmt*@claude_badge_fmt*,#{{{name}}}}}"
    for name in WINDOW_FORMATS
)
SIGNATURE = "|".join([SPLICED, resume.IS_CHAINED, *(f"#{{{name}}}" for name in OPTIONS)])
IS_OUTDATED = "#{!=:#{E:@_claude_signature},#{@_claude_wired}}"
# Emptied until the tracker has looked, so that a whole config file costs one process.
_REWIRE = (["set-option", "-g", "@_claude_wired", ""], _tell("load"))
# No format tells an empty glyph from an unset one, but from 3.2 the hook knows what was set.
_SET_GLYPH = "#{m:@claude_badge_*,#{hook_argument_0}}"
_CHECK_WIRING = _when(f"#{{?@_claude_wired,#{{||:{IS_OUTDATED},{_SET_GLYPH}}},}}", *_REWIRE)

HOOKS = {
    "session-window-changed": script(*CHECK_VISITS, _EXTEND_TRAIL),
    "client-session-changed": script(*CHECK_VISITS, _EXTEND_TRAIL),
    "client-attached": script(_FIRST_ATTACH, *CHECK_VISITS, _tell("client")),
    "client-detached": script(*CHECK_VISITS, _tell("client")),
    "session-created": script(*CHECK_VISITS, _CHECK_WIRING),
    "window-pane-changed": script(_EXTEND_TRAIL),
    "window-layout-changed": script(_when(is_set("@_claude_window"), _tell("layout"))),
    # Not fired by kill-pane, so it tells an agent that crashed from one that the user closed.
    "pane-exited": script(
        ["set-option", "-gF", "@_claude_exited", "#{hook_pane}#{=4000:@_claude_exited}"]
    ),
    "after-set-option": script(_CHECK_WIRING),
    "after-set-hook": script(_when(is_set("@_claude_wired"), *_REWIRE)),
    **resume.HOOKS,
}

_PRESSED = "#{q:client_name} #{q:session_id} #{pane_id}"
_CLIENT = "--client #{q:client_name}"
# From 3.3, tmux opens the popup by itself, which saves starting Python twice.
_OPEN_POPUP = " ".join(["display-popup", *POPUP, "#{@_claude_dash}#{q:client_name}"])
_DASH = [
    *("if-shell", "-F", "#{m/r:^3[.][012]([^0-9]|$),#{version}}"),
    script(_shell(f"#{{@_claude_command}} dash --popup {_CLIENT}")),
    script(["run-shell", "-C", _OPEN_POPUP]),
]
KEYS = {
    "@claude_next_key": script(_tell(f"next {_PRESSED}")),
    "@claude_last_key": script(_tell(f"last {_PRESSED} #{{@_claude_trail}}")),
    "@claude_dash_key": script(_DASH),
    "@claude_sidebar_key": script(_shell(f"#{{@_claude_command}} sidebar {_CLIENT}")),
    "@claude_badge_toggle_key": script(
        ["set-option", "-gF", "@claude_badge_clear_on_visit", f"#{{?{_KEEPS_DONE},1,0}}"],
        ["display-message", f"Finished turns #{{?{_KEEPS_DONE},stay marked,clear on a visit}}"],
    ),
}
