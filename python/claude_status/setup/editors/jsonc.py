"""Edits JSON with comments in place: every character outside an edit stays.

Comments are blanked out with spaces, so the standard decoder both checks the text and says where
each value starts and ends.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn, Union

from claude_status.setup import Refusal
from claude_status.setup.editors.text_block import line_end

Keys = Sequence[Union[str, int]]

_SPACE = " \t\r\n"
# An unclosed string or comment matches too, or every later quote would restart the search.
_STRING_OR_COMMENT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*(?=[\r\n])")


def _not_json(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_not_json)


class _Node(NamedTuple):
    key: str | int
    start: int  # of the key in an object, and of the value in an array
    value_start: int
    end: int


class Document:
    def __init__(self, text: str) -> None:
        self._load(text)
        if not self._bare.strip(_SPACE):
            newline = line_end(text)
            self._load(text + (newline if text.rpartition("\n")[2] else "") + "{}" + newline)
        try:
            _DECODER.decode(self._bare)
        except json.JSONDecodeError as error:
            before, after = self._bare[: error.pos].rstrip(), self._bare[error.pos :]
            trailing = before.endswith(",") and after.startswith(("]", "}"))
            cause = "a comma before the closing bracket" if trailing else error.msg
            raise Refusal(f"is not valid JSON (line {error.lineno}: {cause})") from None
        except (ValueError, RecursionError) as error:
            raise Refusal(f"is not valid JSON ({error})") from None

    @staticmethod
    def or_empty(text: str) -> Document:
        """For reading only: text that does not parse counts as an empty object."""
        try:
            return Document(text)
        except Refusal:
            return Document("")

    def _load(self, text: str) -> None:
        self.text = text
        self._bare = _STRING_OR_COMMENT.sub(_blank_comment, text)

    def get(self, keys: Keys = (), default: Any = None) -> Any:
        node = self._find(keys)
        return _DECODER.raw_decode(self._bare, node.value_start)[0] if node else default

    def has(self, keys: Keys) -> bool:
        return self._find(keys) is not None

    def has_comments(self, keys: Keys = ()) -> bool:
        node = self._find(keys) if keys else None
        part = slice(node.start, node.end) if node else slice(None)
        return self.text[part] != self._bare[part]

    def add(self, keys: Keys, value: Any, name: str | None = None) -> None:
        """Append to the array at `keys`, or under `name` to the object there."""
        parent = self._get_node(keys)
        siblings = self._children(parent)
        label = "" if name is None else json.dumps(name, ensure_ascii=False) + ": "
        newline, outer = line_end(self.text), self._indent_of_line(parent.start)
        last_end = siblings[-1].end if siblings else parent.value_start + 1
        comma = "," if siblings else ""
        if not self._is_spread(siblings):
            entry = label + json.dumps(value, ensure_ascii=False)
            self._splice(last_end, last_end, f", {entry}" if siblings else entry)
            return
        indent = self._indent_of_line(siblings[-1].start) if siblings else outer + self._step()
        entry = newline + indent + label + self._render(value, indent)
        comments_end = last_end + len(self.text[last_end : parent.end - 1].rstrip(_SPACE))
        blanks = _REST_OF_LINE.match(self.text, comments_end)
        at = blanks.end() if blanks else comments_end
        closing = "" if siblings or blanks else newline + outer
        self._splice(last_end, at, comma + self.text[last_end:at] + entry + closing)

    def replace(self, keys: Keys, value: Any) -> None:
        node = self._get_node(keys)
        if "\n" in self.text[node.value_start : node.end]:
            entry = self._render(value, self._indent_of_line(node.start))
        else:
            entry = json.dumps(value, ensure_ascii=False)
        self._splice(node.value_start, node.end, entry)

    def delete(self, keys: Keys) -> None:
        parent, node = self._get_node(keys[:-1]), self._get_node(keys)
        siblings = self._children(parent)
        text, start, end = self.text, node.start, node.end
        if node != siblings[-1]:
            comma = self._bare.index(",", end)
            text = text[:comma] + text[comma + 1 :]
        elif len(siblings) > 1:
            comma = self._bare.index(",", siblings[-2].end)
            text, start, end = text[:comma] + text[comma + 1 :], start - 1, end - 1
        elif not (text[parent.value_start + 1 : start] + text[end : parent.end - 1]).strip(_SPACE):
            self._splice(parent.value_start + 1, parent.end - 1, "")
            return
        before, after = text[:start], text[end:]
        gap = before[len(before.rstrip(_SPACE)) :]
        if "\n" in gap and _REST_OF_LINE.match(after):
            before = before[: before.rindex("\n")].removesuffix("\r")
        elif gap and "\n" not in gap:
            before = before.removesuffix(gap)
        elif node != siblings[-1]:
            after = after.lstrip(" ")
        self._load(before + after)

    def _splice(self, start: int, end: int, new: str) -> None:
        self._load(self.text[:start] + new + self.text[end:])

    def _root(self) -> _Node:
        start = len(self._bare) - len(self._bare.lstrip(_SPACE))
        return _Node("", start, start, len(self._bare.rstrip(_SPACE)))

    def _find(self, keys: Keys) -> _Node | None:
        node = self._root()
        for key in keys:
            matches = [child for child in self._children(node) if child.key == key]
            if not matches:
                return None
            node = matches[-1]  # of two equal keys, the later counts
        return node

    def _get_node(self, keys: Keys) -> _Node:
        if node := self._find(keys):
            return node
        raise KeyError(keys)

    def _children(self, parent: _Node) -> list[_Node]:
        bracket = self._bare[parent.value_start]
        children: list[_Node] = []
        start = _end_of(_BETWEEN, self._bare, parent.value_start + 1)
        while bracket in "[{" and start < parent.end - 1:
            key, value_start = len(children), start
            if bracket == "{":
                key, key_end = _DECODER.raw_decode(self._bare, start)
                value_start = _end_of(_BETWEEN, self._bare, key_end)
            end = _DECODER.raw_decode(self._bare, value_start)[1]
            children.append(_Node(key, start, value_start, end))
            start = _end_of(_BETWEEN, self._bare, end)
        return children

    def _is_spread(self, siblings: list[_Node]) -> bool:
        """Whether entries go on lines of their own. An empty container follows the top level."""
        siblings = siblings or self._children(self._root())
        if not siblings:
            return True
        start = siblings[-1].start
        return not self._bare[self._bare.rfind("\n", 0, start) + 1 : start].strip(" \t,")

    def _indent_of_line(self, position: int) -> str:
        start = self.text.rfind("\n", 0, position) + 1
        return self.text[start : _end_of(_INDENT, self.text, start)]

    def _step(self) -> str:
        root = self._root()
        members = self._children(root)
        indent = self._indent_of_line(members[0].start) if members else ""
        return indent.removeprefix(self._indent_of_line(root.start)) or "  "

    def _render(self, value: Any, indent: str) -> str:
        lines = json.dumps(value, indent=self._step(), ensure_ascii=False)
        return lines.replace("\n", line_end(self.text) + indent)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _blank_comment(match: re.Match[str]) -> str:
    found = match[0]
    if found.startswith('"') or (found.startswith("/*") and not found[2:].endswith("*/")):
        return found
    return re.sub(r"[^\r\n]", " ", found)
