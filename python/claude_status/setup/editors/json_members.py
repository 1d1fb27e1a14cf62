"""Keeps entries of ours in a JSON file that the user owns.

New entries go after the user's, and our old entries are updated in place, because Codex trusts a
hook by its position.
"""

from __future__ import annotations

import json
import re
from typing import Any

from claude_status.agents.integration import JsonMembers
from claude_status.setup import Refusal
from claude_status.setup.editors.jsonc import Document, Keys
from claude_status.setup.editors.own_file import HOOK_MARK

_OURS = re.compile(rf"{HOOK_MARK}\b|claude-status/current/scripts/claude-status'? statusline; exit")
_PLACEHOLDER = {"matcher": f"{HOOK_MARK} was here", "hooks": []}


def is_ours(value: Any) -> bool:
    return bool(_OURS.search(json.dumps(value)))


def install(text: str, edit: JsonMembers) -> str:
    document = Document(text)
    if document.has_comments() and not edit.comments:
        raise Refusal("has comments, which make the agent reject it")
    for keys, item in edit.items.items():
        _install_item(document, keys, item)
    for keys in _arrays(document, edit):
        if keys not in edit.items:  # an event that only an earlier version used
            _retire(document, keys, edit.by_position)
    for keys, value in edit.values.items():
        if not document.has(keys):
            _create(document, keys, value)
        elif document.get(keys) != value:
            is_switch = isinstance(value, bool) and isinstance(document.get(keys), bool)
            if not is_switch and not is_ours(document.get(keys)):
                raise Refusal(f'already has a "{".".join(keys)}" that is not ours')
            document.replace(keys, value)
    return document.text


def remove(text: str, edit: JsonMembers, original: str | None) -> str:
    document = Document(text)
    loaded = document.text
    earlier = None if original is None else Document(original)
    for keys, value in edit.values.items():
        found = document.get(keys)
        if is_ours(found) or (found == value and earlier and not earlier.has(keys)):
            delete(document, [keys], earlier)
        elif found is True and earlier and earlier.get(keys) is False:  # a switch that we turned on
            document.replace(keys, False)
    for keys in _arrays(document, edit):
        delete(document, _our_entries(document, keys), earlier)
    return text if document.text == loaded else document.text


def snippet(edit: JsonMembers) -> str:
    return install("", edit)


def append(document: Document, keys: tuple[str, ...], item: Any) -> None:
    if isinstance(document.get(keys), list):
        document.add(keys, item)
    elif not document.has(keys):
        _create(document, keys, [item])


def _install_item(document: Document, keys: tuple[str, ...], item: Any) -> None:
    if not document.has(keys):
        _create(document, keys, [item])
        return
    if not isinstance(document.get(keys), list):
        raise Refusal(f'has a "{".".join(keys)}" that is not an array')
    found = _our_entries(document, keys)
    if not found:
        document.add(keys, item)
        return
    delete(document, found[1:], None)
    in_shared_group = len(found[0]) > len(keys) + 1
    wanted = item.get("hooks", [item])[0] if in_shared_group else item
    if document.get(found[0]) != wanted:
        document.replace(found[0], wanted)


def _retire(document: Document, keys: tuple[str, ...], keep_places: bool) -> None:
    """Drop our hooks. With `keep_places`, an empty group stops the user's groups from moving up."""
    groups, entries = document.get(keys), _our_entries(document, keys)
    for index, group in enumerate(groups if keep_places else ()):
        if (*keys, index) in entries and not all(map(is_ours, groups[index + 1 :])):
            entries.remove((*keys, index))
            if group != _PLACEHOLDER:
                document.replace((*keys, index), _PLACEHOLDER)
    delete(document, entries, None)


def _create(document: Document, keys: tuple[str, ...], value: Any) -> None:
    while not document.has(keys[:-1]):
        keys, value = keys[:-1], {keys[-1]: value}
    if not isinstance(document.get(keys[:-1]), dict):
        where = f'a "{".".join(keys[:-1])}"' if keys[:-1] else "a top level"
        raise Refusal(f"has {where} that is not an object")
    document.add(keys[:-1], value, keys[-1])


def _arrays(document: Document, edit: JsonMembers) -> list[tuple[str, ...]]:
    """The arrays that hold an entry of ours: the arrays that we add to, or their siblings."""
    parents = {keys[:-1]: None for keys in edit.items}
    return [
        (*parent, name)
        for parent in parents
        if isinstance(members := document.get(parent), dict)
        for name, value in members.items()
        if isinstance(value, list) and is_ours(value)
    ]


def _our_entries(document: Document, keys: Keys) -> list[Keys]:
    """Our items in an array. In a group that also has a handler of the user's, only our handler."""
    entries: list[Keys] = []
    for index, item in enumerate(document.get(keys)):
        handlers = item.get("hooks") if isinstance(item, dict) else None
        if isinstance(handlers, list) and not all(map(is_ours, handlers)):
            entries += [(*keys, index, "hooks", n) for n, h in enumerate(handlers) if is_ours(h)]
        elif is_ours(item):
            entries.append((*keys, index))
    return entries


def delete(document: Document, entries: list[Keys], earlier: Document | None) -> None:
    """A container that is left empty goes too, unless the user made it or has a comment in it."""
    for keys in reversed(entries):
        document.delete(keys)
        while (keys := keys[:-1]) and not document.get(keys):
            if document.has_comments(keys) or (earlier and _was_users(earlier, keys)):
                break
            document.delete(keys)


def _was_users(earlier: Document, keys: Keys) -> bool:
    return earlier.has(keys) and not is_ours(earlier.get(keys))
