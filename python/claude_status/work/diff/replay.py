"""Plays an agent's edit calls on a file's content, forwards or backwards, and only exactly."""

from __future__ import annotations

from claude_status.core.work import Edit, Replacement
from claude_status.work.diff.copies import PLAIN_MODE, Content, content_of


def logged(edit: Edit, like: Content) -> tuple[Content, Content] | None:
    """The file before and after, if the log alone tells both. `like` is any version of it."""
    before, after = _sides(edit, like)
    before = before or (undo(edit, after) if after else None)
    after = after or (redo(edit, before) if before else None)
    return (before, after) if before and after else None


def redo(edit: Edit, content: Content) -> Content | None:
    """None if the edit does not fit this content."""
    before, after = _sides(edit, content)
    if after and not before and not edit.replacements:  # it writes or deletes whatever is there
        return after
    return _play(content, before, after, list(edit.replacements))


def undo(edit: Edit, content: Content) -> Content | None:
    before, after = _sides(edit, content)
    if edit.creates and not after:  # the new name of a file that was moved
        return before if content.mode else None
    if before and not after and edit.replacements:
        after = redo(edit, before)
    backwards, shift = [], 0
    for old, new, line, everywhere in edit.replacements:
        if everywhere and content.data.count(_bytes(new)) > 1:
            return before if content == after else None  # the new text may have been there before
        backwards.append(Replacement(new, old, line and line + shift))
        shift += new.count("\n") - old.count("\n")
    return _play(content, after, before, backwards)


def shows_in(edit: Edit, old: Content, new: Content) -> bool:
    """Whether the edit can be part of what turned `old` into `new`."""
    if not edit.replacements:
        return old != new
    old_data, new_data = (each.data.replace(b"\r\n", b"\n") for each in (old, new))
    return any(
        new_data.count(text) != old_data.count(text)
        for each in edit.replacements
        for text in (_bytes(side.replace("\r\n", "\n")) for side in (each.old, each.new))
        if text
    )


def _play(
    content: Content, start: Content | None, end: Content | None, replacements: list[Replacement]
) -> Content | None:
    if start and end and content == start:
        return end
    if not replacements or not content.mode or content.lack:
        return None
    data = content.data
    for each in reversed(replacements):  # so that the line numbers of the others still hold
        old, new = _bytes(each.old), _bytes(each.new)
        # Agents log a file that has CRLF with plain line ends.
        has_crlf = b"\r\n" in data and (old not in data or data.count(b"\n") == data.count(b"\r\n"))
        if has_crlf and b"\r" not in old + new:
            old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
        if each.everywhere and old and old in data:
            data = data.replace(old, new)
        elif (at := _place_of(old, data, each.line)) is not None:
            data = data[:at] + new + data[at + len(old) :]
        else:
            return None
    return content._replace(data=data)


def _place_of(text: bytes, data: bytes, line: int) -> int | None:
    """The only place that has the text, or else the only one on the line that the log names."""
    start, end = 0, len(data)
    if line and data.count(text) > 1 and len(lines := data.split(b"\n", line)) >= line:
        start = sum(map(len, lines[: line - 1])) + line - 1
        end = start + len(lines[line - 1]) + len(text)
    at = data.find(text, start, end)
    return at if at >= 0 and data.find(text, at + 1, end) < 0 else None


def _sides(edit: Edit, like: Content) -> tuple[Content | None, Content | None]:
    """The whole file before and after, as far as the log has it."""

    def whole(text: str | None) -> Content | None:
        if text is None:
            return None
        data = _bytes(text)
        if b"\r\n" in like.data and b"\r" not in data:
            data = data.replace(b"\n", b"\r\n")
        return content_of(data, like.mode or PLAIN_MODE)

    before = Content() if edit.creates else whole(edit.before)
    return before, Content() if edit.deletes else whole(edit.after)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
