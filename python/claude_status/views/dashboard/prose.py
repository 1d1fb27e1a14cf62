"""Turns a text, or an agent's Markdown, into a page's blocks. A block is a line of the source."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from claude_status.core.text import visible
from claude_status.views import words
from claude_status.views.dashboard.pager import Block, blank
from claude_status.views.words import BOLD, DIM, PLAIN, Line

if TYPE_CHECKING:
    from claude_status.views.markdown import Node

_CODE = Style(color="color(6)")
_INLINE = {"strong": BOLD, "em": Style(italic=True), "s": Style(strike=True), "code": _CODE}
_LONGEST = 4000  # characters in a block; a longer line is divided, so that no key waits for it
_MIN_COLUMN = 12  # cells; a table that needs narrower columns is written as a list
_GAP = " │ "
_CONSOLE = Console(force_terminal=False, width=80, height=25)  # Rich wants one, to look up styles


def plain(text: str, style: Style = PLAIN, lead: str = " ") -> list[Block]:
    """Any text, as it was written."""
    safe = visible(text.replace("\r\n", "\n"))
    return [*_paragraph([Segment(safe, style)], lead, " " * len(lead))]


def rendered(text: str, style: Style = PLAIN) -> list[Block]:
    from claude_status.views import markdown  # the parser would delay the first frame

    return [*_blocks(markdown.parse(text), style, " ", " ")]


def _blocks(nodes: Sequence[Node | str], style: Style, lead: str, hang: str) -> Iterator[Block]:
    """`lead` stands before the first line, and `hang` before each of the others."""
    before: Node | None = None
    for node in _grouped(nodes):
        if before and before.tag != "tight":
            yield partial(_flow, [], hang, hang) if hang.strip() else blank
        yield from _node(node, style, hang if before else lead, hang)
        before = node
    if not before:
        yield partial(_flow, [], lead, hang)


def _grouped(nodes: Sequence[Node | str]) -> list[Node]:
    """Gives the bare text of a tight list's item a node."""
    from claude_status.views.markdown import Node

    groups: list[Node] = []
    for node in nodes:
        if not isinstance(node, str) and node.tag not in _INLINE:
            groups.append(node)
        elif groups and groups[-1].tag == "tight":
            groups[-1].children.append(node)
        else:
            groups.append(Node("tight", [node]))
    return groups


def _node(node: Node, style: Style, lead: str, hang: str) -> Iterator[Block]:
    if node.tag == "blockquote":
        yield from _blocks(node.children, style, lead + "│ ", hang + "│ ")
    elif node.tag in ("ul", "ol"):
        for index, item in enumerate(_nodes(node)):
            mark = f"{item.detail}. " if node.tag == "ol" else "• "
            first = (hang if index else lead) + mark
            yield from _blocks(item.children, style, first, hang + " " * len(mark))
    elif node.tag == "table":
        yield from _table(node, style, lead, hang)
    elif node.tag == "hr":
        yield lambda width: [[Segment(lead + "─" * (width - len(lead) - 1), DIM)]]
    elif node.tag == "pre":
        for index, line in enumerate(_lines([*_spans(node, style + _CODE)])):
            yield partial(_flow, line, (hang if index else lead) + "  ", hang + "↪ ")
    else:
        is_heading = node.tag.startswith("h")
        yield from _paragraph([*_spans(node, style + BOLD if is_heading else style)], lead, hang)


def _nodes(parent: Node) -> list[Node]:
    return [child for child in parent.children if not isinstance(child, str)]


def _spans(node: Node, style: Style) -> Iterator[Segment]:
    for child in node.children:
        if isinstance(child, str):
            yield Segment(child, style)
        else:
            yield from _spans(child, style + _INLINE.get(child.tag, PLAIN))


def _paragraph(spans: Line, lead: str, hang: str) -> Iterator[Block]:
    for index, line in enumerate(_lines(spans)):
        yield partial(_flow, line, hang if index else lead, hang)


def _lines(spans: Line) -> list[Line]:
    lines: list[Line] = [[]]
    for text, style, _ in spans:
        for index, line in enumerate(text.expandtabs(4).split("\n")):
            for start in range(0, len(line) or 1, _LONGEST):
                if index or start:
                    lines.append([])
                lines[-1].append(Segment(line[start : start + _LONGEST], style))
    return lines


def _flow(spans: Line, lead: str, hang: str, width: int) -> list[Line]:
    """Deep nesting gives way to the text."""
    lead, hang = lead[-(width // 2) :], hang[-(width // 2) :]
    lines = _wrap(spans, width - len(lead))
    return [[Segment(hang if index else lead, DIM), *line] for index, line in enumerate(lines)]


def _wrap(spans: Line, width: int) -> list[Line]:
    text = Text.assemble(*((span.text, span.style or PLAIN) for span in spans))
    lines = text.wrap(_CONSOLE, max(2, width), overflow="fold")
    return [
        [Segment(piece.text, piece.style or PLAIN) for piece in line.render(_CONSOLE)]
        for line in lines
    ]


def _table(table: Node, style: Style, lead: str, hang: str) -> Iterator[Block]:
    rows = [_nodes(row) for part in _nodes(table) for row in _nodes(part)]
    head = [[*_spans(cell, style + BOLD)] for cell in rows[0]]
    body = [[[*_spans(cell, style)] for cell in row] for row in rows[1:]]
    needs = [max(1, *map(Segment.get_line_length, column)) for column in zip(head, *body)]
    alignments = [cell.detail for cell in rows[0]]

    def draw(cells: list[Line], width: int) -> list[Line]:
        first = lead if cells is head else hang
        widths = _column_widths(needs, width - len(hang))
        if widths:
            lines = _grid_row(cells, widths, alignments)
            if cells is head:
                lines.append([Segment("─┼─".join("─" * each for each in widths), DIM)])
            return [[Segment(hang if y else first, DIM), *line] for y, line in enumerate(lines)]
        if cells is head:
            names = [span for cell in head for span in (Segment(" · ", DIM), *cell)]
            return _flow(names[1:], first, hang, width)
        record: list[Line] = []
        for index, (name, cell) in enumerate(zip(head, cells)):
            label = Segment("".join(span.text for span in name) + ": " * bool(name), DIM)
            record += _flow([label, *cell], hang + ("  " if index else "• "), hang + "    ", width)
        return record

    return (partial(draw, cells) for cells in (head, *body))


def _column_widths(needs: Sequence[int], width: int) -> list[int]:
    """The widest columns give way. Empty if the columns cannot stand side by side."""
    room = width - cell_len(_GAP) * (len(needs) - 1)
    for limit in range(min(max(needs), room), min(max(needs), _MIN_COLUMN) - 1, -1):
        if sum(widths := [min(need, limit) for need in needs]) <= room:
            return widths
    return []


def _grid_row(cells: list[Line], widths: list[int], alignments: list[str]) -> list[Line]:
    columns = list(map(_wrap, cells, widths))
    lines: list[Line] = [[] for _ in range(max(map(len, columns)))]
    for column, width, alignment in zip(columns, widths, alignments):
        for y, line in enumerate(lines):
            part = column[y] if y < len(column) else []
            spare = max(0, width - Segment.get_line_length(part))
            left = {"right": spare, "center": spare // 2}.get(alignment, 0)
            line += [Segment(_GAP, DIM)] * bool(line)
            line += [words.spaces(left), *part, words.spaces(spare - left)]
    return lines
