"""Plays an agent's edit calls on a file's content, forwards or backwards, and only exactly."""

from __future__ import annotations

from claude_status.core.work import Edit, Replacement
from claude_status.work.diff.copies import PLAIN_MODE, Content, content_of


def logged(edit: Edit) -> tuple[Content, Content] | None:
    """The file before and after, if the log alone tells both."""
    before = Content() if edit.creates else _whole(edit.before)
    after = Content() if edit.deletes else _whole(edit.after)
    before = before or (undo(edit, after) if after else None)
    after = after or (redo(edit, before) if before else None)
    return (before, after) if before and after else None


def redo(edit: Edit, content: Content) -> Content | None:
    """None if the edit does not fit this content."""
    before = Content() if edit.creates else _whole(edit.before, content)
    after = Content() if edit.deletes else _whole(edit.after, content)
    return _play(content, before, after, list(edit.replacements))


def undo(edit: Edit, content: Content) -> Content | None:
    before = Content() if edit.creates else _whole(edit.before, content)
    after = Content() if edit.deletes else _whole(edit.after, content)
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
    return any(
        new.data.count(text) != old.data.count(text)
        for each in edit.replacements
        for text in (_bytes(each.old), _bytes(each.new))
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
        if old not in data and b"\r\n" in data:  # agents log such a file with plain line ends
            old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
        if each.everywhere and old and old in data:
            data = data.replace(old, new)
        elif (at := _place_of(old, data, each.line)) is not None:
            data = data[:at] + new + data[at + len(old) :]
        else:
            return None
    return content._replace(data=data)


def _place_of(text: bytes, data: bytes, line: int) -> int | None:
    """The only place that has the text, or else the place on the line that the log names."""
    first = data.find(text)
    if first >= 0 and data.find(text, first + 1) < 0:
        return first
    lines = data.split(b"\n", line - 1) if line and first >= 0 else []
    if len(lines) != line or not line:
        return None
    at = lines[-1].find(text)
    return len(data) - len(lines[-1]) + at if at >= 0 and b"\n" not in lines[-1][:at] else None


def _whole(text: str | None, like: Content | None = None) -> Content | None:
    """A log does not tell a file's mode."""
    return None if text is None else content_of(_bytes(text), (like and like.mode) or PLAIN_MODE)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
