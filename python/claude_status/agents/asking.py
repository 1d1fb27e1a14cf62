"""Builds the parts of an `Ask` that several agents' requests have in common."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any

from claude_status.agents.payloads import Json, objects, text
from claude_status.core.asks import Option, Part, Question, Style

_MAX_COMPARED = 1000  # lines. Finding what two texts share takes the square of their length


def command(line: str, *notes: str) -> list[Part]:
    return [Part(Style.COMMAND, line), *(Part(Style.TEXT, note) for note in notes if note)]


def change(old: str, new: str) -> Part:
    """A diff that shows every line of both texts."""
    before, after = (each.split("\n") if each else [] for each in (old, new))
    if (old or "\n").endswith("\n") and (new or "\n").endswith("\n"):
        before, after = before[:-1], after[:-1]
    steps: list[Any] = [("replace", 0, len(before), 0, len(after))]
    if len(before) + len(after) <= _MAX_COMPARED:
        import difflib  # a quarter of a megabyte, which the tracker needs only for an edit

        steps = difflib.SequenceMatcher(None, before, after).get_opcodes()
    lines = []
    for step, start, end, new_start, new_end in steps:
        lines += [(" " if step == "equal" else "-") + line for line in before[start:end]]
        lines += ["+" + line for line in after[new_start:new_end] if step != "equal"]
    return Part(Style.DIFF, "\n".join(lines))


def patch(diff: str) -> Part:
    """A unified diff of one file, without the head that names the file again."""
    _, hunk, rest = f"\n{diff}".partition("\n@@ ")
    return Part(Style.DIFF, (hunk + rest if hunk else diff).strip("\n"))


def members(arguments: Json, shown: Collection[str] = ()) -> list[Part]:
    """The arguments that no other part shows, since any argument can change what a call does."""
    lines = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
        if name not in shown and value is not None and (value is not False or not shown)
    ]
    return [Part(Style.TEXT, "\n".join(lines))] if lines else []


def questions(arguments: object, several: str = "multiSelect") -> list[Question]:
    """`several` is the member that allows more than one answer."""
    return [
        Question(
            text(asked, "question"),
            [_option(option) for option in objects(asked, "options")],
            text(asked, "header"),
            takes_several=bool(asked.get(several)),
            takes_text=asked.get("custom") is not False,
        )
        for asked in objects(arguments, "questions")
    ]


def _option(option: Json) -> Option:
    lines = filter(None, (text(option, "description"), text(option, "preview")))
    return Option(text(option, "label"), "\n".join(lines))
