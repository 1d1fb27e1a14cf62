"""What was said and edited, from Vibe's store of a session. See agents/log_format.py.

`CURRENT` names a snapshot. Its manifest lists the chunks that hold the history, and a journal of
the changes since then.
"""

from __future__ import annotations

from collections.abc import Iterator

from claude_status.agents.log_format import (
    Folder,
    Prompt,
    ReadLines,
    Said,
    Words,
    number,
    optional_text,
    words_of,
)
from claude_status.agents.payloads import Json, dig, first_text, objects, text
from claude_status.core.work import Edit, Replacement


def _entries(read: ReadLines) -> Iterator[Json]:
    def whole(path: str) -> object:
        return next(read(path, b""), None)

    snapshot = f"generations/{text(whole('CURRENT'), 'generation')}"
    manifest = whole(f"{snapshot}/manifest.json")
    latest: dict[str, Json] = {}  # by id. An entry that was removed is empty

    def standing(entries: list[Json]) -> Iterator[Json]:
        return filter(None, (latest.get(text(entry, "id"), entry) for entry in reversed(entries)))

    for record in read(text(manifest, "recovery_journal_segment", "path"), b'"projection_delta"'):
        for change in reversed(objects(record, "payload", "delta")):
            if change.get("op") in ("replace_entry", "remove_entry"):
                latest.setdefault(text(change, "id"), next(iter(_entry_of(change)), {}))
            elif change.get("op") == "append_entry":
                yield from standing(_entry_of(change))
            elif "entries" in change:  # the whole history, as after a rewind
                yield from standing(objects(change, "entries"))
                return
    chunks = dig(manifest, "projection_state", "chunks")
    for name in reversed(chunks) if isinstance(chunks, list) else ():
        yield from standing(objects(whole(f"chunks/{name}.json")))
    state = whole(f"{snapshot}/projection-state.json")
    yield from standing(objects(state, "snapshot", "history", "entries"))


def _entry_of(change: Json) -> list[Json]:
    return objects([change.get("entry")])


def _said(entry: Json) -> Iterator[Said]:
    role, said = text(entry, "role"), words_of(entry, "content")
    if role == "assistant":
        yield Words(said)
    elif role == "user" and text(entry, "source") != "harness":
        yield Prompt(number(entry, "createdAt") / 1000, said or "[image]")


def _edited(entry: Json) -> Iterator[Edit]:
    if text(entry, "state", "status") != "completed":
        return
    tool, given = text(entry, "detail", "toolName"), dig(entry, "detail", "input")
    output = dig(entry, "state", "output")
    edit = Edit(number(entry, "updatedAt") / 1000, first_text(given, "file_path", "path"))
    if tool == "file_system.write_file":
        is_new = dig(output, "structured_content", "file_existed") is False
        yield edit._replace(after=optional_text(given, "content"), creates=is_new)
    elif tool == "file_system.search_replace":
        before = optional_text(
            output, "_meta", "mistralai.vibe.sdk.search_replace", "previous_content"
        )
        for block in objects(given, "content"):  # each applies to the result of the last
            old, new = text(block, "old_str"), text(block, "new_str")
            change = Replacement(old, new, everywhere=block.get("replace_all") is True)
            yield edit._replace(before=before, replacements=(change,))
            before = None


FORMAT = Folder("logs/session/unified/{id}", _entries, _said, _edited)
