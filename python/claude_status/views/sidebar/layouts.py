"""The arithmetic between a window's layout with a sidebar and its layout without one.

The sidebar is as tall as the window, so only widths ever change. An edge is the column at which a
cell starts, or at which the next one would.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate

from claude_status.tmux.layouts import BESIDE, Cell, is_layout, parse, text

__all__ = ["is_layout", "parse", "text"]  # for callers of the arithmetic below


def with_sidebar(root: Cell, pane: str, width: int) -> Cell:
    """The other panes share a cell, inside which tmux resizes and closes them as usual."""
    others = _stretched(root, 0, max(root.width - width - 1, root.least_width), {})
    sidebar = Cell(root.width - others.width - 1, root.height, others.width + 1, 0, pane)
    return Cell(root.width, root.height, 0, 0, "", BESIDE, [others, sidebar])


def without_sidebar(now: Cell, pane: str, shown: Cell, plain: Cell) -> Cell:
    """What `now` would be, if the last layout that we saw, `shown`, stood for `plain`."""
    is_in_place = _leaf(now, pane) == _leaf(shown, pane)
    others = _without(now, pane, widen=not is_in_place)
    if not is_in_place and others.panes == plain.panes:  # the sidebar or the window was resized
        as_before = _stretched(others, 0, plain.width, _edges(others, plain))
        return _resized(as_before, 0, now.width)
    return _stretched(others, 0, now.width, _edges(shown, plain) if is_in_place else {})


def in_proportion_without(root: Cell, pane: str) -> Cell:
    return _stretched(_without(root, pane, widen=False), 0, root.width, {})


def was_laid_out(now: Cell, pane: str, shown: Cell) -> bool:
    """Whether a preset such as `tiled` has counted the sidebar among the panes."""
    if now == shown or now.panes[-1] != pane or len(now.panes) < 3:
        return False
    if now.panes != shown.panes and _leaf(now, pane) == _leaf(shown, pane):  # a split
        return False
    parent = now
    while parent.children[-1].children:
        parent = parent.children[-1]
    has_same_neighbour = parent.is_row and parent.children[-2].panes == shown.panes[:-1]
    return not has_same_neighbour and (now.width, now.height) == (shown.width, shown.height)


def _leaf(root: Cell, pane: str) -> Cell:
    return next(leaf for leaf in root.leaves if leaf.pane == pane)


def _edges(one: Cell, other: Cell) -> dict[int, int]:
    """Where each edge in one layout is in another, whose panes are in the same order."""
    return {leaf.x: twin.x for leaf, twin in zip(one.leaves, other.leaves)}


def _without(cell: Cell, pane: str, widen: bool) -> Cell:
    """Only `_stretched` makes the widths add up again. With `widen`, a neighbour takes the gap."""
    children: list[Cell] = []
    for child in cell.children:
        if child.pane != pane:
            rest = _without(child, pane, widen)
            # As in tmux, a row in a row is one row.
            is_merged = rest.children and rest.brackets == cell.brackets and not widen
            children += rest.children if is_merged else [rest]
        elif widen and children:
            children[-1] = children[-1]._replace(width=children[-1].width + child.width + 1)
    return children[0] if len(children) == 1 else cell._replace(children=children)


def _stretched(cell: Cell, x: int, width: int, known: Mapping[int, int]) -> Cell:
    """In proportion, except that an edge which has not moved goes back to its known place."""
    children = cell.children
    if not cell.is_row:
        children = [_stretched(child, x, width, known) for child in children]
    else:
        edges = [x, *_inner_edges(children, x, x + width + 1, known), x + width + 1]
        spans = zip(children, edges, edges[1:])
        children = [
            _stretched(child, left, right - left - 1, known) for child, left, right in spans
        ]
    return cell._replace(x=x, width=width, children=children)


def _inner_edges(row: Sequence[Cell], left: int, right: int, known: Mapping[int, int]) -> list[int]:
    """Places the surest edge, and then those on each side of it."""
    if len(row) < 2:
        return []
    *offsets, total = accumulate(cell.width + 1 for cell in row)
    places = [(n, known[cell.x]) for n, cell in enumerate(row) if n and cell.x in known]
    # What tmux has split in halves must be halves at any width, with the odd column on the left.
    middle = left + (right - left + 1) // 2
    places += [(n, middle) for n, offset in enumerate(offsets, 1) if offset == (total + 1) // 2]
    places.append((1, left + round(offsets[0] * (right - left) / total)))
    count, edge = places[0]
    before, after = row[:count], row[count:]
    edge = max(edge, left + sum(cell.least_width + 1 for cell in before))
    edge = min(edge, right - sum(cell.least_width + 1 for cell in after))
    return [
        *_inner_edges(before, left, edge, known),
        edge,
        *_inner_edges(after, edge, right, known),
    ]


def _resized(cell: Cell, x: int, width: int) -> Cell:
    """As tmux does when a window's width changes: a column for each cell in turn."""
    if not cell.is_row:
        children = [_resized(child, x, width) for child in cell.children]
        return cell._replace(x=x, width=width, children=children)
    widths = [child.width for child in cell.children]
    while missing := max(width, cell.least_width) - (sum(widths) + len(widths) - 1):
        able = [n for n, c in enumerate(cell.children) if missing > 0 or widths[n] > c.least_width]
        for n in able[: abs(missing)]:
            widths[n] += 1 if missing > 0 else -1
    edges = accumulate((each + 1 for each in widths), initial=x)
    children = [_resized(*each) for each in zip(cell.children, edges, widths)]
    return cell._replace(x=x, width=width, children=children)
