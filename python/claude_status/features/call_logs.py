"""Deletes the logs of tool calls that our plugin left behind in an agent that was killed."""

from __future__ import annotations

import os
from contextlib import suppress
from fnmatch import fnmatchcase

from claude_status.core.board import Row
from claude_status.tracker.interface import AgentView, Feature


class CallLogs(Feature):
    def on_departure(self, agent: AgentView, row: Row) -> None:
        for path in agent.reader.subagent_logs.values():
            folder, name = os.path.split(path)
            # A hook named the path, and the agent's own logs are in this list too.
            if name == "calls.jsonl" and fnmatchcase(os.path.basename(folder), "claude-status-*"):
                with suppress(OSError):
                    os.unlink(path)
                with suppress(OSError):
                    os.rmdir(folder)
