"""Kiro CLI, from its docs and other projects' reports: this has not been run.

No hook tells of a dialog, an error, an interrupt or a compaction. Only the V3 engine has hooks
that apply to every agent.
"""

from __future__ import annotations

from claude_status.agents.builtin._providers import AWS
from claude_status.agents.hooks import Hooks
from claude_status.agents.recipes import HookFile
from claude_status.agents.resuming import Resume
from claude_status.agents.spec import Manual, Spec
from claude_status.agents.table_reader import TableReader

SPEC = Spec(
    name="kiro",
    label="Kiro CLI",
    reader=TableReader,
    programs=("kiro-cli", "kiro-cli-chat"),
    hooks=(
        Hooks("UserPromptSubmit", means="turn started"),
        Hooks("Stop", means="turn ended", detail="assistant_response"),
    ),
    says_goodbye=False,
    config_variables=("KIRO_HOME",),
    folders=("{KIRO_HOME}", "{HOME}/.kiro"),
    install=(
        HookFile(
            "{folder}/hooks/claude-status.json",
            {
                "name": "claude-status-{event}",
                "trigger": "{event}",
                "action": {"type": "command", "command": "{command}"},
                "timeout": 5,
            },
            head={"version": "v1"},
            by_event=False,
        ),
    ),
    steps=(
        "These hooks need Kiro's V3 engine (`--v3`, or version 3). For the 2.x engine, copy "
        "their commands to `userPromptSubmit` and `stop` in each file of {folder}/agents.",
    ),
    resume=Resume(
        ("kiro-cli", "chat", "--resume-id"),
        kept=("--v3",),
        dropped=("--resume-id WORD",),
        variables=("KIRO_API_KEY", *AWS),
    ),
    manual=Manual(
        notes={"question": "still screen"},
        left_to_you="On the 2.x engine, copy the two commands into each agent's file",
    ),
)
