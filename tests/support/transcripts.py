"""Writes a transcript as Claude Code does, for the tests and the benchmark of `show`."""

import json
import uuid
from datetime import datetime, timezone

from claude_status.work import logs

START = 1_800_000_000


def stamp(seconds):
    moment = datetime.fromtimestamp(START + seconds, timezone.utc)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def line(entry):
    return json.dumps(entry, separators=(",", ":")).encode() + b"\n"


class Transcript:
    """Each entry comes a second after the last, and is its child."""

    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.leaf, self.seconds = path, None, 0
        self._file = path.open("wb", buffering=0)

    def close(self):
        self._file.close()

    def raw(self, data):
        self._file.write(data)
        return self

    def add(self, kind, content=None, **members):
        self.seconds += 1
        entry = {"parentUuid": self.leaf, "isSidechain": False, "type": kind}
        if content is not None:
            entry["message"] = {"role": kind, "content": content}
        self.leaf = str(uuid.UUID(int=self.seconds))
        return self.raw(
            line({**entry, "uuid": self.leaf, "timestamp": stamp(self.seconds), **members})
        )

    def prompt(self, text, **members):
        return self.add("user", text, **{"origin": {"kind": "human"}, **members})

    def says(self, text, **members):
        return self.add("assistant", [{"type": "text", "text": text}], **members)

    def turn(self, name):
        return self.prompt(f"Do {name}").says(f"Did {name}")

    def call(self, output="ok", result=None):
        self.add("assistant", [{"type": "tool_use", "id": "t", "name": "Tool", "input": {}}])
        block = {"tool_use_id": "t", "type": "tool_result", "content": output}
        return self.add("user", [block], toolUseResult=result or {"stdout": ""})

    def edit(self, path, old, new, before=None, patch=(), **members):
        result = {"filePath": path, "oldString": old, "newString": new, "originalFile": before}
        return self.call(result={**result, "structuredPatch": list(patch), **members})


def said(conversation):
    """Every turn as its prompt and reply, which must be the same when read one page at a time."""
    whole, paged, before = logs.turns(conversation, 100), [], ""
    while before or not paged:
        page = logs.turns(conversation, 1, before)
        assert len(page.turns) == 1
        paged[:0], before = page.turns, page.earlier
    assert (paged, whole.earlier) == (whole.turns, "")
    return [(turn.prompt, turn.reply) for turn in paged]
