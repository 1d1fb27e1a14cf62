"""Where the sidebar's pane is. A server's one sidebar moves to the window that the user is in.

The sidebar is its window's last pane. The pane's option holds two layouts: the window's without the
sidebar, and the last that we saw. From these, any process can restore the window.
"""

from __future__ import annotations

from typing import NamedTuple

from claude_status.core.errors import UserError
from claude_status.tmux.gateway import Command, Tmux, script
from claude_status.tmux.language import choose, equal
from claude_status.tmux.options import Settings
from claude_status.tmux.wiring import Survey
from claude_status.views.sidebar import hooks, layouts

OPTION = "@_claude_sidebar"
_LEAST_WIDTH, _MOST_WIDTH = 16, 80
_MAX_STEPS = 5  # in one `tidy`. If the user changes more, a hook wakes the sidebar again
_MIN_REST = 30  # columns that the window keeps
_MIN_NEIGHBOUR = 10  # columns that the split pane keeps, in a window with floating panes
_WINDOW = (
    "#{window_id} #{window_layout} #{window_width} #{?window_zoomed_flag,1,0}"
    " #{P:#{?pane_active,#{pane_id},}} #{P:#{?pane_last,#{pane_id},}}"
    " #{P:#{?#{m/r:done|died,#{@claude_pane_status}#{@_claude_agent}},#{pane_id}/,}}"
    " #{P:#{pane_index}:#{pane_id}/}"
    " #{P:#{?pane_floating_flag,,#{pane_right}:#{pane_width}:#{pane_id}/}}"
    f" #{{P:#{{{hooks.LAST_PANE}}}}} #{{P:#{{{OPTION}}}}}"
)


class Tile(NamedTuple):
    right: int
    width: int
    id: str


class Window(NamedTuple):
    id: str
    layout: str
    width: int
    zoomed: bool
    active: str
    last: str  # where `last-pane` goes
    unseen: list[str]  # the panes with a wait that the focus would end
    panes: list[str]  # by index
    tiles: list[Tile]  # the panes that do not float
    true_last: str  # where `last-pane` went before the sidebar had the focus
    layouts: str  # the sidebar's option, if the sidebar is in this window

    @property
    def has_floats(self) -> bool:
        return len(self.tiles) < len(self.panes)

    @property
    def takes_layouts(self) -> bool:
        """tmux gives a layout's cells to the panes by index, and cannot restore floating panes."""
        return not self.has_floats and layouts.parse(self.layout).panes == self.panes


def window(tmux: Tmux, target: str) -> Window:
    where = ["-t", target] if target else []
    fields = tmux.run(["display-message", "-p", *where, _WINDOW]).rstrip("\n").split(" ", 10)
    if len(fields) < 11 or not fields[0]:
        raise UserError("that window has closed")
    id, layout, width, zoomed, active, last, unseen, indexed, tiled, *own = fields
    parts = (tile.split(":") for tile in tiled.split("/")[:-1])
    tiles = [Tile(int(right), int(columns), pane) for right, columns, pane in parts]
    pairs = [pair.split(":") for pair in indexed.split("/")[:-1]]
    panes = [pane for _, pane in sorted(pairs, key=lambda pair: int(pair[0]))]
    waits = unseen.split("/")[:-1]
    return Window(id, layout, int(width), zoomed == "1", active, last, waits, panes, tiles, *own)


def viewers(tmux: Tmux) -> dict[str, str]:
    """The window of each client, the most recently used client first."""
    template = "#{client_activity} #{window_id} #{client_name}"
    rows = [row.split(" ", 2) for row in tmux.run(["list-clients", "-F", template]).splitlines()]
    return {name: shown for _, shown, name in sorted(rows, reverse=True)}


def find(tmux: Tmux) -> list[str]:
    panes = tmux.run(["list-panes", "-aF", choose(OPTION, "#{pane_id}")], check=False)
    return list(dict.fromkeys(panes.split()))


def width_in(settings: Settings) -> int:
    return max(_LEAST_WIDTH, min(int(float(settings["@claude_sidebar_width"])), _MOST_WIDTH))


