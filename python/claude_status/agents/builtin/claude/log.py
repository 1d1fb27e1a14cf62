"""What was said and edited, from Claude Code's transcript. See agents/log_format.py."""

from __future__ import annotations

import re
from collections.abc import Iterator

from claude_status.agents.log_format import (
    BackTo,
    Lines,
    Prompt,
    Said,
    Words,
    line_of,
    number,
    optional_text,
    words_of,
)
from claude_status.agents.payloads import Json, logged_at, objects, text
from claude_status.core.text import squeezed
from claude_status.core.work import Edit, Replacement

_USERS_ORIGINS = ("human", "plugin")
# For entries with no `origin`. A built-in command starts with its name, and a skill does not.
_NOT_TYPED = re.compile(
    r"\s*(<(command-name|local-command-\w+|bash-std\w+|task-notification|teammate-message"
    r"|system-reminder|user-prompt-submit-hook)[ >]|\[Request interrupted by user)"
)
_PASTE_TAG = re.compile(r"<pasted_content[^<>\n]{0,99}>\n?|\n?</pasted_content[^<>\n]{0,99}>")


def _said(entry: Json) -> Iterator[Said]:
    kind = text(entry, "type")
    if entry.get("isSidechain"):
        return
    if kind == "assistant":
        if not entry.get("isApiErrorMessage") and text(entry, "message", "model") != "<synthetic>":
            yield Words(words_of(entry, "message", "content"), at=logged_at(entry))
    elif text(entry, "attachment", "type") == "queued_command":  # it joined the turn that ran
        if text(entry, "attachment", "commandMode") in ("", "prompt"):
            yield from _prompt(logged_at(entry), entry["attachment"], "prompt")
    elif kind == "user":
        parent = text(entry, "parentUuid")
        for prompt in _prompt(logged_at(entry), entry, "message", "content"):
            yield prompt._replace(may_be_late=not parent)  # 2.1.220 can log its first prompt late
            # After a rewind, the next prompt's parent is not the entry above it.
            if parent or number(entry, "turnPosition", "promptIndex") == 1:
                yield BackTo.id("uuid", parent)


def _prompt(at: float, entry: Json, *keys: str) -> Iterator[Prompt]:
    said, origin = words_of(entry, *keys), text(entry, "origin", "kind")
    kinds = {text(block, "type") for block in objects(entry, *keys)}
    if entry.get("isMeta") or entry.get("isCompactSummary") or "tool_result" in kinds:
        return
    if origin not in _USERS_ORIGINS and (origin or _NOT_TYPED.match(said)):
        return
    if said.startswith("<bash-input>"):
        yield Prompt(at, "!" + _inside("bash-input", said), needs_reply=True)
    elif said.startswith(("<command-message>", "<command-name>")):
        yield Prompt(at, f"{_inside('command-name', said)} {_inside('command-args', said)}")
    elif said or "image" in kinds:
        is_command = not origin and said.startswith("/")  # as 2.1.220 logs /compact
        yield Prompt(at, _PASTE_TAG.sub("", said) or "[image]", needs_reply=is_command)


def _inside(tag: str, said: str) -> str:
    return said.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _edited(entry: Json) -> Iterator[Edit]:
    """A call that failed has text for a result. In a file with CRLF, the log has LF."""
    result, at = entry.get("toolUseResult"), logged_at(entry)
    if not isinstance(result, dict):
        return
    path, before = text(result, "filePath"), optional_text(result, "originalFile")
    if text(result, "updated_file") and not result.get("error"):
        before = optional_text(result, "original_file")
        yield Edit(at, text(result, "notebook_path"), before, result["updated_file"])
    elif result.get("type") == "create":
        yield Edit(at, path, after=optional_text(result, "content"), creates=True)
    elif result.get("type") == "update":
        yield Edit(at, path, before, optional_text(result, "content"))
    elif result.get("oldString") == "":  # Edit fills a file that is missing or empty
        yield Edit(at, path, before or None, text(result, "newString"), creates=not before)
    elif "oldString" in result:
        yield _replaced(Edit(at, path, before or None), result)  # a large file is not logged
    elif "structuredPatch" in result:
        yield Edit(at, path)


def _replaced(edit: Edit, result: Json) -> Edit:
    """`structuredPatch` has spaces for tabs, so it serves only to place and check the strings."""
    old, new, before = text(result, "oldString"), text(result, "newString"), edit.before
    everywhere, patch = bool(result.get("replaceAll")), objects(result, "structuredPatch")
    if not new and not old.endswith("\n"):  # deleting the end of a line deletes its line feed too
        lost = sum(number(hunk, "oldLines") - number(hunk, "newLines") for hunk in patch)
        if old + "\n" in before if before else lost > old.count("\n"):
            old += "\n"
    may_be_curled = re.search("[‘’“”]", old) and re.search("['\"]", new)  # to match the file
    if may_be_curled and squeezed(new) not in squeezed("".join(_side(h, "-") for h in patch)):
        return edit
    if before is None:
        first = patch[0] if patch else {}
        line = line_of(old, Replacement(_side(first, "+"), "", int(number(first, "oldStart"))))
    elif old in before:
        line = before.count("\n", 0, before.index(old)) + 1
        edit = edit._replace(after=before.replace(old, new, -1 if everywhere else 1))
    else:
        return edit
    return edit._replace(replacements=(Replacement(old, new, line, everywhere),))


def _side(hunk: Json, left_out: str) -> str:
    lines = hunk["lines"] if isinstance(hunk.get("lines"), list) else []
    return "".join(f"{line[1:]}\n" for line in map(str, lines) if line[:1] not in (left_out, "\\"))


FORMAT = Lines(
    logs="projects/*/{id}.jsonl",
    said=_said,
    # A call counts only as a message's first block, since words may come before it.
    wordless=rb'"type": ?"(?:tool_result"|api-request|progress"|file-history-|call-started"'
    rb'|tool_use"(?:(?<=\[\{"type":"tool_use")|(?<=\[\{"type": "tool_use")))',
    edited=_edited,
    edit_markers=(b'"structuredPatch"', b'"updated_file"'),
    relatives=("{stem}/subagents/**/agent-*.jsonl",),
)
