"""Keeps items of ours in a list in a TOML file.

An agent that rewrites its config can put its own lines between our markers, so lines are taken
out one by one. An addition is parsed again, and counts only if nothing else has changed meaning.
`remove` works without tomlkit, so a new setting is written between markers, and tomlkit edits only
an existing list or an inline table.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from claude_status.agents.integration import TomlList
from claude_status.agents.payloads import dig
from claude_status.setup import Refusal
from claude_status.setup.editors import text_block, toml_spans

_BEGIN = "# >>> tmux-claude-status: one setting >>>"
_END = "# <<< tmux-claude-status: one setting <<<"


@lru_cache(maxsize=4)  # tomlkit is slow, and each text is looked at several times
def parse(text: str) -> dict[str, Any]:
    import tomlkit

    try:
        return tomlkit.parse(text).unwrap()
    except (tomlkit.exceptions.TOMLKitError, ValueError, RecursionError) as error:
        raise Refusal(f"is not valid TOML ({error})") from None


def install(text: str, edit: TomlList) -> str:
    found = dig(parse(text), *edit.keys)
    if found is None:
        return _first_right(text, edit, _fresh(edit), *_with_setting(text, edit))
    if not isinstance(found, list):
        raise Refusal(f'has a "{".".join(edit.keys)}" that is not a list')
    wanted = found + [item for item in edit.items if item not in found]
    return text if wanted == found else _first_right(text, edit, wanted)


def remove(text: str, edit: TomlList, original: str | None) -> str:
    found = toml_spans.find(text, edit.keys)
    marked = _BEGIN in text
    earlier = None if original is None or marked else toml_spans.find(original, edit.keys)
    if found and (marked or original is not None):
        if earlier is None and list(found.items.values()) == _fresh(edit):
            text = _without_empty_table(toml_spans.cut(text, found.span), edit)
        else:
            theirs = list(earlier.items.values() if earlier else edit.default)
            for span, item in reversed(found.items.items()):
                if item in edit.items and item not in theirs:
                    text = toml_spans.cut(text, span)
    return _without_lines(text, re.escape(_BEGIN), re.escape(_END))


def snippet(edit: TomlList) -> str:
    return _header(edit) + _setting(edit, edit.keys[-1])


def seems_installed(text: str, edit: TomlList) -> bool:
    found = toml_spans.find(text, edit.keys)
    return set(edit.items) <= set(found.items.values() if found else edit.default)


def _fresh(edit: TomlList) -> list[str]:
    return list(dict.fromkeys((*edit.default, *edit.items)))


def _header(edit: TomlList) -> str:
    return f"[{'.'.join(edit.keys[:-1])}]\n" if edit.keys[:-1] else ""


def _setting(edit: TomlList, name: str) -> str:
    return f"{name} = {json.dumps(_fresh(edit))}\n"


def _header_pattern(edit: TomlList) -> str:
    return rf"\[[ \t]*{re.escape('.'.join(edit.keys[:-1]))}[ \t]*\]"


def _with_setting(text: str, edit: TomlList) -> Iterator[str]:
    """Under the table's header, in a new table, or beside the dotted keys that make the table."""
    header = re.search(rf"(?m)^[ \t]*{_header_pattern(edit)}.*\n?", text)
    places = [(header.end(), _setting(edit, edit.keys[-1]))] if header else []
    places += [(len(text), snippet(edit)), (0, _setting(edit, ".".join(edit.keys)))]
    for position, lines in places:
        yield text_block.insert(text, f"{_BEGIN}\n{lines}{_END}\n", position)


def _without_empty_table(text: str, edit: TomlList) -> str:
    """Remove the table header that we wrote, unless a setting has been added under it."""
    nothing_follows = r"(?=(?:\s|#.*(?:\n|\Z))*(?:\[|\Z))"
    return re.sub(rf"(?<={_BEGIN})\r?\n{_header_pattern(edit)}{nothing_follows}", "", text)


def _without_lines(text: str, *patterns: str) -> str:
    lines = re.finditer(rf"(?m)^[ \t]*(?:{'|'.join(patterns)})[ \t]*(?:\r?\n|\Z)", text)
    for line in reversed(list(lines)):
        text = text_block.cut(text, line.start(), line.end())
    return text


def _first_right(text: str, edit: TomlList, wanted: list[Any], *tries: str) -> str:
    """The first of `tries`, or else tomlkit's edit, that sets `wanted` and changes nothing else."""
    others = _others(parse(text), edit.keys)
    for result in (*tries, None):
        result = result or _by_tomlkit(text, edit, wanted)
        with suppress(Refusal):
            data = parse(result)
            if (dig(data, *edit.keys), _others(data, edit.keys)) == (wanted, others):
                return result
    raise Refusal(f'has a layout in which "{".".join(edit.keys)}" cannot be changed safely')


def _others(table: Any, keys: tuple[str, ...]) -> Any:
    """Everything but the setting, and the tables that only lead to it."""
    if not isinstance(table, dict):
        return table
    inner = _others(table.get(keys[0], {}), keys[1:]) if keys[1:] else {}
    return repr([pair for pair in table.items() if pair[0] != keys[0]] + [inner])


def _by_tomlkit(text: str, edit: TomlList, wanted: list[Any]) -> str:
    """The text is unchanged if tomlkit would rearrange it, or there is no table to edit."""
    import tomlkit

    document = tomlkit.parse(text)
    table = dig(document, *edit.keys[:-1])
    if not isinstance(table, dict) or document.as_string() != text:
        return text
    name = edit.keys[-1]
    if name not in table:
        table[name] = wanted
    else:
        for item in wanted[len(table[name]) :]:
            table[name].append(item)
    result = document.as_string()
    if not text.endswith("\n"):  # tomlkit ends the line that it adds
        result = result.removesuffix("\n").removesuffix("\r")
    only_crlf = "\n" in text and text.count("\r\n") == text.count("\n")
    return re.sub(r"\r?\n", "\r\n", result) if only_crlf else result