def why_no_room(there: Window, width: int) -> str:
    """Why the sidebar does not fit in the window; empty if there is room."""
    if there.has_floats and not _beside(there, width):
        least = width + _MIN_NEIGHBOUR
        return f"beside floating panes, the sidebar needs a pane {least} columns wide"
    rest = _MIN_REST if there.has_floats else layouts.parse(there.layout).least_width + 1
    least = width + max(rest, _MIN_REST)
    return f"the sidebar needs a window {least} columns wide" if there.width < least else ""


def open_in(tmux: Tmux, there: Window, width: int, command: str) -> None:
    if why := why_no_room(there, width):
        raise UserError(why)
    pane = tmux.run(["split-window", *_beside(there, width), "-PF", "#{pane_id}", command]).strip()
    tmux.run(*_settle_in(there, pane, width))


def move(tmux: Tmux, pane: str, here: Window, there: Window, width: int) -> None:
    join = ["join-pane", *_beside(there, width), "-s", pane]
    commands = [join, *_settle_in(there, pane, width), *_give_back(here, pane)]
    tmux.run(_if_unchanged(here, [_if_unchanged(there, commands)]))


def close(tmux: Tmux) -> bool:
    """Returns whether a sidebar was open."""
    panes = find(tmux)
    hooks.remove(tmux)
    for pane in panes:
        here = tidy(tmux, pane, width_in(Survey.of(tmux).settings))
        tmux.run(["kill-pane", "-t", pane], *_give_back(here, pane))
    return bool(panes)


def mend_after_kill(tmux: Tmux, pane: str, seen: Window) -> None:
    """Someone else has closed the sidebar, and tmux has dealt its columns out one by one."""
    now = window(tmux, seen.id)
    if now.panes == [each for each in seen.panes if each != pane] and now.width == seen.width:
        tmux.run(*_give_back(seen, pane))


def plain_layout(here: Window, pane: str) -> str:
    """The window's layout as it would be without the sidebar; empty if we cannot tell."""
    plain, _, shown = here.layouts.partition(" ")
    if not plain or here.panes == [pane] or here.has_floats or "<" in here.layouts:
        return ""
    if here.layout == shown:
        return plain
    now, before = layouts.parse(here.layout), layouts.parse(shown)
    return layouts.text(layouts.without_sidebar(now, pane, before, layouts.parse(plain)))


def tidy(tmux: Tmux, pane: str, width: int) -> Window:
    """Records the user's changes to the window, and undoes the sidebar's effect on them."""
    for _ in range(_MAX_STEPS):
        here = window(tmux, pane)
        if here.zoomed or here.panes == [pane]:
            break
        commands = _mend_layout(here, pane, width) if here.takes_layouts else []
        # With two panes, `last-pane` needs no history, but the sidebar is a third pane.
        if not commands and here.last in (pane, "") and (last := _true_last(here, pane)):
            commands = _focus(last, here.active)
        if not commands:
            break
        tmux.run(_if_unchanged(here, commands))
    return here


def _mend_layout(here: Window, pane: str, width: int) -> list[Command]:
    if not (layout := plain_layout(here, pane)):
        return []
    now, shown = layouts.parse(here.layout), layouts.parse(here.layouts.partition(" ")[2])
    others = [each for each in here.panes if each != pane]
    refocus = _focus(_true_last(here, pane), here.active)  # a swap disturbs the focus
    if here.panes[-1] != pane and sorted(here.panes) == sorted(shown.panes):
        return [*_swap_back(here, pane, shown.panes), *refocus]
    if layouts.was_laid_out(now, pane, shown):
        return [
            ["break-pane", "-d", "-s", pane],
            ["select-layout", "-t", others[0]],  # the same preset again
            ["set-option", "-wF", "-t", here.id, f"{OPTION}_plain", "#{window_layout}"],
            ["join-pane", "-dfh", "-l", str(width), "-s", pane, "-t", others[-1]],
            _record(pane, f"#{{{OPTION}_plain}}"),
            ["set-option", "-wu", "-t", here.id, f"{OPTION}_plain"],
        ]
    width = 1 if here.width < width + _MIN_REST else width  # a phone has attached
    wanted = layouts.with_sidebar(layouts.parse(layout), pane, width)
    is_docked = len(now.children) == 2 and now.children[1] == wanted.children[1]
    if is_docked:
        return [] if now == shown else [_record(pane, layout)]
    # A pane that spans the window comes after the sidebar. Swaps put the sidebar last.
    later = here.panes[here.panes.index(pane) + 1 :]
    swaps = [_swap(pane, each) for each in later] + (refocus if later else [])
    return [*swaps, ["select-layout", "-t", here.id, layouts.text(wanted)], _record(pane, layout)]


