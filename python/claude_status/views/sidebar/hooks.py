"""The hooks that exist while the sidebar is open.

They wake the sidebar's process with a signal, and pass on any focus that lands on its pane.
"""

from __future__ import annotations

from claude_status.tmux import slots
from claude_status.tmux.gateway import Command, Tmux, script
from claude_status.tmux.language import both, choose, differ, equal, for_each, matches, value, when
from claude_status.tmux.options import OPTIONS

_Way = tuple[str, Command]  # a condition, and the arguments of select-pane

_MARK = "claude-status-sidebar"  # the tracker takes a hook that names @_claude_ for its own
LAST_PANE = f"@{_MARK}-last"
_SEEN = f"@{_MARK}-options"  # the values of _OPTIONS when we last read them
_FIRST_SLOT = 800
_CLIENT_EVENTS = ("client-session-changed", "client-attached", "client-detached")
_EVENTS = (*_CLIENT_EVENTS, "session-window-changed", "window-layout-changed")
_OPTIONS = "|".join(map(value, OPTIONS))
_NOTE_OPTIONS = ["set-option", "-gF", _SEEN, _OPTIONS]


def install(tmux: Tmux, pane: str, pid: int) -> None:
    """The process gets SIGUSR1 when an option has changed, and SIGWINCH for all else."""

    def send(signal: str) -> Command:
        return ["run-shell", "-b", f"kill -{signal} {pid} 2>/dev/null || : {_owner(pane)}"]

    wake = send("WINCH")
    was_rotated = equal("#{pane_at_right}", "0")  # another pane is in the sidebar's place
    on_focus = _on_focus(pane, [(was_rotated, ["-t", ":.{right}"])], wake)
    on_option = when(differ(_OPTIONS, value(_SEEN)), [_NOTE_OPTIONS, send("USR1")])
    actions = {
        **dict.fromkeys(_EVENTS, script(wake)),
        "window-pane-changed": script(*on_focus),
        "after-select-pane": script(*_on_focus(pane, _ways_on(pane), wake)),
        "after-set-option": script(on_option),
    }
    remove(tmux)
    taken = slots.read(tmux)
    commands = [
        ["set-hook", "-g", slots.free(taken, name, _FIRST_SLOT), action]
        for name, action in actions.items()
    ]
    tmux.run(_NOTE_OPTIONS, *commands, *on_focus)  # the sidebar may have the focus already


def remove(tmux: Tmux, pane: str = "") -> bool:
    """Returns whether there were hooks. With `pane`, spares the hooks of a newer sidebar."""
    ours = slots.holding(slots.read(tmux), _owner(pane) if pane else _MARK)
    if pane and not ours:
        return False
    unhook = (["set-hook", "-gu", slot] for slot in ours)
    tmux.run(*unhook, ["set-option", "-gqu", _SEEN], check=False)
    return bool(ours)


def _owner(pane: str) -> str:
    return f"{_MARK}-{pane[1:]}."


# The focus passes on inside tmux, so that no key can reach the sidebar.


def _on_focus(pane: str, ways: list[_Way], wake: Command) -> list[Command]:
    """Takes the first way that fits, via the pane that had the focus, which so stays the last pane.

    If the focus only goes back, the sidebar becomes the last pane. The sidebar's process then
    restores the last pane from LAST_PANE.
    """

    def if_so(condition: str, *commands: Command) -> Command:
        return ["if-shell", "-F", "-t", pane, condition, script(*commands)]

    has_focus = both("#{pane_active}", differ("#{window_panes}", "1"))
    back = ["last-pane", "-t", pane]
    remember = ["set-option", "-pF", "-t", pane, LAST_PANE, _of_last_pane("#{pane_id}")]
    return [
        *(if_so(both(has_focus, fits), back, ["select-pane", *where]) for fits, where in ways),
        if_so(has_focus, back),
        if_so("#{pane_last}", wake),
        if_so(equal("#{pane_last}#{pane_active}", "00"), remember),
    ]


def _ways_on(pane: str) -> list[_Way]:
    """Where select-pane would have gone without the sidebar. A click has nowhere to go."""
    right, left = ["-R", "-t", pane], ["-L", "-t", pane]
    after, before = ["-t", ":.+2"], ["-t", ":.-2"]
    asked = value("hook_arguments")
    is_untold = equal(asked, "")  # before tmux 3.2. Where the focus came from hints at the key
    return [
        (matches("*-R*", asked), right),
        (matches("*-L*", asked), left),
        (matches("*+*", asked), after),
        (matches("*.-*", asked), before),
        (both(is_untold, _of_last_pane("#{pane_at_left}")), left),
        (both(is_untold, _of_last_pane("#{pane_at_bottom}")), after),
        (is_untold, right),
    ]


def _of_last_pane(template: str) -> str:
    return for_each("pane", choose("pane_last", template))
