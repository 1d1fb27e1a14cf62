"""An actor's log, in Claude Code's format. It gives the demo its turns, activity and context."""

from __future__ import annotations

import json
from datetime import datetime, timezone
from typing import Any

_TOKENS_A_STEP = 600


class Transcript:
    def __init__(self, path: str) -> None:
        self.path = path
        self.tokens = 0
        self._calls = 0
        open(path, "a").close()

    def prompt(self, text: str) -> None:
        self._write("user", {"content": text}, origin={"kind": "human"})

    def words(self, text: str, is_last: bool) -> None:
        self._answer("end_turn" if is_last else "tool_use", type="text", text=text)

    def call(self, tool: str, **arguments: str) -> None:
        self._calls += 1
        self._answer(
            "tool_use", type="tool_use", id=f"call{self._calls}", name=tool, input=arguments
        )

    def result(self, **details: Any) -> None:
        block = {"type": "tool_result", "tool_use_id": f"call{self._calls}", "content": "ok"}
        self._write("user", {"content": [block]}, toolUseResult=details)

    def edited(self, path: str, before: str, old: str, new: str) -> None:
        strings = {"oldString": old, "newString": new}
        self.result(filePath=path, originalFile=before, structuredPatch=[], **strings)

    def _answer(self, stop_reason: str, **block: Any) -> None:
        self.tokens += _TOKENS_A_STEP
        usage = {"input_tokens": self.tokens}
        self._write("assistant", {"content": [block], "stop_reason": stop_reason, "usage": usage})

    def _write(self, role: str, message: dict[str, Any], **members: Any) -> None:
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        entry = {"type": role, "timestamp": now, "message": {"role": role, **message}, **members}
        with open(self.path, "a") as stream:
            print(json.dumps(entry, separators=(",", ":")), file=stream)