def _swap_back(here: Window, pane: str, order_before: list[str]) -> list[Command]:
    """swap-pane or rotate-window has taken the sidebar for the pane after the last."""
    displaced = here.panes[-1]
    order = [displaced if each == pane else each for each in here.panes[:-1]]
    commands = [_swap(pane, displaced)]
    if order == order_before[:-1] and len(order) > 1 and displaced in (order[0], order[-1]):
        commands.append(_swap(order[0], order[-1]))  # the swap should have wrapped around
    return commands


def _swap(one: str, other: str) -> Command:
    return ["swap-pane", "-d", "-s", one, "-t", other]


def _true_last(here: Window, pane: str) -> str:
    """The user's last pane. Empty if none, or if selecting that pane would count as a visit."""
    others = [each for each in here.panes if each not in (pane, here.active)]
    lasts = [each for each in (here.last, here.true_last) if each in others]
    last = "".join(lasts[:1] or (others if len(others) == 1 else []))
    return "" if last in here.unseen else last


def _focus(last: str, active: str) -> list[Command]:
    """tmux has no way to set the last pane but to go there."""
    return [["select-pane", "-t", each] for each in (last, active) if each]


def _if_unchanged(seen: Window, commands: list[Command]) -> Command:
    """Guards the commands by the layout's checksum, which is its first four characters."""
    now = "#{=4:window_layout}#{P:#{?pane_active,#{pane_id},}}"
    is_same = equal(now, seen.layout[:4] + seen.active)
    return ["if-shell", "-F", "-t", seen.id, is_same, script(*commands)]


def _beside(there: Window, width: int) -> Command:
    """The arguments that say where to split; empty if there is no room."""
    if not there.has_floats:  # after the last pane, so that the others keep their numbers
        return ["-dfh", "-l", str(width), "-t", there.panes[-1]]
    # tmux 3.7 cannot restore a layout with floating panes, and loses the columns of a full-height
    # pane that leaves such a layout. Columns taken from a single pane do return to that pane.
    wide = [tile for tile in there.tiles if tile.width >= width + _MIN_NEIGHBOUR]
    return ["-dh", "-l", str(width), "-t", max(wide).id] if wide else []


def _settle_in(there: Window, pane: str, width: int) -> list[Command]:
    commands: list[Command] = [["set-option", "-p", "-t", pane, hooks.LAST_PANE, there.last]]
    if there.takes_layouts:
        layout = layouts.with_sidebar(layouts.parse(there.layout), pane, width)
        commands.append(["select-layout", "-t", there.id, layouts.text(layout)])
    return [*commands, _record(pane, there.layout), *_zoom_again(there, pane)]


def _record(pane: str, plain: str) -> Command:
    return ["set-option", "-pF", "-t", pane, OPTION, f"{plain} #{{window_layout}}"]


def _give_back(here: Window, pane: str) -> list[Command]:
    if here.panes == [pane]:
        return []
    layout = plain_layout(here, pane) if here.takes_layouts else ""
    restore: list[Command] = [["select-layout", "-t", here.id, layout]] if layout else []
    return restore + _zoom_again(here, pane)


def _zoom_again(zoomed: Window, pane: str) -> list[Command]:
    wanted = zoomed.zoomed and zoomed.active != pane
    return [["resize-pane", "-Z", "-t", zoomed.active]] if wanted else []
