"""Where the sidebar's pane is. A server has one, which moves to the window that the user is in.

The pane's option holds its window's layout from before and after it came, so any process can
give the layout back. Hooks exist only while it is open, and tell it to look with a SIGWINCH.
"""

from __future__ import annotations

from typing import NamedTuple

from claude_status.errors import UserError
from claude_status.tmux.gateway import Command, Tmux, script

OPTION = "@_claude_sidebar"
WIDTH = 30
MIN_WINDOW = 60
_FIRST_SLOT = 800
_EVENTS = (
    *("session-window-changed", "client-session-changed", "client-attached", "client-detached"),
    "window-layout-changed",
)
MARK = "claude-status-sidebar"  # the tracker takes a hook that names @_claude_ for its own
_WINDOW = (
    "#{window_id} #{window_layout} #{window_width} #{?window_zoomed_flag,1,0}"
    f" #{{P:#{{?pane_active,#{{pane_id}},}}}} #{{P:#{{pane_id}}/}} #{{P:#{{{OPTION}}}}}"
)


class Window(NamedTuple):
    id: str
    layout: str
    width: int
    zoomed: bool
    active: str
    panes: list[str]
    layouts: str  # the sidebar's option, if it is here


def window(tmux: Tmux, target: str) -> Window:
    where = ["-t", target] if target else []
    fields = tmux.run(["display-message", "-p", *where, _WINDOW]).rstrip("\n").split(" ", 6)
    if len(fields) < 7 or not fields[0]:
        raise UserError("that window has closed")
    id, layout, width, zoomed, active, panes, layouts = fields
    return Window(id, layout, int(width), zoomed == "1", active, panes.split("/")[:-1], layouts)


def viewers(tmux: Tmux) -> dict[str, str]:
    """The window of each client, the most recently used client first."""
    template = "#{client_activity} #{window_id} #{client_name}"
    rows = [row.split(" ", 2) for row in tmux.run(["list-clients", "-F", template]).splitlines()]
    return {name: shown for _, shown, name in sorted(rows, reverse=True)}


def find(tmux: Tmux) -> list[str]:
    panes = tmux.run(["list-panes", "-aF", f"#{{?{OPTION},#{{pane_id}},}}"], check=False)
    return list(dict.fromkeys(panes.split()))


def open_in(tmux: Tmux, there: Window, command: str) -> None:
    if there.width < MIN_WINDOW:
        raise UserError(f"the sidebar needs a window {MIN_WINDOW} columns wide")
    split = ["split-window", *_beside(there), "-PF", "#{pane_id}", command]
    pane = tmux.run(split).strip()
    tmux.run(_record(pane, there), *_zoom_again(there, pane))


def move(tmux: Tmux, pane: str, here: Window, there: Window) -> None:
    join = ["join-pane", *_beside(there), "-s", pane]
    tmux.run(join, _record(pane, there), *_give_back(here, pane), *_zoom_again(there, pane))


def close(tmux: Tmux) -> bool:
    """Returns whether one was open."""
    panes = find(tmux)
    unhook(tmux)
    for pane in panes:
        tmux.run(["kill-pane", "-t", pane], *_give_back(window(tmux, pane), pane))
    return bool(panes)


def hook(tmux: Tmux, pane: str, pid: int) -> None:
    wake = script(["run-shell", "-b", f"kill -WINCH {pid} 2>/dev/null || : {MARK}"])
    # Focus passes on inside tmux, before a key can follow it.
    has_focus = f"#{{&&:#{{==:#{{pane_id}}{MARK},{pane}{MARK}}},#{{!=:#{{window_panes}},1}}}}"
    pass_on = script(["if-shell", "-F", has_focus, "select-pane -t :.+"])
    unhook(tmux)
    taken = {line.partition(" ")[0] for line in _hooks(tmux)}
    commands = []
    for event, action in {**dict.fromkeys(_EVENTS, wake), "window-pane-changed": pass_on}.items():
        slots = (f"{event}[{_FIRST_SLOT + n}]" for n in range(len(taken) + 1))
        commands.append(["set-hook", "-g", next(s for s in slots if s not in taken), action])
    got_focus = "#{&&:#{pane_active},#{!=:#{window_panes},1}}"  # before the hook was there
    give_back = script(["select-pane", "-L", "-t", pane])
    tmux.run(*commands, ["if-shell", "-F", "-t", pane, got_focus, give_back])


def unhook(tmux: Tmux, holding: str = "") -> None:
    """With `holding`, only one sidebar's hooks: its successor may be open already."""
    ours = [line.partition(" ")[0] for line in _hooks(tmux) if MARK in line and holding in line]
    tmux.run(*(["set-hook", "-gu", slot] for slot in ours), check=False)


def _hooks(tmux: Tmux) -> list[str]:
    return tmux.run(["show-options", "-gH"], ["show-options", "-gwH"], check=False).split("\n")


def _beside(there: Window) -> Command:
    """After the last pane, so that the others keep their numbers."""
    return ["-dfh", "-l", str(WIDTH), "-t", there.panes[-1]]


def _record(pane: str, there: Window) -> Command:
    return ["set-option", "-pF", "-t", pane, OPTION, f"{there.layout} #{{window_layout}}"]


def _give_back(here: Window, pane: str) -> list[Command]:
    """A layout that the user has changed meanwhile is theirs to keep."""
    before, _, after = here.layouts.partition(" ")
    if here.panes == [pane]:
        return []
    restore: list[Command] = [["select-layout", "-t", here.id, before]]
    return (restore if here.layout == after else []) + _zoom_again(here, pane)


def _zoom_again(zoomed: Window, pane: str) -> list[Command]:
    wanted = zoomed.zoomed and zoomed.active != pane
    return [["resize-pane", "-Z", "-t", zoomed.active]] if wanted else []
