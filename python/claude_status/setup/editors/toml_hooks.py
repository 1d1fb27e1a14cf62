"""Keeps `[[hooks]]` tables of ours in a TOML file that the user owns.

Our tables are recognised by the hook's path. Marker comments would not do: Kimi Code rewrites its
file at a login, and drops every comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from claude_status.agents.integration import TextBlock, TomlTables
from claude_status.setup.editors import text_block
from claude_status.setup.editors.own_file import HOOK_MARK

_NO_SETTING = r"[ \t]*(?:#.*)?\r?\n"
_TABLE = re.compile(
    r"(?:^\r?\n)?"  # the blank line before the table
    r"^[ \t]*\[\[[ \t]*hooks[ \t]*\]\].*\n"
    rf"""(?:(?:{_NO_SETTING})*[ \t]*[\w"'].*\n?)*""",
    re.MULTILINE,
)
_OURS = re.compile(rf"^[ \t]*command[ \t]*=.*{HOOK_MARK}\b", re.MULTILINE)


def install(text: str, edit: TomlTables) -> str:
    if _settings(table[0] for table in _our_tables(text)) == _settings(edit.tables):
        return text
    text = remove(text, edit, None)
    return text_block.insert(text, ("\n" if text else "") + snippet(edit), len(text))


def remove(text: str, edit: TomlTables, original: str | None) -> str:
    text = text_block.remove(text, TextBlock(edit.path, ""), None)  # 1.0.0 wrote a marked block
    for table in reversed(_our_tables(text)):
        text = text_block.cut(text, *table.span())
    return text


def snippet(edit: TomlTables) -> str:
    return "\n".join(edit.tables)


def _our_tables(text: str) -> list[re.Match[str]]:
    return [table for table in _TABLE.finditer(text) if _OURS.search(table[0])]


def _settings(tables: Iterable[str]) -> list[list[str]]:
    """What the tables say, whatever the order of their lines."""
    return sorted(sorted(re.findall(r"(?m)^[ \t]*(\w.*?)\s*$", table)) for table in tables)
