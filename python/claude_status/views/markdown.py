"""Parses an agent's Markdown into a tree of plain text, for the dashboard and the page to draw.

People approve what they read here, so no word is hidden, and code that was written without
backticks stays as it is. That takes less than CommonMark: no HTML, entities, images or link
definitions, and emphasis only around whole words. A link becomes its words and its address.
Text that would take long to parse comes back whole, as one paragraph.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.token import Token

from claude_status.core.text import visible

MAX_LENGTH = 200_000  # characters
_MAX_STEPS = 30_000  # places at which rules are tried; ordinary prose takes one per 15 characters
_MAX_DEPTH = 16
# Chinese and Japanese put no space around a word, so their letters may touch emphasis.
_LETTER = r"[^\W_\u2e80-\U0010ffff]"
_ENDS_OPERAND = re.compile(rf"{_LETTER}|[])]")
_STARTS_OPERAND = re.compile(rf"\.?{_LETTER}|\(")
_NOT_MARKUP = re.compile(r"__+|\\[^*_`~#\n]")  # as in `__init__` and `\d+\.\d+`
_MARKS = re.compile(r"\*+|_+|~+")


class Node(NamedTuple):
    """The tags are HTML's.

    Blocks: p, h1 to h6, pre, blockquote, hr, ul, ol, li, table, thead, tbody, tr, th, td.
    Within a line: strong, em, s, code. An item of a tight list holds its text without a p.
    """

    tag: str
    children: list[Node | str]  # a line break is "\n"
    detail: str = ""  # li: its number. th and td: left, center or right. pre: the language


class _TooHard(Exception):
    pass


def parse(markdown: str) -> list[Node | str]:
    """The blocks of the text. Controls and direction overrides are spelled out. Safe in threads."""
    text = visible(markdown.replace("\r\n", "\n"))
    try:
        if len(text) > MAX_LENGTH:
            raise _TooHard
        return _tree(_PARSER.parse(text, {"steps": 0}))
    except _TooHard:
        return [Node("p", [text])]


def _tree(tokens: Sequence[Token]) -> list[Node | str]:
    path = [Node("", [])]
    for token in tokens:
        if token.hidden:  # the p of a tight list
            continue
        if token.nesting == 1:
            path.append(Node(token.tag, [], _detail(token)))
            if len(path) > _MAX_DEPTH * 2:
                raise _TooHard
        elif token.nesting == -1:
            node = path.pop()
            _extend(path[-1].children, _link(node) if node.tag == "a" else [node])
        else:
            _extend(path[-1].children, _leaves(token))
    return path[0].children


def _detail(token: Token) -> str:
    if token.tag == "a":
        return " ".join(map(str, token.attrs.values()))  # the address, and any title
    return token.info or str(token.attrs.get("style", "")).rpartition(":")[2]


def _link(node: Node) -> list[Node | str]:
    is_its_own_address = node.children == [node.detail]
    return node.children if is_its_own_address else [*node.children, f" ({node.detail})"]


def _leaves(token: Token) -> list[Node | str]:
    if token.type == "inline":
        return _tree(token.children or ())
    if token.type in ("fence", "code_block"):
        language, code = token.info.strip(), token.content.removesuffix("\n")
        if not re.fullmatch(r"[\w+#.-]{0,20}", language):  # more than a language's name
            language, code = "", f"{language}\n{code}"
        return [Node("pre", [code], language)]
    if token.type == "code_inline":
        return [Node("code", [token.content])]
    if token.type == "hr":
        return [Node("hr", [])]
    return ["\n" if token.tag == "br" else token.content]


def _extend(children: list[Node | str], more: list[Node | str]) -> None:
    for child in more:
        if isinstance(child, str) and children and isinstance(children[-1], str):
            children[-1] += child
        elif child:
            children.append(child)


def _count_step(state: Any, *_: object) -> bool:
    """A rule that matches nothing. At its own limit of depth, the parser would drop the text."""
    state.env["steps"] += 1
    if state.env["steps"] > _MAX_STEPS or state.level > _MAX_DEPTH:
        raise _TooHard
    return False


def _code_as_text(state: rules_inline.StateInline, silent: bool) -> bool:
    """Takes what only looks like markup, such as the bracket of `handlers[name](event)`."""
    at = state.pos
    found = _NOT_MARKUP.match(state.src, at, state.posMax)
    is_index = state.src[at] == "[" and at and _ENDS_OPERAND.match(state.src, at - 1)
    text = found[0] if found else "[" if is_index else ""
    if not silent:
        state.pending += text
    state.pos += len(text)
    return bool(text)


def _around_words(rule: Callable[..., bool]) -> Callable[..., bool]:
    """Keeps the marks in `2**8`, `a*b*c` and `src/*/*.py` from opening or closing emphasis."""

    def narrowed(state: rules_inline.StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        marks = _MARKS.match(state.src, start, state.posMax)
        if marks and len(marks[0]) > 3:  # a line or a blanked password; each mark costs a token
            if not silent:
                state.pending += marks[0]
            state.pos = marks.end()
            return True
        if not rule(state, silent):
            return False
        before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 2]
        is_glob = after == "/*" or (state.pos - start == 1 and after.startswith((".", "/")))
        for delimiter in state.delimiters[known:]:
            delimiter.open &= not (_ENDS_OPERAND.match(before) or is_glob)
            delimiter.close &= not (_STARTS_OPERAND.match(after) or before == "/")
        return True

    return narrowed


def _whole_table(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """A row's cells beyond the head's would be dropped, so they join its last cell."""
    columns = getLine(state, start).count("|") or 1
    end = min(end, start + 2 + _MAX_STEPS // columns)  # short rows are filled up with empty cells
    first = len(state.tokens)
    if not rules_block.table(state, start, end, silent):
        return False
    cells: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            cells.append(token)
            _count_step(state)
        elif token.type == "tr_close":
            assert cells[-1].map
            written = escapedSplit(getLine(state, cells[-1].map[0]).strip().removeprefix("|"))
            if any(written[len(cells) :]):
                cells[-1].content = "|".join(written[len(cells) - 1 :]).removesuffix("|").strip()
            cells = []
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_DEPTH * 2})
    parser.enable(["table", "strikethrough"])
    parser.disable(["reference", "entity", "image", "autolink", "html_block", "html_inline"])
    vars(parser).update(normalizeLink=str, validateLink=lambda address: True)  # it is only text
    blocks, inline = parser.block.ruler, parser.inline.ruler
    blocks.at("table", _whole_table, {"alt": ["paragraph"]})
    blocks.before("table", "count", _count_step, {"alt": ["paragraph", "blockquote", "list"]})
    inline.before("text", "count", _count_step)
    inline.after("text", "code_as_text", _code_as_text)
    inline.at("emphasis", _around_words(rules_inline.emphasis.tokenize))
    inline.at("strikethrough", _around_words(rules_inline.strikethrough.tokenize))
    parser.parse("> *a*", {"steps": 0})  # the first use compiles the rules, unsafely for threads
    return parser


_PARSER = _parser()
